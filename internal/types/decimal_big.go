package types

import (
	"encoding/binary"
	"math/big"
)

// Big returns x as a big integer.
func (x Int128) Big() *big.Int {
	n := big.NewInt(x.Hi)
	return n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(x.Lo))
}

// DecimalFromBig returns coefficient / 10^scale, with its fraction rounded if it has too many digits.
func DecimalFromBig(coefficient *big.Int, scale int32) (Decimal, error) {
	return roundRatio(coefficient, bigPowerOfTen(scale), min(scale, MaxScale))
}

// roundRatio rounds a ratio once, at the given scale or the greatest smaller one that leaves 38 digits.
func roundRatio(numerator, denominator *big.Int, scale int32) (Decimal, error) {
	limit, divisor := powersOfTen[MaxDigits].Big(), new(big.Int).Abs(denominator)
	var quotient, remainder big.Int
	for scale >= 0 {
		quotient.Mul(numerator, bigPowerOfTen(scale)).Abs(&quotient).QuoRem(&quotient, divisor, &remainder)
		if remainder.Lsh(&remainder, 1).Cmp(divisor) >= 0 {
			quotient.Add(&quotient, big.NewInt(1))
		}
		if quotient.Cmp(limit) < 0 {
			var bytes [16]byte
			quotient.FillBytes(bytes[:])
			magnitude := Int128{binary.BigEndian.Uint64(bytes[8:]), int64(binary.BigEndian.Uint64(bytes[:8]))}
			return Decimal{magnitude.negatedIf(numerator.Sign() != denominator.Sign()), scale}, nil
		}
		// Three digits take under ten bits, so this never drops more places than it must.
		scale -= max(1, int32(quotient.BitLen()-limit.BitLen())*3/10)
	}
	return Decimal{}, ErrNumericOverflow
}

// bigAt returns d's coefficient at a scale no smaller than its own.
func (d Decimal) bigAt(scale int32) *big.Int {
	n := d.Coefficient.Big()
	return n.Mul(n, bigPowerOfTen(scale-d.Scale))
}

func bigPowerOfTen(n int32) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}
