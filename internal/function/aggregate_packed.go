package function

import (
	"unsafe"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// packedType is that of a state whose parts must be merged together. Its value is the bytes of a struct.
const packedType = types.Bytea

// packedAccumulator has a struct S for each group. S holds no pointers, and its zero value is the state of no rows.
type packedAccumulator[S any] struct {
	groupArray[S]
	update func(a *vector.Arena, states []S, in FoldInput) error
	merge  func(state, other *S) error
}

func newPackedAccumulator[S any](region *memory.Region, update func(*vector.Arena, []S, FoldInput) error, merge func(state, other *S) error) Accumulator {
	return &packedAccumulator[S]{groupArray[S]{region: region}, update, merge}
}

func (p *packedAccumulator[S]) Update(a *vector.Arena, in FoldInput) error {
	return p.update(a, p.values, in)
}

func (p *packedAccumulator[S]) Merge(a *vector.Arena, in FoldInput) error {
	others := unpack[S](a, a.Flat(in.Values))
	for row, group := range in.everyGroup(a) {
		if err := p.merge(&p.values[group], &others[row]); err != nil {
			return err
		}
	}
	return nil
}

func (p *packedAccumulator[S]) State(a *vector.Arena, from, to int) (*vector.Vector, error) {
	v, size := a.New(vector.Text, to-from), int(unsafe.Sizeof(p.initial))
	v.Heap = kernel.Cast[byte](p.values[from:to])
	for i := range v.Spans() {
		v.Spans()[i] = kernel.NewSpan(i*size, size)
	}
	return v, nil
}

// unpack copies the structs out of a flat state column, where they need not be aligned. NULL stands for no rows.
func unpack[S any](a *vector.Arena, packed *vector.Vector) []S {
	states := vector.Zeroed[S](a, packed.Len())
	for row := range states {
		if !packed.IsNull(row) {
			copy(kernel.Cast[byte](states[row:row+1]), packed.Text(row))
		}
	}
	return states
}

// packedAggregate returns an aggregate whose one fold has the state S, and whose result is NULL where it is not defined.
func packedAggregate[S any, T int64 | float64](arg types.ID, operation foldOperation, result types.ID, resultOf func(S) (value T, defined bool)) *Aggregate {
	aggregate := aggregateOf(arg, Fold{operation, packedType})
	aggregate.Result, aggregate.Order = result.Type(), VariesWithOrder
	aggregate.Finish = func(a *vector.Arena, state []*vector.Vector) (*vector.Vector, error) {
		out := a.New(vector.KindOf(aggregate.Result), state[0].Len())
		values, nulls := vector.Values[T](out), vector.Scratch[bool](a, out.Len())
		for row, s := range unpack[S](a, state[0]) {
			value, defined := resultOf(s)
			values[row], nulls[row] = value, !defined
		}
		out.Nulls = nullsIfAny(nulls)
		return out, nil
	}
	return aggregate
}

func nullsIfAny(nulls []bool) []bool {
	if kernel.Count(nulls) == 0 {
		return nil
	}
	return nulls
}
