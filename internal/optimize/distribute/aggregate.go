package distribute

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

func (p *Planner) aggregate(n *plan.Aggregate) placed {
	input := p.place(n.Input).runOnceIf(!isRepeatable(n))
	if n.Phase == plan.Partial || !input.isSpread() || input.groups(n.GroupBy) {
		return input.under(n)
	}
	merged, splits := plan.WithState(plan.Map(n.Calls, func(call plan.AggregateCall) plan.AggregateCall {
		call.Distinct = false
		return call
	}), p.Columns)
	if splits && n.Phase == plan.Complete {
		if apart, ok := input.withRepeatsTogether(n); ok {
			partial := &plan.Aggregate{GroupBy: n.GroupBy, Calls: slices.Clone(merged), Phase: plan.Partial}
			for i, call := range n.Calls {
				partial.Calls[i].Distinct = call.Distinct
			}
			input, n = apart.under(partial), &plan.Aggregate{GroupBy: n.GroupBy, Calls: merged, Phase: plan.Final}
		}
	}
	return input.groupedOn(n.GroupBy).under(n)
}

// withRepeatsTogether returns the rows laid out so that each node can drop the repeats of n's DISTINCT calls alone,
// or false if it is as well to bring each group together.
func (r placed) withRepeatsTogether(n *plan.Aggregate) (placed, bool) {
	var counted []plan.Column
	for _, call := range n.Calls {
		if !call.Distinct {
			continue
		}
		column, ok := hashed(call.Args[0]).(plan.Column)
		if !ok || len(counted) > 0 && counted[0].ID != column.ID {
			return r, false
		}
		counted = []plan.Column{column}
	}
	if counted == nil || r.groups(slices.Concat(n.GroupBy, counted)) {
		return r, true
	}
	return r.groupedOn(counted), len(n.GroupBy) == 0
}

// isRepeatable reports whether every node would get exactly the same rows from the same input. The order in which
// workers meet rows decides a float sum's last digits, and which of 1.0 and 1.00 stands for both.
func isRepeatable(n *plan.Aggregate) bool {
	return !plan.Draws(n) && !slices.ContainsFunc(n.Calls, plan.AggregateCall.VariesWithOrder) &&
		!slices.ContainsFunc(n.Output(), func(c plan.Column) bool { return analyze.HasSpellings(c.T) })
}
