package rewrite

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

// markToSemi turns a Mark join into a Semi or an Anti join if one of the conditions above it is its mark or
// the negation, and otherwise returns nil. `where exists (...) or a > 0` needs the unmatched rows, and
// `x not in (...)` stays null-aware, since a NULL on either side must drop the row.
func markToSemi(n *plan.Join, above []plan.Expr) plan.Node {
	if n.Kind != plan.Mark {
		return nil
	}
	join, matched := *n, analyze.Has(above, n.Mark)
	join.Mark = plan.Column{}
	switch {
	case matched:
		join.Kind, join.In = plan.Semi, nil
		for _, key := range n.In {
			// As a condition, a volatile operand would be drawn for each pair and not for each row.
			if condition := key.Condition(); plan.IsVolatile(condition) {
				join.Keys = append(slices.Clip(join.Keys), key)
			} else {
				join.On = slices.Concat(join.On, simplifyConditions([]plan.Expr{condition}))
			}
		}
	case analyze.Has(above, &plan.Not{Arg: n.Mark}):
		join.Kind = plan.Anti
	default:
		return nil
	}
	return withConstants(&join, above, []plan.Column{n.Mark}, []plan.Expr{analyze.Bool(matched)})
}

// leftToAnti turns `a left join b on a.k = b.k where b.k is null` into an Anti join, and otherwise returns nil.
// The column must be one that no match leaves NULL: `where b.note is null` holds of matched rows too.
func leftToAnti(n *plan.Join, above []plan.Expr) plan.Node {
	if n.Kind != plan.Left || !slices.ContainsFunc(above, func(condition plan.Expr) bool { return testsForPadding(condition, n) }) {
		return nil
	}
	join, padded := *n, n.Right.Output()
	join.Kind = plan.Anti
	return withConstants(&join, above, padded, plan.Map(padded, func(c plan.Column) plan.Expr { return analyze.Null(c.T) }))
}

func testsForPadding(condition plan.Expr, n *plan.Join) bool {
	test, ok := condition.(*plan.IsNull)
	if !ok {
		return false
	}
	column, ok := test.Arg.(plan.Column)
	return ok && plan.Produces(n.Right).Has(column) && rejectNulls(n.On, plan.SetOf(column))
}

// withConstants filters a join that has lost some columns, and gives them back with their one remaining value.
func withConstants(n *plan.Join, above []plan.Expr, columns []plan.Column, values []plan.Expr) plan.Node {
	known := analyze.Definitions{}
	for i, column := range columns {
		known[column.ID] = values[i]
	}
	return analyze.Extend(pushIntoJoin(n, simplifyConditions(known.ExpandAll(above))), columns, values)
}

// pushSemiJoin moves a Semi or an Anti join, as the filter that it is, to the side of a lower join that it reads.
// That is never a padded side: in `a left join b on ... where not exists (... c.k = b.k)`, a dropped row of b
// would come back as a padded one.
func pushSemiJoin(n plan.Node) plan.Node {
	semi, ok := n.(*plan.Join)
	if !ok || semi.Kind != plan.Semi && semi.Kind != plan.Anti || plan.Draws(semi) {
		return n
	}
	lower, ok := semi.Left.(*plan.Join)
	read := plan.Reads(semi.Exprs()...).Without(plan.Produces(semi.Right))
	if !ok || read.IsEmpty() {
		return n
	}
	onto := func(side plan.Node) plan.Node { return pushSemiJoin(semi.WithInputs([]plan.Node{side, semi.Right})) }
	switch {
	case !lower.Kind.PadsLeft() && read.Within(plan.Produces(lower.Left)):
		return lower.WithInputs([]plan.Node{onto(lower.Left), lower.Right})
	case !lower.Kind.PreservesLeft() && read.Within(plan.Produces(lower.Right)):
		return lower.WithInputs([]plan.Node{lower.Left, onto(lower.Right)})
	}
	return n
}
