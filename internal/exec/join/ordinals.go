package join

import (
	"math"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/sort"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// ordinals stands integers in for a build column's values, ascending as the values ascend or descend, so that one
// search serves every type. Integers and floats are their own ordinals. Any other value's is its rank in the column.
type ordinals struct {
	values     *vector.Vector
	descending bool
	// ranked lists the positions that are not NULL in order, and ranks gives each the place of its first equal.
	ranked, ranks []uint32
}

// isOrdinal reports whether vector.Ordered takes the kind.
func isOrdinal(kind vector.Kind) bool {
	return kind == vector.Int || kind == vector.Float || kind == vector.Bool
}

func (j *Join) newOrdinals(values *vector.Vector, descending bool) (*ordinals, error) {
	o := &ordinals{values: values, descending: descending}
	if isOrdinal(values.Kind) {
		return o, nil
	}
	var err error
	if o.ranked, err = memory.Make[uint32](j.region, values.Len()); err != nil {
		return nil, err
	}
	if o.ranks, err = memory.Make[uint32](j.region, values.Len()); err != nil {
		return nil, err
	}
	if err := sort.Positions(j.query, o.ranked, []*vector.Vector{values}, []plan.SortKey{{Descending: descending}}); err != nil {
		return nil, err
	}
	o.ranked = o.ranked[:values.Len()-kernel.Count(values.Nulls)]
	if len(o.ranked) == 0 {
		return o, nil
	}
	o.ranks[o.ranked[0]] = 0
	rank := uint32(0)
	return o, j.query.For(1).EachBatch(len(o.ranked)-1, func(w *exec.Worker, from, to int) {
		a := w.Arena
		for i, same := range a.Compare(types.Equal, a.View(values, o.ranked[from:to]), a.View(values, o.ranked[from+1:to+1])).Bools() {
			if !same {
				rank = uint32(from + i + 1)
			}
			o.ranks[o.ranked[from+i+1]] = rank
		}
	})
}

func (o *ordinals) flip() int64 { return -int64(kernel.Bit(o.descending)) }

// read sets out to the ordinals of the rows at some positions.
func (o *ordinals) read(a *vector.Arena, out []int64, positions []uint32) {
	if o.ranks != nil {
		kernel.GatherConverted(out, o.ranks, positions)
		return
	}
	flip := o.flip()
	for i, value := range a.Ordered(a.View(o.values, positions)).Ints() {
		out[i] = value ^ flip
	}
}

// cuts places probe values among the ordinals.
type cuts struct {
	// least[i] is the least ordinal that comes at or after the i-th value, or strictly after if that was asked for.
	least []int64
	// beyond is true where no integer does. It may be nil.
	beyond []bool
}

// cut places each probe value that is not NULL.
func (o *ordinals) cut(a *vector.Arena, probe *vector.Vector, strictly bool) cuts {
	c := cuts{least: vector.Scratch[int64](a, probe.Len())}
	switch {
	case o.ranks != nil:
		o.cutRanks(a, c.least, a.Flat(probe), strictly)
	case probe.Kind == o.values.Kind && probe.Scale == o.values.Scale:
		flip, step, wrapped := o.flip(), int64(kernel.Bit(strictly)), 0
		for i, value := range a.Ordered(probe).Ints() {
			c.least[i] = (value ^ flip) + step
			wrapped |= kernel.Bit(value^flip == math.MaxInt64)
		}
		if strictly && wrapped != 0 {
			c.beyond = vector.Scratch[bool](a, len(c.least))
			kernel.InRange(c.beyond, c.least, math.MinInt64, math.MinInt64)
		}
	default:
		c.beyond = vector.Zeroed[bool](a, len(c.least))
		probe = a.AsDecimals(probe)
		for i, value := range probe.Decimals() {
			if c.least[i] = 0; !probe.IsNull(i) {
				c.least[i], c.beyond[i] = o.cutNumeric(value, strictly)
			}
		}
	}
	return c
}

// cutNumeric places a numeric whose scale or size is not the column's.
func (o *ordinals) cutNumeric(value types.Decimal, strictly bool) (least int64, beyond bool) {
	scale := o.values.Scale
	truncated, fits := value.Truncate(min(scale, value.Scale)).Scaled(scale)
	if !fits {
		return math.MinInt64, value.Sign() > 0 != o.descending
	}
	// The value lies at its truncation, or between that and one of its neighbours.
	least, side := truncated^o.flip(), value.Compare(types.NewDecimal(truncated, scale))
	if o.descending {
		side = -side
	}
	if side > 0 || side == 0 && strictly {
		return least + 1, least == math.MaxInt64
	}
	return least, false
}

// cutRanks is a binary search of the ranked values, for all rows in step.
func (o *ordinals) cutRanks(a *vector.Arena, out []int64, probe *vector.Vector, strictly bool) {
	before := types.Less
	if strictly {
		before = types.LessEqual
	}
	if o.descending {
		before = before.Flipped()
	}
	clear(out)
	candidates := vector.Scratch[uint32](a, len(out))
	for length := len(o.ranked); length > 0; length /= 2 {
		step := length - length/2
		for i, base := range out {
			candidates[i] = o.ranked[int(base)+step-1]
		}
		mark := a.Mark()
		for i, isBefore := range a.Compare(before, a.View(o.values, candidates), probe).Bools() {
			out[i] += int64(step & -kernel.Bit(isBefore))
		}
		a.Release(mark)
	}
}
