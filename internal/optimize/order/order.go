// Package order decides in which order tables are joined, and which side of each join is held in memory.
//
// A region is adjacent joins, of any kind but Nearest, with the filters between them. Whatever else lies beneath
// them is a leaf, whose own joins are ordered first. A region is taken apart and put together again:
//
//	region.go      lists its leaves and operators as they are written
//	conflicts.go   finds the leaves that each operator and condition needs beneath it
//	graph.go       makes an edge of each, and of each class of equal columns (classes.go), and asks for estimates
//	tree.go        says whether two trees may be joined, with how many rows and at what cost (cost.go)
//	greedy.go      finds a first tree
//	search.go      improves it by dynamic programming, whole if the budget allows and otherwise piece by piece
//	assemble.go    turns the best tree into plan nodes
//
// No order changes a result. A volatile condition stays where it is, one that may fail stays behind its guards,
// and an outer, semi or Single join that may fail meets no row that it did not meet before.
package order

import (
	"github.com/tenondb/tenon/internal/optimize/estimate"
	"github.com/tenondb/tenon/internal/plan"
)

// Joins reorders the joins of a plan that will run on so many data nodes. Equalities must not have become Keys yet.
// It changes the order of the joins' columns.
func Joins(root plan.Node, e *estimate.Estimator, nodes int) plan.Node {
	return (&planner{e, nodes}).order(root, plan.Produces(root))
}

type planner struct {
	*estimate.Estimator
	nodes int
}

// order returns n with its regions ordered. read has the columns that anything above n may read.
func (p *planner) order(n plan.Node, read plan.ColumnSet) plan.Node {
	if with, ok := n.(*plan.With); ok {
		ordered := *with
		ordered.Definition = p.order(with.Definition, plan.Produces(with.Definition))
		p.Define(&ordered)
		ordered.Body = p.order(with.Body, read)
		return &ordered
	}
	if leaves := countLeaves(n); leaves > 2 {
		g := p.graphOf(n, leaves, read)
		if best := g.best(); best != nil {
			return g.assemble(best)
		}
		return g.operators[len(g.operators)-1].written
	}
	read = read.Union(plan.Reads(n.Exprs()...))
	return plan.Over(n, plan.Map(n.Inputs(), func(input plan.Node) plan.Node { return p.order(input, read) }))
}

// graphOf takes apart the region at the top of n.
func (p *planner) graphOf(n plan.Node, leaves int, read plan.ColumnSet) *graph {
	readBeneath := read.Union(regionReads(n))
	return newGraph(p, newRegion(n, leaves, func(leaf plan.Node) plan.Node { return p.order(leaf, readBeneath) }), read)
}
