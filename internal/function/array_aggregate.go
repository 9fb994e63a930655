package function

import (
	"bytes"

	"github.com/tenondb/tenon/internal/types"
)

const (
	// ArrayAggregate is only a signature. A plan has JoinArrays in its place, over arrays of one element.
	ArrayAggregate = "array_agg"
	// JoinArrays is string_agg for arrays, whose delimiter is empty. Only DISTINCT reads a third argument. SQL cannot call it.
	JoinArrays = "join_arrays"
	// CompactArray drops each element that equals the one before it.
	CompactArray = "compact_array"
)

func arrayAggregate(element types.ID) *Aggregate {
	if element == types.Unknown {
		return nil
	}
	return &Aggregate{Args: []types.Type{element.Type()}, Result: element.Array().Type(), Order: ShowsOrder}
}

func joinArrays(args []types.ID) *Aggregate {
	joined := aggregateOf(args[0], Fold{joinTexts, args[0]})
	for _, arg := range args[1:] {
		joined.Args = append(joined.Args, arg.Type())
	}
	joined.Finish, joined.Order = finishJoining, ShowsOrder
	return joined
}

func compacting() Kernel {
	var last, key []byte
	return writing(func(out []byte, r row) ([]byte, error) {
		last = last[:0]
		for item := range r.items(0).All {
			if key = item.AppendKey(key[:0]); !bytes.Equal(key, last) {
				out, last, key = append(out, item...), key, last
			}
		}
		return out, nil
	})
}
