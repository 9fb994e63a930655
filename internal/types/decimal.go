package types

// Int128 is a signed integer in two's complement.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Decimal is a numeric: Coefficient / 10^Scale, with at most 38 digits and a scale that is never negative.
type Decimal struct {
	Coefficient Int128
	Scale       int32
}

// NewDecimal returns coefficient / 10^scale.
func NewDecimal(coefficient int64, scale int32) Decimal {
	return Decimal{Int128{uint64(coefficient), coefficient >> 63}, scale}
}
