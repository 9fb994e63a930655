package function

import (
	"slices"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// numericReducer folds numerics as integers for as long as they all come in the Int form at one scale.
// The first that does not moves the state over to decimals.
type numericReducer struct {
	ints, decimals reducer // ints is nil after the move
	scale          int32   // negative before the first value
	groups         int
}

func newNumericReducer(region *memory.Region, ints reducer, combine func(sofar, next types.Decimal) (types.Decimal, error)) reducer {
	return &numericReducer{ints: ints, decimals: newPairwiseReducer(region, vector.Decimal, combine), scale: -1}
}

func (r *numericReducer) current() reducer {
	if r.ints != nil {
		return r.ints
	}
	return r.decimals
}

func (r *numericReducer) Grow(groups int) error {
	r.groups = groups
	return r.current().Grow(groups)
}

func (r *numericReducer) Update(a *vector.Arena, in FoldInput) error {
	in.Values = a.Flat(in.Values)
	if in.Values.Nulls != nil && !slices.Contains(in.Values.Nulls, false) {
		return nil // NULLs alone may come in any form
	}
	if r.ints != nil {
		if in.Values.Kind == vector.Int && (r.scale < 0 || r.scale == in.Values.Scale) {
			r.scale = in.Values.Scale
			return r.ints.Update(a, in)
		}
		if err := r.moveToDecimals(a); err != nil {
			return err
		}
	}
	in.Values = a.AsDecimals(in.Values)
	return r.decimals.Update(a, in)
}

func (r *numericReducer) moveToDecimals(a *vector.Arena) error {
	err := r.decimals.Grow(r.groups)
	for from := 0; from < r.groups && err == nil; from += vector.MaxRows {
		err = r.moveRange(a, from, min(from+vector.MaxRows, r.groups))
	}
	r.ints = nil
	return err
}

func (r *numericReducer) moveRange(a *vector.Arena, from, to int) error {
	defer a.Release(a.Mark())
	state, err := r.ints.State(a, from, to)
	if err != nil {
		return err
	}
	groups := vector.Scratch[uint32](a, to-from)
	kernel.Sequence(groups, uint32(from))
	return r.decimals.Update(a, FoldInput{Rows: len(groups), Groups: groups, Values: a.AsDecimals(state)})
}

func (r *numericReducer) State(a *vector.Arena, from, to int) (*vector.Vector, error) {
	state, err := r.current().State(a, from, to)
	if err != nil || state.Kind == vector.Int {
		return state, err
	}
	return asIntsIfUniform(a, state), nil
}

// asIntsIfUniform returns a flat Decimal vector in the Int form if its values share a scale and fit 64 bits.
func asIntsIfUniform(a *vector.Arena, v *vector.Vector) *vector.Vector {
	ints := a.New(vector.Int, v.Len())
	out, scale := ints.Ints(), int32(-1)
	for i, decimal := range v.Decimals() {
		if v.IsNull(i) {
			continue
		}
		var fits bool
		if out[i], fits = decimal.Coefficient.Int64(); !fits || scale >= 0 && decimal.Scale != scale {
			return v
		}
		scale = decimal.Scale
	}
	ints.Scale, ints.Nulls = max(scale, 0), v.Nulls
	return withTightBounds(a, ints)
}
