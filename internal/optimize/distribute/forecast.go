package distribute

import (
	"math"

	"github.com/tenondb/tenon/internal/plan"
)

// KeySet stands for some join keys, with a bit for each. Expressions that joins equate have the same bit.
type KeySet uint64

// Layout is a placement cut down to a value, for the join order, which weighs far too many joins to place each.
// It is only a forecast: a wrong one costs speed, and no result.
type Layout struct {
	Replicated bool
	// HashedOn is empty if the rows are scattered.
	HashedOn KeySet
}

// LayoutOf forecasts how n's output will lie. keyOf gives the bit of an expression, or none if no join equates it.
func LayoutOf(n plan.Node, keyOf func(plan.Expr) KeySet) Layout {
	rows := outline(n)
	for _, h := range rows.hashings {
		var keys KeySet
		joined := true
		for _, key := range h.keys {
			keys, joined = keys|keyOf(key), joined && keyOf(key) != 0
		}
		if joined {
			return Layout{HashedOn: keys}
		}
	}
	return Layout{Replicated: rows.replicated}
}

// outline is place for the operators whose placement needs no estimate. It takes the rest to scatter their rows.
func outline(n plan.Node) placed {
	switch n := n.(type) {
	case *plan.Scan:
		return scanned(n)
	case *plan.Values, *plan.Series:
		return placed{node: n, site: plan.AllNodes, replicated: true}
	case *plan.Filter:
		return outline(n.Input).under(n)
	case *plan.Project:
		return outline(n.Input).projected(n)
	case *plan.Aggregate:
		input := outline(n.Input)
		if input.isSpread() && !input.groups(n.GroupBy) && len(n.GroupBy) > 0 {
			input = input.hashedOn(plan.Exprs(n.GroupBy))
		}
		return input.under(n)
	}
	return placed{node: n, site: plan.AllNodes}
}

// Side is one input of a join.
type Side struct {
	Layout
	Bytes float64
}

// Fate is what an arrangement does with one input.
type Fate struct {
	// Moved says that it passes through a stream, and Copied that every node then has all of it.
	Moved, Copied bool
}

// Forecast is the arrangement that a join is expected to get.
type Forecast struct {
	Left, Right Fate
	// Traffic is the bytes that cross the network.
	Traffic float64
	Output  Layout
}

// ForecastJoin picks among the alternatives of a join with the given keys as Automatic does, and allocates nothing.
func ForecastJoin(kind plan.JoinKind, keys KeySet, left, right Side, nodes int) Forecast {
	if left.Replicated && right.Replicated {
		return Forecast{Left: Fate{Copied: true}, Right: Fate{Copied: true}, Output: left.Layout}
	}
	best := Forecast{Traffic: math.Inf(1)}
	consider := func(option Forecast) {
		if option.Traffic < best.Traffic {
			best = option
		}
	}
	for _, on := range [...]KeySet{left.HashedOn, right.HashedOn, keys} {
		if on != 0 && on&^keys == 0 {
			leftFate, leftTraffic := left.hashedOn(on, nodes)
			rightFate, rightTraffic := right.hashedOn(on, nodes)
			consider(Forecast{leftFate, rightFate, leftTraffic + rightTraffic, Layout{HashedOn: on}})
		}
	}
	if !kind.PreservesRight() {
		fate, traffic := right.copied(nodes)
		consider(Forecast{Right: fate, Traffic: traffic, Output: Layout{HashedOn: left.HashedOn}})
	}
	if !kind.PreservesLeft() {
		fate, traffic := left.copied(nodes)
		consider(Forecast{Left: fate, Traffic: traffic, Output: Layout{HashedOn: right.HashedOn}})
	}
	if math.IsInf(best.Traffic, 1) {
		return Forecast{Left: Fate{Moved: true}, Right: Fate{Moved: true}, Traffic: traffic(plan.Gather, left.Bytes+right.Bytes, nodes)}
	}
	return best
}

func (s Side) hashedOn(keys KeySet, nodes int) (Fate, float64) {
	if s.Replicated || s.HashedOn == keys {
		return Fate{}, 0
	}
	return Fate{Moved: true}, traffic(plan.Redistribute, s.Bytes, nodes)
}

func (s Side) copied(nodes int) (Fate, float64) {
	if s.Replicated {
		return Fate{Copied: true}, 0
	}
	return Fate{Moved: true, Copied: true}, traffic(plan.Broadcast, s.Bytes, nodes)
}

// traffic returns how many bytes cross the network when a stream takes in so many.
func traffic(kind plan.StreamKind, bytes float64, nodes int) float64 {
	switch kind {
	case plan.Redistribute:
		return bytes * float64(nodes-1) / float64(nodes)
	case plan.Broadcast:
		return bytes * float64(nodes-1)
	}
	return bytes
}
