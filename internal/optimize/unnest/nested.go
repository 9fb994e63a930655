package unnest

import (
	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

// isBestUnnestedLater reports whether a subquery should wait for the query around it. If it aggregates over columns from
// further out, its own domain would pair each of their values with all of its rows, though its left side ties the two.
func isBestUnnestedLater(n *plan.Join) bool {
	further, groups := freeColumns(n.Right).Without(plan.Produces(n.Left)), false
	if further.IsEmpty() || freeColumns(n.Left).IsEmpty() {
		return false
	}
	plan.Walk(n.Right, func(n plan.Node) {
		switch n.(type) {
		case *plan.Aggregate, *plan.Window, *plan.Limit:
			groups = groups || freeColumns(n).Overlaps(further)
		}
	})
	return groups
}

// freeColumns returns the columns that n reads from outside itself.
func freeColumns(n plan.Node) plan.ColumnSet {
	var read []plan.Expr
	var made []plan.Column
	plan.Walk(n, func(n plan.Node) {
		read = append(read, n.Exprs()...)
		if join, ok := n.(*plan.Join); !ok {
			made = append(made, n.Output()...)
		} else if join.Kind == plan.Mark {
			made = append(made, join.Mark)
		}
	})
	return plan.Reads(read...).Without(plan.SetOf(made...))
}

// reads returns the columns that anything within n reads, counting those behind the keys of shared rows.
func (s *subquery) reads(n plan.Node) plan.ColumnSet {
	var read []plan.Expr
	plan.Walk(n, func(n plan.Node) {
		read = append(read, n.Exprs()...)
		if scan, ok := n.(*plan.SharedScan); ok {
			read = append(read, s.shared[scan.ID].outer...)
		}
	})
	return plan.Reads(read...)
}

// liftDependent takes a subquery that has waited. Its left side gets the domain, so that it reads nothing else of this query.
func (s *subquery) liftDependent(n *plan.Join, d demand) lifted {
	left := s.lift(n.Left, demand{detail: min(d.detail, distinctRows)})
	k := s.bindTo(left, left.reads().Union(s.reads(n.Right)).Union(plan.Reads(n.Exprs()...)))
	right := plan.Transform(n.Right, func(n plan.Node) plan.Node {
		if scan, ok := n.(*plan.SharedScan); ok && s.isCorrelated(scan) {
			keyed := s.liftSharedScan(scan)
			return analyze.Where(keyed.node, plan.Map(keyed.conditions, k.inside))
		}
		return plan.MapExprs(n, k.inside)
	})
	join := plan.MapExprs(n, k.inside).WithInputs([]plan.Node{k.node, right})
	return k.with(unnest(join, d.required, s.columns), k.keys).lifted()
}
