package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/tenondb/tenon/internal/types"
)

// overlapReference answers a query of the sweep without a join: the count of overlapping pairs with equal keys,
// and the sum of their weights' products. Each field selects a key, a start, an end not before it, and a weight.
type overlapReference struct{ events, spans string }

// edge is one end of a span. Once edges are sorted, its weight includes that of all before it.
type edge struct{ key, at, weight int64 }

func (a edge) compare(b edge) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.at, b.at)) }

// answer takes the spans that start by an event's end, less those that end before its start.
// The spans of lower keys are among both, and cancel out.
func (r *overlapReference) answer(ctx context.Context, tables engine) (rows, error) {
	var starts, ends []edge
	err := tables.scan(ctx, r.spans, func(span []types.Value) {
		starts = append(starts, edge{span[0].Int, span[1].Int, span[3].Int})
		ends = append(ends, edge{span[0].Int, span[2].Int, span[3].Int})
	})
	if err != nil {
		return nil, err
	}
	accumulate(starts)
	accumulate(ends)
	var count, sum int64
	err = tables.scan(ctx, r.events, func(event []types.Value) {
		started, startedWeight := before(starts, edge{key: event[0].Int, at: event[2].Int + 1})
		ended, endedWeight := before(ends, edge{key: event[0].Int, at: event[1].Int})
		count, sum = count+started-ended, sum+event[3].Int*(startedWeight-endedWeight)
	})
	return rows{{types.NewInt(types.BigInt, count), types.NewInt(types.BigInt, sum)}}, err
}

func accumulate(edges []edge) {
	slices.SortFunc(edges, edge.compare)
	for i := 1; i < len(edges); i++ {
		edges[i].weight += edges[i-1].weight
	}
}

func before(edges []edge, limit edge) (count, weight int64) {
	n, _ := slices.BinarySearchFunc(edges, limit, edge.compare)
	if n == 0 {
		return 0, 0
	}
	return int64(n), edges[n-1].weight
}
