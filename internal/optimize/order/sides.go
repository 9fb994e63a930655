package order

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/access"
	"github.com/tenondb/tenon/internal/optimize/estimate"
	"github.com/tenondb/tenon/internal/plan"
)

const (
	// rowOverhead is the bytes that a build spends on a row beyond its columns: a slot of the key index and a link.
	rowOverhead = 16
	// bandWorth is how many times larger a build may be, if that makes its search a band.
	bandWorth = 4
	// fewToMark is the rows per key up to which finding all of a row's matches costs about what finding one does.
	fewToMark = 64
	// smallOutright is the rows up to which a side is held although nothing is known of how its keys are spread.
	smallOutright = 1024
)

// BuildBytes estimates the memory that a join needs to hold n's output.
func BuildBytes(n plan.Node, e *estimate.Estimator) float64 {
	return e.Rows(n) * (e.Width(n) + rowOverhead)
}

// BuildSides makes each join hold its smaller input, and the right one in a tie, unless the other is better to search.
func BuildSides(root plan.Node, e *estimate.Estimator) plan.Node {
	return plan.Transform(root, func(n plan.Node) plan.Node {
		join, ok := n.(*plan.Join)
		if !ok {
			return n
		}
		sided := *join
		sided.BuildLeft = buildsLeft(join, e)
		return &sided
	})
}

func buildsLeft(n *plan.Join, e *estimate.Estimator) bool {
	if n.Kind == plan.Single || n.Kind == plan.Nearest {
		return false // each left row's matches are counted as it streams past
	}
	left, right := BuildBytes(n.Left, e), BuildBytes(n.Right, e)
	smaller := left < right
	if !n.Kind.OutputsRight() {
		// A left row that streams stops at its first match. One that is held is found again by every match.
		return smaller && (!access.ShapeOf(n, false).HasBounds() || marksFew(n, e))
	}
	if max(left, right) <= bandWorth*min(left, right) && access.ShapeOf(n, !smaller) == access.Band &&
		access.ShapeOf(n, smaller) < access.Band && access.RowsPerKey(n, smaller, e) > plan.LongestScannedRun {
		return !smaller
	}
	return smaller
}

// marksFew reports whether a right row shares its keys with few left rows. An average over the keys would hide
// one that is hot on both sides, which sampled pairs show.
func marksFew(n *plan.Join, e *estimate.Estimator) bool {
	if access.RowsPerKey(n, true, e) > fewToMark {
		return false
	}
	share, known := e.PairShare(n, plan.Map(slices.Concat(n.Keys, n.In), plan.JoinKey.Condition))
	if !known {
		return e.Rows(n.Left) <= smallOutright
	}
	return share*e.Rows(n.Left) <= fewToMark
}
