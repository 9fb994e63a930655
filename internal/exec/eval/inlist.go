package eval

import (
	"slices"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// longList is the length from which hashing a row beats comparing it with each value.
const longList = 12

// valueSet is the constants of an IN list, without its NULLs.
type valueSet struct {
	values *vector.Vector
	// byHash finds the first value with a hash. The others, and all of a short list, are compared one by one.
	byHash map[uint64]uint32
	others []int
}

func inList(list []types.Value) function.Kernel {
	present := slices.DeleteFunc(slices.Clone(list), func(v types.Value) bool { return v.Null })
	set := newValueSet(vector.FromValues(list[0].Type, present...))
	return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		result := vector.Over(a, vector.Bool, set.contains(a, args[0]), rows)
		result.Nulls = a.Nulls(args[0])
		if len(present) < len(list) {
			missing := vector.Scratch[bool](a, rows)
			kernel.Not(missing, result.Bools())
			result.Nulls = a.EitherNull(result.Nulls, missing)
		}
		return result, nil
	}
}

func newValueSet(values *vector.Vector) *valueSet {
	set := &valueSet{values: values}
	if values.Len() < longList {
		set.others = make([]int, values.Len())
		for i := range set.others {
			set.others[i] = i
		}
		return set
	}
	a := vector.NewArena()
	defer a.Close()
	set.byHash = make(map[uint64]uint32, values.Len())
	for i, hash := range a.Hash(0, values.Len(), []*vector.Vector{values}) {
		first, taken := set.byHash[hash]
		if !taken {
			set.byHash[hash] = uint32(i)
			continue
		}
		mark := a.Mark()
		if !a.Compare(types.Equal, a.Slice(values, i, i+1), a.Slice(values, int(first), int(first)+1)).Bools()[0] {
			set.others = append(set.others, i)
		}
		a.Release(mark)
	}
	return set
}

func (s *valueSet) contains(a *vector.Arena, v *vector.Vector) []bool {
	found := vector.Zeroed[bool](a, v.Len())
	if s.byHash != nil {
		candidates := vector.Scratch[uint32](a, v.Len())
		for i, hash := range a.Hash(0, v.Len(), []*vector.Vector{v}) {
			candidates[i] = s.byHash[hash]
		}
		found = a.Compare(types.Equal, v, a.View(s.values, candidates)).Bools()
	}
	for _, i := range s.others {
		kernel.Or(found, found, a.Compare(types.Equal, v, a.Repeat(a.Slice(s.values, i, i+1), v.Len())).Bools())
	}
	return found
}
