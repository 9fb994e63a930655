package types

import (
	"math/big"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// Errors that the arithmetic of several types shares.
var (
	ErrDivisionByZero  = sqlerr.New(sqlerr.DivisionByZero, "division by zero")
	ErrNumericOverflow = sqlerr.New(sqlerr.NumericValueOutOfRange, "value overflows numeric format").
				WithDetail("A numeric holds at most %d digits.", MaxDigits)
)

// Neg returns -d.
func (d Decimal) Neg() Decimal { return Decimal{d.Coefficient.Neg(), d.Scale} }

// Abs returns the magnitude of d.
func (d Decimal) Abs() Decimal { return Decimal{d.Coefficient.Abs(), d.Scale} }

// Add returns d + e at the greater of their scales.
func (d Decimal) Add(e Decimal) (Decimal, error) {
	if d.Scale < e.Scale {
		d, e = e, d
	}
	// A running sum and a value of 64 bits, shifted by at most 18 digits, stay far below 38.
	const roomyHi = 1 << 58
	if small, ok := e.Coefficient.Int64(); ok && d.Scale-e.Scale <= 18 && uint64(d.Coefficient.Hi+roomyHi) < 2*roomyHi {
		return Decimal{d.Coefficient.Add(Product(small, int64(powersOfTen[d.Scale-e.Scale].Lo))), d.Scale}, nil
	}
	scale := d.Scale
	x, xFits := d.coefficientAt(scale)
	y, yFits := e.coefficientAt(scale)
	// A sum of two coefficients that wraps around still has too many digits.
	if sum := x.Add(y); xFits && yFits && sum.isCoefficient() {
		return Decimal{sum, scale}, nil
	}
	return DecimalFromBig(new(big.Int).Add(d.bigAt(scale), e.bigAt(scale)), scale)
}

// Sub returns d - e at the greater of their scales.
func (d Decimal) Sub(e Decimal) (Decimal, error) { return d.Add(e.Neg()) }

// Mul returns d × e at the sum of their scales.
func (d Decimal) Mul(e Decimal) (Decimal, error) {
	scale := d.Scale + e.Scale
	if product, ok := d.Coefficient.Mul(e.Coefficient); ok && product.isCoefficient() && scale <= MaxScale {
		return Decimal{product, scale}, nil
	}
	return DecimalFromBig(new(big.Int).Mul(d.Coefficient.Big(), e.Coefficient.Big()), scale)
}

// Div returns d / e, rounded at the scale that PostgreSQL chooses.
func (d Decimal) Div(e Decimal) (Decimal, error) {
	if e.Sign() == 0 {
		return Decimal{}, ErrDivisionByZero
	}
	weight, lead := d.LeadingGroup()
	divisorWeight, divisorLead := e.LeadingGroup()
	if weight -= divisorWeight; lead <= divisorLead {
		weight--
	}
	scale := InexactScale(groupDigits*weight, max(d.Scale, e.Scale))
	if quotient, fits := longDivision(d.Coefficient.Abs(), e.Coefficient.Abs(), scale+e.Scale-d.Scale); fits {
		return Decimal{quotient.negatedIf(d.Sign() != e.Sign()), scale}, nil
	}
	common := max(d.Scale, e.Scale)
	return roundRatio(d.bigAt(common), e.bigAt(common), scale)
}

// longDivision returns x × 10^zeros / y, rounded, for x ≥ 0 and y > 0, and whether 38 digits sufficed.
// It brings down as many zeros at a time as fit, which for most numbers is all of them.
func longDivision(x, y Int128, zeros int32) (quotient Int128, fits bool) {
	if zeros < 0 {
		return Int128{}, false
	}
	for {
		step := min(zeros, MaxDigits-x.digits())
		x, _ = x.shiftLeft(step)
		if quotient, fits = quotient.shiftLeft(step); !fits || !quotient.isCoefficient() {
			return Int128{}, false
		}
		var digits Int128
		digits, x = x.divideWide(y)
		quotient = quotient.Add(digits)
		if zeros -= step; zeros == 0 {
			break
		}
		if x.digits() == MaxDigits {
			return Int128{}, false
		}
	}
	if x.Compare(y.Sub(x)) >= 0 {
		quotient = quotient.Add(NewInt128(1))
	}
	return quotient, quotient.isCoefficient()
}

// Mod returns the remainder of d / e, which has d's sign.
func (d Decimal) Mod(e Decimal) (Decimal, error) {
	if e.Sign() == 0 {
		return Decimal{}, ErrDivisionByZero
	}
	scale := max(d.Scale, e.Scale)
	x, xFits := d.Abs().coefficientAt(scale)
	y, yFits := e.Abs().coefficientAt(scale)
	if xFits && yFits && y.Hi == 0 {
		_, remainder := x.divide(y.Lo)
		return Decimal{Int128{Lo: remainder}.negatedIf(d.Sign() < 0), scale}, nil
	}
	return DecimalFromBig(new(big.Int).Rem(d.bigAt(scale), e.bigAt(scale)), scale)
}

// groupDigits is the size of the digit groups in which PostgreSQL holds a numeric.
const groupDigits = 4

// LeadingGroup returns the position and value of d's first digit in base 10,000,
// from which PostgreSQL estimates the size of an inexact result.
func (d Decimal) LeadingGroup() (weight int32, group int64) {
	if d.Sign() == 0 {
		return 0, 0
	}
	weight = (d.WholeDigits() - 1) >> 2
	group, _ = d.Abs().cut(-groupDigits * weight).Scaled(-groupDigits * weight)
	return weight, group
}

// InexactScale returns the scale that gives 16 significant digits to a result near 10^magnitude,
// and no fewer places than its operands had.
func InexactScale(magnitude, operandScale int32) int32 {
	const significant, greatest = 16, 1000
	return min(max(significant-magnitude, operandScale), greatest)
}

// WholeDigits counts the digits before the point; below 0.1 it counts the zeros after the point, negated.
func (d Decimal) WholeDigits() int32 { return d.Coefficient.digits() - d.Scale }

// Round rounds half away from zero. Negative places round to tens, hundreds and so on.
func (d Decimal) Round(places int32) (Decimal, error) {
	if places >= d.Scale {
		return d.padded(places), nil
	}
	kept, next := d.Abs().cut(places + 1).Coefficient.divide(10)
	if next >= 5 {
		kept = kept.Add(NewInt128(1))
	}
	return Decimal{kept.negatedIf(d.Sign() < 0), places}.withoutNegativeScale()
}

// Truncate is Round toward zero.
func (d Decimal) Truncate(places int32) Decimal {
	if places >= d.Scale {
		return d.padded(places)
	}
	truncated, _ := d.cut(places).withoutNegativeScale() // no greater than d
	return truncated
}

// cut drops the digits after the given place. The result's scale may be negative.
func (d Decimal) cut(places int32) Decimal {
	if places >= d.Scale {
		return d
	}
	kept, _ := d.Coefficient.shiftRight(d.Scale - places)
	return Decimal{kept, places}
}

func (d Decimal) withoutNegativeScale() (Decimal, error) {
	scale := max(d.Scale, 0)
	coefficient, ok := d.coefficientAt(scale)
	if !ok {
		return Decimal{}, ErrNumericOverflow
	}
	return Decimal{coefficient, scale}, nil
}

// padded appends fractional zeros up to the given place, or as many as fit.
func (d Decimal) padded(places int32) Decimal {
	places = min(places, MaxScale)
	if d.Sign() != 0 {
		places = min(places, MaxDigits-d.WholeDigits())
	}
	coefficient, _ := d.coefficientAt(places)
	return Decimal{coefficient, places}
}

// Fit rounds d to the scale of a constrained numeric type and checks its precision.
func (d Decimal) Fit(t Type) (Decimal, error) {
	if t.Size == 0 {
		return d, nil
	}
	rounded, err := d.Round(t.Scale)
	switch {
	case err != nil, rounded.Sign() != 0 && rounded.WholeDigits() > t.Size-t.Scale:
		return Decimal{}, fieldOverflow(t)
	case rounded.Scale < t.Scale:
		return Decimal{}, ErrNumericOverflow
	}
	return rounded, nil
}

func fieldOverflow(t Type) error {
	const detail = "A field with precision %d, scale %d must round to an absolute value less than "
	err := sqlerr.New(sqlerr.NumericValueOutOfRange, "numeric field overflow")
	if t.Size == t.Scale {
		return err.WithDetail(detail+"1.", t.Size, t.Scale)
	}
	return err.WithDetail(detail+"10^%d.", t.Size, t.Scale, t.Size-t.Scale)
}

// coefficientAt returns d's coefficient at a scale no smaller than its own, and whether that has at most 38 digits.
func (d Decimal) coefficientAt(scale int32) (Int128, bool) {
	if scale < d.Scale {
		return Int128{}, false
	}
	coefficient, ok := d.Coefficient.shiftLeft(scale - d.Scale)
	return coefficient, ok && coefficient.isCoefficient()
}

func (x Int128) isCoefficient() bool {
	magnitude, limit := x.Abs(), powersOfTen[MaxDigits]
	return uint64(magnitude.Hi) < uint64(limit.Hi) || magnitude.Hi == limit.Hi && magnitude.Lo < limit.Lo
}
