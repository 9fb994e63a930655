package estimate

import (
	"math/rand/v2"
	"slices"

	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

const (
	// Pairs of sampled rows are tried a batch at a time, until enoughHits have passed or mostPairs were tried.
	enoughHits = 30
	mostPairs  = 1 << 16
	// triesPerPair stops it sooner for tiny samples, whose every pair has then most likely been drawn.
	triesPerPair = 4
	// LeastShare is the smallest share of pairs that sampling can tell from none.
	LeastShare = 1.0 / mostPairs
	// bandShare is the guess for a value between two bounds, or for two periods that overlap.
	bandShare = 0.005
)

// isRangeAcross reports whether a condition is an inequality or an OVERLAPS that reads both sides of a join.
func (e *Estimator) isRangeAcross(n *plan.Join, condition plan.Expr) bool {
	reads := plan.Reads(condition)
	if !reads.Overlaps(e.produces(n.Left)) || !reads.Overlaps(e.produces(n.Right)) || plan.IsVolatile(condition) {
		return false
	}
	compare, ok := condition.(*plan.Compare)
	return isOverlaps(condition) || ok && compare.Op != types.Equal && compare.Op != types.NotEqual && !compare.Op.IsNullSafe()
}

func isOverlaps(condition plan.Expr) bool {
	call, ok := condition.(*plan.Call)
	return ok && call.Name == "overlaps"
}

// rangesShare estimates the share of a join's pairs that pass its range conditions. They are judged together,
// since the two bounds of a band each pass half of the pairs, and both pass next to none.
func (e *Estimator) rangesShare(n *plan.Join, ranges []plan.Expr, pairs float64, keyed bool) float64 {
	if len(ranges) == 0 {
		return 1
	}
	leftRows, rightRows := e.Rows(n.Left), e.Rows(n.Right)
	share := rangeShare
	switch hits, tried := e.tryPairs(n, ranges); {
	case hits > 0:
		share = float64(hits) / float64(tried)
	case tried > 0:
		// A band too narrow for the samples is taken to hold one partner for each row of the larger side.
		share = min(1/float64(tried), max(leftRows, rightRows)/pairs)
	case len(ranges) > 1 || slices.ContainsFunc(ranges, isOverlaps):
		share = bandShare
	}
	if keyed {
		// Rows with one key tend to lie closer than rows picked at random, as an order and its shipments do.
		share = max(share, rangeShare*rangeShare*min(min(leftRows, rightRows)/pairs, 1))
	}
	return share
}

// PairShare returns the share of sampled pairs of a join's rows that pass the conditions, if there are samples to try.
// One below about LeastShare comes out as zero.
func (e *Estimator) PairShare(n *plan.Join, conditions []plan.Expr) (share float64, known bool) {
	if len(conditions) == 0 {
		return 1, true
	}
	if slices.ContainsFunc(conditions, plan.IsVolatile) {
		return 1, false
	}
	hits, tried := e.tryPairs(n, conditions)
	if tried == 0 {
		return 1, false
	}
	return float64(hits) / float64(tried), true
}

// sampled is a column's sample, of which every step-th row is used. The columns of one scan are drawn together.
type sampled struct {
	values      *vector.Vector
	scan        relation
	first, step uint32
}

func (s sampled) draw(a *vector.Arena, random *rand.Rand) []uint32 {
	rows, choices := vector.Scratch[uint32](a, vector.MaxRows), uint32(s.values.Len())/s.step
	for i := range rows {
		rows[i] = s.first + s.step*random.Uint32N(choices)
	}
	return rows
}

func pairsWorthTrying(samples []sampled) int {
	pairs, counted := triesPerPair, map[relation]bool{}
	for _, sample := range samples {
		if !counted[sample.scan] {
			pairs, counted[sample.scan] = min(pairs*sample.values.Len(), mostPairs), true
		}
	}
	return pairs
}

// tryPairs counts the random pairings of sampled rows that pass. It tries none unless every column that the conditions
// read has a fair sample, and none of them fails.
func (e *Estimator) tryPairs(n *plan.Join, conditions []plan.Expr) (hits, tried int) {
	columns := columnsOf(conditions...)
	samples := make([]sampled, len(columns))
	for i, column := range columns {
		o := e.inputOrigin(n, column)
		source, field := e.stored(o.columnOf)
		sample := fairSample(source, field)
		if sample == nil {
			return 0, 0
		}
		samples[i] = sampled{values: sample.Columns[0], scan: o.relation(), step: 1}
		if source.Rows() > int64(sample.Rows) && sample.Rows > 1 {
			// In a self join, a row would meet itself far more often in the sample than in the table.
			samples[i].step = 2
			if e.produces(n.Right).Has(column) {
				samples[i].first = 1
			}
		}
	}
	filter, err := eval.CompileFilter(conditions, columns)
	if err != nil {
		return 0, 0
	}
	a := vector.NewArena()
	defer a.Close()
	// The seed is fixed so that a statement always gets the same plan.
	random := rand.New(rand.NewPCG(1, 1))
	for limit := pairsWorthTrying(samples); hits < enoughHits && tried < limit; {
		mark := a.Mark()
		batch, picked := a.Batch(vector.MaxRows, len(columns)), map[relation][]uint32{}
		for i, sample := range samples {
			batch.Columns[i] = a.View(sample.values, remember(picked, sample.scan, func() []uint32 { return sample.draw(a, random) }))
		}
		passed, err := filter.Select(a, batch)
		if err != nil {
			return 0, 0
		}
		hits, tried = hits+len(passed), tried+batch.Rows
		a.Release(mark)
	}
	return hits, tried
}
