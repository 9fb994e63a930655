package order

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/access"
	"github.com/tenondb/tenon/internal/optimize/estimate"
	"github.com/tenondb/tenon/internal/plan"
)

// candidate is a join that could be made next.
type candidate struct {
	left, right *tree
	join        *plan.Join
	// work is the rows that a join by keys or bounds outputs, or the pairs that a nested loop tries.
	work float64
	// inputRows breaks ties, which are the rule among joins along foreign keys.
	inputRows float64
}

// joinGreedily makes the cheapest join of any two trees until one is left. Each pair is costed once.
func joinGreedily(g *graph, e *estimate.Estimator) plan.Node {
	trees := slices.Clone(g.leaves)
	var candidates []candidate
	for i, left := range trees {
		for _, right := range trees[i+1:] {
			candidates = append(candidates, propose(g, e, left, right))
		}
	}
	for len(trees) > 1 {
		best := candidates[0]
		for _, c := range candidates[1:] {
			if c.beats(best) {
				best = c
			}
		}
		used := func(t *tree) bool { return t == best.left || t == best.right }
		trees = slices.DeleteFunc(trees, used)
		candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return used(c.left) || used(c.right) })
		joined := &tree{best.join, best.left.columns.Union(best.right.columns), best.extendsProduct() || len(best.join.On) == 0}
		for _, other := range trees {
			candidates = append(candidates, propose(g, e, joined, other))
		}
		trees = append(trees, joined)
	}
	return trees[0].node
}

func propose(g *graph, e *estimate.Estimator, left, right *tree) candidate {
	conditions, keyed := g.between(left, right)
	leftRows, rightRows := e.Rows(left.node), e.Rows(right.node)
	join := &plan.Join{Kind: plan.Inner, Left: left.node, Right: right.node, On: conditions}
	c := candidate{left: left, right: right, join: join, work: leftRows * rightRows, inputRows: leftRows + rightRows}
	if keyed || access.ShapeOf(join, false) != access.Scan {
		c.work = e.Rows(join)
	}
	return c
}

func (c candidate) extendsProduct() bool { return c.left.crossed || c.right.crossed }

// beats puts any join with a condition before any cross product. Cross products form one chain, since a join of
// two of them would have to hold one in memory.
func (c candidate) beats(other candidate) bool {
	switch connected := len(c.join.On) > 0; {
	case connected != (len(other.join.On) > 0):
		return connected
	case !connected && c.extendsProduct() != other.extendsProduct():
		return c.extendsProduct()
	}
	return c.work < other.work || c.work == other.work && c.inputRows < other.inputRows
}
