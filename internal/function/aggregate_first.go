package function

import (
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

func anyValue(arg types.ID) *Aggregate {
	if arg == types.Unknown {
		arg = types.Text
	}
	first := aggregateOf(arg, Fold{keepFirst, arg})
	first.IgnoresDuplicates, first.Order = true, VariesWithOrder
	return first
}

// firstReducer keeps each group's first value that is not NULL, of any type.
type firstReducer struct {
	nullableArray[uint32] // positions in kept
	kept                  *vector.Builder
}

func newFirstReducer(region *memory.Region, t types.ID) reducer {
	return &firstReducer{newNullableArray[uint32](region, 0), vector.NewBuilder(region, vector.KindOf(t.Type()))}
}

func (r *firstReducer) Update(a *vector.Arena, in FoldInput) error {
	nulls, firsts := a.Nulls(in.Values), vector.Scratch[uint32](a, in.Rows)[:0]
	for row, group := range in.everyGroup(a) {
		if r.empty.values[group] && (nulls == nil || !nulls[row]) {
			r.values[group], r.empty.values[group] = uint32(r.kept.Vector().Len()+len(firsts)), false
			firsts = append(firsts, uint32(row))
		}
	}
	if len(firsts) == 0 {
		return nil
	}
	return r.kept.Append(a, a.View(in.Values, firsts))
}

func (r *firstReducer) State(a *vector.Arena, from, to int) (*vector.Vector, error) {
	kept := r.kept.Vector()
	if kept.Len() == 0 {
		return a.Flat(a.AllNull(kept.Kind, to-from)), nil
	}
	return gatherOrNull(a, kept, r.values[from:to], r.nulls(from, to)), nil
}

// gatherOrNull returns some rows of v as a flat vector, whose NULLs are exactly the given ones.
func gatherOrNull(a *vector.Arena, v *vector.Vector, rows []uint32, nulls []bool) *vector.Vector {
	gathered := a.Alias(a.Flat(a.View(v, rows)))
	gathered.Nulls, gathered.Constant = nulls, false
	return gathered
}
