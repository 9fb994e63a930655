// Package order decides in which order tables are joined, and which side of each join is held in memory.
//
// Only inner and cross joins change places. Any other operator is a leaf to the joins above it,
// and the joins beneath it are ordered on their own.
package order

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/estimate"
	"github.com/tenondb/tenon/internal/plan"
)

// Joins reorders every run of inner joins, which must not have Keys yet. It changes the order of their columns.
func Joins(n plan.Node, e *estimate.Estimator, nodes int) plan.Node {
	ordered := func(input plan.Node) plan.Node { return Joins(input, e, nodes) }
	leaves, conditions := flatten(n)
	if len(leaves) < 3 {
		return n.WithInputs(plan.Map(n.Inputs(), ordered))
	}
	return joinGreedily(newGraph(plan.Map(leaves, ordered), conditions), e)
}

// flatten returns the inputs and the conditions of the inner joins at the top of n, as they are written.
// A join with a volatile condition stays whole: `a join b on random() < 0.5 join c` draws once for each pair of a and b.
func flatten(n plan.Node) (leaves []plan.Node, conditions []plan.Expr) {
	join, ok := n.(*plan.Join)
	if !ok || join.Kind != plan.Inner || slices.ContainsFunc(join.On, plan.IsVolatile) {
		return []plan.Node{n}, nil
	}
	leftLeaves, leftConditions := flatten(join.Left)
	rightLeaves, rightConditions := flatten(join.Right)
	return append(leftLeaves, rightLeaves...), slices.Concat(leftConditions, rightConditions, join.On)
}
