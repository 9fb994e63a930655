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
	"github.com/tenondb/tenon/internal/types"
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

// subquery is the unnesting of one Dependent join.
type subquery struct {
	columns *plan.Columns
	// isVolatile says that outer rows with equal values may still get different answers.
	isVolatile bool
	// required are conditions without which one of the join's rows counts for nothing.
	required []plan.Expr
	// guards are the join's own conditions on the outer row, such as those of a CASE around the subquery.
	// They go before all that is lifted, which may fail where they do not hold.
	guards []plan.Expr

	// outer is the join's left input. It grows by each part of the subquery that is attached to it.
	outer        plan.Node
	outerColumns plan.ColumnSet
	nearest      []nearest
	// anchor is an outer column that some part was matched with after running for all values of its keys.
	anchor plan.Expr
	// inRecursion forbids attaching, which would take a part out of its loop.
	inRecursion bool

	// definitions go round the finished join. Of those that were correlated, shared has the keys.
	definitions []*plan.With
	shared      map[plan.SharedID]keyed
	// sharedOuter is what outer was when a domain was last taken. In a volatile subquery, rowNumber tells its rows apart.
	sharedOuter *plan.SharedScan
	rowNumber   []plan.Column
}

func newSubquery(n *plan.Join, required []plan.Expr, columns *plan.Columns) *subquery {
	s := &subquery{columns: columns, required: required, shared: map[plan.SharedID]keyed{}}
	s.setOuter(n.Left)
	plan.Walk(n.Right, func(n plan.Node) {
		s.isVolatile = s.isVolatile || plan.Draws(n)
	})
	return s
}

func (s *subquery) setOuter(n plan.Node) { s.outer, s.outerColumns = n, plan.Produces(n) }

func (s *subquery) readsOuter(exprs ...plan.Expr) bool {
	return plan.Reads(exprs...).Overlaps(s.outerColumns)
}

// wanted returns the conditions above the join by which outer rows can be dropped beforehand.
func (s *subquery) wanted() []plan.Expr {
	wanted, _ := analyze.Partition(s.required, func(e plan.Expr) bool { return plan.Reads(e).Within(s.outerColumns) && !plan.IsVolatile(e) })
	return wanted
}

// unnest returns what replaces the join, or false if it was a mistake to repeat outer rows.
func (s *subquery) unnest(n *plan.Join, repeatsOuter bool) (plan.Node, bool) {
	var on []plan.Expr
	s.guards, on = s.splitOn(n)
	right, lift := n.Right, s.lift
	if n.Kind == plan.Single {
		right = withoutSpareLimit(right)
	}
	if len(on)+len(n.In) > 0 {
		lift = s.liftToRead
	}
	inner := lift(right, demand{detail: detailNeededBy(n), repeatsOuter: repeatsOuter, dropsOuter: n.Kind == plan.Inner})
	inner = s.anchored(inner, n)
	in := analyze.MapKeys(n.In, inner.deferred.Expand)
	if !isOneRow(inner.node) && slices.ContainsFunc(in, func(key plan.JoinKey) bool { return s.readsOuter(key.Right) }) {
		if condition := s.asCondition(n); condition != nil {
			on, in = append(on, condition), nil
		} else {
			inner, in = s.bind(inner).lifted(), n.In
		}
	}
	join := &plan.Join{Kind: n.Kind, Left: s.outer, Right: inner.node, Mark: n.Mark, In: in,
		On: slices.Concat(s.guards, inner.conditions, inner.deferred.ExpandAll(on))}
	if n.Kind == plan.Left {
		if s.moveToThen(join); !s.padsOnce(join) {
			return nil, false
		}
	}
	return analyze.Around(s.definitions, s.finish(join, inner.deferred, n.Output())), true
}

// finish computes the deferred columns above a join, and gives it the output that it had.
func (s *subquery) finish(join *plan.Join, deferred analyze.Definitions, output []plan.Column) plan.Node {
	if canInline(join) {
		return s.inline(join, deferred, output)
	}
	var matched []plan.Expr
	if join.Kind.PadsRight() && len(deferred) > 0 {
		// A deferred value must be NULL in a padded row, even one such as coalesce(b.v, a.v).
		flag := s.columns.New("matched", types.Bool.Type())
		join.Right = analyze.Extend(join.Right, []plan.Column{flag}, []plan.Expr{analyze.Bool(true)})
		matched = []plan.Expr{flag}
	}
	return s.restore(join, output, deferred, matched)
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

// asCondition serves `x IN (select b.v + a.v ...)`, whose comparison is no key. A condition cannot mark a row NULL,
// so it returns nil unless a filter treats NULL as it does false (IN) or true (NOT IN).
func (s *subquery) asCondition(n *plan.Join) plan.Expr {
	equal := analyze.All(plan.Map(n.In, plan.JoinKey.Condition))
	switch {
	case analyze.Has(s.required, n.Mark):
		return equal
	case analyze.Has(s.required, &plan.Not{Arg: n.Mark}):
		return &plan.Compare{Op: types.Distinct, Left: equal, Right: analyze.Bool(false)}
	}
	return nil
}
