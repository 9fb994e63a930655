package rewrite

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// dropUnseenSorts removes each sort whose order is lost before it reaches the client, or an operator that can see it.
// `select sum(a) from (select a from t order by a limit 3) s` needs its sort, though the sum has no order.
func dropUnseenSorts(n plan.Node, seen bool) plan.Node {
	switch n := n.(type) {
	case *plan.Sort:
		if !seen && n.Top == 0 {
			return dropUnseenSorts(n.Input, false)
		}
		seen = false
	case *plan.With:
		return n.WithInputs([]plan.Node{dropUnseenSorts(n.Definition, true), dropUnseenSorts(n.Body, seen)})
	case *plan.Filter, *plan.Project, *plan.Generate, *plan.Append, *plan.Recursive:
	default:
		seen = analyze.SeesOrder(n)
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

// limitWindow tells a window how many rows of each partition the filter above it can pass.
// Only ranks may be computed there: `count(*) over (partition by k)` needs the rest of the partition too.
func limitWindow(n plan.Node) plan.Node {
	filter, ok := n.(*plan.Filter)
	if !ok {
		return n
	}
	window, ok := filter.Input.(*plan.Window)
	if !ok || slices.ContainsFunc(window.Calls, func(call plan.WindowCall) bool {
		return !slices.Contains([]string{"row_number", "rank", "dense_rank"}, call.Name)
	}) {
		return n
	}
	for _, condition := range filter.Conditions {
		bound, ok := condition.(*plan.Compare)
		if !ok || bound.Op.Holds(1) || bound.Op == types.Distinct || !isConstant(bound.Right) {
			continue
		}
		top := bound.Right.(*plan.Const).Value.Int
		if top > 0 && slices.ContainsFunc(window.Calls, func(call plan.WindowCall) bool { return analyze.Is(bound.Left, call.Result) }) {
			limited := *window
			limited.Top = top
			return n.WithInputs([]plan.Node{&limited})
		}
	}
	return n
}
