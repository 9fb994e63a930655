package access

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

// nearestPaths returns the path that searches a Nearest join's runs in its order and stops early, unless it is cheaper
// to find all of a row's matches by the paths that any other join would take, and rank them.
func (s sides) nearestPaths(n *plan.Join, ordinary []plan.JoinPath, shape Shape, rowsPerKey func() float64) (paths []plan.JoinPath, ranks bool) {
	if len(n.Order) > 0 {
		s.sortedOn = n.Order[0].Column
	}
	ordered, orderedShape := s.path(plan.Conjuncts(&plan.And{Args: n.On}))
	canRank := len(n.Order) > 0 && n.Count <= plan.MaxRanked && shape != Scan
	switch {
	case canRank && len(ordered.Filter) > 0 && s.rankingPays(n, ordered, ordinary, rowsPerKey()):
		return ordinary, true
	case orderedShape == Scan:
		return nil, false
	}
	return []plan.JoinPath{ordered}, false
}

// rankingPays compares the pairs that each way tries for a probe row.
func (s sides) rankingPays(n *plan.Join, ordered plan.JoinPath, ordinary []plan.JoinPath, rows float64) bool {
	search := plan.Expr(&plan.Or{Args: plan.Map(ordinary, searchOf)})
	if len(ordinary) == 1 {
		search = searchOf(ordinary[0])
	}
	found, foundKnown := s.share([]plan.Expr{search})
	offered, offeredKnown := s.share(plan.Map(ordered.Bounds, plan.JoinBound.Condition))
	if !foundKnown || !offeredKnown {
		return !slices.ContainsFunc(ordinary, func(path plan.JoinPath) bool { return !s.looksNarrow(path) })
	}
	matching, _ := s.share(n.On)
	scanned := offered * min(rows, float64(n.Count)/min(matching, found))
	return clearGain*(rows*found+float64(len(ordinary))) < scanned
}

// searchOf returns the condition that a path's keys and bounds state.
func searchOf(path plan.JoinPath) plan.Expr {
	return analyze.All(slices.Concat(plan.Map(path.Keys, plan.JoinKey.Condition), plan.Map(path.Bounds, plan.JoinBound.Condition)))
}

// looksNarrow reports whether a path has keys, or bounds from both directions that a search in order could not use.
func (s sides) looksNarrow(path plan.JoinPath) bool {
	directions := map[bool]bool{}
	for _, b := range path.Bounds {
		if build, op, _ := b.Sides(s.buildLeft); !plan.Equal(build, s.sortedOn) {
			directions[op.IsUpperBound()] = true
		}
	}
	return len(path.Keys) > 0 || len(directions) == 2
}
