package function

import (
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// Fold reduces the values of a group to one. Equal folds of the same input give the same result, so calls can share them.
type Fold struct {
	operation foldOperation
	result    types.ID
}

type foldOperation uint8

const (
	countRows foldOperation = iota
	countValues
	countNulls
	addUp
	keepLeast
	keepGreatest
	keepFirst
	andBits
	orBits
	xorBits
	joinTexts
	addExactMoments
	addFloatMoments
	addPairMoments
)

// ReadsArgument is false if the fold needs only the number of rows.
func (f Fold) ReadsArgument() bool { return f.operation != countRows }

// FoldInput is one or more rows for an accumulator.
type FoldInput struct {
	Rows int
	// Groups holds each row's group. Nil means group 0 for all, which is much faster.
	Groups []uint32
	// Values is the first argument or, for Merge, the state, in any form. It may be nil if the fold does not read it.
	Values *vector.Vector
	// Second is the second argument, in any form, if the aggregate has one. Merge does not read it.
	Second *vector.Vector
}

// Accumulator is a fold in progress over groups numbered from zero. Only calls of State may be concurrent.
type Accumulator interface {
	// Grow adds empty groups until there are so many.
	Grow(groups int) error
	// Update folds in arguments.
	Update(a *vector.Arena, in FoldInput) error
	// Merge folds in what State returned for another accumulator of the same fold.
	Merge(a *vector.Arena, in FoldInput) error
	// State returns a flat vector for a range of groups. It is valid until the accumulator next changes.
	State(a *vector.Arena, from, to int) (*vector.Vector, error)
}

// NewAccumulator returns an accumulator with no groups, which keeps its state in region.
func (f Fold) NewAccumulator(region *memory.Region) Accumulator {
	switch f.operation {
	case addUp:
		return selfMerging{newSumReducer(region, f.result)}
	case keepLeast, keepGreatest:
		return selfMerging{newExtremeReducer(region, f.result, f.operation == keepGreatest)}
	case keepFirst:
		return selfMerging{newFirstReducer(region, f.result)}
	case andBits, orBits, xorBits:
		return selfMerging{newBitReducer(region, f.operation)}
	case joinTexts:
		return &textJoiner{newTextArray(region)}
	case addExactMoments:
		return newPackedAccumulator(region, updateExactMoments, (*exactMoments).merge)
	case addFloatMoments:
		return newPackedAccumulator(region, updateFloatMoments, (*floatMoments).merge)
	case addPairMoments:
		return newPackedAccumulator(region, updatePairMoments, (*pairMoments).merge)
	}
	return &countAccumulator{operation: f.operation, counts: groupArray[int64]{region: region}}
}

// reducer is an accumulator whose state is one more value of the sort that it folds.
type reducer interface {
	Grow(groups int) error
	Update(a *vector.Arena, in FoldInput) error
	State(a *vector.Arena, from, to int) (*vector.Vector, error)
}

type selfMerging struct{ reducer }

func (s selfMerging) Merge(a *vector.Arena, in FoldInput) error { return s.Update(a, in) }

// groupArray is a value for each group.
type groupArray[T any] struct {
	region  *memory.Region
	initial T
	values  []T
}

func (g *groupArray[T]) Grow(groups int) (err error) {
	had := len(g.values)
	if groups > had {
		g.values, err = memory.Resize(g.region, g.values, groups)
		kernel.Fill(g.values[had:], g.initial)
	}
	return err
}

// nullableArray is a value for each group, which is NULL until the group has had an input that is not.
type nullableArray[T any] struct {
	groupArray[T]
	empty groupArray[bool]
	// filled is the number of leading groups that are not empty. Once that is all of them, a batch costs nothing here.
	filled int
}

func newNullableArray[T any](region *memory.Region, initial T) nullableArray[T] {
	return nullableArray[T]{groupArray: groupArray[T]{region: region, initial: initial}, empty: groupArray[bool]{region: region, initial: true}}
}

func (n *nullableArray[T]) Grow(groups int) error {
	if err := n.empty.Grow(groups); err != nil {
		return err
	}
	return n.groupArray.Grow(groups)
}

// fill notes the groups for which flat input has a value.
func (n *nullableArray[T]) fill(in FoldInput) {
	empty, nulls := n.empty.values, in.Values.Nulls
	switch {
	case n.filled == len(empty):
	case in.Groups == nil:
		empty[0] = empty[0] && kernel.Count(nulls) == in.Rows
	case nulls == nil:
		for _, group := range in.Groups {
			*kernel.At(empty, group) = false
		}
	default:
		flags := kernel.Cast[uint8](empty)
		for i, group := range in.Groups {
			*kernel.At(flags, group) &= uint8(kernel.Bit(nulls[i]))
		}
	}
	for n.filled < len(empty) && !empty[n.filled] {
		n.filled++
	}
}

// state returns a range of the array as a vector of a kind whose elements are T.
func (n *nullableArray[T]) state(a *vector.Arena, kind vector.Kind, from, to int) *vector.Vector {
	v := vector.Over(a, kind, n.values[from:to], to-from)
	v.Nulls = n.nulls(from, to)
	return v
}

func (n *nullableArray[T]) nulls(from, to int) []bool {
	if nulls := n.empty.values[from:to]; to > n.filled && kernel.Count(nulls) > 0 {
		return nulls
	}
	return nil
}

// withoutNulls returns the rows that have a value, flat.
func (in FoldInput) withoutNulls(a *vector.Arena) FoldInput {
	in.Values = a.Flat(in.Values)
	if in.Values.Nulls == nil {
		return in
	}
	rows := kernel.Positions(vector.Scratch[uint32](a, in.Rows), in.Values.Nulls, false)
	values := a.Alias(in.Values)
	values.Nulls = nil
	kept := FoldInput{Rows: len(rows), Values: a.Flat(a.View(values, rows))}
	if in.Groups != nil {
		kept.Groups = vector.Scratch[uint32](a, len(rows))
		kernel.Gather(kept.Groups, in.Groups, rows)
	}
	return kept
}

// everyGroup spells out each row's group, for the loops that have no version for a single one.
func (in FoldInput) everyGroup(a *vector.Arena) []uint32 {
	if in.Groups == nil {
		return vector.Zeroed[uint32](a, in.Rows)
	}
	return in.Groups
}

// replacingNulls returns the values with one that the fold ignores in place of each NULL.
func replacingNulls(a *vector.Arena, values []int64, nulls []bool, neutral int64) []int64 {
	if nulls == nil {
		return values
	}
	replaced := vector.Scratch[int64](a, len(values))
	kernel.Replace(replaced, values, nulls, neutral)
	return replaced
}

// withTightBounds sets the bounds of a new Int vector.
func withTightBounds(a *vector.Arena, v *vector.Vector) *vector.Vector {
	v.Bounds, _ = a.Measure(v)
	return v
}

// pairwiseReducer folds wide values with a call for each.
type pairwiseReducer[T types.Decimal | types.Duration] struct {
	nullableArray[T]
	kind    vector.Kind
	combine func(sofar, next T) (T, error)
}

func newPairwiseReducer[T types.Decimal | types.Duration](region *memory.Region, kind vector.Kind, combine func(T, T) (T, error)) reducer {
	var zero T
	return &pairwiseReducer[T]{newNullableArray(region, zero), kind, combine}
}

func (r *pairwiseReducer[T]) Update(a *vector.Arena, in FoldInput) (err error) {
	in = in.withoutNulls(a)
	values := vector.Values[T](in.Values)
	for i, group := range in.everyGroup(a) {
		if r.empty.values[group] {
			r.values[group], r.empty.values[group] = values[i], false
		} else if r.values[group], err = r.combine(r.values[group], values[i]); err != nil {
			return err
		}
	}
	return nil
}

func (r *pairwiseReducer[T]) State(a *vector.Arena, from, to int) (*vector.Vector, error) {
	return r.state(a, r.kind, from, to), nil
}
