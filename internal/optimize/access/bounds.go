package access

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/estimate"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// bound is "build op probe".
type bound struct {
	build plan.Expr
	op    types.Comparison
	probe plan.Expr
	// condition is the index of the one that implies the bound. exact says that the two are the same.
	condition int
	exact     bool
}

func (b bound) asCondition() plan.Expr { return &plan.Compare{Op: b.op, Left: b.build, Right: b.probe} }

// forms are the ways to search by one inequality, each on another build expression, starting with the plainest.
type forms []bound

// candidates returns the forms of each inequality that the conditions state or imply between the sides.
func (s sides) candidates(conditions []plan.Expr) (all []forms) {
	if s.noBounds {
		return nil
	}
	for i, condition := range conditions {
		if plan.IsVolatile(condition) {
			continue
		}
		for _, f := range s.formsOf(condition, conditions) {
			for j := range f {
				f[j].condition = i
			}
			if len(f) > 0 {
				all = append(all, f)
			}
		}
	}
	return all
}

const (
	// mostCompared bounds the inequalities whose pairs are sampled.
	mostCompared = 8
	// clearGain is how many times fewer pairs a search must try to displace one of a better shape, given sampling's noise.
	clearGain = 3
)

// choose returns the bounds to search by, with those on the sorted expression first. They are those of the best shape,
// unless those of some two inequalities leave clearly fewer pairs.
func (s sides) choose(candidates []forms) ([]bound, Shape) {
	chosen, shape := s.bestShaped(candidates)
	if s.share == nil || len(chosen) == len(candidates) {
		return chosen, shape
	}
	least, known := s.share(plan.Map(chosen, bound.asCondition))
	compared := candidates[:min(len(candidates), mostCompared)]
	for i, f := range compared {
		for _, g := range compared[i+1:] {
			if !known || least <= clearGain*estimate.LeastShare {
				return chosen, shape
			}
			other, otherShape := s.bestShaped([]forms{f, g})
			if share, _ := s.share(plan.Map(other, bound.asCondition)); share*clearGain < least {
				chosen, shape, least = other, otherShape, share
			}
		}
	}
	return chosen, shape
}

// bestShaped is choose by the form of the inequalities alone.
func (s sides) bestShaped(candidates []forms) ([]bound, Shape) {
	if len(candidates) == 0 {
		return nil, Scan
	}
	if s.sortedOn != nil {
		chosen, others := boundsOn(s.sortedOn, candidates)
		if len(others) > 0 {
			return append(chosen, others[0][0]), Pair
		}
		return chosen, OneBound
	}
	if band := bestBand(candidates); band != nil {
		return band, Band
	}
	sorted, second, ok := bestPair(candidates)
	if !ok {
		chosen, _ := boundsOn(candidates[0][0].build, candidates)
		return chosen, OneBound
	}
	chosen, _ := boundsOn(sorted.build, candidates)
	return append(chosen, second), Pair
}

// boundsOn returns a bound for each inequality that has a form on the expression, and the inequalities that have none.
func boundsOn(build plan.Expr, candidates []forms) (bounds []bound, others []forms) {
	for _, f := range candidates {
		if i := slices.IndexFunc(f, func(b bound) bool { return plan.Equal(b.build, build) }); i >= 0 {
			bounds = append(bounds, f[i])
		} else {
			others = append(others, f)
		}
	}
	return bounds, others
}

// bestBand returns the bounds on an expression that has some from both directions, or nil. Exact ones are better.
func bestBand(candidates []forms) (best []bound) {
	for _, b := range slices.Concat(candidates...) {
		band, _ := boundsOn(b.build, candidates)
		switch {
		case !slices.ContainsFunc(band, func(other bound) bool { return other.op.IsUpperBound() != b.op.IsUpperBound() }):
		case !slices.ContainsFunc(band, func(other bound) bool { return !other.exact }):
			return band
		case best == nil:
			best = band
		}
	}
	return best
}

// bestPair returns the bounds on two expressions that look the most like the ends of an interval, its start first.
func bestPair(candidates []forms) (sorted, second bound, ok bool) {
	best := -1
	for i, f := range candidates {
		for _, g := range candidates[i+1:] {
			if a, b := f[0], g[0]; !plan.Equal(a.build, b.build) && likeness(a, b) > best {
				sorted, second, best = a, b, likeness(a, b)
			}
		}
	}
	if best >= 0 && second.op.IsUpperBound() && !sorted.op.IsUpperBound() {
		sorted, second = second, sorted
	}
	return sorted, second, best >= 0
}

// likeness counts the signs that two bounds describe one interval, as far as they hold, from the most telling.
func likeness(a, b bound) int {
	signs := []bool{a.op.IsUpperBound() != b.op.IsUpperBound(), a.build.Type().ID == b.build.Type().ID, plan.Equal(a.probe, b.probe)}
	return slices.Index(append(signs, false), false)
}
