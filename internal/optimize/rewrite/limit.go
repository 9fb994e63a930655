package rewrite

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// LimitExists makes a Semi, Anti or Mark join that reads nothing of its right side stop at that side's first row.
// A volatile condition still needs them all: `exists (select from u where random() < t.p)` draws for each pair.
func LimitExists(root plan.Node) plan.Node {
	return plan.Transform(root, func(n plan.Node) plan.Node {
		join, ok := n.(*plan.Join)
		if !ok || join.Kind.OutputsRight() || analyze.HasAtMostOneRow(join.Right) {
			return n
		}
		if exprs := join.Exprs(); plan.Reads(exprs...).Overlaps(plan.Produces(join.Right)) || slices.ContainsFunc(exprs, plan.IsVolatile) {
			return n
		}
		return join.WithInputs([]plan.Node{join.Left, &plan.Limit{Input: plan.Pass(emptyAlike(join.Right), nil), Count: 1}})
	})
}

// emptyAlike returns the simplest part of n that has a row just when n has. An aggregate with no GROUP BY always has one.
func emptyAlike(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Project, *plan.Sort, *plan.Window:
		return emptyAlike(n.Inputs()[0])
	case *plan.Aggregate:
		if len(n.GroupBy) > 0 {
			return emptyAlike(n.Input)
		}
	case *plan.Limit:
		if n.Offset == 0 && n.Count != 0 {
			return emptyAlike(n.Input)
		}
	}
	return n
}

// DropFences removes the limits that pass every row, such as OFFSET 0, which would bring the rows to one node.
// No condition may move after this: `select * from (select s from t join u using (a) offset 0) x where s::int = 3`
// must not cast the rows that the join removes.
func DropFences(root plan.Node) plan.Node {
	return plan.Transform(root, func(n plan.Node) plan.Node {
		if limit, ok := n.(*plan.Limit); ok && limit.IsFence() {
			return limit.Input
		}
		return n
	})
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
