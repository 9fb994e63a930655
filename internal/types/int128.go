package types

import (
	"cmp"
	"math/bits"
)

// Int128 is a signed integer in two's complement.
type Int128 struct {
	Lo uint64
	Hi int64
}

// NewInt128 widens n.
func NewInt128(n int64) Int128 { return Int128{uint64(n), n >> 63} }

// Product returns a × b, which always fits.
func Product(a, b int64) Int128 {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return Int128{lo, int64(hi) - (a >> 63 & b) - (b >> 63 & a)}
}

// Int64 narrows x and reports whether it fits.
func (x Int128) Int64() (int64, bool) { return int64(x.Lo), x.Hi == int64(x.Lo)>>63 }

// Sign returns -1, 0 or 1.
func (x Int128) Sign() int { return x.Compare(Int128{}) }

// Compare returns -1, 0 or 1 as x is less than, equal to or greater than y.
func (x Int128) Compare(y Int128) int {
	if x.Hi != y.Hi {
		return cmp.Compare(x.Hi, y.Hi)
	}
	return cmp.Compare(x.Lo, y.Lo)
}

// Add returns x + y, wrapping around on overflow.
func (x Int128) Add(y Int128) Int128 {
	lo, carry := bits.Add64(x.Lo, y.Lo, 0)
	return Int128{lo, x.Hi + y.Hi + int64(carry)}
}

// Sub returns x - y, wrapping around on overflow.
func (x Int128) Sub(y Int128) Int128 {
	lo, borrow := bits.Sub64(x.Lo, y.Lo, 0)
	return Int128{lo, x.Hi - y.Hi - int64(borrow)}
}

// Neg returns -x.
func (x Int128) Neg() Int128 { return Int128{}.Sub(x) }

// Abs returns the magnitude of x.
func (x Int128) Abs() Int128 { return x.negatedIf(x.Hi < 0) }

func (x Int128) negatedIf(negate bool) Int128 {
	if negate {
		return x.Neg()
	}
	return x
}

// Mul returns x × y and reports whether its magnitude is below 2^127.
func (x Int128) Mul(y Int128) (Int128, bool) {
	a, b := x.Abs(), y.Abs()
	if b.Hi != 0 {
		a, b = b, a
	}
	hi, lo := bits.Mul64(a.Lo, b.Lo)
	excess, middle := bits.Mul64(uint64(a.Hi), b.Lo)
	hi, carry := bits.Add64(hi, middle, 0)
	return Int128{lo, int64(hi)}.negatedIf(x.Hi^y.Hi < 0), uint64(b.Hi)|excess|carry|hi>>63 == 0
}

// divide returns the quotient and remainder of a non-negative x.
func (x Int128) divide(divisor uint64) (Int128, uint64) {
	if x.Hi == 0 {
		return Int128{Lo: x.Lo / divisor}, x.Lo % divisor
	}
	lo, remainder := bits.Div64(uint64(x.Hi)%divisor, x.Lo, divisor)
	return Int128{lo, int64(uint64(x.Hi) / divisor)}, remainder
}

// divideWide is divide for any positive divisor.
func (x Int128) divideWide(y Int128) (quotient, remainder Int128) {
	if y.Hi == 0 {
		quotient, remainder.Lo = x.divide(y.Lo)
		return quotient, remainder
	}
	// Dropping the same low bits from both leaves a divisor of one word, and a quotient that is at most one too large.
	dropped := uint(bits.Len64(uint64(y.Hi)))
	head := func(n Int128) Int128 { return Int128{n.Lo>>dropped | uint64(n.Hi)<<(64-dropped), n.Hi >> dropped} }
	if quotient, _ = head(x).divide(head(y).Lo); quotient.Lo > 0 {
		quotient.Lo--
	}
	product, _ := quotient.Mul(y)
	for remainder = x.Sub(product); remainder.Compare(y) >= 0; remainder = remainder.Sub(y) {
		quotient.Lo++
	}
	return quotient, remainder
}

// wordDigits is the exponent of the greatest power of ten that a uint64 holds.
const wordDigits = 19

var powersOfTen = func() (powers [MaxDigits + 1]Int128) {
	powers[0] = NewInt128(1)
	for i := 1; i < len(powers); i++ {
		powers[i], _ = powers[i-1].Mul(NewInt128(10))
	}
	return powers
}()

// PowerOfTen returns 10^n, for n from 0 to 18.
func PowerOfTen(n int32) int64 { return int64(powersOfTen[n].Lo) }

// digits counts the decimal digits of x, of which zero has none.
func (x Int128) digits() int32 {
	x = x.Abs()
	length := bits.Len64(x.Lo)
	if x.Hi != 0 {
		length = 64 + bits.Len64(uint64(x.Hi))
	}
	n := int32(length * 1233 >> 12) // 1233/4096 is just under log10(2)
	if x.Compare(powersOfTen[n]) >= 0 {
		n++
	}
	return n
}

// shiftLeft returns x × 10^n and reports whether it fits.
func (x Int128) shiftLeft(n int32) (Int128, bool) {
	if n == 0 || n > MaxDigits {
		return x, n == 0 || x == Int128{}
	}
	return x.Mul(powersOfTen[n])
}

// shiftRight returns x / 10^n, cut toward zero, and reports whether only zeros were dropped.
func (x Int128) shiftRight(n int32) (Int128, bool) {
	rest, exact := x.Abs(), true
	for ; n > 0 && rest != (Int128{}); n -= wordDigits {
		var dropped uint64
		rest, dropped = rest.divide(powersOfTen[min(n, wordDigits)].Lo)
		exact = exact && dropped == 0
	}
	return rest.negatedIf(x.Hi < 0), exact
}
