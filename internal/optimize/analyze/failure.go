package analyze

import (
	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// MayFail reports whether e could raise an error on some row, so that it matters which rows reach it.
func MayFail(e plan.Expr) bool {
	return plan.Contains(e, func(e plan.Expr) bool {
		switch e := e.(type) {
		case *plan.Call:
			return callMayFail(e)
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
