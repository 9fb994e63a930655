// Package analyze answers the questions about plans and expressions that several of the optimizer's passes ask.
// Each answer errs on the side that forbids a rewrite.
package analyze

import (
	"slices"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// Where returns n beneath a filter, if there are conditions.
func Where(n plan.Node, conditions []plan.Expr) plan.Node {
	if len(conditions) == 0 {
		return n
	}
	return &plan.Filter{Input: n, Conditions: conditions}
}

// Extend returns a projection that passes on all of n's columns and computes more.
func Extend(n plan.Node, columns []plan.Column, values []plan.Expr) plan.Node {
	if len(columns) == 0 {
		return n
	}
	passed := n.Output()
	return &plan.Project{Input: n, Columns: slices.Concat(passed, columns), Values: append(plan.Exprs(passed), values...)}
}

// Bool returns a constant.
func Bool(b bool) plan.Expr { return &plan.Const{Value: types.NewBool(b)} }

// Null returns the NULL of a type.
func Null(t types.Type) plan.Expr { return &plan.Const{Value: types.Null(t)} }

// All returns the AND of any number of conditions.
func All(conditions []plan.Expr) plan.Expr {
	switch len(conditions) {
	case 0:
		return Bool(true)
	case 1:
		return conditions[0]
	}
	return &plan.And{Args: conditions}
}

// When returns the expression that is value where all the conditions hold, and elsewhere NULL without evaluating it.
func When(conditions []plan.Expr, value plan.Expr) plan.Expr {
	if len(conditions) == 0 {
		return value
	}
	return &plan.Case{Conditions: []plan.Expr{All(conditions)}, Results: []plan.Expr{value, Null(value.Type())}, T: value.Type()}
}

// Has reports whether one of the expressions is written like e.
func Has(exprs []plan.Expr, e plan.Expr) bool {
	return slices.ContainsFunc(exprs, func(other plan.Expr) bool { return plan.Equal(other, e) })
}

// Partition returns the expressions that satisfy the test and those that do not, both in order.
func Partition(exprs []plan.Expr, test func(plan.Expr) bool) (yes, no []plan.Expr) {
	for _, e := range exprs {
		if test(e) {
			yes = append(yes, e)
		} else {
			no = append(no, e)
		}
	}
	return yes, no
}

// AsKey returns a condition as a key, if it equates an expression over the left columns with one over the right.
func AsKey(condition plan.Expr, left, right plan.ColumnSet) (plan.JoinKey, bool) {
	compare, ok := condition.(*plan.Compare)
	if !ok || compare.Op != types.Equal && compare.Op != types.NotDistinct || plan.IsVolatile(condition) {
		return plan.JoinKey{}, false
	}
	key := plan.JoinKey{Left: compare.Left, Right: compare.Right, NullSafe: compare.Op == types.NotDistinct}
	first, second := plan.Reads(key.Left), plan.Reads(key.Right)
	if !first.Within(left) {
		first, second, key.Left, key.Right = second, first, key.Right, key.Left
	}
	return key, !first.IsEmpty() && !second.IsEmpty() && first.Within(left) && second.Within(right)
}

// SameWithinGroups reports whether e has one value for all the rows of a group, given that it reads no column of
// the input but those grouped on. That fails if it can tell equal values apart: 1.0 from 1.00, 0 from -0,
// or '1 day' from '24 hours'.
func SameWithinGroups(e plan.Expr, groupBy plan.ColumnSet) bool {
	return !plan.Contains(e, func(e plan.Expr) bool {
		switch e.(type) {
		case *plan.Compare, *plan.InList, *plan.IsNull:
			return false
		}
		return slices.ContainsFunc(e.Operands(), func(operand plan.Expr) bool {
			column, ok := operand.(plan.Column)
			return ok && groupBy.Has(column) && HasSpellings(column.T)
		})
	})
}

// HasSpellings reports whether two equal values of a type can be told apart.
func HasSpellings(t types.Type) bool {
	return t.ID.IsFloat() || t.ID == types.Interval || t == types.Numeric.Type()
}

// Around returns body within the definitions, each of which may read those before it.
func Around(definitions []*plan.With, body plan.Node) plan.Node {
	for _, with := range slices.Backward(definitions) {
		body = with.WithInputs([]plan.Node{with.Definition, body})
	}
	return body
}
