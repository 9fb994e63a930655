package types

import (
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
)

const trials = 5000

// randomDecimal favours runs of nines and zeros, where carries and limits lie.
func randomDecimal(random *rand.Rand) Decimal {
	alphabet := []string{"0123456789", "9", "09", "05"}[random.IntN(4)]
	var coefficient Int128
	for range random.IntN(MaxDigits + 1) {
		coefficient, _ = coefficient.Mul(NewInt128(10))
		coefficient = coefficient.Add(NewInt128(int64(alphabet[random.IntN(len(alphabet))] - '0')))
	}
	return Decimal{coefficient.negatedIf(random.IntN(2) == 0), random.Int32N(1 + random.Int32N(60))}
}

func ratOf(d Decimal) *big.Rat {
	return new(big.Rat).SetFrac(d.Coefficient.Big(), bigPowerOfTen(d.Scale))
}

// roundedText is the reference: exact at a scale, or at the greatest smaller one that leaves 38 digits.
func roundedText(exact *big.Rat, scale int32) string {
	for ; scale >= 0; scale-- {
		text := exact.FloatString(int(scale))
		digits := strings.TrimLeft(strings.Replace(text, ".", "", 1), "-0")
		if digits == "" {
			return strings.TrimPrefix(text, "-")
		}
		if len(digits) <= MaxDigits {
			return text
		}
	}
	return ErrNumericOverflow.Error()
}

func textOf(d Decimal, err error) string {
	if err != nil {
		return err.Error()
	}
	return d.String()
}

func truncated(r *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Quo(r.Num(), r.Denom())) }

func TestDecimalArithmeticAgreesWithRationals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range trials {
		d, e := randomDecimal(random), randomDecimal(random)
		x, y, scale := ratOf(d), ratOf(e), max(d.Scale, e.Scale)
		check := func(operator, got string, exact *big.Rat, scale int32) {
			if want := roundedText(exact, scale); got != want {
				t.Fatalf("%s %s %s is %s, want %s", d, operator, e, got, want)
			}
		}
		check("+", textOf(d.Add(e)), new(big.Rat).Add(x, y), scale)
		check("-", textOf(d.Sub(e)), new(big.Rat).Sub(x, y), scale)
		check("*", textOf(d.Mul(e)), new(big.Rat).Mul(x, y), d.Scale+e.Scale)
		check("rounded like", textOf(d.Round(e.Scale)), x, e.Scale)
		unit := ratOf(NewDecimal(1, e.Scale))
		check("truncated like", d.Truncate(e.Scale).String(), unit.Mul(truncated(new(big.Rat).Quo(x, unit)), unit), e.Scale)
		if d.Compare(e) != x.Cmp(y) {
			t.Fatalf("%s compares with %s as %d", d, e, d.Compare(e))
		}
		if e.Sign() == 0 {
			continue
		}
		ratio := new(big.Rat).Quo(x, y)
		quotient, err := d.Div(e)
		check("/", textOf(quotient, err), ratio, max(quotient.Scale, scale))
		check("%", textOf(d.Mod(e)), new(big.Rat).Sub(x, ratio.Mul(truncated(ratio), y)), scale)
	}
}

func TestDecimalConversionsAgreeWithRationals(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range trials {
		d, scale := randomDecimal(random), random.Int32N(45)
		if parsed, err := ParseDecimal([]byte(ratOf(d).FloatString(int(d.Scale)))); err != nil || parsed != d {
			t.Fatalf("%s reads as %s, %v", d, parsed, err)
		}
		if normal := d.Normalize(); ratOf(normal).Cmp(ratOf(d)) != 0 || normal.Scale > 0 && strings.HasSuffix(normal.String(), "0") {
			t.Fatalf("%s normalizes to %s", d, normal)
		}
		want := new(big.Rat).Quo(ratOf(d), ratOf(NewDecimal(1, scale)))
		if got, exact := d.Scaled(scale); exact != (want.IsInt() && want.Num().IsInt64()) || exact && got != want.Num().Int64() {
			t.Fatalf("%s at scale %d is %d, %v", d, scale, got, exact)
		}
		nearest, _ := ratOf(d).Float64()
		if got, err := d.Float(Double); err != nil || got != nearest {
			t.Fatalf("%s as a double is %v, %v", d, got, err)
		}
	}
}

func TestInt128AgreesWithBigIntegers(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range trials {
		x, y := randomDecimal(random).Coefficient, randomDecimal(random).Coefficient
		want := new(big.Int).Mul(x.Big(), y.Big())
		if got, fits := x.Mul(y); fits != (want.BitLen() < 128) || fits && got.Big().Cmp(want) != 0 {
			t.Fatalf("%v × %v is %v, %v", x.Big(), y.Big(), got.Big(), fits)
		}
		a, b := int64(x.Lo), int64(y.Lo)
		if got := Product(a, b).Big(); got.Cmp(want.Mul(big.NewInt(a), big.NewInt(b))) != 0 {
			t.Fatalf("%d × %d is %v", a, b, got)
		}
		if got := x.digits(); int(got) != len(strings.TrimLeft(x.Big().String(), "-0")) {
			t.Fatalf("%v has %d digits", x.Big(), got)
		}
	}
}
