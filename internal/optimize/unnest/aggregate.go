package unnest

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

func (s *subquery) liftAggregate(n *plan.Aggregate, d demand) (lifted, error) {
	grouped, isDistinct := len(n.GroupBy) > 0, len(n.Calls) == 0
	switch {
	case grouped && (d.detail == anyRow || d.detail == distinctRows && isDistinct):
		return s.lift(n.Input, demand{detail: d.detail})
	case !grouped && (d.detail == anyRow || isDistinct):
		return lifted{node: analyze.OneRow()}, nil
	case isDistinct:
		d = demand{detail: distinctRows}
	default:
		d = demand{}
	}
	attached := len(s.nearest)
	input, err := s.liftToRead(n.Input, d)
	if err != nil {
		return lifted{}, err
	}
	aggregate, conditions, err := s.regroup(n, input)
	switch {
	case err != nil:
		if extreme, ok := s.attachExtreme(n, input); ok {
			return extreme, nil
		}
		if len(s.nearest) > attached {
			err = sqlerr.Unsupported("an aggregate or DISTINCT over a correlated LIMIT, max or min")
		}
		return lifted{}, err
	case grouped:
		return lifted{node: aggregate, conditions: conditions}, nil
	}
	return s.attachToOuter(aggregate, conditions), nil
}

// regroup returns n over the rows for all outer rows at once, and the conditions that pick the groups for one.
// An equality with the outer row picks one value of its inner side, so grouping on that too splits no group.
// An inequality picks several, and `(select count(*) from b where b.k < a.k)` would need their counts added up.
func (s *subquery) regroup(n *plan.Aggregate, input lifted) (*plan.Aggregate, []plan.Expr, error) {
	aggregate := &plan.Aggregate{GroupBy: slices.Clone(n.GroupBy), Calls: analyze.MapCalls(n.Calls, input.deferred.Expand)}
	if s.readsOuter(input.deferred.ExpandAll(n.Exprs())...) {
		return nil, nil, sqlerr.Unsupported("an outer column in a subquery's GROUP BY, DISTINCT or aggregate")
	}
	var columns []plan.Column
	var values, staying, conditions []plan.Expr
	for _, column := range n.GroupBy {
		if value := input.deferred[column.ID]; value != nil {
			columns, values = append(columns, column), append(values, value)
		}
	}
	inner, groupBy := plan.Produces(input.node), plan.SetOf(n.GroupBy...)
	// Columns of queries further out are as constant here as those of this one.
	outer := plan.Reads(input.conditions...).Without(inner)
	for _, condition := range input.conditions {
		key, isKey := analyze.AsKey(condition, inner, outer)
		switch {
		case plan.IsVolatile(condition):
			return nil, nil, sqlerr.Unsupported("a volatile condition beneath the aggregate of a correlated subquery")
		case !s.readsOuter(condition):
			staying = append(staying, condition)
		case plan.Reads(condition).Without(outer).Within(groupBy) && analyze.SameWithinGroups(condition, groupBy):
			conditions = append(conditions, condition)
		case isKey:
			column, ok := key.Left.(plan.Column)
			if !ok {
				column = s.columns.New(plan.Format(key.Left), key.Left.Type())
				columns, values = append(columns, column), append(values, key.Left)
			}
			if plan.IndexOf(aggregate.GroupBy, column) < 0 {
				aggregate.GroupBy = append(aggregate.GroupBy, column)
			}
			key.Left = column
			conditions = append(conditions, key.Condition())
		default:
			return nil, nil, sqlerr.Unsupported("a correlation other than equality beneath a subquery's aggregate or DISTINCT")
		}
	}
	aggregate.Input = analyze.Extend(analyze.Where(input.node, staying), columns, values)
	return aggregate, conditions, nil
}

// attachToOuter handles an aggregate that had no GROUP BY, and so has a row even for an outer row with no group.
// A left join gives each outer row its results, which makes them outer columns and leaves a bare row in their place.
func (s *subquery) attachToOuter(aggregate *plan.Aggregate, conditions []plan.Expr) lifted {
	deferred := analyze.Definitions{}
	for i, call := range aggregate.Calls {
		padded := s.columns.New(call.Result.Name, call.Result.T)
		aggregate.Calls[i].Result, deferred[call.Result.ID] = padded, padded
		if call.Name == "count" {
			// Of no rows, count gives 0 and every other aggregate NULL.
			zero := &plan.Const{Value: types.NewInt(types.BigInt, 0)}
			deferred[call.Result.ID] = &plan.Coalesce{Args: []plan.Expr{padded, zero}, T: padded.T}
		}
	}
	if slices.ContainsFunc(conditions, analyze.MayFail) {
		conditions = slices.Concat(s.guards, conditions)
	}
	s.outer = &plan.Join{Kind: plan.Left, Left: s.outer, Right: aggregate, On: conditions}
	s.outerColumns = plan.Produces(s.outer)
	return lifted{node: analyze.OneRow(), deferred: deferred}
}
