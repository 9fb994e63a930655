package function

import (
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

func bitAggregate(operation foldOperation) aggregateChoice {
	return ofOneArgument(func(arg types.ID) *Aggregate {
		if !arg.IsInteger() {
			return nil
		}
		aggregate := aggregateOf(arg, Fold{operation, arg})
		aggregate.IgnoresDuplicates = operation != xorBits
		return aggregate
	})
}

// bitReducer combines integers bit by bit.
type bitReducer struct {
	nullableArray[int64]
	operation foldOperation
}

func newBitReducer(region *memory.Region, operation foldOperation) reducer {
	return &bitReducer{newNullableArray(region, -int64(kernel.Bit(operation == andBits))), operation}
}

func (r *bitReducer) Update(a *vector.Arena, in FoldInput) error {
	in.Values = a.Flat(in.Values)
	r.fill(in)
	values := replacingNulls(a, in.Values.Ints(), in.Values.Nulls, r.initial)
	for i, group := range in.everyGroup(a) {
		switch word := kernel.At(r.values, group); r.operation {
		case andBits:
			*word &= values[i]
		case orBits:
			*word |= values[i]
		default:
			*word ^= values[i]
		}
	}
	return nil
}

func (r *bitReducer) State(a *vector.Arena, from, to int) (*vector.Vector, error) {
	return withTightBounds(a, r.state(a, vector.Int, from, to)), nil
}
