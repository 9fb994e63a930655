package access

import (
	"math"
	"slices"

	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// isInvertible reports whether taking a term away undoes adding it. For a timestamp that needs an interval
// without months: a month after January 30 is a month after January 31. A time of day wraps at midnight.
func isInvertible(sum *plan.Call, term plan.Expr) bool {
	if slices.ContainsFunc(sum.Args, func(arg plan.Expr) bool { return arg.Type().ID == types.Time }) {
		return false
	}
	if !sum.T.ID.IsTimestamp() {
		return true
	}
	value, ok := constantOf(term)
	return ok && value.Type.ID == types.Interval && value.Interval.Months == 0
}

// limitOfTrueSum turns a limit on a sum as it is computed into one that holds in plain arithmetic.
//
// Rounding never carries a result past a value that the type can hold. So a sum that rounds to at most some
// constant is truly below the next such value, however large its terms are.
func limitOfTrueSum(sum *plan.Call, limit plan.Expr, upper bool) (plan.Expr, bool) {
	value, isConstant := constantOf(limit)
	direction := -1
	if upper {
		direction = 1
	}
	var ok bool
	switch id := sum.T.ID; {
	case id.IsFloat():
		value, ok = nextFloat(value.Float, id, direction)
	case id == types.Numeric && !isExact(sum):
		value, ok = nextNumeric(value.Decimal, direction)
	case id == types.Interval && sum.Args[0].Type().ID.IsTimestamp():
		value, ok = withoutMonths(value.Interval)
	case id.IsInteger() && isConstant:
		value, ok = wholePart(value)
	default:
		return limit, true
	}
	return &plan.Const{Value: value}, ok && isConstant
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

func nextFloat(f float64, id types.ID, direction int) (types.Value, bool) {
	next := math.Nextafter(f, math.Inf(direction))
	if id == types.Real {
		next = float64(math.Nextafter32(float32(f), float32(math.Inf(direction))))
	}
	return types.Value{Type: id.Type(), Float: next}, isFinite(f) && isFinite(next)
}

// nextNumeric returns a numeric a little beyond d.
func nextNumeric(d types.Decimal, direction int) (types.Value, bool) {
	next, err := d.Add(types.NewDecimal(int64(direction), min(d.Scale+2, types.MaxScale)))
	return types.Value{Type: types.Numeric.Type(), Decimal: next}, err == nil && next.Compare(d) == direction
}

// withoutMonths returns the interval that compares as equal to d and adds the same time to every timestamp.
func withoutMonths(d types.Duration) (types.Value, bool) {
	days := int64(d.Months)*types.DaysPerMonth + int64(d.Days)
	return types.Value{Type: types.Interval.Type(), Interval: types.Duration{Days: int32(days), Micros: d.Micros}}, types.Int.Holds(days)
}

// wholePart returns an integer that limits integers as the number does, or by one less. It is an int if that
// holds it, since nothing wider can be added to a date.
func wholePart(number types.Value) (types.Value, bool) {
	whole, fits := number.Int, true
	if number.Type.ID == types.Numeric {
		whole, fits = number.Decimal.Truncate(0).Scaled(0)
	}
	if types.Int.Holds(whole) {
		return types.NewInt(types.Int, whole), fits
	}
	return types.NewInt(types.BigInt, whole), fits
}

// isExact reports whether a numeric expression is sure to have too few digits to be rounded.
func isExact(e plan.Expr) bool {
	whole, fraction := digitsOf(e)
	return whole+fraction <= types.MaxDigits
}

// digitsOf returns the most digits that a number can have before and after its point.
func digitsOf(e plan.Expr) (whole, fraction int32) {
	const bigintDigits = 19
	if sum, ok := asSum(e); ok && sum.T.ID == types.Numeric {
		aWhole, aFraction := digitsOf(sum.Args[0])
		bWhole, bFraction := digitsOf(sum.Args[1])
		return max(aWhole, bWhole) + 1, max(aFraction, bFraction)
	}
	value, isConstant := constantOf(e)
	switch t := beforeWidening(e).Type(); {
	case t.ID.IsInteger():
		return bigintDigits, 0
	case isConstant:
		return max(int32(len(value.Decimal.Coefficient.Abs().Big().String()))-value.Decimal.Scale, 0), value.Decimal.Scale
	case t.Size > 0:
		return max(t.Size-t.Scale, 0), max(t.Scale, 0)
	}
	return types.MaxDigits, types.MaxDigits
}

// compute returns a + b or a - b, if there is such an operator, in a form that overflows as seldom as can be had.
func compute(operator string, a, b plan.Expr) (plan.Expr, bool) {
	if _, ok := constantOf(a); ok && operator == "+" {
		a, b = b, a
	}
	if a.Type().ID.IsInteger() && b.Type().ID.IsInteger() {
		if shifted, ok := clampedShift(operator, a, b); ok {
			return shifted, true
		}
		a = castTo(a, types.BigInt)
	}
	scalar, err := function.Resolve(operator, []types.Type{a.Type(), b.Type()})
	if err != nil {
		return nil, false
	}
	args := []plan.Expr{castTo(a, scalar.Args[0].ID), castTo(b, scalar.Args[1].ID)}
	return folded(&plan.Call{Name: operator, Args: args, T: scalar.Result}), true
}

// clampedShift adds a constant to a bigint, or subtracts one, and stops at the end of the type's range,
// where values that stand for "never" and "for ever" lie.
func clampedShift(operator string, a, b plan.Expr) (plan.Expr, bool) {
	shift, ok := constantOf(b)
	if !ok || a.Type().ID != types.BigInt || shift.Int == math.MinInt64 {
		return nil, false
	}
	if operator == "-" {
		shift.Int = -shift.Int
	}
	end, passes := int64(math.MaxInt64), types.Greater
	if shift.Int < 0 {
		end, passes = math.MinInt64, types.Less
	}
	bigint := func(n int64) plan.Expr { return &plan.Const{Value: types.NewInt(types.BigInt, n)} }
	return folded(&plan.Case{
		Conditions: []plan.Expr{&plan.Compare{Op: passes, Left: a, Right: bigint(end - shift.Int)}},
		Results:    []plan.Expr{bigint(end), &plan.Call{Name: operator, Args: []plan.Expr{a, b}, T: types.BigInt.Type()}},
		T:          types.BigInt.Type(),
	}), true
}

// beforeWidening returns e without the casts that change no value.
func beforeWidening(e plan.Expr) plan.Expr {
	if cast, ok := e.(*plan.Cast); ok && cast.T.Size == 0 {
		from, to := cast.Arg.Type().ID, cast.T.ID
		if from.IsInteger() && from <= to && to <= types.Numeric || from == types.Real && to == types.Double ||
			from.IsTimestamp() && to.IsTimestamp() {
			return beforeWidening(cast.Arg)
		}
	}
	return e
}

func castTo(e plan.Expr, id types.ID) plan.Expr {
	if e.Type().ID == id {
		return e
	}
	return folded(&plan.Cast{Arg: e, T: id.Type()})
}

func folded(e plan.Expr) plan.Expr {
	if value, ok := constantOf(e); ok {
		return &plan.Const{Value: value}
	}
	return e
}

// constantOf returns the value of an expression that has the same one for every row, unless that is NULL.
func constantOf(e plan.Expr) (types.Value, bool) {
	if !plan.Reads(e).IsEmpty() || plan.IsVolatile(e) {
		return types.Value{}, false
	}
	value, err := eval.Constant(e)
	value.Type = e.Type()
	return value, err == nil && !value.Null
}
