package order

import (
	"math"
	"slices"

	"github.com/tenondb/tenon/internal/optimize/distribute"
	"github.com/tenondb/tenon/internal/plan"
)

const (
	// noMember stands for the first member of a class that a tree has none of.
	noMember = math.MaxInt32
	// keyBytes is the width allowed for the columns that a tree carries for each join still to come.
	keyBytes = 4
	// Estimates are kept within these, so that their products stay finite. One below a row counts as one in a cost.
	fewestRows, mostRows = 1e-100, 1e100
)

// tree is a leaf, or some leaves joined with everything applied that they allow.
// Only its step depends on the order in which they were joined.
type tree struct {
	step
	leaves set
	// edges are those that need some of its leaves, and others too.
	edges set
	// pending has the sides, two for each edge, that the tree is in and whose operators are still to come: the right
	// side of any, and the left of a Full join. An Inner join cannot reach into such a side or out of it.
	pending set
	// firsts has the position of its first member in each class.
	firsts []int32
	// payload is the width of its columns that are read above the region.
	payload float64
	// age counts up through the joins of the greedy search.
	age int
}

// step is a way to join two trees. A leaf has only a load and a layout.
type step struct {
	left, right *tree
	// op is nil for an Inner join.
	op *operator
	load
	layout distribute.Layout
	// keysFromRight says which of two equal columns later joins should use: not that of a copied side, on which
	// the rows are not hashed, and otherwise the probe's, whose scan a runtime filter can then thin.
	keysFromRight bool
	// crossed says that it is a cross product.
	crossed bool
}

func (t *tree) isLeaf() bool { return t.left == nil }

func (t *tree) setWidth() { t.width = t.payload + keyBytes*float64(max(t.edges.count(), 1)) }

// appliesTo reports whether a join of two trees, which both have some of the edge's leaves, is to apply it.
func (e *edge) appliesTo(a, b *tree) bool {
	return e.class != nil || e.needs.withinUnion(a.leaves, b.leaves)
}

func (e *edge) parts(left, right *tree) bool {
	return e.left != nil && e.left.within(left.leaves) && e.right.within(right.leaves)
}

// join fills in the cheapest step that joins two trees with no leaf in common, unless the region forbids any.
// rows is the estimate that the same leaves got in another order, or zero. It allocates nothing.
func (g *graph) join(s *step, left, right *tree, rows float64) (allowed bool) {
	m := method{kind: plan.Inner, pairing: allPairs, leftCopies: 1, rightCopies: 1}
	var outer *edge
	var keys distribute.KeySet
	crossed, correction := true, 1.0
	for i := range left.edges.shared(right.edges) {
		e := g.edges[i]
		switch {
		case !e.appliesTo(left, right):
			continue
		case e.op != nil && outer != nil:
			return false
		case e.op != nil:
			outer = e
		case e.class != nil && e.class.parts != nil:
			correction = max(correction, g.correction(i, left, right))
		case e.class != nil:
			m.add(e.pairing)
			m.scaleKeys(e.class.share(left.firsts[i], right.firsts[i]))
			keys |= e.keys
		case e.parts(left, right):
			m.add(e.pairing)
			keys |= e.keys
		case e.parts(right, left):
			m.add(e.pairing.mirrored())
			keys |= e.keys
		default:
			m.add(filteredBy(e.pairing.share))
		}
		crossed = false
	}
	m.scaleKeys(correction)

	*s = step{crossed: crossed}
	switch {
	case outer == nil && slices.Equal(left.pending, right.pending):
		s.rows = left.rows * right.rows * m.share
	case outer == nil:
		return false
	default:
		if !outer.parts(left, right) {
			if left, right = right, left; !outer.parts(left, right) {
				return false
			}
		}
		s.op, s.rows = outer.op, outer.rows(left.rows, right.rows)*m.share
		m.kind, m.pairing, keys = outer.op.kind, outer.pairing, outer.keys
	}
	if s.left, s.right = left, right; rows > 0 {
		s.rows = rows
	}
	s.rows = min(max(s.rows, fewestRows), mostRows)
	g.price(s, &m, keys)
	return true
}

// correction is how many times more pairs agree on a compound than would if its parts were independent.
func (g *graph) correction(compound int, a, b *tree) float64 {
	share := g.classes[compound].share(a.firsts[compound], b.firsts[compound])
	for _, part := range g.classes[compound].parts {
		share /= g.classes[part].share(a.firsts[part], b.firsts[part])
	}
	return min(share, mostRows)
}

// rows estimates the output of an operator.
func (e *edge) rows(left, right float64) float64 {
	rows := left*e.perLeft + right*e.perRight
	if outputsPairs(e.op.kind) {
		return max(rows+left*right*e.pairing.share, left)
	}
	return rows
}

// price fills in the rest of a step whose inputs and rows are known.
func (g *graph) price(s *step, m *method, keys distribute.KeySet) {
	left, right, traffic := s.left.load, s.right.load, 0.0
	if g.nodes > 1 {
		f := distribute.ForecastJoin(m.kind, keys, s.left.side(), s.right.side(), g.nodes)
		s.layout, traffic = f.Output, f.Traffic
		m.leftCopies, m.rightCopies = g.undergo(&left, f.Left), g.undergo(&right, f.Right)
	}
	s.effort, s.keysFromRight = m.cheaperSide(&left, &right, s.rows)
	if m.leftCopies != m.rightCopies {
		s.keysFromRight = m.leftCopies > m.rightCopies
	}
	s.cost += traffic * trafficCost
}

func (t *tree) side() distribute.Side {
	return distribute.Side{Layout: t.layout, Bytes: max(t.rows, 1) * t.width}
}

// undergo returns how many copies there will be of an input. No runtime filter passes a stream.
func (g *graph) undergo(input *load, fate distribute.Fate) (copies float64) {
	if fate.Moved {
		input.flow, input.scanned = 0, input.rows
	}
	if fate.Copied {
		return float64(g.nodes)
	}
	return 1
}

// grow returns the tree that a step makes.
func (g *graph) grow(s *step) *tree {
	a, b := s.left, s.right
	t := &tree{step: *s, payload: a.payload + b.payload, firsts: slices.Clone(a.firsts)}
	t.leaves, t.edges, t.pending = a.leaves.union(b.leaves), a.edges.union(b.edges), a.pending.union(b.pending)
	for i := range a.edges.shared(b.edges) {
		if g.edges[i].needs.within(t.leaves) {
			t.edges.remove(i)
		}
	}
	for side := range t.pending.all() {
		if g.edges[side/2].needs.within(t.leaves) {
			t.pending.remove(side)
		}
	}
	for class, first := range b.firsts {
		t.firsts[class] = min(t.firsts[class], first)
	}
	t.setWidth()
	return t
}

// replace gives the tree another step that joins the same leaves.
func (t *tree) replace(s *step) {
	s.width = t.width
	t.step = *s
}
