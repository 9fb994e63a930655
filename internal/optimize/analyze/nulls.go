package analyze

import (
	"slices"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// RejectsNulls reports whether a condition cannot be true where all the given columns are NULL.
func RejectsNulls(condition plan.Expr, nulls plan.ColumnSet) bool {
	rejects := func(e plan.Expr) bool { return RejectsNulls(e, nulls) }
	switch e := condition.(type) {
	case *plan.And:
		return slices.ContainsFunc(e.Args, rejects)
	case *plan.Or:
		return every(e.Args, rejects)
	case *plan.Not:
		if test, ok := e.Arg.(*plan.IsNull); ok {
			return IsNullWith(test.Arg, nulls)
		}
	case *plan.Compare:
		if constant, ok := e.Right.(*plan.Const); ok && e.Op == types.NotDistinct && !constant.Value.Null {
			return IsNullWith(e.Left, nulls)
		}
	}
	return IsNullWith(condition, nulls)
}

// IsNullWith reports whether e is sure to be NULL where all the given columns are.
func IsNullWith(e plan.Expr, nulls plan.ColumnSet) bool {
	isNull := func(e plan.Expr) bool { return IsNullWith(e, nulls) }
	switch e := e.(type) {
	case plan.Column:
		return nulls.Has(e)
	case *plan.Const:
		return e.Value.Null
	case *plan.Case:
		return every(e.Results, isNull)
	case *plan.Call:
		if e.Name == "overlaps" {
			return every(e.Args[:2], isNull) || every(e.Args[2:], isNull)
		}
	case *plan.And, *plan.Or, *plan.Coalesce:
		return every(e.Operands(), isNull)
	}
	return IsStrict(e) && slices.ContainsFunc(e.Operands(), isNull)
}

// IsStrict reports whether e is NULL whenever one of its operands is.
func IsStrict(e plan.Expr) bool {
	switch e := e.(type) {
	case *plan.Call:
		return function.IsStrict(e.Name)
	case *plan.Compare:
		return !e.Op.IsNullSafe()
	case *plan.Cast, *plan.Not, *plan.InList:
		return true
	}
	return false
}

func every[T any](elements []T, test func(T) bool) bool {
	return !slices.ContainsFunc(elements, func(e T) bool { return !test(e) })
}
