package rewrite

import (
	"maps"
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
	_, projects := n.(*plan.Project)
	return mapInputs(n, needed, func(input plan.Node, needed plan.ColumnSet) plan.Node {
		input = narrowInputs(input, needed)
		if projects || plan.Produces(input).Within(needed) {
			return input
		}
		return plan.Pass(input, needed.Pick(input.Output()))
	})
}

// mapInputs applies f to each input of n with the columns that are needed of it, given those needed of n.
func mapInputs(n plan.Node, needed plan.ColumnSet, f func(plan.Node, plan.ColumnSet) plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.With:
		body := f(n.Body, needed)
		scans := plan.ScansOf(body, n.ID)
		if len(scans) == 0 {
			return body
		}
		sources := plan.Map(scans, func(scan *plan.SharedScan) []plan.Column { return scan.Sources })
		return n.WithInputs([]plan.Node{f(n.Definition, plan.SetOf(slices.Concat(sources...)...)), body})
	case *plan.Project, *plan.Aggregate, *plan.Append, *plan.Recursive:
		needed = plan.ColumnSet{}
	}
	needed = needed.Union(plan.Reads(n.Exprs()...))
	return n.WithInputs(plan.Map(n.Inputs(), func(input plan.Node) plan.Node { return f(input, needed) }))
}

// prune stops n from reading or computing columns that are not needed. It may still pass some on.
func prune(n plan.Node, needed plan.ColumnSet) plan.Node {
	n = mapInputs(withoutUnneeded(n, needed), needed, prune)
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
		scan.Columns, scan.Fields = needed.Pick(n.Columns), plan.PickAlong(n.Fields, n.Columns, needed)
		return &scan
	case *plan.FileScan:
		return n.Only(needed)
	case *plan.Values:
		if !plan.Produces(n).Within(needed) {
			rows := plan.Map(n.Rows, func(row []plan.Expr) []plan.Expr { return plan.PickAlong(row, n.Columns, needed) })
			return &plan.Values{Columns: needed.Pick(n.Columns), Rows: rows}
		}
	case *plan.Project:
		return &plan.Project{Input: n.Input, Columns: needed.Pick(n.Columns), Values: plan.PickAlong(n.Values, n.Columns, needed)}
	case *plan.Aggregate:
		calls := slices.DeleteFunc(slices.Clone(n.Calls), func(call plan.AggregateCall) bool {
			if n.Phase == plan.Partial {
				return !needed.Overlaps(plan.SetOf(call.State...))
			}
			return !needed.Has(call.Result)
		})
		if len(calls)+len(n.GroupBy) == 0 {
			return plan.OneRow()
		}
		return &plan.Aggregate{Input: n.Input, GroupBy: n.GroupBy, Calls: calls, Phase: n.Phase}
	case *plan.SharedScan:
		return &plan.SharedScan{ID: n.ID, Name: n.Name, Columns: needed.Pick(n.Columns), Sources: plan.PickAlong(n.Sources, n.Columns, needed)}
	case *plan.Append:
		return &plan.Append{Columns: needed.Pick(n.Columns), Branches: plan.Map(n.Branches, func(b plan.Branch) plan.Branch {
			return plan.Branch{Input: b.Input, Sources: plan.PickAlong(b.Sources, n.Columns, needed)}
		})}
	case *plan.Window:
		calls := slices.DeleteFunc(slices.Clone(n.Calls), func(call plan.WindowCall) bool { return !needed.Has(call.Result) })
		if len(calls) == 0 {
			return withoutUnneeded(n.Input, needed)
		}
		return n.WithCalls(calls)
	case *plan.Join:
		// These output each left row once. A left join on what is not unique may repeat it.
		unread := !needed.Overlaps(plan.Produces(n.Right))
		once := n.Kind == plan.Single || n.Kind == plan.Nearest && n.Count == 1 || n.Kind == plan.Left && unread && analyze.MatchesOnce(n)
		if n.Kind == plan.Mark && !needed.Has(n.Mark) || once && unread {
			return withoutUnneeded(n.Left, needed)
		}
	}
	return n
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

// pullProjections moves a projection from between two joins to above both, so that they can be ordered together.
// It stays beneath a join that pads it: in `a left join (select 1 one from b, c) s on ...`, one may be NULL.
func pullProjections(n plan.Node) plan.Node {
	join, ok := n.(*plan.Join)
	if !ok || join.Kind == plan.Nearest {
		return n
	}
	inputs, defined := slices.Clone(join.Inputs()), analyze.Definitions{}
	for i, padded := range []bool{join.Kind.PadsLeft(), join.Kind.PadsRight() || !join.Kind.OutputsRight()} {
		if project, ok := inputs[i].(*plan.Project); ok && !padded && canPull(project, plan.Reads(join.Exprs()...)) {
			inputs[i] = project.Input
			maps.Copy(defined, analyze.DefinedBy(project))
		}
	}
	if len(defined) == 0 {
		return n
	}
	output := n.Output()
	return &plan.Project{Input: plan.MapExprs(join.WithInputs(inputs), defined.Expand), Columns: output, Values: defined.ExpandAll(plan.Exprs(output))}
}

// canPull reports whether a projection lies on a join, and computes nothing that is volatile or that is read.
func canPull(n *plan.Project, read plan.ColumnSet) bool {
	for i, value := range n.Values {
		if _, renames := value.(plan.Column); plan.IsVolatile(value) || !renames && read.Has(n.Columns[i]) {
			return false
		}
	}
	_, onJoin := n.Input.(*plan.Join)
	return onJoin
}
