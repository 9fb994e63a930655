package rewrite

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

// Narrow returns a plan whose output is exactly the given columns, and in which no operator but a projection
// is handed a column that it neither reads nor passes on to a reader. So builds, sorts and streams hold no others.
func Narrow(root plan.Node, output []plan.Column) plan.Node {
	needed := plan.SetOf(output...)
	n := narrowInputs(prune(root, needed), needed)
	if slices.Equal(n.Output(), output) {
		return n
	}
	return mergeProjects(plan.Pass(n, output))
}

func narrowInputs(n plan.Node, needed plan.ColumnSet) plan.Node {
	needed = neededOfInputs(n, needed)
	_, projects := n.(*plan.Project)
	return n.WithInputs(plan.Map(n.Inputs(), func(input plan.Node) plan.Node {
		input = narrowInputs(input, needed)
		if projects || plan.Produces(input).Within(needed) {
			return input
		}
		return plan.Pass(input, needed.Pick(input.Output()))
	}))
}

func neededOfInputs(n plan.Node, needed plan.ColumnSet) plan.ColumnSet {
	switch n.(type) {
	case *plan.Project, *plan.Aggregate:
		return plan.Reads(n.Exprs()...)
	}
	return needed.Union(plan.Reads(n.Exprs()...))
}

// prune stops n from reading or computing columns that are not needed. It may still pass some on.
func prune(n plan.Node, needed plan.ColumnSet) plan.Node {
	n = withoutUnneeded(n, needed)
	needed = neededOfInputs(n, needed)
	n = n.WithInputs(plan.Map(n.Inputs(), func(input plan.Node) plan.Node { return prune(input, needed) }))
	project, ok := n.(*plan.Project)
	switch {
	case !ok:
		return n
	case len(analyze.DefinedBy(project)) == 0:
		return project.Input
	}
	return mergeProjects(project)
}

// withoutUnneeded drops what n itself makes in vain. A grouping column is never that:
// `select count(*) from (select distinct a, b from t) s` reads neither and depends on both.
func withoutUnneeded(n plan.Node, needed plan.ColumnSet) plan.Node {
	switch n := n.(type) {
	case *plan.Scan:
		scan := *n
		scan.Columns, scan.Fields = needed.Pick(n.Columns), pickAlong(n.Fields, n.Columns, needed)
		return &scan
	case *plan.FileScan:
		scan := *n
		scan.Columns, scan.Fields = needed.Pick(n.Columns), pickAlong(n.Fields, n.Columns, needed)
		return &scan
	case *plan.Values:
		if !plan.Produces(n).Within(needed) {
			rows := plan.Map(n.Rows, func(row []plan.Expr) []plan.Expr { return pickAlong(row, n.Columns, needed) })
			return &plan.Values{Columns: needed.Pick(n.Columns), Rows: rows}
		}
	case *plan.Project:
		return &plan.Project{Input: n.Input, Columns: needed.Pick(n.Columns), Values: pickAlong(n.Values, n.Columns, needed)}
	case *plan.Aggregate:
		calls := slices.DeleteFunc(slices.Clone(n.Calls), func(call plan.AggregateCall) bool { return !needed.Has(call.Result) })
		if len(calls)+len(n.GroupBy) == 0 {
			return analyze.OneRow()
		}
		return &plan.Aggregate{Input: n.Input, GroupBy: n.GroupBy, Calls: calls, Phase: n.Phase}
	case *plan.Join:
		// These output each left row once. An unread left join may repeat it.
		once := n.Kind == plan.Single || n.Kind == plan.Nearest && n.Count == 1
		if n.Kind == plan.Mark && !needed.Has(n.Mark) || once && !needed.Overlaps(plan.Produces(n.Right)) {
			return withoutUnneeded(n.Left, needed)
		}
	}
	return n
}

// pickAlong returns the elements that stand beside needed columns.
func pickAlong[T any](elements []T, columns []plan.Column, needed plan.ColumnSet) []T {
	var picked []T
	for i, column := range columns {
		if needed.Has(column) {
			picked = append(picked, elements[i])
		}
	}
	return picked
}

// mergeProjects folds a projection into the one above it, unless that would compute something twice:
// `select r - r from (select random() r) s` is zero, and any other repeat is wasted work.
func mergeProjects(upper *plan.Project) plan.Node {
	lower, ok := upper.Input.(*plan.Project)
	if !ok {
		return upper
	}
	defined, read := analyze.DefinedBy(lower), map[plan.ColumnID]bool{}
	repeats := func(e plan.Expr) bool {
		column, ok := e.(plan.Column)
		if !ok {
			return false
		}
		switch defined[column.ID].(type) {
		case nil, plan.Column, *plan.Const:
			return false
		}
		again := read[column.ID]
		read[column.ID] = true
		return again
	}
	if slices.ContainsFunc(upper.Values, func(value plan.Expr) bool { return plan.Contains(value, repeats) }) {
		return upper
	}
	return &plan.Project{Input: lower.Input, Columns: upper.Columns, Values: defined.ExpandAll(upper.Values)}
}
