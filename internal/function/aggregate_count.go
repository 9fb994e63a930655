package function

import (
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

func countAggregate(args []types.ID) *Aggregate {
	switch len(args) {
	case 0:
		return countOfRows(nil)
	case 1:
		count := aggregateOf(args[0], Fold{countValues, types.BigInt})
		count.Counts = true
		return count
	}
	return nil
}

func countOfRows(args []types.ID) *Aggregate {
	count := aggregateOf(types.Unknown, Fold{countRows, types.BigInt})
	count.Args, count.Counts = nil, true
	for _, arg := range args {
		count.Args = append(count.Args, arg.Type())
	}
	return count
}

// countAccumulator counts rows, values or NULLs. It never reads a value.
type countAccumulator struct {
	operation foldOperation
	counts    groupArray[int64]
}

func (c *countAccumulator) Grow(groups int) error { return c.counts.Grow(groups) }

func (c *countAccumulator) Update(a *vector.Arena, in FoldInput) error {
	var nulls []bool
	if c.operation != countRows {
		nulls = a.Nulls(in.Values)
	}
	switch counts, wantNulls := c.counts.values, c.operation == countNulls; {
	case in.Groups == nil && wantNulls:
		counts[0] += int64(kernel.Count(nulls))
	case in.Groups == nil:
		counts[0] += int64(in.Rows - kernel.Count(nulls))
	case nulls != nil:
		kernel.CountByGroupWhere(counts, in.Groups, nulls, wantNulls)
	case !wantNulls:
		kernel.CountByGroup(counts, in.Groups)
	}
	return nil
}

func (c *countAccumulator) Merge(a *vector.Arena, in FoldInput) error {
	kernel.SumByGroup(c.counts.values, in.everyGroup(a), a.Flat(in.Values).Ints())
	return nil
}

func (c *countAccumulator) State(a *vector.Arena, from, to int) (*vector.Vector, error) {
	return withTightBounds(a, vector.Over(a, vector.Int, c.counts.values[from:to], to-from)), nil
}
