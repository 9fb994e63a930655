package rewrite

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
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
		if limit, ok := n.(*plan.Limit); ok && limit.Offset == 0 && limit.Count == plan.NoLimit {
			return limit.Input
		}
		return n
	})
}
