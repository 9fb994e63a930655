package unnest

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

// gate keeps an uncorrelated subquery that may fail from running until some row has passed its guards, as in
// `case when n > 0 then (select 1 / count(*) from u) end`. A semi join whose build is empty never reads its other side.
func gate(n plan.Node, columns *plan.Columns) plan.Node {
	old, ok := n.(*plan.Join)
	if !ok || old.Dependent || old.Kind != plan.Single && old.Kind != plan.Mark || len(old.On) == 0 {
		return n
	}
	join := *old
	if join.Kind == plan.Mark {
		join.On = nil // no result depends on them
	}
	if !mayFailWithin(join.Right) {
		return &join
	}
	s := newSubquery(old, nil, columns)
	s.guards, s.isVolatile = old.On, false
	reached, _ := s.reachingRows()
	join.Left, join.Right = s.outer, plan.Fence(&plan.Join{Kind: plan.Semi, Left: plan.Fence(join.Right), Right: reached})
	return analyze.Around(s.definitions, &join)
}

// mayFailWithin reports whether anything in n could raise an error. It cannot see what computes shared rows.
func mayFailWithin(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.SharedScan, *plan.Generate:
		return true
	case *plan.Join:
		if n.Kind == plan.Single && !analyze.HasAtMostOneRow(n.Right) {
			return true
		}
	}
	return slices.ContainsFunc(n.Exprs(), analyze.MayFail) || slices.ContainsFunc(n.Inputs(), mayFailWithin)
}
