package rewrite

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

// PlaceSubqueries makes the joins that stand for subqueries behave as a row at a time would: they see only the rows
// that a limit lets through, and keep their order. It comes before unnesting, which makes them joins like any other.
func PlaceSubqueries(root plan.Node) plan.Node {
	return inOrder(plan.Transform(root, func(n plan.Node) plan.Node {
		if limit, ok := n.(*plan.Limit); ok && !limit.IsFence() {
			n = limitFirst(limit)
		}
		if analyze.SeesOrder(n) {
			return n.WithInputs([]plan.Node{inOrder(n.Inputs()[0])})
		}
		return n
	}))
}

// inOrder sorts n's rows again if a subquery's join would lose their order.
func inOrder(n plan.Node) plan.Node {
	if o := analyze.OrderOf(n); o.Disturbed {
		return plan.Pass(analyze.Sorted(o.Node, o.Keys), n.Output())
	}
	return n
}

// limitFirst moves a limit and its sort beneath the subqueries of the select list, so that
// `select (select ...) from t order by a limit 3` answers three of them. One that the sort reads stays beneath it.
func limitFirst(n *plan.Limit) plan.Node {
	input, keys := n.Input, []plan.SortKey(nil)
	if sort, ok := input.(*plan.Sort); ok {
		input, keys = sort.Input, sort.Keys
	}
	project, ok := input.(*plan.Project)
	if !ok {
		return n
	}
	defined, sortedOn := analyze.DefinedBy(project), plan.SortColumns(keys)
	read := plan.Reads(defined.ExpandAll(plan.Exprs(sortedOn))...)
	rows, late := project.Input, []*plan.Join(nil)
	for {
		join, ok := rows.(*plan.Join)
		if !ok || join.Kind != plan.Single && join.Kind != plan.Mark || read.Overlaps(plan.Produces(join).Without(plan.Produces(join.Left))) {
			break
		}
		rows, late = join.Left, append(late, join)
	}
	if late == nil {
		return n
	}
	computed := plan.SetOf(sortedOn...).Without(plan.Produces(rows)).Pick(project.Columns)
	rows = analyze.Extend(rows, computed, defined.ExpandAll(plan.Exprs(computed)))
	rows = n.WithInputs([]plan.Node{inOrder(analyze.Sorted(rows, keys))})
	for _, join := range slices.Backward(late) {
		rows = join.WithInputs([]plan.Node{rows, join.Right})
	}
	for _, column := range computed {
		delete(defined, column.ID)
	}
	return &plan.Project{Input: rows, Columns: project.Columns, Values: defined.ExpandAll(plan.Exprs(project.Columns))}
}
