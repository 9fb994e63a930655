package kernel

// InRange sets out[i] to whether low <= values[i] <= high. It needs low <= high.
func InRange[T int8 | int16 | int32 | int64](out []bool, values []T, low, high T) {
	out = out[:len(values)]
	span := uint64(high) - uint64(low)
	for i := uint(inRangePrefix(out, values, uint64(low), span)); i < uint(len(values)); i++ {
		out[i] = uint64(values[i])-uint64(low) <= span
	}
}

// Equal sets out[i] to left[i] == right[i].
func Equal[T comparable](out []bool, left, right []T) {
	out, right = out[:len(left)], right[:len(left)]
	for i := range left {
		out[i] = left[i] == right[i]
	}
}

// Less sets out[i] to left[i] < right[i].
func Less(out []bool, left, right []int64) {
	out, right = out[:len(left)], right[:len(left)]
	for i := range left {
		out[i] = left[i] < right[i]
	}
}

// MinMax returns the least and the greatest of one or more values.
func MinMax(values []int64) (least, greatest int64) {
	least, greatest = values[0], values[0]
	var extremes [16]int64
	done := extremesPrefix(&extremes, values)
	for _, part := range [][]int64{extremes[:min(done, len(extremes))], values[done:]} {
		for _, value := range part {
			least, greatest = min(least, value), max(greatest, value)
		}
	}
	return least, greatest
}
