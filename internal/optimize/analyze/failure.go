package analyze

import (
	"strings"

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
	switch e.Name {
	case "||", "length", "octet_length", "lower", "upper", "overlaps":
		return false
	case "/", "%":
		divisor, ok := e.Args[1].(*plan.Const)
		return !ok || !e.T.ID.IsInteger() || divisor.Value.Int <= 0
	case "~~", "!~~", "~~*", "!~~*":
		pattern, ok := e.Args[1].(*plan.Const)
		return !ok || strings.HasSuffix(pattern.Value.Text, `\`)
	}
	return true
}

func castMayFail(from types.ID, to types.Type) bool {
	// The number types are declared from narrow to wide.
	widens := from.IsNumber() && to.ID.IsNumber() && from <= to.ID
	return to.Size != 0 || !widens && !to.ID.IsText()
}
