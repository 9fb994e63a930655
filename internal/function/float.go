package function

import (
	"math"
	"math/rand/v2"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

var (
	errFloatOverflow  = sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: overflow")
	errFloatUnderflow = sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: underflow")
)

func (r registry) addFloats() {
	floatTypes := []types.ID{types.Real, types.Double}
	for _, id := range floatTypes {
		for _, other := range floatTypes {
			result := max(id, other)
			r.add("+", result, floatOperator(result, kernel.Add[float64], checkSum), id, other)
			r.add("-", result, floatOperator(result, kernel.Subtract[float64], checkSum), id, other)
			r.add("*", result, floatOperator(result, kernel.Multiply[float64], checkProduct), id, other)
			r.add("/", result, floatOperator(result, kernel.DivideFloats, checkQuotient), id, other)
		}
		r.add("+", id, unchanged, id)
		r.add("-", id, mapFloats(func(f float64) float64 { return -f }), id)
		r.add("abs", id, mapFloats(math.Abs), id)
	}
	r.add("round", types.Double, mapFloats(math.RoundToEven), types.Double)
	r.add("trunc", types.Double, mapFloats(math.Trunc), types.Double)
	r.add("floor", types.Double, mapFloats(math.Floor), types.Double)
	r.add("ceil", types.Double, mapFloats(math.Ceil), types.Double)
	r.add("sign", types.Double, mapFloats(func(f float64) float64 { return float64(kernel.Bit(f > 0) - kernel.Bit(f < 0)) }), types.Double)
	r.add("random", types.Double, perRow(func(row) (float64, error) { return rand.Float64(), nil }))
	r.markVolatile("random")
}

// floatOperator computes every row, and then checks the few results that could be errors: zeros and those not finite.
// Rounding a double's sum, product or quotient to a real gives what arithmetic on reals would.
func floatOperator(id types.ID, loop func(out, left, right []float64), check func(result, x, y float64) error) Kernel {
	return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		args, nulls := flatten(a, args)
		result := a.New(vector.Float, rows)
		result.Nulls = nulls
		out, left, right := result.Floats(), args[0].Floats(), args[1].Floats()
		loop(out, left, right)
		if id == types.Real {
			kernel.RoundToReals(out)
		}
		for i := nextExceptional(out, 0); i < rows; i = nextExceptional(out, i+1) {
			if err := check(out[i], left[i], right[i]); err != nil && !result.IsNull(i) {
				return nil, err
			}
		}
		return result, nil
	}
}

// nextExceptional returns the first index from start on of a zero, an infinity or a NaN, or else the length.
func nextExceptional(values []float64, start int) int {
	const infinity = 0x7FF << 53 // with the sign shifted out
	for i, word := range kernel.Cast[uint64](values[start:]) {
		if word<<1-1 >= infinity-1 {
			return start + i
		}
	}
	return len(values)
}

// checkRange refuses an infinity or a zero that ordinary operands gave only because the true result is out of range.
func checkRange(result float64, mayBeInfinite, mayBeZero bool) error {
	switch {
	case isInfinite(result) && !mayBeInfinite:
		return errFloatOverflow
	case result == 0 && !mayBeZero:
		return errFloatUnderflow
	}
	return nil
}

func isInfinite(f float64) bool { return math.IsInf(f, 0) }

func checkSum(result, x, y float64) error {
	return checkRange(result, isInfinite(x) || isInfinite(y), true)
}

func checkProduct(result, x, y float64) error {
	return checkRange(result, isInfinite(x) || isInfinite(y), x == 0 || y == 0)
}

func checkQuotient(result, x, y float64) error {
	if y == 0 && !math.IsNaN(x) {
		return types.ErrDivisionByZero
	}
	return checkRange(result, isInfinite(x), x == 0 || isInfinite(y))
}

// mapFloats makes a kernel of a function that cannot fail.
func mapFloats(f func(float64) float64) Kernel {
	return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		v, result := a.Flat(args[0]), a.New(vector.Float, rows)
		result.Nulls = v.Nulls
		out := result.Floats()
		for i, value := range v.Floats() {
			out[i] = f(value)
		}
		return result, nil
	}
}
