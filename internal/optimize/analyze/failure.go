package analyze

import (
	"slices"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// MayFail reports whether e could raise an error on some row, so that it matters which rows reach it.
func MayFail(e plan.Expr) bool {
	return plan.Contains(e, func(e plan.Expr) bool {
		switch e := e.(type) {
		case *plan.Call:
			return callMayFail(e) && (e.T.ID != types.Numeric || wholeDigits(e) > types.MaxDigits)
		case *plan.Cast:
			return castMayFail(e.Arg.Type().ID, e.T)
		}
		return false
	})
}

func callMayFail(e *plan.Call) bool {
	var last *types.Value
	if len(e.Args) > 0 {
		if constant, ok := e.Args[len(e.Args)-1].(*plan.Const); ok {
			last = &constant.Value
		}
	}
	return function.MayFail(e.Name, plan.Map(e.Args, plan.Expr.Type), last)
}

func castMayFail(from types.ID, to types.Type) bool {
	// The number types are declared from narrow to wide.
	widens := from.IsNumber() && to.ID.IsNumber() && from <= to.ID || from.IsTimestamp() && to.ID.IsTimestamp()
	return to.Size != 0 || !widens && !to.ID.IsText()
}

// wholeDigits bounds the digits before the point of an exact number. Arithmetic on numerics fails only past MaxDigits.
func wholeDigits(e plan.Expr) int32 {
	const unbounded = types.MaxDigits + 1
	t, operands := e.Type(), e.Operands()
	switch {
	case t.ID.IsInteger():
		return [...]int32{5, 10, 19}[t.ID-types.SmallInt]
	case t.ID != types.Numeric:
		return unbounded
	case t.Size > 0:
		return max(t.Size-t.Scale, 0)
	}
	switch e := e.(type) {
	case *plan.Const:
		return max(e.Value.Decimal.WholeDigits(), 0)
	case *plan.Cast:
		return wholeDigits(e.Arg)
	case *plan.Coalesce:
		return slices.Max(plan.Map(operands, wholeDigits))
	case *plan.Call:
		switch e.Name {
		case "+", "-":
			return slices.Max(plan.Map(operands, wholeDigits)) + 1
		case "*":
			// Rounding the fraction may carry.
			return wholeDigits(operands[0]) + wholeDigits(operands[1]) + 1
		case "/":
			if divisor, ok := operands[1].(*plan.Const); ok && divisor.Value.Decimal.Abs().Compare(types.NewDecimal(1, 0)) >= 0 {
				return wholeDigits(operands[0]) + 1
			}
		}
	}
	return unbounded
}
