package unnest

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// partitioned is the input of an operator that looks at several rows together, ready to be run for all outer rows
// at once. The operator must keep rows that differ in keys apart, and then the conditions pick those for one outer row.
type partitioned struct {
	lifted
	keys []plan.Column
	// rewrite makes one of the operator's expressions read node.
	rewrite func(plan.Expr) plan.Expr
}

// partition prepares l for an operator that evaluates exprs, and already keeps rows apart that differ in apart.
// It needs a domain unless the correlation is by equalities.
func (s *subquery) partition(l lifted, exprs []plan.Expr, apart []plan.Column) partitioned {
	if p, ok := s.partitionByEqualities(l, exprs, apart); ok {
		return p
	}
	return s.partitionByDomain(l, exprs)
}

func (s *subquery) partitionByDomain(l lifted, exprs []plan.Expr) partitioned {
	k := s.bind(l, exprs...)
	return partitioned{k.lifted(), k.keys, k.inside}
}

// partitionByEqualities uses the inner sides of equalities with the outer row as the keys, since each picks one value.
// An inequality picks several: `(select count(*) from b where b.k < a.k)` would need their counts added up.
//
// The operator then runs over rows that no outer row asks for, so nothing in it may fail.
func (s *subquery) partitionByEqualities(l lifted, exprs []plan.Expr, apart []plan.Column) (partitioned, bool) {
	if slices.ContainsFunc(l.deferred.ExpandAll(exprs), func(e plan.Expr) bool {
		return s.readsOuter(e) || plan.IsVolatile(e) || len(l.conditions) > 0 && analyze.MayFail(e)
	}) {
		return partitioned{}, false
	}
	p := partitioned{lifted: lifted{deferred: analyze.Definitions{}}, rewrite: func(e plan.Expr) plan.Expr { return e }}
	var columns []plan.Column
	var values, staying []plan.Expr
	read := plan.Reads(exprs...)
	for _, column := range l.deferredColumns() {
		if read.Has(column) {
			columns, values = append(columns, column), append(values, l.deferred[column.ID])
		} else {
			p.deferred[column.ID] = l.deferred[column.ID]
		}
	}
	inner, groups := plan.Produces(l.node), plan.SetOf(apart...)
	// Columns of queries further out are as constant here as those of this one.
	outer := plan.Reads(l.conditions...).Without(inner)
	for i, condition := range l.conditions {
		key, isKey := analyze.AsKey(condition, inner, outer)
		switch {
		case plan.IsVolatile(condition):
			return partitioned{}, false
		case !s.readsOuter(condition) && !analyze.MayFail(condition):
			staying = append(staying, condition)
		case s.readsOuter(condition) && plan.Reads(condition).Without(outer).Within(groups) && analyze.SameWithinGroups(condition, groups):
			p.conditions = append(p.conditions, condition)
		case isKey && (i == 0 || !analyze.MayFail(key.Left)):
			column, ok := key.Left.(plan.Column)
			if !ok {
				column = s.columns.New(plan.Format(key.Left), key.Left.Type())
				columns, values = append(columns, column), append(values, key.Left)
			}
			if plan.IndexOf(slices.Concat(apart, p.keys), column) < 0 {
				p.keys = append(p.keys, column)
			}
			key.Left = column
			p.conditions = append(p.conditions, key.Condition())
		default:
			return partitioned{}, false
		}
	}
	if matched := plan.Reads(p.conditions...).Pick(s.outer.Output()); s.anchor == nil && len(matched) > 0 {
		s.anchor = matched[0]
	}
	p.node = analyze.Extend(analyze.Where(l.node, staying), columns, values)
	return p, true
}

// anchored keeps what may fail above the join n, by making it read the outer row. In
// `where (select sum(x) / sum(y) from b where b.k = a.k) > 1` it would otherwise sink to groups that no a asks for.
func (s *subquery) anchored(l lifted, n *plan.Join) lifted {
	if s.anchor == nil {
		return l
	}
	always, own := []plan.Expr{&plan.Compare{Op: types.NotDistinct, Left: s.anchor, Right: s.anchor}}, plan.Produces(n.Left)
	tie := func(e plan.Expr, risky bool) plan.Expr {
		if plan.Reads(e).Overlaps(own) || !risky && !analyze.MayFail(e) {
			return e
		}
		return analyze.When(always, e)
	}
	failing, _ := analyze.Partition(s.required, func(e plan.Expr) bool { return analyze.MayFail(e) && !plan.Reads(e).Overlaps(own) })
	tied := lifted{l.node, plan.Map(l.conditions, func(e plan.Expr) plan.Expr { return tie(e, false) }), analyze.Definitions{}}
	for id, value := range l.deferred {
		tied.deferred[id] = tie(value, plan.Reads(failing...).Has(plan.Column{ID: id}))
	}
	return tied
}

// liftOrdered lifts the input of n, and returns the order of its rows if n can see that.
func (s *subquery) liftOrdered(n plan.Node, d demand) (lifted, []plan.SortKey) {
	input := analyze.Ordered{Node: n.Inputs()[0]}
	if analyze.SeesOrder(n) {
		input = analyze.OrderOf(input.Node)
	}
	return s.lift(input.Node, d), input.Keys
}

func exprsWithOrder(n plan.Node, order []plan.SortKey) []plan.Expr {
	return slices.Concat(n.Exprs(), plan.Exprs(plan.SortColumns(order)))
}

func (s *subquery) liftWindow(n *plan.Window) lifted {
	input, order := s.liftOrdered(n, demand{})
	p := s.partition(input, exprsWithOrder(n, order), n.PartitionBy)
	window := *plan.MapExprs(n, p.rewrite).(*plan.Window)
	window.Input, window.PartitionBy = analyze.Sorted(p.node, order), slices.Concat(p.keys, n.PartitionBy)
	p.node = &window
	return p.lifted
}
