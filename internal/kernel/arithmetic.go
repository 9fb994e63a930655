package kernel

import "math/bits"

// Number is an element that arithmetic works on. Integers wrap around: the caller rules out overflow.
type Number interface{ int64 | float64 }

// Add sets out[i] to left[i] + right[i].
func Add[T Number](out, left, right []T) {
	out, right = out[:len(left)], right[:len(left)]
	for i := uint(arithmeticPrefix('+', out, left, right)); i < uint(len(left)); i++ {
		out[i] = left[i] + right[i]
	}
}

// Subtract sets out[i] to left[i] - right[i].
func Subtract[T Number](out, left, right []T) {
	out, right = out[:len(left)], right[:len(left)]
	for i := uint(arithmeticPrefix('-', out, left, right)); i < uint(len(left)); i++ {
		out[i] = left[i] - right[i]
	}
}

// Multiply sets out[i] to left[i] × right[i].
func Multiply[T Number](out, left, right []T) {
	out, right = out[:len(left)], right[:len(left)]
	for i := uint(arithmeticPrefix('*', out, left, right)); i < uint(len(left)); i++ {
		out[i] = left[i] * right[i]
	}
}

// DivideFloats sets out[i] to left[i] / right[i].
func DivideFloats(out, left, right []float64) {
	out, right = out[:len(left)], right[:len(left)]
	for i := range left {
		out[i] = left[i] / right[i]
	}
}

// Affine sets out[i] to values[i] × factor + offset.
func Affine(out, values []int64, factor, offset int64) {
	out = out[:len(values)]
	for i := uint(affinePrefix(out, values, factor, offset)); i < uint(len(values)); i++ {
		out[i] = values[i]*factor + offset
	}
}

// IntsToFloats sets out[i] to values[i] / divisor.
func IntsToFloats(out []float64, values []int64, divisor float64) {
	out = out[:len(values)]
	if divisor == 1 {
		for i, value := range values {
			out[i] = float64(value)
		}
		return
	}
	for i, value := range values {
		out[i] = float64(value) / divisor
	}
}

// RoundToReals rounds each value to the nearest float32.
func RoundToReals(values []float64) {
	for i, value := range values {
		values[i] = float64(float32(value))
	}
}

// Divisor divides by multiplying with a reciprocal, which is exact for every int64.
type Divisor struct {
	value      int64
	reciprocal uint64
	shift      uint
}

// NewDivisor prepares a divisor of 2 or more.
func NewDivisor(value int64) Divisor {
	shift := uint(bits.Len64(uint64(value-1)) - 1)
	reciprocal, _ := bits.Div64(1<<shift, uint64(value-1), uint64(value)) // 2^(64+shift) / value, rounded up
	return Divisor{value, reciprocal, shift}
}

func (d Divisor) quotient(n int64) int64 {
	sign := n >> 63
	high, _ := bits.Mul64(uint64((n^sign)-sign), d.reciprocal)
	return (int64(high>>(d.shift&63)) ^ sign) - sign
}

// Quotients sets out[i] to values[i] / d, cut toward zero.
func (d Divisor) Quotients(out, values []int64) {
	out = out[:len(values)]
	for i, value := range values {
		out[i] = d.quotient(value)
	}
}

// RoundedQuotients sets out[i] to values[i] / d, with halves rounded away from zero.
func (d Divisor) RoundedQuotients(out, values []int64) {
	out = out[:len(values)]
	half := d.value - d.value/2
	for i, value := range values {
		quotient := d.quotient(value)
		rest := value - quotient*d.value
		out[i] = quotient + int64(Bit(rest >= half)-Bit(rest <= -half))
	}
}

// Remainders sets out[i] to values[i] % d.
func (d Divisor) Remainders(out, values []int64) {
	out = out[:len(values)]
	for i, value := range values {
		out[i] = value - d.quotient(value)*d.value
	}
}
