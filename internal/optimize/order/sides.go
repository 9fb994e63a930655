package order

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/estimate"
	"github.com/tenondb/tenon/internal/plan"
)

// smallOutright is the rows up to which a side is held although nothing is known of how its keys are spread.
const smallOutright = 1024

// BuildBytes estimates the memory that a join needs to hold n's output.
func BuildBytes(n plan.Node, e *estimate.Estimator) float64 {
	return e.Rows(n) * (e.Width(n) + rowOverhead)
}

// BuildSides makes each join hold the input that costs less to hold, and the right one in a tie.
func BuildSides(root plan.Node, e *estimate.Estimator) plan.Node {
	efforts := map[plan.Node]effort{}
	loadOf := func(n plan.Node) *load { return &load{e.Rows(n), e.Width(n), effortWithin(n, e, efforts)} }
	var choose func(n plan.Node) plan.Node
	choose = func(n plan.Node) plan.Node {
		// Estimates are asked of the given nodes, whose inputs the estimator has met, and not of their copies.
		sided := plan.Over(n, plan.Map(n.Inputs(), choose))
		join, ok := n.(*plan.Join)
		if !ok {
			return sided
		}
		m := method{kind: join.Kind, pairing: pairingOf(join, e), leftCopies: 1, rightCopies: 1}
		if !join.Kind.OutputsRight() && m.keys > 0 && m.rightShape.HasBounds() {
			m.scaleKeys(max(hotKeyShare(join, e)/m.keyShare, 1))
		}
		result := *sided.(*plan.Join)
		efforts[n], result.BuildLeft = m.cheaperSide(loadOf(join.Left), loadOf(join.Right), e.Rows(n))
		if join.Kind == plan.Semi && len(join.Exprs()) == 0 {
			result.BuildLeft = false // its right side is one row at most, and decides whether the left runs at all
		}
		return &result
	}
	return choose(root)
}

// hotKeyShare returns the share of pairs that may agree on the keys. An average over the keys would hide one that
// is hot on both sides, which sampled pairs show, and with which holding a semi join's left side is quadratic.
func hotKeyShare(n *plan.Join, e *estimate.Estimator) float64 {
	share, known := e.PairShare(n, plan.Map(slices.Concat(n.Keys, n.In), plan.JoinKey.Condition))
	if !known && e.Rows(n.Left) <= smallOutright {
		return 0
	}
	return share
}
