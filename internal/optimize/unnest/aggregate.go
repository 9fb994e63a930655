package unnest

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

func (s *subquery) liftAggregate(n *plan.Aggregate, d demand) lifted {
	grouped, isDistinct := len(n.GroupBy) > 0, len(n.Calls) == 0
	switch {
	case grouped && (d.detail == anyRow || d.detail == distinctRows && isDistinct):
		return s.lift(n.Input, demand{detail: d.detail})
	case !grouped && (d.detail == anyRow || isDistinct):
		return lifted{node: plan.OneRow()}
	case isDistinct:
		d = demand{detail: distinctRows}
	default:
		d = demand{}
	}
	input, order := s.liftOrdered(n, d)
	exprs := exprsWithOrder(n, order)
	p, byEqualities := s.partitionByEqualities(input, exprs, n.GroupBy)
	if !byEqualities {
		if extreme, ok := s.attachExtreme(n, input); ok {
			return extreme
		}
		p = s.partitionByDomain(input, exprs)
	}
	aggregate := &plan.Aggregate{
		Input: analyze.Sorted(p.node, order), GroupBy: slices.Concat(n.GroupBy, p.keys), Calls: analyze.MapCalls(n.Calls, p.rewrite), Phase: n.Phase,
	}
	if grouped {
		return lifted{node: aggregate, conditions: p.conditions}
	}
	return s.padGroups(aggregate, p.conditions)
}

// padGroups handles an aggregate that had no GROUP BY, and so has a row even for an outer row with no group.
// A left join gives each outer row its results, which makes them outer columns and leaves a bare row in their place.
func (s *subquery) padGroups(aggregate *plan.Aggregate, conditions []plan.Expr) lifted {
	deferred := analyze.Definitions{}
	for i, call := range aggregate.Calls {
		padded := s.columns.New(call.Result.Name, call.Result.T)
		aggregate.Calls[i].Result, deferred[call.Result.ID] = padded, padded
		if empty := call.OfNoRows(); !empty.Null {
			deferred[call.Result.ID] = &plan.Coalesce{Args: []plan.Expr{padded, &plan.Const{Value: empty}}, T: padded.T}
		}
	}
	if s.inRecursion {
		k := s.bind(lifted{node: plan.OneRow()}, conditions...)
		padded := k.with(&plan.Join{Kind: plan.Left, Left: k.node, Right: aggregate, On: plan.Map(conditions, k.inside)}, k.keys).lifted()
		padded.deferred = deferred
		return padded
	}
	if slices.ContainsFunc(conditions, analyze.MayFail) {
		conditions = slices.Concat(s.guards, conditions)
	}
	s.setOuter(&plan.Join{Kind: plan.Left, Left: s.outer, Right: aggregate, On: conditions})
	return lifted{node: plan.OneRow(), deferred: deferred}
}
