package analyze

import (
	"slices"

	"github.com/tenondb/tenon/internal/plan"
)

// SeesOrder reports whether n's result can show the order of its input, although it does not ask for one.
func SeesOrder(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Limit:
		return !n.IsFence()
	case *plan.Window:
		return true
	case *plan.Aggregate:
		return slices.ContainsFunc(n.Calls, plan.AggregateCall.SeesOrder)
	}
	return false
}

// Ordered is rows that a query has sorted, with the columns of that order in their output.
type Ordered struct {
	Node plan.Node
	// Keys is empty if the rows have no order.
	Keys []plan.SortKey
	// Disturbed says that the order shows in the query but not in the plan, where a subquery's join has come between.
	Disturbed bool
}

// OrderOf returns the order in which a query gives n's rows.
func OrderOf(n plan.Node) Ordered {
	through := 0
	switch n := n.(type) {
	case *plan.Sort:
		return Ordered{Node: n, Keys: n.Keys}
	case *plan.With:
		through = 1
	case *plan.Join:
		if !n.Dependent && n.Kind != plan.Single && n.Kind != plan.Mark {
			return Ordered{Node: n}
		}
	case *plan.Filter, *plan.Limit, *plan.Project, *plan.Generate:
	default:
		return Ordered{Node: n}
	}
	o := OrderOf(n.Inputs()[through])
	if len(o.Keys) == 0 {
		return Ordered{Node: n}
	}
	switch n := plan.WithInput(n, through, o.Node).(type) {
	case *plan.Project:
		hidden := plan.SortColumns(o.Keys)
		hidden = plan.SetOf(hidden...).Without(plan.Produces(n)).Pick(hidden)
		o.Node = &plan.Project{Input: n.Input, Columns: slices.Concat(n.Columns, hidden), Values: slices.Concat(n.Values, plan.Exprs(hidden))}
	case *plan.Join:
		o.Node, o.Disturbed = n, true
	default:
		o.Node = n
	}
	return o
}

// Sorted returns n beneath a sort, if there are keys.
func Sorted(n plan.Node, keys []plan.SortKey) plan.Node {
	if len(keys) == 0 {
		return n
	}
	return &plan.Sort{Input: n, Keys: keys}
}
