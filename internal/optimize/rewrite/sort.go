package rewrite

import "github.com/tenondb/tenon/internal/plan"

// dropUnseenSorts removes each sort whose order is lost before it reaches the client or a limit.
// `select sum(a) from (select a from t order by a limit 3) s` needs its sort, though the sum has no order.
func dropUnseenSorts(n plan.Node, seen bool) plan.Node {
	switch n := n.(type) {
	case *plan.Sort:
		if !seen && n.Top == 0 {
			return dropUnseenSorts(n.Input, false)
		}
		seen = false
	case *plan.Limit:
		seen = true
	case *plan.Filter, *plan.Project:
	default:
		seen = false
	}
	return n.WithInputs(plan.Map(n.Inputs(), func(input plan.Node) plan.Node { return dropUnseenSorts(input, seen) }))
}

// limitSort tells a sort how many rows the limit above it reads. Only projections may lie between:
// `select * from (select * from t order by a) s where random() < 0.5 limit 3` reads an unknown number.
func limitSort(n plan.Node) plan.Node {
	limit, ok := n.(*plan.Limit)
	// A sum that is not positive has overflowed.
	if !ok || limit.Count <= 0 || limit.Count+limit.Offset <= 0 {
		return n
	}
	return limit.WithInputs([]plan.Node{withTop(limit.Input, limit.Count+limit.Offset)})
}

func withTop(n plan.Node, top int64) plan.Node {
	switch n := n.(type) {
	case *plan.Project:
		return n.WithInputs([]plan.Node{withTop(n.Input, top)})
	case *plan.Sort:
		if n.Top == 0 {
			return &plan.Sort{Input: n.Input, Keys: n.Keys, Top: top}
		}
	}
	return n
}
