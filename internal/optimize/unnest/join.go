package unnest

import (
	"maps"
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

func (s *subquery) liftJoin(n *plan.Join, d demand) lifted {
	left, rightDemand := s.liftToRead(n.Left, d.ofInput(n, 0)), d.ofInput(n, 1)
	if n.Kind == plan.Single || n.Kind == plan.Mark || n.Kind == plan.Nearest {
		rightDemand = demand{detail: detailNeededBy(n)}
	}
	right := s.liftToRead(n.Right, rightDemand)
	both := lifted{conditions: slices.Concat(left.conditions, right.conditions), deferred: analyze.Definitions{}}
	maps.Copy(both.deferred, left.deferred)
	maps.Copy(both.deferred, right.deferred)
	join := plan.MapExprs(n.WithInputs([]plan.Node{left.node, right.node}), both.deferred.Expand).(*plan.Join)
	both.node = join
	switch {
	case n.Kind == plan.Inner:
	case s.passes(join, left, right):
		return both
	case n.Kind == plan.Mark && d.detail != everyRow && analyze.Has(d.required, n.Mark):
		// A nested EXISTS or IN that must hold is an inner join, where repeated rows do no harm.
		both.deferred[n.Mark.ID] = analyze.Bool(true)
		join.Kind, join.On, join.In, join.Mark = plan.Inner, join.Exprs(), nil, plan.Column{}
	default:
		return s.bindJoin(n, left, right)
	}
	join.On = s.takeConditions(&both, join.On)
	if isOneRow(left.node) && len(join.On) == 0 {
		both.node = right.node
	}
	return both
}

// passes reports whether what is lifted out of a join's sides can be lifted out of the join too: each of its rows
// holds one of that side's, and it raises no error on those that no outer row asks for.
func (s *subquery) passes(n *plan.Join, left, right lifted) bool {
	mayFail := n.Kind == plan.Single && !analyze.MatchesOnce(n) || slices.ContainsFunc(n.Exprs(), analyze.MayFail)
	return !s.readsOuter(n.Exprs()...) && !plan.Draws(n) &&
		(left.isWhole() || !n.Kind.PadsLeft()) && (right.isWhole() || !n.Kind.PreservesLeft()) &&
		(!mayFail || len(left.conditions)+len(right.conditions) == 0)
}

// bindJoin gives a domain to each side whose unmatched rows count, so that they are judged for each outer value apart.
func (s *subquery) bindJoin(n *plan.Join, left, right lifted) lifted {
	join := *n
	if n.Kind == plan.Right {
		join.Kind, left, right = plan.Left, right, left
	}
	columns := plan.Reads(n.Exprs()...).Union(left.reads()).Union(right.reads())
	l := s.bindTo(left, columns)
	join = *plan.MapExprs(&join, l.inside).(*plan.Join)
	join.Left, join.Right = l.node, right.node
	inReadsOuter := slices.ContainsFunc(n.In, func(key plan.JoinKey) bool { return s.readsOuter(key.Right) })
	if n.Kind != plan.Full && len(right.deferred) == 0 && !inReadsOuter {
		join.On = slices.Concat(plan.Map(right.conditions, l.inside), join.On)
		return l.with(&join, l.keys).lifted()
	}
	r := s.bindTo(right, columns)
	join.Right, join.On = r.node, slices.Concat(same(l.keys, plan.Exprs(r.keys)), join.On)
	for i, key := range n.In {
		join.In[i].Right = r.inside(key.Right)
	}
	if n.Kind != plan.Full {
		return l.with(&join, l.keys).lifted()
	}
	keys, values := s.copies(l.keys), make([]plan.Expr, len(l.keys))
	for i, key := range keys {
		values[i] = &plan.Coalesce{Args: []plan.Expr{l.keys[i], r.keys[i]}, T: key.T}
	}
	return l.with(analyze.Extend(&join, keys, values), keys).lifted()
}
