package rewrite

import (
	"slices"

	"github.com/tenondb/tenon/internal/plan"
)

// PrepareRecursions overrules the choice of build sides in and around recursive queries, so it comes after that.
func PrepareRecursions(root plan.Node) plan.Node {
	return plan.Transform(markRounds(root, nil), func(n plan.Node) plan.Node {
		if _, isLimit := n.(*plan.Limit); isLimit {
			input, _ := streamRecursion(n.Inputs()[0])
			return n.WithInputs([]plan.Node{input})
		}
		return n
	})
}

// streamRecursion keeps a recursion beneath a limit out of the builds on its way there, since it may be endless.
// It reports whether n's rows then stream from one.
func streamRecursion(n plan.Node) (_ plan.Node, streams bool) {
	switch n.(type) {
	case *plan.Recursive:
		return n, true
	case *plan.Filter, *plan.Project, *plan.Generate, *plan.Join:
		for i, input := range n.Inputs() {
			if input, streams = streamRecursion(input); !streams {
				continue
			}
			streaming := plan.WithInput(n, i, input)
			if join, ok := streaming.(*plan.Join); ok {
				join.BuildLeft = i == 1 && join.Kind != plan.Single && join.Kind != plan.Nearest
			}
			return streaming, true
		}
	}
	return n, false
}

// markRounds marks the largest parts of each step that are the same in every round, and has joins hold those where
// they can keep them from round to round. It is given the shared rows that change, which outside a step are none.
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
	return plan.Draws(n) ||
		slices.ContainsFunc(n.Inputs(), func(input plan.Node) bool { return changes(input, changing) })
}
