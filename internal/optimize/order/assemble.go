package order

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

// assemble returns the plan of a tree. Build sides are left to BuildSides, which knows the columns of each input.
func (g *graph) assemble(t *tree) plan.Node {
	if t.isLeaf() {
		return g.leaves[t.leaves.first()]
	}
	var on []plan.Expr
	var conditions []condition
	for i := range t.left.edges.shared(t.right.edges) {
		switch e := g.edges[i]; {
		case e.class != nil && e.class.parts == nil:
			on = append(on, equal(t.left.keyColumn(e.class), t.right.keyColumn(e.class)))
		case e.appliesTo(t.left, t.right):
			conditions = append(conditions, e.conditions...)
		}
	}
	slices.SortFunc(conditions, func(a, b condition) int { return a.position - b.position })
	for _, c := range conditions {
		on = append(on, c.expr)
	}
	left, right := g.assemble(t.left), g.assemble(t.right)
	if t.op != nil {
		return analyze.Where(t.op.join(left, right), on)
	}
	return &plan.Join{Kind: plan.Inner, Left: left, Right: right, On: on}
}

// keyColumn returns the best of a tree's columns in a class to join on.
func (t *tree) keyColumn(c *class) plan.Column {
	for !t.isLeaf() {
		preferred, other := t.left, t.right
		if t.keysFromRight {
			preferred, other = other, preferred
		}
		if t = preferred; !t.leaves.overlaps(c.leaves) {
			t = other
		}
	}
	return c.memberIn(t.leaves.first()).columns[0]
}
