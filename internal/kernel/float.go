package kernel

import "math"

// OrderedFloat maps a float to an integer with PostgreSQL's order and equality:
// -0 equals 0, and every NaN equals every other and is above infinity.
func OrderedFloat(f float64) int64 {
	bits := int64(math.Float64bits(f))
	sign, magnitude := bits>>63, bits&math.MaxInt64
	ordered := (magnitude ^ sign) - sign
	if magnitude > 0x7FF0000000000000 {
		ordered = math.MaxInt64
	}
	return ordered
}

// OrderFloats applies OrderedFloat to each value.
func OrderFloats(out []int64, values []float64) {
	out = out[:len(values)]
	for i, value := range values {
		out[i] = OrderedFloat(value)
	}
}
