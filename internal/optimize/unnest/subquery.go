package unnest

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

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
	plan.Walk(n.Right, func(n plan.Node) { s.isVolatile = s.isVolatile || plan.Draws(n) })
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
	s.guards, on = splitOn(n)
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

// splitOn separates a join's guards from its other conditions.
// The On of a Mark join holds only guards, and no result depends on them, so they are dropped if nothing can fail.
func splitOn(n *plan.Join) (guards, others []plan.Expr) {
	if n.Kind == plan.Mark && !mayFailWithin(n.Right) {
		return nil, nil
	}
	on, right := conjuncts(n.On), plan.Produces(n.Right)
	return analyze.Partition(on, func(e plan.Expr) bool { return !plan.Reads(e).Overlaps(right) && !plan.IsVolatile(e) })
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
