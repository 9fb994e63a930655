// Package unnest turns correlated subqueries into ordinary joins.
//
// Whatever reads the outer row is lifted out of the subquery, operator by operator, until it reaches the join:
//
//	a DEPENDENT JOIN (select b.v + a.v from b where b.k = a.k)   =>   select b.v + a.v from a JOIN b ON b.k = a.k
//
// An operator that looks at several rows together (an aggregate, a window, a limit) can be passed only by equalities,
// whose inner sides it then also groups on. Any other correlation is first made into such equalities by a join with
// the domain: the distinct values of the outer columns. So every subquery can be unnested.
//
//	a DEPENDENT JOIN (select v, count(*) from b where b.k < a.k group by v)
//	  =>   a JOIN (select d.k, v, count(*) from b JOIN (select distinct k from a) d ON b.k < d.k group by d.k, v)
//	       ON d.k IS NOT DISTINCT FROM a.k
//
// Some parts are best joined to the outer rows there and then, and their result counts as outer columns from there up:
// an aggregate with no GROUP BY, a set-returning function, and the first rows in an order.
//
//	a DEPENDENT JOIN (select v from b where b.t <= a.t order by b.t desc limit 1)
//	  =>   select v from a NEAREST JOIN b ON b.t <= a.t ORDER BY b.t desc COUNT 1 where b.t is not null
//
// An aggregate, a window or a sort that could fail sees only rows that some outer row asks for.
package unnest

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

// Subqueries returns root without Dependent joins, and with the same columns in the same order.
func Subqueries(root plan.Node, columns *plan.Columns) plan.Node {
	return unnest(plan.Transform(root, func(n plan.Node) plan.Node { return gate(n, columns) }), nil, columns)
}

// unnest works from the innermost subquery outwards, as a rule.
// A row of n counts for nothing unless all of required are true of it.
func unnest(n plan.Node, required []plan.Expr, columns *plan.Columns) plan.Node {
	n = rotate(n)
	inputs := slices.Clone(n.Inputs())
	for i, input := range inputs {
		inputs[i] = unnest(input, requiredOfInput(n, i, required), columns)
	}
	n = n.WithInputs(inputs)
	join, ok := n.(*plan.Join)
	if !ok || !join.Dependent || isBestUnnestedLater(join) {
		return n
	}
	unnested, ok := newSubquery(join, required, columns).unnest(join, join.Kind == plan.Inner || join.Kind == plan.Left)
	if !ok {
		unnested, _ = newSubquery(join, required, columns).unnest(join, false)
	}
	return unnested
}

// rotate brings all that a LATERAL subquery reads to the left of its own join.
// In `a, b left join lateral (... a.k ...) s`, it joins a with b first.
func rotate(n plan.Node) plan.Node {
	upper, ok := n.(*plan.Join)
	if !ok || !upper.Dependent || upper.Kind != plan.Inner {
		return n
	}
	lower, ok := upper.Right.(*plan.Join)
	if !ok || lower.Kind != plan.Inner && lower.Kind != plan.Left {
		return n
	}
	outer := &subquery{outerColumns: plan.Produces(upper.Left)}
	rotated := *lower
	rotated.Left = &plan.Join{Kind: plan.Inner, Left: upper.Left, Right: lower.Left, Dependent: outer.isCorrelated(lower.Left)}
	rotated.Dependent = lower.Dependent || outer.isCorrelated(lower.Right)
	return analyze.Where(rotate(&rotated), upper.On)
}

// requiredOfInput returns the conditions that a row of n's i-th input must pass to count, given those on n's own rows.
func requiredOfInput(n plan.Node, i int, required []plan.Expr) []plan.Expr {
	switch n := n.(type) {
	case *plan.Filter:
		return slices.Concat(conjuncts(n.Conditions), required)
	case *plan.Project:
		return required
	case *plan.With:
		if i == 1 {
			return required
		}
	case *plan.Join:
		if n.Kind == plan.Inner {
			return slices.Concat(conjuncts(n.On), required)
		}
		if i == 0 && !n.Kind.PadsLeft() {
			return required
		}
	}
	return nil
}

func conjuncts(conditions []plan.Expr) []plan.Expr {
	return slices.Concat(plan.Map(conditions, plan.Conjuncts)...)
}
