package early

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

// Costs are rough guesses in nanoseconds for a row. Queries 4, 11 and 74 of the tpcds suite turn on them.
const (
	joinCost      = 4
	foldCost      = 3
	cachedGroups  = 8 << 10 // beyond these a group's key is hashed, fetched and compared
	costOfKeyByte = 1
	newGroupCost  = 30
	// worthwhile is the share of its cost that a plan must fall to, since estimates of groups are poor.
	worthwhile = 0.6
)

// aggregateEarly splits an aggregation into a Partial one beneath some joins and a Final one above them. A join may
// repeat or drop a partial row, as it would have each of the rows in it, since it reads only what they agree on.
func (p *planner) aggregateEarly(n *plan.Aggregate) plan.Node {
	args := (&plan.Aggregate{Calls: n.Calls}).Exprs()
	if n.Phase != plan.Complete || slices.ContainsFunc(args, analyze.MayFail) || slices.ContainsFunc(args, plan.IsVolatile) {
		return n
	}
	path := p.trace(n, plan.Reads(args...))
	if path == nil {
		return n
	}
	calls, splits := plan.WithState(n.Calls, p.columns)
	if !splits {
		return n
	}
	var best *plan.Aggregate
	var depth int
	// above is what it costs to take the rows at a step to their groups.
	read, above, bestSaving := plan.SetOf(n.GroupBy...), p.aggregationCost(n, p.Rows(n.Input)), 0.0
	for i, s := range path[1:] {
		read = read.Union(computesWith(s.node))
		// Runtime filters from the joins above thin the rows before they are added up.
		rows := min(p.Rows(s.below()), p.Rows(n.Input))
		if _, isJoin := s.node.(*plan.Join); !isJoin {
			continue
		}
		above += joinCost * max(rows, min(p.Rows(s.node), p.Rows(n.Input)))
		partial := &plan.Aggregate{Input: s.below(), GroupBy: read.Pick(s.below().Output()), Calls: calls, Phase: plan.Partial}
		if len(partial.GroupBy) == 0 || slices.ContainsFunc(partial.GroupBy, func(c plan.Column) bool { return analyze.HasSpellings(c.T) }) {
			continue
		}
		cost := p.aggregationCost(partial, rows) + above*p.Rows(partial)/p.Rows(partial.Input)
		if saving := worthwhile*above - cost; saving > bestSaving || p.whateverTheCost {
			best, depth, bestSaving = partial, i+2, saving
		}
	}
	if best == nil {
		return n
	}
	states := slices.Concat(plan.Map(calls, func(call plan.AggregateCall) []plan.Column { return call.State })...)
	input := rebuild(path[:depth], best, states).Inputs()[0]
	return &plan.Aggregate{Input: input, GroupBy: n.GroupBy, Calls: calls, Phase: plan.Final}
}

// computesWith returns the columns that n computes with, as opposed to those that it only passes on.
func computesWith(n plan.Node) plan.ColumnSet {
	project, ok := n.(*plan.Project)
	if !ok {
		return plan.Reads(n.Exprs()...)
	}
	var read plan.ColumnSet
	for _, value := range analyze.DefinedBy(project) {
		read = read.Union(plan.Reads(value))
	}
	return read
}

// aggregationCost is that of running n over so many of its input's rows.
func (p *planner) aggregationCost(n *plan.Aggregate, rows float64) float64 {
	groups := p.Rows(n) * rows / p.Rows(n.Input)
	cost := foldCost*rows + newGroupCost*groups
	if groups > cachedGroups {
		cost += costOfKeyByte * rows * p.Width(plan.Pass(n.Input, n.GroupBy))
	}
	return cost
}
