package rewrite

import (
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
