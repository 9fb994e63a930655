package types

import (
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestLongDivisionAgainstBigIntegers(t *testing.T) {
	random, served := rand.New(rand.NewPCG(1, 2)), 0
	number := func() Int128 {
		n, _ := Int128{random.Uint64(), random.Int64N(powersOfTen[MaxDigits].Hi)}.shiftRight(random.Int32N(MaxDigits))
		if random.IntN(8) == 0 {
			return powersOfTen[n.digits()].Sub(NewInt128(1))
		}
		return n
	}
	const trials = 50_000
	for range trials {
		x, y, zeros := number(), number(), random.Int32N(45)
		if y.Sign() == 0 {
			continue
		}
		// Rounding half up is (2x + y) / 2y.
		want := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(zeros)), nil)
		want.Mul(want, x.Big()).Lsh(want, 1).Add(want, y.Big()).Quo(want, new(big.Int).Lsh(y.Big(), 1))
		got, fits := longDivision(x, y, zeros)
		if fits && got.Big().Cmp(want) != 0 || !fits && y.digits() < MaxDigits && want.Cmp(powersOfTen[MaxDigits].Big()) < 0 {
			t.Fatalf("%v × 10^%d / %v = %v (fits: %t), want %v", x.Big(), zeros, y.Big(), got.Big(), fits, want)
		}
		if fits {
			served++
		}
	}
	if served < trials/2 {
		t.Errorf("only %d quotients fitted", served)
	}
}
