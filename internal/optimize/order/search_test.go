package order

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tenondb/tenon/internal/plan"
)

func (w *window) isConnected(units unitSet) bool {
	reached := units & -units
	for range w.units {
		reached |= w.neighborsOf(reached) & units
	}
	return reached == units
}

func TestEachPairIsVisitedOnceAndAfterItsParts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		size := 2 + random.IntN(7)
		w := &window{make([]*tree, size), make([]unitSet, size)}
		for range random.IntN(3 * size) {
			if i, j := random.IntN(size), random.IntN(size); i != j {
				w.link(i, j)
			}
		}
		unvisited, splits := map[[2]unitSet]bool{}, map[unitSet]int{}
		for a := unitSet(1); a < 1<<size; a++ {
			for b := unitSet(1); b < 1<<size; b++ {
				if a&b == 0 && a.first() < b.first() && w.neighborsOf(a)&b != 0 && w.isConnected(a) && w.isConnected(b) {
					unvisited[[2]unitSet{a, b}] = true
					splits[a|b]++
				}
			}
		}
		w.eachPair(func(a, b unitSet) bool {
			if !unvisited[[2]unitSet{a, b}] || splits[a]+splits[b] > 0 {
				t.Fatalf("neighbors %b: %b with %b is no pair, comes twice or comes early", w.neighbors, a, b)
			}
			delete(unvisited, [2]unitSet{a, b})
			splits[a|b]--
			return true
		})
		if len(unvisited) > 0 {
			t.Fatalf("neighbors %b: missed %v", w.neighbors, unvisited)
		}
	}
}

// sizedTree returns joins on equalities of series of very different lengths.
func (g *generator) sizedTree(leaves int) plan.Node {
	if leaves == 1 {
		rows := int(math.Pow(10, 2.1+4*g.Float64()))
		return g.residues(rows, rows/(1+g.IntN(20)), rows/(1+g.IntN(20)))
	}
	split := 1 + g.IntN(leaves-1)
	n := &plan.Join{Kind: []plan.JoinKind{plan.Inner, plan.Inner, plan.Inner, plan.Left, plan.Semi}[g.IntN(5)], Left: g.sizedTree(split), Right: g.sizedTree(leaves - split)}
	n.On = []plan.Expr{equal(g.column(n.Left), g.column(n.Right))}
	return n
}

// Keeping one tree for each set is not quite exact: a dearer one may gain more from a runtime filter above it.
func TestSearchAgreesWithTryingEveryTree(t *testing.T) {
	const trials = 300
	exact, greedyExact := 0, 0
	for seed := range uint64(trials) {
		random := newGenerator(seed)
		g := graphOf(random.sizedTree(3 + random.IntN(4)))
		least := math.Inf(1)
		eachTree(g, g.trees, func(s *step) bool { return !s.crossed }, func(t *tree) { least = min(least, t.cost) })
		greedy := g.joinGreedily()
		found := g.improve(greedy, mostPairs)
		if found.cost > 1.5*least {
			t.Errorf("seed %d: found a cost of %g, and %g can be had", seed, found.cost, least)
		}
		exact += int(truth(found.cost <= least*1.001))
		greedyExact += int(truth(greedy.cost <= least*1.001))
	}
	t.Logf("of %d searches, %d found the best tree, and %d greedy ones", trials, exact, greedyExact)
	if exact < trials*9/10 || exact <= greedyExact {
		t.Fail()
	}
}

func TestSmallBudgetStillImprovesOnGreedy(t *testing.T) {
	gain := 0.0
	for seed := range uint64(20) {
		g := graphOf(newGenerator(seed).sizedTree(90))
		greedy := g.joinGreedily()
		found := g.improve(greedy, 100)
		if found.leaves.count() != g.size {
			t.Fatalf("seed %d: joined %d of %d leaves", seed, found.leaves.count(), g.size)
		}
		gain += math.Log(greedy.cost / found.cost)
	}
	if gain <= 0 {
		t.Errorf("the costs changed by a factor of %g", math.Exp(-gain))
	}
}

func TestWeighingAPairAllocatesNothing(t *testing.T) {
	g := graphOf(sketch("a b inner:a=b,a~b c left:b=c"))
	g.nodes = 3
	var s step
	if allocations := testing.AllocsPerRun(10, func() { g.join(&s, g.trees[0], g.trees[1], 0) }); allocations != 0 {
		t.Errorf("got %v allocations", allocations)
	}
}
