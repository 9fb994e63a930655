// Package early moves work beneath the joins that would multiply it, once they have been ordered.
//
//	aggregate.go   rows are added up before they meet the tables that only describe their groups
//	compute.go     an expression over a small table is computed once for each of its rows
//
// Both show an expression more rows than it would have seen, so they move none that can fail.
package early

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/optimize/estimate"
	"github.com/tenondb/tenon/internal/plan"
)

// Work returns a plan with the same rows, whose nodes may pass on more columns. Its joins must have no Keys yet.
func Work(root plan.Node, columns *plan.Columns, e *estimate.Estimator, whateverTheCost bool) plan.Node {
	return (&planner{e, columns, whateverTheCost}).visit(root)
}

type planner struct {
	*estimate.Estimator
	columns         *plan.Columns
	whateverTheCost bool
}

func (p *planner) visit(n plan.Node) plan.Node {
	if aggregate, ok := n.(*plan.Aggregate); ok {
		n = p.aggregateEarly(aggregate)
	}
	n = p.computeEarly(n)
	return plan.Over(n, plan.Map(n.Inputs(), p.visit))
}

// step leads from a node to one of its inputs.
type step struct {
	node  plan.Node
	input int
}

func (s step) below() plan.Node { return s.node.Inputs()[s.input] }

// trace follows columns down from n's input, for as long as they come unchanged and unpadded from one place.
// It returns nil unless that is beneath a join. With no columns it follows the larger side.
func (p *planner) trace(n plan.Node, columns plan.ColumnSet) (path []step) {
	throughJoin := false
	for at := n; ; at = path[len(path)-1].below() {
		input := -1
		for i, candidate := range at.Inputs() {
			if (at == n || passesRows(at, i)) && columns.Within(plan.Produces(candidate)) && (input < 0 || p.Rows(candidate) > p.Rows(at.Inputs()[input])) {
				input = i
			}
		}
		if input < 0 {
			break
		}
		_, isJoin := at.(*plan.Join)
		path, throughJoin = append(path, step{at, input}), throughJoin || isJoin
	}
	if !throughJoin {
		return nil
	}
	return path
}

// passesRows reports whether each row of n holds one row of the input, whose fate depends on nothing but its values.
func passesRows(n plan.Node, input int) bool {
	if plan.Draws(n) {
		return false
	}
	switch n := n.(type) {
	case *plan.Join:
		return input == 0 && !n.Kind.PadsLeft() || input == 1 && !n.Kind.PreservesLeft()
	case *plan.Filter, *plan.Project:
		return true
	}
	return false
}

// rebuild returns the top of a path with another node at its bottom, whose added columns reach that top.
// Of the columns that the old bottom had, only those that the new one has are passed on.
func rebuild(path []step, bottom plan.Node, added []plan.Column) plan.Node {
	lost := plan.Produces(path[len(path)-1].below()).Without(plan.Produces(bottom))
	for i, s := range slices.Backward(path) {
		bottom = plan.WithInput(s.node, s.input, bottom)
		if project, ok := bottom.(*plan.Project); ok && i > 0 {
			defined := analyze.DefinedBy(project)
			columns := slices.Concat(plan.Produces(project).Without(lost).Pick(project.Columns), added)
			bottom = &plan.Project{Input: project.Input, Columns: columns, Values: defined.ExpandAll(plan.Exprs(columns))}
		}
	}
	return bottom
}
