package rewrite

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

// strengthenJoins stops outer joins from padding rows that the required conditions, or those of the filters and
// joins on the way down, would drop. A condition must reject the NULLs:
// `a left join b on ... where a.target > coalesce(b.amount, 0)` can hold of a padded row.
func strengthenJoins(n plan.Node, required []plan.Expr) plan.Node {
	switch n := n.(type) {
	case *plan.Join:
		return strengthenJoin(n, required)
	case *plan.Filter:
		required = slices.Concat(required, n.Conditions)
	case *plan.Project:
		defined := analyze.DefinedBy(n)
		required, _ = analyze.Partition(required, func(condition plan.Expr) bool { return canExpand(condition, defined) })
		required = defined.ExpandAll(required)
	case *plan.With:
		return n.WithInputs([]plan.Node{strengthenJoins(n.Definition, nil), strengthenJoins(n.Body, required)})
	default:
		required = nil
	}
	return n.WithInputs(plan.Map(n.Inputs(), func(input plan.Node) plan.Node { return strengthenJoins(input, required) }))
}

func strengthenJoin(n *plan.Join, required []plan.Expr) plan.Node {
	join := *n
	if n.Kind == plan.Left || n.Kind == plan.Right || n.Kind == plan.Full {
		padsLeft := n.Kind.PadsLeft() && !rejectNulls(required, plan.Produces(n.Left))
		padsRight := n.Kind.PadsRight() && !rejectNulls(required, plan.Produces(n.Right))
		switch {
		case !padsLeft && !padsRight:
			join.Kind = plan.Inner
		case !padsLeft:
			join.Kind = plan.Left
		case !padsRight:
			join.Kind = plan.Right
		}
	}
	var ofLeft, ofRight []plan.Expr
	if !join.Kind.PadsLeft() {
		ofLeft = required
	}
	if !join.Kind.PreservesLeft() {
		ofRight = required
	}
	if dropsUnmatchedLeft(join.Kind) {
		ofLeft = slices.Concat(ofLeft, n.On)
	}
	if !join.Kind.PreservesRight() {
		ofRight = slices.Concat(ofRight, n.On)
	}
	join.Left, join.Right = strengthenJoins(n.Left, ofLeft), strengthenJoins(n.Right, ofRight)
	return &join
}

func rejectNulls(conditions []plan.Expr, nulls plan.ColumnSet) bool {
	return slices.ContainsFunc(conditions, func(condition plan.Expr) bool { return analyze.RejectsNulls(condition, nulls) })
}

// singleToLeft drops the check for a second row from a scalar subquery that cannot have one, so that the join
// can be strengthened and ordered. `(select max(v) from b group by k)` can, and must fail if it does.
func singleToLeft(node plan.Node) plan.Node {
	n, ok := node.(*plan.Join)
	if !ok || n.Kind != plan.Single || !analyze.HasAtMostOneRow(n.Right) {
		return node
	}
	join := *n
	join.Kind = plan.Left
	return &join
}
