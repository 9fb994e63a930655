package function

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/cockroachdb/apd/v3"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

var (
	errNegativeRoot    = sqlerr.New(sqlerr.InvalidArgumentForPower, "cannot take square root of a negative number")
	errPowerOfZero     = sqlerr.New(sqlerr.InvalidArgumentForPower, "zero raised to a negative power is undefined")
	errComplexPower    = sqlerr.New(sqlerr.InvalidArgumentForPower, "a negative number raised to a non-integer power yields a complex result")
	errLogarithmOfZero = sqlerr.New(sqlerr.InvalidArgumentForLogarithm, "cannot take logarithm of zero")
	errNegativeLog     = sqlerr.New(sqlerr.InvalidArgumentForLogarithm, "cannot take logarithm of a negative number")
)

func (r registry) addPowers() {
	const double, numeric = types.Double, types.Numeric
	r.add("sqrt", double, perRow(floatRoot), double)
	r.add("sqrt", numeric, perRow(decimalRoot), numeric)
	r.add("|/", double, perRow(floatRoot), double)
	r.add("cbrt", double, mapFloats(math.Cbrt), double)
	r.alias("cbrt", "||/")
	r.add("exp", double, perRow(floatExp), double)
	r.add("exp", numeric, perRow(decimalExp), numeric)
	r.add("ln", double, perRow(func(r row) (float64, error) { return math.Log(r.float(0)), checkLogarithm(r.float(0)) }), double)
	r.add("ln", numeric, perRow(decimalLn), numeric)
	r.add("log", double, perRow(floatLog10), double)
	r.add("log", numeric, perRow(func(r row) (types.Decimal, error) { return decimalLog(types.NewDecimal(10, 0), r.decimal(0)) }), numeric)
	r.alias("log", "log10")
	r.add("log", numeric, decimalOperator(decimalLog), numeric, numeric)
	r.add("power", double, perRow(floatPower), double, double)
	r.add("power", numeric, decimalOperator(decimalPower), numeric, numeric)
	r.alias("power", "pow", "^")
}

func checkLogarithm(x float64) error {
	switch {
	case x == 0:
		return errLogarithmOfZero
	case x < 0:
		return errNegativeLog
	}
	return nil
}

func checkPower(base, exponent float64, isWhole bool) error {
	switch {
	case base == 0 && exponent < 0:
		return errPowerOfZero
	case base < 0 && !isWhole:
		return errComplexPower
	}
	return nil
}

func floatRoot(r row) (float64, error) {
	if r.float(0) < 0 {
		return 0, errNegativeRoot
	}
	return math.Sqrt(r.float(0)), nil
}

func floatExp(r row) (float64, error) {
	result, extreme := math.Exp(r.float(0)), isInfinite(r.float(0))
	return result, checkRange(result, extreme, extreme)
}

func floatLog10(r row) (float64, error) {
	// math.Log10 misses powers of ten, so that floor(log(x)) would miscount digits. Here the binary exponent's
	// share is exact, because log10(2) is split into a short head and the rest.
	const head = 0x1.34413509f6p-2
	const rest = math.Ln2/math.Ln10 - head
	fraction, exponent := math.Frexp(r.float(0))
	if exponent > 0 {
		fraction, exponent = 2*fraction, exponent-1
	}
	return float64(exponent)*head + (float64(exponent)*rest + math.Log(fraction)*math.Log10E), checkLogarithm(r.float(0))
}

func floatPower(r row) (float64, error) {
	base, exponent := r.float(0), r.float(1)
	if err := checkPower(base, exponent, math.IsNaN(exponent) || exponent == math.Floor(exponent)); err != nil {
		return 0, err
	}
	result, extreme := math.Pow(base, exponent), isInfinite(base) || isInfinite(exponent)
	if size := math.Abs(result); 1e-290 < size && size < 1e290 && exponent == math.Floor(exponent) && math.Abs(exponent) < 1<<20 {
		return wholePower(base, int64(exponent)), nil
	}
	return result, checkRange(result, extreme, extreme || base == 0)
}

// wholePower carries the rounding error of each product along, where math.Pow lets it reach the last digits.
func wholePower(base float64, exponent int64) float64 {
	n := uint64(max(exponent, -exponent))
	power, excess := 1.0, 0.0
	multiply := func(by, byExcess float64) {
		product := float64(power * by)
		power, excess = product, math.FMA(power, by, -product)+power*byExcess+excess*by
	}
	for bit := bits.Len64(n) - 1; bit >= 0; bit-- {
		if multiply(power, excess); n>>bit&1 == 1 {
			multiply(base, 0)
		}
	}
	if exponent >= 0 {
		return power + excess
	}
	inverse := 1 / power
	return inverse + inverse*(math.FMA(-inverse, power, 1)-inverse*excess)
}

// The numeric functions estimate the size of their result as PostgreSQL does, since that decides its scale.

// precise has digits to spare over any result.
var precise = apd.BaseContext.WithPrecision(types.MaxDigits + 22)

func toAPD(d types.Decimal) *apd.Decimal {
	return apd.NewWithBigInt(new(apd.BigInt).SetMathBigInt(d.Coefficient.Big()), -d.Scale)
}

// computed runs a calculation, and rounds its result to a scale or to as many places as fit.
func computed(scale int32, calculate func(result *apd.Decimal) (apd.Condition, error)) (types.Decimal, error) {
	var result apd.Decimal
	if _, err := calculate(&result); err != nil {
		return types.Decimal{}, types.ErrNumericOverflow
	}
	if !result.IsZero() {
		scale = min(scale, types.MaxDigits-int32(result.NumDigits())-result.Exponent)
	}
	if scale < 0 {
		return types.Decimal{}, types.ErrNumericOverflow
	}
	return types.ParseDecimalAs(result.Append(nil, 'e'), types.Type{ID: types.Numeric, Size: types.MaxDigits + scale, Scale: scale})
}

// naturalLog approximates ln|d| for a d of any scale but zero.
func naturalLog(d types.Decimal) float64 {
	coefficient, _ := types.Decimal{Coefficient: d.Coefficient.Abs()}.Float(types.Double) // 38 digits are within range
	return math.Log(coefficient) - float64(d.Scale)*math.Ln10
}

// approximate returns d as a float, or zero if it is too small for one.
func approximate(d types.Decimal) float64 {
	f, _ := d.Float(types.Double)
	return f
}

// exponential is computed for a result near e^ln, which may be too small to calculate.
func exponential(ln float64, scale int32, calculate func(*apd.Decimal) (apd.Condition, error)) (types.Decimal, error) {
	switch digits := ln / math.Ln10; {
	case digits > types.MaxDigits+1:
		return types.Decimal{}, types.ErrNumericOverflow
	case digits < -float64(scale+2):
		return types.Decimal{Scale: scale}, nil
	}
	return computed(scale, calculate)
}

func magnitudeOfExp(ln float64) int32 {
	return int32(min(max(ln/math.Ln10, -types.MaxScale), types.MaxScale))
}

func magnitudeOfLn(d types.Decimal) int32 {
	if x := approximate(d); x < 0.9 || x > 1.1 {
		return int32(math.Log10(math.Abs(naturalLog(d))))
	}
	excess, _ := d.Sub(types.NewDecimal(1, 0)) // smaller than d
	if excess.Sign() == 0 {
		return 0
	}
	return excess.WholeDigits() - 1
}

func decimalRoot(r row) (types.Decimal, error) {
	x := r.decimal(0)
	if x.Sign() < 0 {
		return x, errNegativeRoot
	}
	weight, _ := x.LeadingGroup()
	return computed(types.InexactScale(2*weight+1, x.Scale), func(result *apd.Decimal) (apd.Condition, error) {
		return precise.Sqrt(result, toAPD(x))
	})
}

func decimalExp(r row) (types.Decimal, error) {
	x := r.decimal(0)
	ln := approximate(x)
	return exponential(ln, types.InexactScale(magnitudeOfExp(ln), x.Scale), func(result *apd.Decimal) (apd.Condition, error) {
		return precise.Exp(result, toAPD(x))
	})
}

func decimalLn(r row) (types.Decimal, error) {
	x := r.decimal(0)
	if err := checkLogarithm(float64(x.Sign())); err != nil {
		return x, err
	}
	return computed(types.InexactScale(magnitudeOfLn(x), x.Scale), func(result *apd.Decimal) (apd.Condition, error) {
		return precise.Ln(result, toAPD(x))
	})
}

func decimalLog(base, x types.Decimal) (types.Decimal, error) {
	if err := cmp.Or(checkLogarithm(float64(base.Sign())), checkLogarithm(float64(x.Sign()))); err != nil {
		return x, err
	}
	if base.Compare(types.NewDecimal(1, 0)) == 0 {
		return x, types.ErrDivisionByZero
	}
	scale := types.InexactScale(magnitudeOfLn(x)-magnitudeOfLn(base), max(base.Scale, x.Scale))
	return computed(scale, func(result *apd.Decimal) (apd.Condition, error) {
		steps := apd.MakeErrDecimal(precise)
		steps.Quo(result, steps.Ln(new(apd.Decimal), toAPD(x)), steps.Ln(new(apd.Decimal), toAPD(base)))
		return steps.Flags, steps.Err()
	})
}

func decimalPower(base, exponent types.Decimal) (types.Decimal, error) {
	if err := checkPower(float64(base.Sign()), float64(exponent.Sign()), exponent.Normalize().Scale == 0); err != nil {
		return base, err
	}
	scale := types.InexactScale(0, base.Scale)
	switch {
	case exponent.Sign() == 0:
		return types.NewDecimal(1, 0).Round(scale)
	case base.Sign() == 0:
		return types.Decimal{Scale: scale}, nil
	}
	ln := naturalLog(base) * approximate(exponent)
	if n, isWhole := exponent.Scaled(0); !isWhole || !types.Int.Holds(n) {
		scale = types.InexactScale(magnitudeOfExp(ln), max(base.Scale, exponent.Scale))
	}
	return exponential(ln, scale, func(result *apd.Decimal) (apd.Condition, error) {
		return precise.Pow(result, toAPD(base), toAPD(exponent))
	})
}
