package order

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// graph is a run of inner joins with its order taken out.
type graph struct {
	leaves  []*tree
	classes []*class
	// others are the conditions that no class stands for, as they are written.
	others []condition
}

// tree is a leaf, or some leaves already joined under every condition that they allow.
type tree struct {
	node    plan.Node
	columns plan.ColumnSet
	// crossed says that one of its joins is a cross product.
	crossed bool
}

// class is columns that are all equal in the output, so that any two of them can serve as a key.
type class struct {
	members []plan.Column
	set     plan.ColumnSet
	written [][2]plan.Column
}

type condition struct {
	expr  plan.Expr
	reads plan.ColumnSet
}

func newGraph(leaves []plan.Node, conditions []plan.Expr) *graph {
	g := &graph{}
	for _, e := range conditions {
		if pair, ok := equatedColumns(e); ok {
			g.equate(pair)
		} else {
			g.others = append(g.others, condition{e, plan.Reads(e)})
		}
	}
	for _, leaf := range leaves {
		columns := plan.Produces(leaf)
		// A class gives a join one equality, so its members within a leaf must be equal beforehand.
		var within []plan.Expr
		for _, class := range g.classes {
			members := columns.Pick(class.members)
			for i := 1; i < len(members); i++ {
				within = append(within, equal(members[0], members[i]))
			}
		}
		g.leaves = append(g.leaves, &tree{node: analyze.Where(leaf, within), columns: columns})
	}
	return g
}

func equatedColumns(e plan.Expr) ([2]plan.Column, bool) {
	compare, ok := e.(*plan.Compare)
	if !ok || compare.Op != types.Equal {
		return [2]plan.Column{}, false
	}
	left, leftIsColumn := compare.Left.(plan.Column)
	right, rightIsColumn := compare.Right.(plan.Column)
	return [2]plan.Column{left, right}, leftIsColumn && rightIsColumn && left.ID != right.ID
}

func equal(a, b plan.Column) plan.Expr { return &plan.Compare{Op: types.Equal, Left: a, Right: b} }

// equate merges the classes of two columns.
func (g *graph) equate(pair [2]plan.Column) {
	merged, both := &class{}, plan.SetOf(pair[:]...)
	g.classes = slices.DeleteFunc(g.classes, func(c *class) bool {
		if !c.set.Overlaps(both) {
			return false
		}
		merged.members, merged.written = append(merged.members, c.members...), append(merged.written, c.written...)
		return true
	})
	merged.members = append(merged.members, both.Without(plan.SetOf(merged.members...)).Pick(pair[:])...)
	merged.set, merged.written = plan.SetOf(merged.members...), append(merged.written, pair)
	g.classes = append(g.classes, merged)
}

// between returns the conditions that a join of two trees must apply, and whether one of them can be a key.
func (g *graph) between(left, right *tree) (conditions []plan.Expr, keyed bool) {
	for _, class := range g.classes {
		if class.set.Overlaps(left.columns) && class.set.Overlaps(right.columns) {
			conditions, keyed = append(conditions, class.link(left.columns, right.columns)), true
		}
	}
	both := left.columns.Union(right.columns)
	for _, other := range g.others {
		if other.reads.Within(both) && !g.applied(other, left) && !g.applied(other, right) {
			_, isKey := analyze.AsKey(other.expr, left.columns, right.columns)
			conditions, keyed = append(conditions, other.expr), keyed || isKey
		}
	}
	return conditions, keyed
}

// applied reports whether a join within t has taken the condition.
func (g *graph) applied(c condition, t *tree) bool {
	return c.reads.Within(t.columns) && !slices.Contains(g.leaves, t)
}

// link equates a member on the left with one on the right. It prefers a pair that the query names,
// since tables tend to be distributed on those.
func (c *class) link(left, right plan.ColumnSet) plan.Expr {
	for _, pair := range c.written {
		if left.Has(pair[0]) && right.Has(pair[1]) || left.Has(pair[1]) && right.Has(pair[0]) {
			return equal(pair[0], pair[1])
		}
	}
	return equal(c.members[slices.IndexFunc(c.members, left.Has)], c.members[slices.IndexFunc(c.members, right.Has)])
}
