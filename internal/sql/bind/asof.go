package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// asOf completes an ASOF JOIN whose On is bound. Of a left row's matches it keeps the one that comes closest to
// failing the inequality.
func (b *block) asOf(join *plan.Join, n *ast.JoinExpr) (plan.Node, error) {
	at := int32(location(n.Quals))
	err := refuse(at,
		feature{n.IsNatural, "NATURAL ASOF JOIN"},
		feature{join.Dependent, "a LATERAL reference across an ASOF JOIN"},
		feature{slices.ContainsFunc(join.On, plan.IsVolatile), "a volatile condition in an ASOF JOIN"})
	if err != nil {
		return nil, err
	}
	if len(n.UsingClause) > 0 {
		last := len(join.On) - 1
		operands := join.On[last].Operands()
		join.On[last] = &plan.Compare{Op: types.GreaterEqual, Left: operands[0], Right: operands[1]}
	}
	i, bound, err := asOfInequality(join, at)
	if err != nil {
		return nil, err
	}
	column, ok := bound.Right.(plan.Column)
	if !ok {
		column = b.columns.New(plan.Format(bound.Right), bound.Right.Type())
		join.Right = step{column: column, operands: []plan.Expr{bound.Right}}.apply(join.Right)
		bound.Right = column
	}
	backward := bound.Op == types.Greater || bound.Op == types.GreaterEqual
	join.On[i], join.Count = bound.Condition(), 1
	join.Order = []plan.SortKey{{Column: column, Descending: backward, NullsFirst: backward}}
	if n.Jointype == ast.JoinType_JOIN_LEFT {
		return join, nil
	}
	return &plan.Filter{Input: join, Conditions: []plan.Expr{&plan.Not{Arg: &plan.IsNull{Arg: column}}}}, nil
}

// asOfInequality returns the one inequality between the join's sides, and its place in On.
// Any other condition on both sides must be an equality, since it is not agreed whether one applies before the choice.
func asOfInequality(join *plan.Join, at int32) (place int, inequality plan.JoinBound, err error) {
	const hint = "For other conditions, write JOIN LATERAL (SELECT ... WHERE ... ORDER BY ... LIMIT 1)."
	left, right := plan.Produces(join.Left), plan.Produces(join.Right)
	place = -1
	for i, condition := range join.On {
		if reads := plan.Reads(condition); !reads.Overlaps(left) || !reads.Overlaps(right) {
			continue
		}
		switch bound, ok := comparisonAcross(condition, left, right); {
		case !ok || bound.Op == types.NotEqual || bound.Op == types.Distinct:
			return 0, bound, unsupported(at, "this condition on both sides of an ASOF JOIN").WithHint(hint)
		case bound.Op == types.Equal || bound.Op == types.NotDistinct:
		case place >= 0:
			return 0, bound, errorAt(at, sqlerr.SyntaxError, "ASOF JOIN has more than one inequality between its sides").WithHint(hint)
		default:
			place, inequality = i, bound
		}
	}
	if place < 0 {
		return 0, inequality, errorAt(at, sqlerr.SyntaxError, "ASOF JOIN needs an inequality between its sides")
	}
	return place, inequality, nil
}

// comparisonAcross returns a condition that reads both sides as "left op right", if each operand reads only one.
func comparisonAcross(condition plan.Expr, left, right plan.ColumnSet) (plan.JoinBound, bool) {
	compare, ok := condition.(*plan.Compare)
	if !ok {
		return plan.JoinBound{}, false
	}
	bound := plan.JoinBound{Op: compare.Op, Left: compare.Left, Right: compare.Right}
	if plan.Reads(bound.Left).Overlaps(right) {
		bound = plan.JoinBound{Op: compare.Op.Flipped(), Left: compare.Right, Right: compare.Left}
	}
	return bound, !plan.Reads(bound.Left).Overlaps(right) && !plan.Reads(bound.Right).Overlaps(left)
}
