package order

import (
	"cmp"
	"slices"
)

// futureCost is what the greedy search takes each row that a join outputs to cost in the joins above it.
const futureCost = 20

// sapling is a tree that the greedy search has not yet joined to another.
type sapling struct {
	*tree
	joined bool
	// offers are its joins with older saplings, the best first.
	offers []offer
}

type offer struct {
	score float64
	// partner indexes the saplings.
	partner int
}

// forest is the state of a greedy search.
type forest struct {
	*graph
	saplings []*sapling
}

// joinGreedily makes the best join of any two trees until one is left. It weighs each pair once,
// and makes a cross product only when no edge can be applied. It returns nil if the joins that it made allow no more.
func (g *graph) joinGreedily() *tree {
	f := forest{graph: g}
	for _, t := range g.trees {
		f.plant(t)
	}
	for range g.size - 1 {
		a, b := f.bestOffer()
		if a == nil {
			if a, b = f.bestProduct(); a == nil {
				return nil
			}
		}
		var s step
		g.join(&s, a.tree, b.tree, 0)
		a.joined, a.offers, b.joined, b.offers = true, nil, true, nil
		t := g.grow(&s)
		t.age = len(f.saplings)
		f.plant(t)
	}
	return f.saplings[len(f.saplings)-1].tree
}

func (f *forest) plant(t *tree) {
	planted := &sapling{tree: t}
	for i, other := range f.saplings {
		var s step
		if !other.joined && other.edges.overlaps(t.edges) && f.join(&s, other.tree, t, 0) && !s.crossed {
			// A runtime filter may save more than its join costs.
			added := max(s.cost-t.cost-other.cost, 0)
			planted.offers = append(planted.offers, offer{added + s.rows*futureCost, i})
		}
	}
	slices.SortFunc(planted.offers, func(a, b offer) int {
		if a.score != b.score {
			return cmp.Compare(a.score, b.score)
		}
		return a.partner - b.partner
	})
	f.saplings = append(f.saplings, planted)
}

// bestOffer returns the saplings of the best offer that still stands, or nil.
func (f *forest) bestOffer() (older, newer *sapling) {
	for _, s := range f.saplings {
		for len(s.offers) > 0 && f.saplings[s.offers[0].partner].joined {
			s.offers = s.offers[1:]
		}
		if len(s.offers) > 0 && (newer == nil || s.offers[0].score < newer.offers[0].score) {
			older, newer = f.saplings[s.offers[0].partner], s
		}
	}
	return older, newer
}

// bestProduct returns the saplings to make a cross product of: small ones, and two that one edge needs if there are
// any. Other products form a chain, since a join of two of them would have to hold one in memory.
func (f *forest) bestProduct() (a, b *sapling) {
	standing := slices.DeleteFunc(slices.Clone(f.saplings), func(s *sapling) bool { return s.joined })
	rank := func(s *sapling) float64 {
		if s.crossed {
			return 0
		}
		return s.rows
	}
	slices.SortStableFunc(standing, func(a, b *sapling) int { return cmp.Compare(rank(a), rank(b)) })
	for _, needed := range []bool{true, false} {
		for i, a := range standing {
			if needed && a.edges.first() < 0 {
				continue
			}
			for _, b := range standing[i+1:] {
				var s step
				if (!needed || a.edges.overlaps(b.edges)) && f.join(&s, a.tree, b.tree, 0) {
					return a, b
				}
			}
		}
	}
	return nil, nil
}
