package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
)

// on completes a join with its condition.
func (b *block) on(join *plan.Join, condition *ast.Node, s scope) (plan.Node, error) {
	conjuncts, err := b.clause("JOIN conditions", s).conjuncts(condition, "JOIN/ON")
	if err != nil {
		return nil, err
	}
	plain, rest := splitPlain(conjuncts)
	join.On = plain
	if join.Kind == plan.Inner {
		return filter(join, rest), nil
	}
	// An outer join's steps cannot go above it.
	var perPair []conjunct
	for _, part := range rest {
		if !attachToSides(join, part) {
			perPair = append(perPair, part)
		}
	}
	switch {
	case len(perPair) == 0:
		return join, nil
	case join.Kind == plan.Right:
		join.Kind, join.Left, join.Right = plan.Left, join.Right, join.Left
	case join.Kind != plan.Left:
		return nil, sqlerr.Unsupported("a subquery that reads both sides of a FULL or ASOF JOIN, or this use of a volatile function, in its condition").
			At(location(condition))
	}
	// The right side becomes the matches of one left row.
	join.Right = filter(join.Right, slices.Concat([]conjunct{{expr: allOf(join.On)}}, perPair))
	join.On, join.Dependent = nil, true
	return join, nil
}

// attachToSides adds a conjunct to a join, with each of its steps on the input that it reads.
// It does nothing and returns false if some step needs a pair of rows.
func attachToSides(join *plan.Join, part conjunct) bool {
	attached := *join
	for _, s := range part.steps {
		reads := plan.Reads(s.operands...).Union(s.outer)
		side, other := &attached.Right, &attached.Left
		if reads.Overlaps(plan.Produces(*other)) || join.Kind == plan.Right && !reads.Overlaps(plan.Produces(*side)) {
			side, other = other, side
		}
		outOfReach := plan.Produces(*other)
		if reads.Overlaps(outOfReach) || slices.ContainsFunc(s.operands, plan.IsVolatile) {
			return false
		}
		s.guards = prefixWithout(s.guards, func(guard plan.Expr) bool { return plan.Reads(guard).Overlaps(outOfReach) })
		*side = s.apply(*side)
	}
	attached.On = append(attached.On, plan.Conjuncts(part.expr)...)
	*join = attached
	return true
}
