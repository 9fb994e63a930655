package vector

import (
	"slices"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/types"
)

// Value copies one row out of a flat vector of type t.
func (v *Vector) Value(t types.Type, row int) types.Value {
	value := types.Value{Type: t}
	switch {
	case v.IsNull(row):
		value.Null = true
	case v.Kind == Bool:
		value.Int = int64(kernel.Bit(v.Bools()[row]))
	case v.Kind == Float:
		value.Float = v.Floats()[row]
	case v.Kind == Text:
		value.Text = string(v.Text(row))
	case v.Kind == Interval:
		value.Interval = v.Intervals()[row]
	case v.Kind == Decimal:
		value.Decimal = v.Decimals()[row]
	case t.ID == types.Numeric:
		value.Decimal = types.NewDecimal(v.Ints()[row], v.Scale)
	default:
		value.Int = v.Ints()[row]
	}
	return value
}

// FromValues returns a flat vector of type t on the Go heap.
func FromValues(t types.Type, values ...types.Value) *Vector {
	var v *Vector
	switch kind := KindOf(t); {
	case kind == Bool:
		v = Wrap(Bool, each(values, func(value types.Value) bool { return value.Int != 0 }))
	case kind == Float:
		v = Wrap(Float, each(values, func(value types.Value) float64 { return value.Float }))
	case kind == Interval:
		v = Wrap(Interval, each(values, func(value types.Value) types.Duration { return value.Interval }))
	case kind == Text:
		var heap []byte
		v = Wrap(Text, each(values, func(value types.Value) kernel.Span {
			heap = append(heap, value.Text...)
			return kernel.NewSpan(len(heap)-len(value.Text), len(value.Text))
		}))
		v.Heap = heap
	case t.ID == types.Numeric:
		v = fromNumerics(values)
	default:
		v = Wrap(Int, each(values, func(value types.Value) int64 { return value.Int }))
	}
	if v.Kind == Int && len(values) > 0 {
		v.Bounds.Min, v.Bounds.Max = kernel.MinMax(v.Ints())
	}
	if nulls := each(values, func(value types.Value) bool { return value.Null }); slices.Contains(nulls, true) {
		v.Nulls = nulls
	}
	v.Constant = len(values) == 1
	return v
}

func fromNumerics(values []types.Value) *Vector {
	scale := int32(-1)
	for _, value := range values {
		if value.Null {
			continue
		}
		if scale < 0 {
			scale = value.Decimal.Scale
		}
		if value.Decimal != types.NewDecimal(int64(value.Decimal.Coefficient.Lo), scale) {
			return Wrap(Decimal, each(values, func(value types.Value) types.Decimal { return value.Decimal }))
		}
	}
	v := Wrap(Int, each(values, func(value types.Value) int64 { return int64(value.Decimal.Coefficient.Lo) }))
	v.Scale = max(scale, 0)
	return v
}

func each[T any](values []types.Value, field func(types.Value) T) []T {
	fields := make([]T, len(values))
	for i, value := range values {
		fields[i] = field(value)
	}
	return fields
}

// zeroed backs the values of AllNull, whatever the kind.
var (
	zeroed  [3]uint64
	oneNull = []bool{true}
)

// AllNull returns rows NULLs.
func (a *Arena) AllNull(kind Kind, rows int) *Vector {
	null := Over(a, kind, zeroed[:], 1)
	null.Nulls, null.Bounds = oneNull, Bounds{}
	return a.Repeat(null, rows)
}
