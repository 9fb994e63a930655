package kernel

// InRange sets out[i] to whether low <= values[i] <= high. It needs low <= high.
func InRange[T int8 | int16 | int32 | int64](out []bool, values []T, low, high T) {
	out = out[:len(values)]
	span := uint64(high) - uint64(low)
	for i, value := range values {
		out[i] = uint64(value)-uint64(low) <= span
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
	for _, value := range values {
		least, greatest = min(least, value), max(greatest, value)
	}
	return least, greatest
}
