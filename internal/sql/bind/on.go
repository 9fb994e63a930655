package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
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
	case join.Kind == plan.Nearest:
		return nil, sqlerr.Unsupported("a subquery that reads both sides of an ASOF JOIN, or a volatile function, in its condition").
			At(location(condition))
	case join.Kind == plan.Right:
		join.Kind, join.Left, join.Right = plan.Left, join.Right, join.Left
	}
	// The right side becomes the matches of one left row.
	matches := func(right plan.Node) plan.Node {
		return filter(right, slices.Concat([]conjunct{{expr: allOf(join.On)}}, perPair))
	}
	if join.Kind == plan.Full {
		return b.fullJoinByMatches(join.Left, join.Right, matches, s), nil
	}
	return &plan.Join{Kind: plan.Left, Left: join.Left, Right: matches(join.Right), Dependent: true}, nil
}

// fullJoinByMatches numbers the right rows, pairs each left row with the numbers of its matches, and joins on those.
// That gives the right side new columns, to which the scope is changed.
func (b *block) fullJoinByMatches(left, right plan.Node, matches func(plan.Node) plan.Node, s scope) plan.Node {
	number := b.columns.New("row", types.BigInt.Type())
	with := &plan.With{ID: b.columns.NewShared(), Name: "numbered", Definition: plan.RowNumber(right, nil, nil, number)}
	candidates, asCandidate := b.rescan(with)
	all, asOutput := b.rescan(with)
	matched := plan.Transform(matches(candidates), func(n plan.Node) plan.Node { return plan.MapExprs(n, asCandidate) })
	matchNumber := asCandidate(number).(plan.Column)
	with.Body = &plan.Join{
		Kind:  plan.Full,
		Left:  &plan.Join{Kind: plan.Left, Left: left, Right: plan.Pass(matched, []plan.Column{matchNumber}), Dependent: true},
		Right: all,
		On:    []plan.Expr{&plan.Compare{Op: types.Equal, Left: matchNumber, Right: asOutput(number)}},
	}
	s.rewrite(asOutput)
	return with
}

// rescan returns a scan of shared rows, and the function that makes an expression over their definition read the scan.
func (b *block) rescan(with *plan.With) (*plan.SharedScan, func(plan.Expr) plan.Expr) {
	scan := &plan.SharedScan{ID: with.ID, Name: with.Name, Sources: with.Definition.Output()}
	scan.Columns = plan.Map(scan.Sources, func(source plan.Column) plan.Column { return b.columns.New(source.Name, source.T) })
	return scan, func(e plan.Expr) plan.Expr {
		return plan.Rewrite(e, func(e plan.Expr) plan.Expr {
			if column, ok := e.(plan.Column); ok {
				if i := plan.IndexOf(scan.Sources, column); i >= 0 {
					return scan.Columns[i]
				}
			}
			return e
		})
	}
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
