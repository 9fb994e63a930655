package types

import "cmp"

// The most digits in a Decimal's coefficient, and the most places after its point.
const (
	MaxDigits = 38
	MaxScale  = 16383
)

// Decimal is a numeric: Coefficient / 10^Scale, with at most 38 digits and a scale that is never negative.
// Arithmetic is exact within those digits. Past them a fraction is rounded, and a whole part is an error.
type Decimal struct {
	Coefficient Int128
	Scale       int32
}

// NewDecimal returns coefficient / 10^scale.
func NewDecimal(coefficient int64, scale int32) Decimal {
	return Decimal{NewInt128(coefficient), scale}
}

// Sign returns -1, 0 or 1.
func (d Decimal) Sign() int { return d.Coefficient.Sign() }

// Compare returns -1, 0 or 1 as d is less than, equal to or greater than e, whatever their scales.
func (d Decimal) Compare(e Decimal) int {
	switch cmp.Compare(d.Scale, e.Scale) {
	case 0:
		return d.Coefficient.Compare(e.Coefficient)
	case 1:
		return -e.Compare(d)
	}
	aligned, ok := d.Coefficient.shiftLeft(e.Scale - d.Scale)
	if !ok {
		return d.Sign()
	}
	return aligned.Compare(e.Coefficient)
}

// Normalize removes trailing fractional zeros, so that equal numbers become identical.
func (d Decimal) Normalize() Decimal {
	if small, ok := d.Coefficient.Int64(); ok {
		for d.Scale > 0 && small%10 == 0 {
			small /= 10
			d.Scale--
		}
		return NewDecimal(small, d.Scale)
	}
	if shorter, exact := d.Coefficient.shiftRight(1); exact && d.Scale > 0 {
		return Decimal{shorter, d.Scale - 1}.Normalize()
	}
	return d
}

// Scaled returns d × 10^scale, and reports whether that is a whole number that an int64 holds.
func (d Decimal) Scaled(scale int32) (int64, bool) {
	var scaled Int128
	var exact bool
	if scale >= d.Scale {
		scaled, exact = d.Coefficient.shiftLeft(scale - d.Scale)
	} else {
		scaled, exact = d.Coefficient.shiftRight(d.Scale - scale)
	}
	n, fits := scaled.Int64()
	return n, exact && fits
}
