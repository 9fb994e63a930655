package function

import (
	"slices"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// items reads an array or a record. A NULL one has none.
func (r row) items(i int) types.Items {
	if r.isNull(i) {
		return nil
	}
	return r.text(i)
}

// appendItem appends an argument of type t, which may be NULL, as an element or a field.
func (r row) appendItem(out []byte, i int, t types.Type) ([]byte, error) {
	switch kind := r.args[i].Kind; {
	case r.isNull(i):
		return types.AppendNullItem(out, t.ID), nil
	case t.ID == types.Numeric:
		return types.AppendDecimalItem(out, r.decimal(i)), nil
	case kind == vector.Int:
		return types.AppendIntItem(out, t.ID, r.int(i)), nil
	case kind == vector.Bool:
		return types.AppendIntItem(out, t.ID, int64(kernel.Bit(r.bool(i)))), nil
	case kind == vector.Float:
		return types.AppendFloatItem(out, t.ID, r.float(i)), nil
	case kind == vector.Interval:
		return types.AppendIntervalItem(out, r.interval(i)), nil
	}
	return types.AppendBytesItem(out, t, r.text(i))
}

// putItem sets a row of a blankVector to an item within an argument. No text is copied.
func (r row) putItem(out *vector.Vector, at, i int, item types.Item) {
	if out.Nulls[at] = item.IsNull(); item.IsNull() {
		return
	}
	switch out.Kind {
	case vector.Bool:
		out.Bools()[at] = item.Int() != 0
	case vector.Int:
		out.Ints()[at] = item.Int()
	case vector.Float:
		out.Floats()[at] = item.Float()
	case vector.Decimal:
		out.Decimals()[at] = item.Decimal()
	case vector.Interval:
		out.Intervals()[at] = item.Interval()
	default:
		whole, part := r.args[i].Spans()[r.at], item.Bytes()
		out.Heap, out.Spans()[at] = r.args[i].Heap, kernel.NewSpan(whole.Offset()+whole.Len()-cap(part), len(part))
	}
}

// blankVector returns zeros of any type, to be overwritten row by row. A numeric is written as a Decimal.
func blankVector(a *vector.Arena, t types.Type, rows int) *vector.Vector {
	kind := vector.KindOf(t)
	if t.ID == types.Numeric {
		kind = vector.Decimal
	}
	v := vector.Over(a, kind, vector.Zeroed[byte](a, rows*kind.Width()), rows)
	v.Nulls = vector.Zeroed[bool](a, rows)
	return v
}

// filledVector returns the first rows of a blankVector in their fastest form.
func filledVector(a *vector.Arena, v *vector.Vector, rows int) *vector.Vector {
	v = a.Slice(v, 0, rows)
	if !slices.Contains(v.Nulls, true) {
		v.Nulls = nil
	}
	switch v.Kind {
	case vector.Decimal:
		return asIntsIfUniform(a, v)
	case vector.Int:
		return withTightBounds(a, v)
	}
	return v
}

// packing is the kernel that makes an array or a record of its arguments.
func packing(argTypes []types.Type) Kernel {
	return writingNulls(func(out []byte, r row) (_ []byte, err error) {
		for i := 0; i < len(argTypes) && err == nil && len(out) <= maxWrittenBytes; i++ {
			out, err = r.appendItem(out, i, argTypes[i])
		}
		return out, err
	})
}

// picking is the kernel that gives an item of its first argument: the first of those that from leaves, or else NULL.
// The second argument says which, counting from 1.
func picking(t types.Type, from func(types.Items, int64) types.Items) Kernel {
	return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		args, nulls := flatten(a, args[:2])
		out := blankVector(a, t, rows)
		for i := range rows {
			out.Nulls[i] = true
			if r := (row{args, i}); (nulls == nil || !nulls[i]) && r.int(1) > 0 {
				if rest := from(r.items(0), r.int(1)-1); len(rest) > 0 {
					item, _ := rest.Next()
					r.putItem(out, i, 0, item)
				}
			}
		}
		return filledVector(a, out, rows), nil
	}
}

// eachElement visits the elements of a flat vector of arrays in order, a batch at a time, with the row that each is in.
// What a visit allocates in the arena ends with it.
func eachElement(a *vector.Arena, arrays *vector.Vector, element types.Type, visit func(elements *vector.Vector, owners []uint32) error) (err error) {
	r, rest := row{[]*vector.Vector{arrays}, -1}, types.Items(nil)
	advance := func() bool {
		for len(rest) == 0 && r.at+1 < arrays.Len() {
			r.at++
			rest = r.items(0)
		}
		return len(rest) > 0
	}
	room := min(vector.MaxRows, kernel.TotalLength(arrays.Spans()))
	for err == nil && advance() {
		mark := a.Mark()
		elements, owners := blankVector(a, element, room), vector.Scratch[uint32](a, room)[:0]
		for len(owners) < room && advance() {
			var item types.Item
			item, rest = rest.Next()
			r.putItem(elements, len(owners), 0, item)
			owners = append(owners, uint32(r.at))
		}
		err = visit(filledVector(a, elements, len(owners)), owners)
		a.Release(mark)
	}
	return err
}

// The functions by which a plan orders the composites that need a key.
const (
	// SortKey gives bytes that compare as its argument does.
	SortKey = "sort_key"
	// WithSortKey puts the value after its key, for min and max, and WithoutSortKey takes it from there.
	WithSortKey    = "with_sort_key"
	WithoutSortKey = "without_sort_key"
)

func (r registry) addSortKeys() {
	r.addGeneric(SortKey, func(args []types.Type) (types.Type, Kernel, error) {
		key, err := comparisonKey(args[0])
		return types.Bytea.Type(), key, err
	}, anyType)
	r.markInfallible(SortKey)
	r.addGeneric(WithSortKey, func(args []types.Type) (types.Type, Kernel, error) {
		return types.Text.Type(), writing(func(out []byte, r row) ([]byte, error) {
			out = append(r.items(0).AppendKey(out), r.text(0)...)
			return types.AppendIntItem(out, types.Int, int64(len(r.text(0)))), nil
		}), CheckComparable(args[0])
	}, anyType)
	r.add(WithoutSortKey, types.Bytea, cutting(func(r row) ([]byte, error) {
		const lengthItem = 5
		end := len(r.text(0)) - lengthItem
		if end < 0 {
			return nil, errNullResult // an entry of a dictionary that no row uses
		}
		return r.text(0)[end-int(types.Item(r.text(0)[end:]).Int()) : end], nil
	}), types.Text)
}

// comparisonKey returns the kernel whose results Arena.Compare compares as values of type t should be.
func comparisonKey(t types.Type) (Kernel, error) {
	switch {
	case t.HoldsPadding():
		return spelling(t), nil
	case t.NeedsKey():
		return writing(func(out []byte, r row) ([]byte, error) { return r.items(0).AppendKey(out), nil }), CheckComparable(t)
	}
	return unchanged, nil
}

// CheckComparable refuses a type whose values may be records of unlike types.
func CheckComparable(t types.Type) error {
	if t.IsMixed() {
		return sqlerr.Unsupported("comparing records whose fields differ in type or number")
	}
	return nil
}
