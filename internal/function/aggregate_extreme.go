package function

import (
	"bytes"
	"math"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

func orderAggregate(operation foldOperation) aggregateChoice {
	return ofOneArgument(func(arg types.ID) *Aggregate {
		switch arg {
		case types.Bool, types.UUID, types.Bytea:
			return nil
		case types.Unknown, types.Varchar:
			arg = types.Text
		}
		return extremeAggregate(operation, arg)
	})
}

func logicAggregate(operation foldOperation) aggregateChoice {
	return ofOneArgument(func(arg types.ID) *Aggregate {
		if arg != types.Bool && arg != types.Unknown {
			return nil
		}
		return extremeAggregate(operation, types.Bool)
	})
}

func extremeAggregate(operation foldOperation, arg types.ID) *Aggregate {
	extreme := aggregateOf(arg, Fold{operation, arg})
	extreme.IgnoresDuplicates = true
	return extreme
}

func newExtremeReducer(region *memory.Region, t types.ID, greatest bool) reducer {
	direction := 2*kernel.Bit(greatest) - 1
	kind := vector.KindOf(t.Type())
	switch kind {
	case vector.Text:
		return &textExtreme{newTextArray(region), direction}
	case vector.Interval:
		return newPairwiseReducer(region, kind, furthest(direction, func(x, y types.Duration) int { return x.Span().Compare(y.Span()) }))
	}
	words := &wordExtreme{nullableArray: newNullableArray[int64](region, math.MaxInt64), kind: kind, flip: -int64(kernel.Bit(greatest))}
	if t == types.Numeric {
		return newNumericReducer(region, words, furthest(direction, types.Decimal.Compare))
	}
	return words
}

// furthest picks the lesser of two values if direction is -1 and the greater if it is 1. Of equals it picks the later,
// as PostgreSQL does.
func furthest[T any](direction int, compare func(T, T) int) func(sofar, next T) (T, error) {
	return func(sofar, next T) (T, error) {
		if compare(sofar, next)*direction > 0 {
			return sofar, nil
		}
		return next, nil
	}
}

// wordExtreme serves the kinds that map to an int64 in order. It keeps the least word, after complementing each
// if the greatest is wanted.
type wordExtreme struct {
	nullableArray[int64]
	kind  vector.Kind
	scale int32
	flip  int64
}

func (e *wordExtreme) Update(a *vector.Arena, in FoldInput) error {
	in.Values = a.Flat(in.Values)
	e.fill(in)
	e.scale = in.Values.Scale
	words := replacingNulls(a, extremeWords(a, in.Values), in.Values.Nulls, math.MaxInt64^e.flip)
	if in.Groups == nil {
		e.values[0] = min(e.values[0], kernel.Least(words, e.flip))
	} else {
		kernel.LeastByGroup(e.values, in.Groups, words, e.flip)
	}
	return nil
}

// extremeWords is Arena.Ordered, except that it keeps -0 just below 0 so that floats can be restored.
func extremeWords(a *vector.Arena, v *vector.Vector) []int64 {
	if v.Kind != vector.Float {
		return a.Ordered(v).Ints()
	}
	words := vector.Scratch[int64](a, v.Len())
	for i, value := range v.Floats() {
		if math.IsNaN(value) {
			value = math.NaN() // whose sign is positive
		}
		words[i] = mirrorNegative(int64(math.Float64bits(value)))
	}
	return words
}

// mirrorNegative turns a float's bits into an integer of the same order, and back.
func mirrorNegative(word int64) int64 { return word ^ word>>63&math.MaxInt64 }

func (e *wordExtreme) State(a *vector.Arena, from, to int) (*vector.Vector, error) {
	v := a.New(e.kind, to-from)
	v.Scale, v.Nulls = e.scale, e.nulls(from, to)
	for i, word := range e.values[from:to] {
		switch word ^= e.flip; e.kind {
		case vector.Bool:
			v.Bools()[i] = word == 1
		case vector.Float:
			v.Floats()[i] = math.Float64frombits(uint64(mirrorNegative(word)))
		default:
			v.Ints()[i] = word
		}
	}
	if e.kind == vector.Int {
		return withTightBounds(a, v), nil
	}
	return v, nil
}

// textExtreme keeps a copy of each group's least or greatest text.
type textExtreme struct {
	textArray
	direction int
}

func (e *textExtreme) Update(a *vector.Arena, in FoldInput) error {
	in = in.withoutNulls(a)
	spans := in.Values.Spans()
	for i, group := range in.everyGroup(a) {
		text := spans[i].In(in.Values.Heap)
		if !e.empty.values[group] && bytes.Compare(text, e.values[group].span.In(e.heap))*e.direction <= 0 {
			continue
		}
		room, err := e.resize(group, 0, len(text))
		if err != nil {
			return err
		}
		copy(room, text)
	}
	return nil
}
