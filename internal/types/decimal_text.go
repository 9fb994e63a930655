package types

import (
	"math"
	"strconv"

	"github.com/tenondb/tenon/internal/sqlerr"
)

var errNotFinite = sqlerr.Unsupported("NaN or infinity of type numeric")

// ParseDecimal reads an unconstrained numeric. One that cannot be held exactly is an error.
func ParseDecimal(text []byte) (Decimal, error) { return ParseDecimalAs(text, Numeric.Type()) }

// ParseDecimalAs reads a numeric and fits it to t.
func ParseDecimalAs(text []byte, t Type) (Decimal, error) {
	if d, ok := parseShortDecimal(text); ok {
		return d.Fit(t)
	}
	s := scanner{trimSpace(text)}
	negative := s.sign()
	if isAnyOf(s.rest, "nan", "inf", "infinity") {
		return Decimal{}, errNotFinite
	}
	written := numeral{whole: s.digits()}
	if s.accept('.') {
		written.fraction = s.digits()
	}
	valid := len(written.whole)+len(written.fraction) > 0
	if s.accept('e') || s.accept('E') {
		sign, digits := signOf(s.sign()), s.digits()
		written.exponent, valid = int(sign*min(valueOf(digits), 1<<30)), valid && len(digits) > 0
	}
	if !valid || !s.done() {
		return Decimal{}, invalidSyntax(sqlerr.InvalidTextRepresentation, "numeric", text)
	}
	d, err := written.decimal(t)
	return Decimal{d.Coefficient.negatedIf(negative), d.Scale}, err
}

// parseShortDecimal reads up to 18 digits with an optional minus sign and point.
func parseShortDecimal(text []byte) (Decimal, bool) {
	s := scanner{text}
	sign := signOf(s.accept('-'))
	coefficient, point := int64(0), -1
	for i, c := range s.rest {
		switch {
		case isDigit(c):
			coefficient = coefficient*10 + int64(c-'0')
		case c == '.' && point < 0 && i > 0:
			point = i
		default:
			return Decimal{}, false
		}
	}
	scale := 0
	if point >= 0 {
		scale = len(s.rest) - point - 1
	}
	return NewDecimal(sign*coefficient, int32(scale)), len(s.rest) > 0 && len(s.rest) < wordDigits
}

// numeral is an unsigned number as it was written, of any length.
type numeral struct {
	whole, fraction []byte
	exponent        int
}

// digit returns the i-th digit written, with zeros before and after.
func (n numeral) digit(i int) int64 {
	switch {
	case i < 0 || i >= len(n.whole)+len(n.fraction):
		return 0
	case i < len(n.whole):
		return int64(n.whole[i] - '0')
	}
	return int64(n.fraction[i-len(n.whole)] - '0')
}

func (n numeral) decimal(t Type) (Decimal, error) {
	point := len(n.whole) + n.exponent
	first, last := 0, len(n.whole)+len(n.fraction)
	scale := max(last-point, 0)
	for first < last && n.digit(first) == 0 {
		first++
	}
	for first < last && n.digit(last-1) == 0 {
		last--
	}
	switch {
	case first == last:
		return Decimal{Scale: int32(min(scale, MaxScale))}.Fit(t)
	case t.Size > 0 && point-first > int(t.Size-t.Scale):
		return Decimal{}, fieldOverflow(t)
	case t.Size > 0:
		scale = max(int(t.Scale), 0)
	default:
		scale = max(min(scale, MaxDigits+first-point), last-point, 0) // trailing zeros may go
	}
	end := point + scale
	if end-first > MaxDigits || scale > MaxScale {
		return Decimal{}, ErrNumericOverflow
	}
	var coefficient Int128
	for i := first; i < end; i++ {
		coefficient, _ = coefficient.shiftLeft(1)
		coefficient = coefficient.Add(NewInt128(n.digit(i)))
	}
	if n.digit(end) >= 5 && t.Scale >= 0 {
		if coefficient = coefficient.Add(NewInt128(1)); !coefficient.isCoefficient() {
			return Decimal{}, fieldOverflow(t)
		}
	}
	return Decimal{coefficient, int32(scale)}.Fit(t)
}

// AppendDecimal writes d with all the places of its scale.
func AppendDecimal(out []byte, d Decimal) []byte {
	if d.Sign() < 0 {
		out = append(out, '-')
	}
	var buffer [MaxDigits + 1]byte
	digits, magnitude := buffer[:0], d.Coefficient.Abs()
	if magnitude.Hi == 0 {
		digits = strconv.AppendUint(digits, magnitude.Lo, 10)
	} else {
		high, low := magnitude.divide(powersOfTen[wordDigits].Lo)
		digits = appendPadded(strconv.AppendUint(digits, high.Lo, 10), low, wordDigits)
	}
	whole := len(digits) - int(d.Scale)
	switch {
	case d.Scale == 0:
		return append(out, digits...)
	case whole <= 0:
		return append(appendRepeated(append(out, "0."...), '0', -whole), digits...)
	}
	return append(append(append(out, digits[:whole]...), '.'), digits[whole:]...)
}

func (d Decimal) String() string { return string(AppendDecimal(nil, d)) }

// Float returns the nearest value of a float type, which must not be zero or infinite unless d is.
func (d Decimal) Float(id ID) (float64, error) {
	const exactInteger, exactPower = 1 << 53, 22
	if magnitude := d.Coefficient.Abs(); id == Double && magnitude.Hi == 0 && magnitude.Lo <= exactInteger && d.Scale <= exactPower {
		return float64(int64(d.Coefficient.Lo)) / math.Pow10(int(d.Scale)), nil
	}
	var buffer [64]byte
	return ParseFloat(AppendDecimal(buffer[:0], d), id)
}

// DecimalFromFloat keeps the digits that a float type guarantees: 6 of a real and 15 of a double.
func DecimalFromFloat(f float64, id ID, t Type) (Decimal, error) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return Decimal{}, errNotFinite
	}
	var buffer [32]byte
	return ParseDecimalAs(strconv.AppendFloat(buffer[:0], f, 'g', floatFormatOf(id).digits, 64), t)
}
