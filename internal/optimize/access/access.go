// Package access decides how each join finds its matches, when trying every pair with equal keys is not the best way.
//
//	e.t between s.lo and s.hi     bounds: runs are sorted on s.lo and searched           bounds.go
//	abs(e.t - s.t) <= 5           the same, by the bounds that the condition implies     solve.go
//	e.t < s.hi or s.hi is null    the same, with NULL as the end of the type's range     open.go
//	e.a = s.x or e.b = s.y        a path for each arm                                    arms.go
//	order by s.v limit 1          a search in that order, or else all matches ranked     nearest.go
//	enable_hashjoin = off         both sides are sorted on the keys                      merge.go
//
// A join keeps its On, on which it falls back if a path's key or bound cannot be computed for some row. A path's
// filter is On in its order, less what the keys and bounds state exactly, so no condition meets a pair that its
// guards would have kept from it.
package access

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/optimize/estimate"
	"github.com/tenondb/tenon/internal/plan"
)

// Options are the settings that shape paths. None can change a result.
type Options struct {
	// Merge sorts in place of hashing, wherever a merge join can.
	Merge bool
	// NoBounds leaves inequalities to the join filter.
	NoBounds bool
}

// Shape is how a path narrows down the build rows that a probe row is tried with, from the worst way to the best.
type Shape uint8

// The shapes.
const (
	Scan Shape = iota
	// OneBound leaves the start or the end of a sorted run.
	OneBound
	// Pair adds a bound on a second expression, as for a point in an interval.
	Pair
	// Band leaves a stretch within a sorted run.
	Band
	// Keyed is an arm of an OR with keys of its own.
	Keyed
)

// HasBounds reports whether the search depends on sorted runs.
func (s Shape) HasBounds() bool { return s != Scan && s != Keyed }

// Place returns the plan, whose streams and build sides are settled, with the paths of its joins.
func Place(root plan.Node, columns *plan.Columns, e *estimate.Estimator, o Options) plan.Node {
	return plan.Transform(root, func(n plan.Node) plan.Node {
		original, ok := n.(*plan.Join)
		if !ok {
			return n
		}
		join, s := *original, sidesOf(original, original.BuildLeft)
		s.noBounds = o.NoBounds
		s.share = func(conditions []plan.Expr) (float64, bool) {
			share, known := e.PairShare(original, conditions)
			return max(share, estimate.LeastShare), known
		}
		switch {
		case o.Merge && canMerge(original):
			return s.merge(original, columns)
		case len(join.On) == 0:
			return n
		}
		rowsPerKey := func() float64 { return RowsPerKey(original, join.BuildLeft, e) }
		paths, shape := s.paths(&join, func(arms int) bool { return !join.IsHash() || rowsPerKey() > float64(arms*pairsPerLookup) })
		if join.Paths = paths; join.Kind == plan.Nearest {
			join.Paths, join.Ranks = s.nearestPaths(original, paths, shape, rowsPerKey)
		}
		return &join
	})
}

// pairsPerLookup is how many pairs can be filtered for the cost of building and probing one more index.
const pairsPerLookup = 4

// ShapeOf returns the shape that the worst of a join's paths would have, were the given side its build.
func ShapeOf(n *plan.Join, buildLeft bool) Shape {
	_, shape := sidesOf(n, buildLeft).paths(n, func(int) bool { return true })
	return shape
}

// RowsPerKey estimates how many rows of one side of a join agree on its Keys and In. With no keys they all do.
func RowsPerKey(n *plan.Join, left bool, e *estimate.Estimator) float64 {
	side := n.Right
	if left {
		side = n.Left
	}
	rows := e.Rows(side)
	for _, key := range slices.Concat(n.Keys, n.In) {
		if left {
			key.Right = key.Left
		}
		rows /= e.Distinct(side, key.Right)
	}
	return max(rows, 1)
}

// sides is what the search for one join's paths knows of the join.
type sides struct {
	probe, build plan.ColumnSet
	buildLeft    bool
	// sortedOn is nil unless the join dictates the order of its runs.
	sortedOn plan.Expr
	noBounds bool
	// share estimates the share of pairs that pass some conditions, which is never zero. Without it, shape alone decides.
	share func([]plan.Expr) (share float64, known bool)
}

func sidesOf(n *plan.Join, buildLeft bool) sides {
	s := sides{probe: plan.Produces(n.Left), build: plan.Produces(n.Right), buildLeft: buildLeft}
	if buildLeft {
		s.probe, s.build = s.build, s.probe
	}
	return s
}

// paths returns the best paths for a join, or none if it can only scan. An OR is split only if so many arms pay.
func (s sides) paths(n *plan.Join, pays func(arms int) bool) (paths []plan.JoinPath, shape Shape) {
	conditions := plan.Conjuncts(&plan.And{Args: n.On})
	path, shape := s.path(conditions)
	if shape != Scan {
		paths = []plan.JoinPath{path}
	}
	for i := range conditions {
		if arms, worst := s.splitOr(conditions, i); worst > shape && pays(len(arms)) {
			paths, shape = arms, worst
		}
	}
	return paths, shape
}

// path returns the path that searches by the best bounds among the conditions, and filters by the rest.
func (s sides) path(conditions []plan.Expr) (path plan.JoinPath, shape Shape) {
	chosen, shape := s.choose(s.candidates(conditions))
	for _, b := range chosen {
		// A probe row that fails its own conditions gets a NULL bound, and so is not tried with a whole range in vain.
		probe := analyze.When(guards(conditions, s.probe), b.probe)
		if build := guarded(b.build, conditions, s.build); s.buildLeft {
			path.Bounds = append(path.Bounds, plan.JoinBound{Op: b.op, Left: build, Right: probe})
		} else {
			path.Bounds = append(path.Bounds, plan.JoinBound{Op: b.op.Flipped(), Left: probe, Right: build})
		}
	}
	for i, condition := range conditions {
		if !slices.ContainsFunc(chosen, func(b bound) bool { return b.exact && b.condition == i }) {
			path.Filter = append(path.Filter, condition)
		}
	}
	return path, shape
}

// isOver reports whether e reads some of a side's columns and no others.
func isOver(e plan.Expr, side plan.ColumnSet) bool {
	reads := plan.Reads(e)
	return !reads.IsEmpty() && reads.Within(side)
}

// guards returns the conditions that a row of one side passes or fails whatever its partner.
func guards(conditions []plan.Expr, side plan.ColumnSet) []plan.Expr {
	own, _ := analyze.Partition(conditions, func(e plan.Expr) bool { return isOver(e, side) && !plan.IsVolatile(e) })
	return own
}

// guarded keeps an expression that may fail from the rows that its side's conditions reject, since
// `a.d <> 0 and a.n / a.d < b.x` would otherwise fall back on trying every pair.
func guarded(e plan.Expr, conditions []plan.Expr, side plan.ColumnSet) plan.Expr {
	if !analyze.MayFail(e) {
		return e
	}
	return analyze.When(guards(conditions, side), e)
}
