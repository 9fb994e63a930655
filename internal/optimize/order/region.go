package order

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

// region is adjacent joins and filters as they are written, with every Right join mirrored into a Left one.
type region struct {
	// size is how many leaves there will be.
	size   int
	leaves []plan.Node
	// owners gives the leaf that each column comes from. A mark counts as coming from its join's right side.
	owners map[plan.ColumnID]int
	marks  plan.ColumnSet
	// operators and conditions are listed from the bottom up, so those beneath an operator come just before it.
	operators  []*operator
	conditions []condition
	guards     []guard
}

// operator is a join, or a filter, which counts as an Inner join with no right side.
type operator struct {
	kind plan.JoinKind
	// written is the operator over its inputs as they are written, apart from the leaves, which are ordered.
	written plan.Node
	// left and right are the leaves on each side. Only a side whose columns are output has more than one.
	left, right set
	// needs is the leaves that must be beneath the operator, on the sides where they are written.
	needs set
	// rejectsLeft says that a Left or Full join matches no row whose left side is padding.
	rejectsLeft, rejectsRight bool
}

// condition is one of those of an Inner join or a filter. They move on their own.
type condition struct {
	expr plan.Expr
	// position is its index among the region's, in whose order they must be applied.
	position int
	// reads is the leaves whose columns it reads. It may be applied to any tree that has those that it needs.
	reads, needs set
	// input is the rows that it was written to be applied to.
	input plan.Node
}

// part is what an operator needs to know of an input.
type part struct {
	node   plan.Node
	leaves set
	// core is the leaves that remain when all that can be pulled up out of it has been.
	core set
}

// regionInputs returns the inputs of n, and how many of the first are in its region. It returns none for a leaf.
// `a join b on random() < 0.5 join c` draws once for each pair of a and b, so that join is a leaf.
func regionInputs(n plan.Node) (inputs []plan.Node, inside int) {
	switch n := n.(type) {
	case *plan.Filter:
		if beneath, _ := regionInputs(n.Input); beneath != nil && !isVolatile(n) {
			return n.Inputs(), 1
		}
	case *plan.Join:
		switch {
		case n.Kind == plan.Nearest || isVolatile(n):
		case n.Kind == plan.Right:
			return []plan.Node{n.Right, n.Left}, 2
		case n.Kind.OutputsRight() && n.Kind != plan.Single:
			return n.Inputs(), 2
		default:
			return n.Inputs(), 1
		}
	}
	return nil, 0
}

func isVolatile(n plan.Node) bool { return plan.Draws(n) }

func countLeaves(n plan.Node) int {
	inputs, inside := regionInputs(n)
	leaves := len(inputs) - inside
	for _, input := range inputs[:inside] {
		leaves += countLeaves(input)
	}
	return max(leaves, 1)
}

// regionReads returns the columns that the operators of n's region read.
func regionReads(n plan.Node) plan.ColumnSet {
	inputs, inside := regionInputs(n)
	if inputs == nil {
		return plan.ColumnSet{}
	}
	reads := plan.Reads(n.Exprs()...)
	for _, input := range inputs[:inside] {
		reads = reads.Union(regionReads(input))
	}
	return reads
}

// newRegion lists the region at the top of n, which has so many leaves, and replaces each leaf by prepare of it.
func newRegion(n plan.Node, size int, prepare func(plan.Node) plan.Node) *region {
	r := &region{size: size, owners: map[plan.ColumnID]int{}}
	r.add(n, prepare)
	return r
}

func (r *region) add(n plan.Node, prepare func(plan.Node) plan.Node) part {
	inputs, inside := regionInputs(n)
	if inputs == nil {
		return r.addLeaf(prepare(n))
	}
	firstOperator, firstGuard := len(r.operators), len(r.guards)
	left, right := r.add(inputs[0], prepare), part{leaves: newSet(r.size), core: newSet(r.size)}
	switch {
	case inside == 2:
		right = r.add(inputs[1], prepare)
	case len(inputs) == 2:
		right = r.addLeaf(prepare(inputs[1]))
	}
	op := &operator{left: left.leaves, right: right.leaves}
	join, isJoin := n.(*plan.Join)
	switch {
	case !isJoin:
		op.kind, op.written = plan.Inner, plan.Over(n, []plan.Node{left.node})
	case join.Kind == plan.Right:
		op.kind, op.written = plan.Left, plan.Over(n, []plan.Node{right.node, left.node})
	default:
		op.kind, op.written = join.Kind, plan.Over(n, []plan.Node{left.node, right.node})
	}

	whole, beneath := part{op.written, left.leaves.union(right.leaves), left.core}, r.operators[firstOperator:]
	if op.kind == plan.Inner {
		whole.core = left.core.union(right.core)
		op.needs = slices.Clone(whole.core)
		input := left.node
		if isJoin {
			input = &plan.Join{Kind: plan.Inner, Left: left.node, Right: right.node}
		}
		for _, e := range plan.Conjuncts(&plan.And{Args: n.Exprs()}) {
			c := condition{expr: e, position: len(r.conditions), reads: r.leavesRead(e), input: input}
			c.needs = needsOfCondition(c, whole, beneath, r.guards[firstGuard:])
			op.needs.addAll(c.needs)
			r.conditions, r.guards = append(r.conditions, c), append(r.guards, guard{plan.Reads(e), c.needs})
		}
	} else {
		op.findNeeds(r.leavesRead(n.Exprs()...), left, right, beneath)
	}
	switch op.kind {
	case plan.Full:
		whole.core = left.core.union(right.core).union(op.needs)
	case plan.Mark:
		r.owners[join.Mark.ID], r.marks = right.leaves.first(), r.marks.Union(plan.SetOf(join.Mark))
	case plan.Semi, plan.Anti:
		r.guards = append(r.guards, guard{plan.Reads(n.Exprs()...).Without(plan.Produces(right.node)), op.needs})
	}
	r.operators = append(r.operators, op)
	return whole
}

func (r *region) addLeaf(n plan.Node) part {
	self := newSet(r.size)
	self.add(len(r.leaves))
	for _, column := range n.Output() {
		r.owners[column.ID] = len(r.leaves)
	}
	r.leaves = append(r.leaves, n)
	return part{n, self, self}
}

func (r *region) leavesRead(exprs ...plan.Expr) set {
	leaves := newSet(r.size)
	plan.Contains(analyze.All(exprs), func(e plan.Expr) bool {
		if column, ok := e.(plan.Column); ok {
			leaves.add(r.owners[column.ID])
		}
		return false
	})
	return leaves
}

// join returns an operator that is not Inner over other inputs, which are given as if it were not mirrored.
func (op *operator) join(left, right plan.Node) *plan.Join {
	join := *op.written.(*plan.Join)
	if join.Left, join.Right = left, right; join.Kind == plan.Right {
		join.Left, join.Right = right, left
	}
	return &join
}
