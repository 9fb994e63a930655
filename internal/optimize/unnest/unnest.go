// Package unnest turns correlated subqueries into ordinary joins.
//
// Whatever reads the outer row is lifted out of the subquery, operator by operator, until it reaches the join:
//
//	a DEPENDENT JOIN (select b.v + a.v from b where b.k = a.k)   =>   select b.v + a.v from a JOIN b ON b.k = a.k
//
// A LIMIT, or an aggregate with no GROUP BY, cannot be passed. What lies beneath it is joined to the outer row there
// and then, and its result counts as outer columns from there up:
//
//	a DEPENDENT JOIN (select v from b where b.t <= a.t order by b.t desc limit 1)
//	  =>   select v from a NEAREST JOIN b ON b.t <= a.t ORDER BY b.t desc COUNT 1 where b.t is not null
//
// Each step is exact, and a subquery that allows none is refused. The rest of the subquery then runs once over
// all of its rows, including those that no outer row asks for.
package unnest

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// Subqueries returns root without Dependent joins, and with the same columns in the same order.
func Subqueries(root plan.Node, columns *plan.Columns) (plan.Node, error) {
	return unnest(root, nil, columns)
}

// unnest works from the innermost subquery outwards. A row of n counts for nothing unless all of required are true of it.
func unnest(n plan.Node, required []plan.Expr, columns *plan.Columns) (plan.Node, error) {
	n = rotate(n)
	inputs := slices.Clone(n.Inputs())
	for i, input := range inputs {
		var err error
		if inputs[i], err = unnest(input, requiredOfInput(n, i, required), columns); err != nil {
			return nil, err
		}
	}
	n = n.WithInputs(inputs)
	if join, ok := n.(*plan.Join); ok && join.Dependent {
		s := &subquery{columns: columns, outer: join.Left, outerColumns: plan.Produces(join.Left)}
		return s.unnest(join, required)
	}
	return n, nil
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
		return slices.Concat(required, conjuncts(n.Conditions))
	case *plan.Project:
		return required
	case *plan.Join:
		if i == 0 && !n.Kind.PadsLeft() {
			return required
		}
	}
	return nil
}

func conjuncts(conditions []plan.Expr) []plan.Expr {
	return slices.Concat(plan.Map(conditions, plan.Conjuncts)...)
}

// subquery is the unnesting of one Dependent join.
type subquery struct {
	columns *plan.Columns
	// outer is the join's left input. It grows by a join for each LIMIT, and each aggregate with no GROUP BY.
	outer        plan.Node
	outerColumns plan.ColumnSet
	// guards are the join's own conditions on the outer row, such as those of a CASE around the subquery.
	// They go before all that is lifted, which may fail where they do not hold.
	guards  []plan.Expr
	nearest []nearest
}

func (s *subquery) readsOuter(exprs ...plan.Expr) bool {
	return plan.Reads(exprs...).Overlaps(s.outerColumns)
}

func (s *subquery) unnest(n *plan.Join, required []plan.Expr) (plan.Node, error) {
	var on []plan.Expr
	s.guards, on = s.splitOn(n)
	right, lift := n.Right, s.lift
	if n.Kind == plan.Single {
		right = withoutSpareLimit(right)
	}
	if len(on) > 0 {
		lift = s.liftToRead
	}
	inner, err := lift(right, demand{detail: detailNeededBy(n), repeatsOuter: n.Kind == plan.Inner || n.Kind == plan.Left})
	if err != nil {
		return nil, err
	}
	join := &plan.Join{Kind: n.Kind, Left: s.outer, Right: inner.node, Mark: n.Mark,
		On: slices.Concat(s.guards, inner.conditions, inner.deferred.ExpandAll(on)),
		In: analyze.MapKeys(n.In, inner.deferred.Expand),
	}
	if n.Kind == plan.Left {
		s.moveToThen(join)
		if err := s.checkPadding(join); err != nil {
			return nil, err
		}
	}
	if canInline(join) {
		return s.inline(join, inner.deferred, n.Output()), nil
	}
	if slices.ContainsFunc(join.In, func(key plan.JoinKey) bool { return s.readsOuter(key.Right) }) {
		if err := moveInToOn(join, required); err != nil {
			return nil, err
		}
	}
	var matched []plan.Expr
	if n.Kind.PadsRight() && len(inner.deferred) > 0 {
		// A deferred value must be NULL in a padded row, even one such as coalesce(b.v, a.v).
		flag := s.columns.New("matched", types.Bool.Type())
		join.Right = analyze.Extend(join.Right, []plan.Column{flag}, []plan.Expr{analyze.Bool(true)})
		matched = []plan.Expr{flag}
	}
	return s.restore(join, n.Output(), inner.deferred, matched), nil
}

// splitOn separates a join's guards from its other conditions.
//
// The On of a Mark join holds only guards, and no result depends on them. They are dropped if nothing can fail, and
// from the first that reads a query further out, whose own unnesting could not lift it out of this join.
func (s *subquery) splitOn(n *plan.Join) (guards, others []plan.Expr) {
	on, right := conjuncts(n.On), plan.Produces(n.Right)
	if n.Kind == plan.Mark {
		if !s.mayFail(n.Right) {
			return nil, nil
		}
		if i := slices.IndexFunc(on, func(e plan.Expr) bool { return !plan.Reads(e).Within(s.outerColumns) }); i >= 0 {
			on = on[:i]
		}
	}
	return analyze.Partition(on, func(e plan.Expr) bool { return !plan.Reads(e).Overlaps(right) && !plan.IsVolatile(e) })
}

// mayFail reports whether an operator in n that sees the outer row could raise an error.
func (s *subquery) mayFail(n plan.Node) bool {
	return s.isCorrelated(n) && (slices.ContainsFunc(n.Exprs(), analyze.MayFail) || slices.ContainsFunc(n.Inputs(), s.mayFail))
}

func detailNeededBy(n *plan.Join) detail {
	switch {
	case n.Kind.OutputsRight():
		return everyRow
	case len(n.In) > 0 || plan.Reads(n.On...).Overlaps(plan.Produces(n.Right)):
		return distinctRows
	}
	return anyRow
}

// restore projects n onto output, computing the deferred columns where the conditions hold.
func (s *subquery) restore(n plan.Node, output []plan.Column, deferred analyze.Definitions, conditions []plan.Expr) plan.Node {
	return &plan.Project{Input: n, Columns: output, Values: plan.Map(output, func(column plan.Column) plan.Expr {
		if value := deferred[column.ID]; value != nil {
			return analyze.When(s.withoutImplied(conditions, value), value)
		}
		return column
	})}
}

func isOneRow(n plan.Node) bool {
	values, ok := n.(*plan.Values)
	return ok && len(values.Rows) == 1 && len(values.Columns) == 0
}

// canInline reports whether a join's right side is one row with no columns. The conditions of a left join are then
// repeated for each column, so they must not be volatile.
func canInline(n *plan.Join) bool {
	drawsTwice := n.Kind == plan.Left && slices.ContainsFunc(n.On, plan.IsVolatile)
	return isOneRow(n.Right) && n.Kind != plan.Semi && n.Kind != plan.Anti && !drawsTwice
}

// inline replaces such a join by expressions over its left side.
func (s *subquery) inline(n *plan.Join, deferred analyze.Definitions, output []plan.Column) plan.Node {
	switch n.Kind {
	case plan.Inner:
		return s.restore(analyze.Where(n.Left, n.On), output, deferred, nil)
	case plan.Mark:
		mark := analyze.All(plan.Map(n.In, plan.JoinKey.Condition))
		if len(n.On) > 0 {
			mark = &plan.Case{Conditions: []plan.Expr{analyze.All(n.On)}, Results: []plan.Expr{mark, analyze.Bool(false)}, T: n.Mark.T}
		}
		return s.restore(n.Left, output, analyze.Definitions{n.Mark.ID: mark}, nil)
	}
	return s.restore(n.Left, output, deferred, n.On)
}

// moveInToOn serves `x IN (select b.v + a.v ...)`, whose comparison is no key. A condition cannot mark a row NULL,
// so this works only under a filter that treats NULL as it does false (IN) or true (NOT IN).
func moveInToOn(n *plan.Join, required []plan.Expr) error {
	equal := analyze.All(plan.Map(n.In, plan.JoinKey.Condition))
	switch {
	case n.Kind == plan.Semi || n.Kind == plan.Mark && analyze.Has(required, n.Mark):
		n.On = append(n.On, equal)
	case n.Kind == plan.Anti || analyze.Has(required, &plan.Not{Arg: n.Mark}):
		n.On = append(n.On, &plan.Compare{Op: types.Distinct, Left: equal, Right: analyze.Bool(false)})
	default:
		return sqlerr.Unsupported("the value of IN over a subquery that selects an outer column")
	}
	n.In = nil
	return nil
}
