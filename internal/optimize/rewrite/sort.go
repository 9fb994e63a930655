package rewrite

import (
	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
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
	case *plan.Limit:
		seen = seen || !n.IsFence()
	case *plan.Filter, *plan.Project, *plan.Generate, *plan.Append, *plan.Recursive:
	default:
		seen = analyze.SeesOrder(n)
	}
	return n.WithInputs(plan.Map(n.Inputs(), func(input plan.Node) plan.Node { return dropUnseenSorts(input, seen) }))
}
