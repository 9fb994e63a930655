package analyze

import (
	"slices"

	"github.com/tenondb/tenon/internal/plan"
)

// UsedColumns returns the columns that root outputs or computes with, and not those that are only handed on to no reader.
// The plan may have Dependent joins.
func UsedColumns(root plan.Node) plan.ColumnSet {
	used := plan.Produces(root)
	var visit func(n plan.Node)
	visit = func(n plan.Node) {
		var read []plan.Expr
		switch n := n.(type) {
		case *plan.Project:
			read = plan.PickAlong(n.Values, n.Columns, used)
		case *plan.SharedScan:
			read = plan.Exprs(plan.PickAlong(n.Sources, n.Columns, used))
		case *plan.Append:
			for _, b := range n.Branches {
				read = append(read, plan.Exprs(plan.PickAlong(b.Sources, n.Columns, used))...)
			}
		default:
			read = n.Exprs()
		}
		used = used.Union(plan.Reads(read...))
		// A later input may read an earlier one's columns.
		for _, input := range slices.Backward(n.Inputs()) {
			visit(input)
		}
	}
	visit(root)
	return used
}
