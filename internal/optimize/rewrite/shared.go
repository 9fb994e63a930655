package rewrite

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

// HoistShared moves each With to the top of the plan, out of the way of conditions and join orders.
// One that reads the last round of a recursion goes to the top of its step.
func HoistShared(root plan.Node) plan.Node {
	var h hoisting
	body := h.strip(root)
	return analyze.Around(h.definitions, body)
}

type hoisting struct{ definitions []*plan.With }

func (h *hoisting) strip(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.With:
		with := *n
		with.Definition = h.strip(n.Definition)
		h.definitions = append(h.definitions, &with)
		return h.strip(n.Body)
	case *plan.Recursive:
		first := h.strip(n.First.Input)
		var inner hoisting
		step := inner.strip(n.Step.Input)
		var staying []*plan.With
		changing := []plan.SharedID{n.ID}
		for _, with := range inner.definitions {
			if len(plan.ScansOf(with.Definition, changing...)) > 0 {
				staying, changing = append(staying, with), append(changing, with.ID)
			} else {
				h.definitions = append(h.definitions, with)
			}
		}
		return n.WithInputs([]plan.Node{first, analyze.Around(staying, step)})
	}
	return n.WithInputs(plan.Map(n.Inputs(), h.strip))
}

// pushIntoShared keeps out of shared rows those that every one of their readers would reject.
func pushIntoShared(n plan.Node) plan.Node {
	with, ok := n.(*plan.With)
	if !ok {
		return n
	}
	var wanted []plan.Expr
	plan.Walk(with.Body, func(n plan.Node) {
		if filter, ok := n.(*plan.Filter); ok {
			if scan, ok := filter.Input.(*plan.SharedScan); ok && scan.ID == with.ID {
				wanted = append(wanted, analyze.Renaming(scan.Columns, scan.Sources).Expand(analyze.All(filter.Conditions)))
			}
		}
	})
	if len(wanted) < len(plan.ScansOf(with.Body, with.ID)) {
		return n
	}
	// Column by column, since each may be able to sink to another depth.
	var implied []plan.Expr
	for _, column := range with.Definition.Output() {
		implied = append(implied, impliedBy(wanted, plan.SetOf(column))...)
	}
	return with.WithInputs([]plan.Node{transformDown(push(with.Definition, implied), carryConstants), with.Body})
}

// MaterializeUnchanging marks the largest parts of each recursive step that are the same in every round,
// and has joins hold those where they can keep them from round to round.
func MaterializeUnchanging(root plan.Node) plan.Node { return markRounds(root, nil) }

// markRounds is given the shared rows that change from round to round, which outside a step are none.
func markRounds(n plan.Node, changing []plan.SharedID) plan.Node {
	if len(changing) > 0 && !changes(n, changing) {
		return &plan.Materialize{Input: markRounds(n, nil)}
	}
	switch n := n.(type) {
	case *plan.Recursive:
		return n.WithInputs([]plan.Node{markRounds(n.First.Input, changing), markRounds(n.Step.Input, append(slices.Clip(changing), n.ID))})
	case *plan.With:
		if len(changing) > 0 {
			changing = append(slices.Clip(changing), n.ID)
		}
	}
	n = n.WithInputs(plan.Map(n.Inputs(), func(input plan.Node) plan.Node { return markRounds(input, changing) }))
	if join, ok := n.(*plan.Join); ok {
		_, leftLasts := join.Left.(*plan.Materialize)
		_, rightLasts := join.Right.(*plan.Materialize)
		if rightLasts && !join.Kind.PreservesRight() || leftLasts && !join.Kind.PreservesLeft() {
			join.BuildLeft = !rightLasts || join.Kind.PreservesRight()
		}
	}
	return n
}

func changes(n plan.Node, changing []plan.SharedID) bool {
	if scan, ok := n.(*plan.SharedScan); ok {
		return slices.Contains(changing, scan.ID)
	}
	return slices.ContainsFunc(n.Exprs(), plan.IsVolatile) ||
		slices.ContainsFunc(n.Inputs(), func(input plan.Node) bool { return changes(input, changing) })
}
