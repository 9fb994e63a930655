package function

import (
	"cmp"
	"math"
	"math/big"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// addDivisors registers the functions of whole quotients and common factors.
func (r registry) addDivisors() {
	const numeric, double, integer = types.Numeric, types.Double, types.Int
	for _, id := range []types.ID{integer, types.BigInt} {
		r.add("gcd", id, perRow(func(r row) (int64, error) { return id.Narrow(types.NewInt128(commonDivisor(r.int(0), r.int(1))).Abs()) }), id, id)
		r.add("lcm", id, perRow(func(r row) (int64, error) {
			if r.int(0) == 0 {
				return 0, nil
			}
			return id.Narrow(types.Product(r.int(0)/commonDivisor(r.int(0), r.int(1)), r.int(1)).Abs())
		}), id, id)
	}
	r.add("gcd", numeric, decimalOperator(decimalDivisor), numeric, numeric)
	r.add("lcm", numeric, decimalOperator(decimalMultiple), numeric, numeric)
	r.add("div", numeric, decimalOperator(wholeQuotient), numeric, numeric)
	r.add("factorial", numeric, perRow(factorial), types.BigInt)
	r.add("width_bucket", integer, perRow(floatBucket), double, double, double, integer)
	r.add("width_bucket", integer, perRow(decimalBucket), numeric, numeric, numeric, integer)
}

// commonDivisor returns the greatest, with either sign.
func commonDivisor(x, y int64) int64 {
	for y != 0 {
		x, y = y, x%y
	}
	return x
}

func decimalDivisor(x, y types.Decimal) (_ types.Decimal, err error) {
	scale := max(x.Scale, y.Scale)
	for y.Sign() != 0 {
		if x, err = x.Mod(y); err != nil {
			return x, err
		}
		x, y = y, x
	}
	return x.Abs().Round(scale)
}

func decimalMultiple(x, y types.Decimal) (types.Decimal, error) {
	divisor, err := decimalDivisor(x, y)
	if err != nil || divisor.Sign() == 0 {
		return divisor, err
	}
	if x, err = wholeQuotient(x, divisor); err == nil {
		x, err = x.Mul(y)
	}
	if err != nil {
		return x, err
	}
	return x.Abs().Round(divisor.Scale)
}

// atOneScale returns numerics as integers of the same unit.
func atOneScale(numbers ...types.Decimal) []*big.Int {
	scale := int32(0)
	for _, d := range numbers {
		scale = max(scale, d.Scale)
	}
	integers := make([]*big.Int, len(numbers))
	for i, d := range numbers {
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale-d.Scale)), nil)
		integers[i] = unit.Mul(unit, d.Coefficient.Big())
	}
	return integers
}

// wholeQuotient rounds toward zero.
func wholeQuotient(x, y types.Decimal) (types.Decimal, error) {
	if y.Sign() == 0 {
		return x, types.ErrDivisionByZero
	}
	dividend, dividendFits := x.Scaled(max(x.Scale, y.Scale))
	divisor, divisorFits := y.Scaled(max(x.Scale, y.Scale))
	if dividendFits && divisorFits && dividend != math.MinInt64 {
		return types.NewDecimal(dividend/divisor, 0), nil
	}
	wide := atOneScale(x, y)
	return types.DecimalFromBig(wide[0].Quo(wide[0], wide[1]), 0)
}

func factorial(r row) (product types.Decimal, err error) {
	if r.int(0) < 0 {
		return product, sqlerr.New(sqlerr.NumericValueOutOfRange, "factorial of a negative number is undefined")
	}
	product = types.NewDecimal(1, 0)
	for factor := r.int(0); factor > 1 && err == nil; factor-- {
		product, err = product.Mul(types.NewDecimal(factor, 0))
	}
	return product, err
}

func badBuckets(message string) error {
	return sqlerr.New(sqlerr.InvalidArgumentForWidthBucket, "%s", message)
}

// outerBucket returns the bucket of a value outside the bounds, or -1 for one within them. It is given the direction
// from the first bound to the second, and those from each bound to the value.
func outerBucket(direction, fromFirst, fromSecond int, count int64) (int64, error) {
	switch {
	case count <= 0:
		return 0, badBuckets("count must be greater than zero")
	case direction == 0:
		return 0, badBuckets("lower bound cannot equal upper bound")
	case fromFirst == -direction:
		return 0, nil
	case fromSecond != -direction:
		return types.Int.Narrow(types.NewInt128(count + 1))
	}
	return -1, nil
}

func floatBucket(r row) (int64, error) {
	x, first, second, count := r.float(0), r.float(1), r.float(2), r.int(3)
	switch {
	case math.IsNaN(x) || math.IsNaN(first) || math.IsNaN(second):
		return 0, badBuckets("operand, lower bound, and upper bound cannot be NaN")
	case isInfinite(first) || isInfinite(second):
		return 0, badBuckets("lower and upper bounds must be finite")
	}
	bucket, err := outerBucket(cmp.Compare(second, first), cmp.Compare(x, first), cmp.Compare(x, second), count)
	if bucket >= 0 {
		return bucket, err
	}
	passed := float64(count) * (x - first) / (second - first)
	if isInfinite(passed) || isInfinite(second-first) {
		passed = float64(count) * ((x/2 - first/2) / (second/2 - first/2))
	}
	return min(int64(passed+1), count), nil
}

func decimalBucket(r row) (int64, error) {
	x, first, second, count := r.decimal(0), r.decimal(1), r.decimal(2), r.int(3)
	bucket, err := outerBucket(second.Compare(first), x.Compare(first), x.Compare(second), count)
	if bucket >= 0 {
		return bucket, err
	}
	passed, badPassed := x.Sub(first)
	width, badWidth := second.Sub(first)
	passed, badProduct := passed.Mul(types.NewDecimal(count, 0))
	if err := cmp.Or(badPassed, badWidth, badProduct); err != nil {
		return 0, err
	}
	whole, err := wholeQuotient(passed, width)
	return min(int64(whole.Coefficient.Lo)+1, count), err
}
