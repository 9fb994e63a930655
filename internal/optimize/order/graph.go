package order

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/distribute"
	"github.com/tenondb/tenon/internal/plan"
)

// graph is a region with its order taken out, and every estimate that ordering it takes.
type graph struct {
	*planner
	*region
	// edges starts with one for each of the classes.
	edges   []*edge
	classes []*class
	// keyNumbers numbers the columns that joins equate, alike where they are equated. keyCount is the next number.
	keyNumbers map[plan.ColumnID]int
	keyCount   int
	// trees has one for each leaf.
	trees []*tree
}

// edge is something to be done by the first join that has all the leaves that it needs. It is one of these:
//
//	a class       which is done a step at a time, by every join that has members on both sides
//	an operator   which is not Inner, and so decides the kind of that join
//	conditions    which become the join's own if it is Inner, and otherwise a filter above it
type edge struct {
	needs      set
	class      *class
	op         *operator
	conditions []condition
	// left and right are the sides for which pairing holds. An operator allows no others. Conditions whose leaves
	// lie otherwise, or that have no sides, are checked pair by pair.
	left, right set
	pairing     pairing
	keys        distribute.KeySet
	// An operator outputs so many rows for each row of its sides, besides any pairs.
	perLeft, perRight float64
}

// newGraph takes over the region. read has the columns that are read above it.
func newGraph(p *planner, r *region, read plan.ColumnSet) *graph {
	g := &graph{planner: p, region: r}
	g.nameKeys()
	var between []condition
	for _, c := range g.findClasses() {
		if c.needs.count() == 1 {
			g.filterLeaf(c.needs.first(), c.expr)
		} else {
			between = append(between, c)
		}
	}
	for _, c := range g.classes {
		g.measure(c)
		column := c.members[0].columns[0]
		g.edges = append(g.edges, &edge{needs: c.leaves, class: c, keys: g.keyOf(column), pairing: keyedBy(column.T)})
	}
	g.addConditions(between)
	for _, op := range g.operators {
		if op.kind != plan.Inner {
			g.edges = append(g.edges, g.operatorEdge(op))
		}
	}
	g.plantLeaves(read)
	return g
}

// addConditions makes one edge of all the conditions between the same sides, which must be estimated together:
// each bound of a band passes half of the pairs, and both pass next to none.
func (g *graph) addConditions(conditions []condition) {
	first := len(g.edges)
	for _, c := range conditions {
		left, right := g.sidesOf(c)
		i := slices.IndexFunc(g.edges[first:], func(e *edge) bool {
			return left != nil && slices.Equal(e.needs, c.needs) && slices.Equal(e.left, left) && slices.Equal(e.right, right)
		})
		if i < 0 {
			i, g.edges = len(g.edges)-first, append(g.edges, &edge{needs: c.needs, left: left, right: right})
		}
		g.edges[first+i].conditions = append(g.edges[first+i].conditions, c)
	}
	for _, e := range g.edges[first:] {
		g.estimateConditions(e)
	}
}

// sidesOf returns the leaves that a condition reads, parted as a join could best use it, or nil if it relates none.
func (g *graph) sidesOf(c condition) (left, right set) {
	if c.reads.count() < 2 || g.readsMark(c.expr) {
		return nil, nil
	}
	if compare, ok := c.expr.(*plan.Compare); ok {
		left, right = g.leavesRead(compare.Left), g.leavesRead(compare.Right)
	}
	if left.first() < 0 || right.first() < 0 || left.overlaps(right) {
		left, right = newSet(g.size), slices.Clone(c.reads)
		left.add(c.reads.first())
		right.remove(c.reads.first())
	}
	if right.first() < left.first() {
		return right, left
	}
	return left, right
}

func (g *graph) readsMark(exprs ...plan.Expr) bool { return plan.Reads(exprs...).Overlaps(g.marks) }

func (g *graph) estimateConditions(e *edge) {
	on := plan.Map(e.conditions, func(c condition) plan.Expr { return c.expr })
	if e.left == nil {
		input := e.conditions[0].input
		e.pairing = filteredBy(g.Rows(&plan.Filter{Input: input, Conditions: on}) / g.Rows(input))
		return
	}
	join := &plan.Join{Kind: plan.Inner, Left: g.product(e.left), Right: g.product(e.right), On: on}
	e.pairing, e.keys = pairingOf(join, g.Estimator), g.keysOf(join)
	// Rows that agree on a key pass other conditions more often than rows picked at random.
	var links []plan.Expr
	for _, c := range g.classes {
		if c.parts == nil && c.leaves.overlaps(e.left) && c.leaves.overlaps(e.right) {
			column := func(side set) plan.Column { return c.memberIn(c.leaves.intersection(side).first()).columns[0] }
			links = append(links, equal(column(e.left), column(e.right)))
		}
	}
	if links != nil {
		share := func(on []plan.Expr) float64 { return shareOfPairs(g.Estimator, join.Left, join.Right, on) }
		e.pairing.share = share(slices.Concat(links, on)) / share(links)
	}
}

// product returns the cross product of some leaves, over which conditions on them can be estimated.
func (g *graph) product(leaves set) (product plan.Node) {
	for leaf := range leaves.all() {
		if product == nil {
			product = g.leaves[leaf]
		} else {
			product = &plan.Join{Kind: plan.Inner, Left: product, Right: g.leaves[leaf]}
		}
	}
	return product
}

func (g *graph) operatorEdge(op *operator) *edge {
	e := &edge{needs: op.needs, op: op, left: op.needs.intersection(op.left), right: op.needs.intersection(op.right)}
	join := *op.written.(*plan.Join)
	if join.Kind == plan.Right {
		join.Kind, join.Left, join.Right = plan.Left, join.Right, join.Left
	}
	// The leaf that the join reads tells more than the joins above that leaf, in whatever order they are written.
	if read := g.leavesRead(join.Exprs()...).intersection(op.left); read.count() == 1 && op.kind != plan.Full && !g.readsMark(join.Exprs()...) {
		join.Left = g.leaves[read.first()]
	}
	e.pairing, e.keys = pairingOf(&join, g.Estimator), g.keysOf(&join)
	left, right, rows := g.Rows(join.Left), g.Rows(join.Right), g.Rows(&join)
	if op.kind == plan.Full {
		half := join
		half.Kind = plan.Left
		e.perRight, rows = max(rows-g.Rows(&half), 0)/right, g.Rows(&half)
	}
	if outputsPairs(op.kind) {
		rows = max(rows-left*right*e.pairing.share, 0)
	}
	e.perLeft = rows / left
	return e
}

// outputsPairs reports whether a join outputs a row for every match, and not at most one for each left row.
func outputsPairs(kind plan.JoinKind) bool { return kind.OutputsRight() && kind != plan.Single }

// plantLeaves makes the tree of each leaf.
func (g *graph) plantLeaves(read plan.ColumnSet) {
	for i, n := range g.leaves {
		t := &tree{leaves: newSet(g.size), edges: newSet(len(g.edges)), pending: newSet(2 * len(g.edges)), firsts: make([]int32, len(g.classes))}
		t.leaves.add(i)
		for class := range t.firsts {
			t.firsts[class] = noMember
		}
		t.payload = g.Width(plan.Pass(n, read.Pick(n.Output())))
		t.rows, t.effort = g.Rows(n), effortWithin(n, g.Estimator, nil)
		if g.nodes > 1 {
			t.layout = distribute.LayoutOf(n, g.keyOf)
		}
		g.trees = append(g.trees, t)
	}
	for i, e := range g.edges {
		for leaf := range e.needs.all() {
			g.trees[leaf].edges.add(i)
		}
		switch {
		case e.class != nil:
			for position, m := range e.class.members {
				g.trees[m.leaf].firsts[i] = int32(position)
			}
		case e.op != nil:
			for leaf := range e.op.right.all() {
				g.trees[leaf].pending.add(2 * i)
			}
			if e.op.kind == plan.Full {
				for leaf := range e.op.left.all() {
					g.trees[leaf].pending.add(2*i + 1)
				}
			}
		}
	}
	for _, t := range g.trees {
		t.setWidth()
	}
}
