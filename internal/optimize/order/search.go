package order

import (
	"math/bits"
	"slices"
	"sort"
)

// The budget is counted in the pairs of trees that are weighed. BenchmarkPlanning shows what it comes to.
const (
	fewestPairs = 1000
	mostPairs   = 15_000
	// costPerPair is the cost that a region must have for each pair, so that a quick query is planned quickly.
	costPerPair = 500
	// budgetedLeaves is the size of region that has the budget for one window. Larger ones have many smaller windows.
	budgetedLeaves = 20
	// mostUnits is what a unitSet holds.
	mostUnits = 64
)

// A cross product of two inputs is weighed if it has at most tinyProduct rows, and both are joined to one that has
// tinyShare times as many. It then saves that one a probe.
const (
	tinyProduct = 100
	tinyShare   = 1000
)

// best returns the cheapest tree that the budget finds, or nil.
func (g *graph) best() *tree {
	first := g.joinGreedily()
	if first == nil {
		return nil
	}
	budget := min(max(first.cost/costPerPair, fewestPairs), mostPairs)
	return g.improve(first, int(budget)*budgetedLeaves/max(g.size, budgetedLeaves))
}

// improve undoes the last joins of a greedy tree, as many as the budget allows, and finds the best way to join
// the subtrees that this leaves, which it has first improved in turn. So what stays of the greedy order is how
// it grouped leaves in its first joins, which are its smallest and matter least.
func (g *graph) improve(t *tree, budget int) *tree {
	if t.isLeaf() {
		return t
	}
	exceeds := func(w *window) bool {
		pairs := 0
		return !w.eachPair(func(_, _ unitSet) bool { pairs++; return pairs <= max(budget, 1) })
	}
	units := min(t.leaves.count(), mostUnits)
	w := g.windowOn(t, units)
	if exceeds(w) {
		w = g.windowOn(t, 2+sort.Search(units-3, func(i int) bool { return exceeds(g.windowOn(t, 3+i)) }))
	}
	for i, unit := range w.units {
		w.units[i] = g.improve(unit, budget)
	}
	return g.cheapest(w)
}

// unitSet has a bit for each of some units of a window.
type unitSet uint64

func (s unitSet) first() int { return bits.TrailingZeros64(uint64(s)) }

// window is subtrees that are to be joined, and which of them are worth joining.
type window struct {
	units     []*tree
	neighbors []unitSet
}

// windowOn returns the window of so many units that is left by undoing the last joins of a greedy tree.
func (g *graph) windowOn(t *tree, units int) *window {
	w := &window{units: []*tree{t}, neighbors: make([]unitSet, units)}
	var undone []*tree
	for len(w.units) < units {
		last := slices.MaxFunc(w.units, func(a, b *tree) int { return a.age - b.age })
		w.units[slices.Index(w.units, last)] = last.left
		w.units, undone = append(w.units, last.right), append(undone, last)
	}
	slices.SortFunc(w.units, func(a, b *tree) int { return a.leaves.first() - b.leaves.first() })
	for i, a := range w.units {
		for j, b := range w.units[:i] {
			if g.relates(a, b, t) {
				w.link(i, j)
			}
		}
	}
	w.linkTiny()
	// The cross products that the greedy search could not do without.
	for _, join := range slices.Backward(undone) {
		if left, right := w.unitsOf(join.left), w.unitsOf(join.right); w.neighborsOf(left)&right == 0 {
			w.link(left.first(), right.first())
		}
	}
	return w
}

// relates reports whether an edge within whole has an end in each of two trees. An operator may need many leaves on
// each side, and one of them stands for all, as in DPhyp: any tree that the operator can join has that one.
func (g *graph) relates(a, b, whole *tree) bool {
	for i := range a.edges.shared(b.edges) {
		switch e := g.edges[i]; {
		case e.class != nil:
			return true
		case e.left == nil || !e.needs.within(whole.leaves):
		case e.op != nil:
			left, right := e.left.first(), e.right.first()
			if a.leaves.has(left) && b.leaves.has(right) || a.leaves.has(right) && b.leaves.has(left) {
				return true
			}
		case e.conditions[0].reads.overlaps(a.leaves) && e.conditions[0].reads.overlaps(b.leaves):
			return true
		}
	}
	return false
}

func (w *window) link(i, j int) {
	w.neighbors[i] |= 1 << j
	w.neighbors[j] |= 1 << i
}

func (w *window) linkTiny() {
	for hub, around := range slices.Clone(w.neighbors) {
		for ; around != 0; around &= around - 1 {
			for rest := around & (around - 1); rest != 0; rest &= rest - 1 {
				product := max(w.units[around.first()].rows, 1) * max(w.units[rest.first()].rows, 1)
				if product <= tinyProduct && product*tinyShare <= w.units[hub].rows {
					w.link(around.first(), rest.first())
				}
			}
		}
	}
}

func (w *window) unitsOf(t *tree) (units unitSet) {
	for i, unit := range w.units {
		if unit.leaves.within(t.leaves) {
			units |= 1 << i
		}
	}
	return units
}

func (w *window) neighborsOf(units unitSet) (neighbors unitSet) {
	for ; units != 0; units &= units - 1 {
		neighbors |= w.neighbors[units.first()]
	}
	return neighbors
}

// eachPair visits every two connected sets of units that are disjoint and linked, once, and only after all the pairs
// that make up either. This is Moerkotte and Neumann's DPccp. It reports whether visit always returned true.
func (w *window) eachPair(visit func(a, b unitSet) bool) bool {
	upTo := func(unit int) unitSet { return 1<<unit<<1 - 1 }
	withComplements := func(a unitSet) bool {
		barred := a | upTo(a.first())
		for starts := w.neighborsOf(a) &^ barred; starts != 0; {
			start := unitSet(1) << (bits.Len64(uint64(starts)) - 1)
			if !visit(a, start) || !w.eachSuperset(start, barred|starts, func(b unitSet) bool { return visit(a, b) }) {
				return false
			}
			starts &^= start
		}
		return true
	}
	for unit := range slices.Backward(w.units) {
		if !withComplements(1<<unit) || !w.eachSuperset(1<<unit, upTo(unit), withComplements) {
			return false
		}
	}
	return true
}

// eachSuperset visits the connected sets that add to s some units that are not barred, each after its subsets.
func (w *window) eachSuperset(s, barred unitSet, visit func(unitSet) bool) bool {
	around := w.neighborsOf(s) &^ barred
	for added := around & -around; added != 0; added = (added - around) & around {
		if !visit(s | added) {
			return false
		}
	}
	for added := around & -around; added != 0; added = (added - around) & around {
		if !w.eachSuperset(s|added, barred|around, visit) {
			return false
		}
	}
	return true
}

// cheapest joins all the units of a window, keeping the cheapest tree for each set of them.
func (g *graph) cheapest(w *window) *tree {
	best := map[unitSet]*tree{}
	var all unitSet
	for i, unit := range w.units {
		best[1<<i], all = unit, all|1<<i
	}
	w.eachPair(func(left, right unitSet) bool {
		a, b := best[left], best[right]
		if a == nil || b == nil {
			return true
		}
		var s step
		switch known := best[left|right]; {
		case known == nil:
			if g.join(&s, a, b, 0) {
				best[left|right] = g.grow(&s)
			}
		case a.cost+b.cost-max(a.flow, b.flow) >= known.cost:
		case g.join(&s, a, b, known.rows) && s.cost < known.cost:
			known.replace(&s)
		}
		return true
	})
	return best[all]
}
