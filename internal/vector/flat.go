package vector

import (
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/types"
)

// Flat returns v's rows as a flat vector. This is where a late column is gathered; text keeps its heap.
func (a *Arena) Flat(v *Vector) *Vector {
	flat := a.flatten(v)
	if v.Kind == Text && v.base != nil && v.rows <= MaxRows {
		kernel.TouchTexts(flat.Spans(), flat.Heap) // gathered texts are scattered, and about to be read
	}
	return flat
}

// flatten is Flat for a caller that reads no text, or prefetches for itself.
func (a *Arena) flatten(v *Vector) *Vector {
	switch {
	case v.IsFlat():
		return v
	case v.flat != nil:
		return v.flat
	}
	var flat *Vector
	if v.Constant && v.rows > 1 {
		flat = a.fill(a.Flat(a.Slice(v, 0, 1)), v.rows)
	} else {
		flat = a.gather(v)
	}
	flat.Scale, flat.Bounds, flat.Constant = v.Scale, v.Bounds, v.Constant
	// A vector from an outer frame would outlive what it remembered.
	if v.frame == a.frame {
		v.flat = flat
	}
	return flat
}

func (a *Arena) gather(v *Vector) *Vector {
	flat := a.New(v.Kind, v.rows)
	if v.rows == 0 {
		return flat
	}
	root, positions := a.Resolve(v)
	flat.Heap, flat.Nulls = root.Heap, a.nullsAt(root, positions)
	switch v.Kind {
	case Bool:
		kernel.Gather(flat.Bools(), root.Bools(), positions)
	case Interval:
		kernel.Gather(flat.Intervals(), root.Intervals(), positions)
	case Decimal:
		kernel.Gather(flat.Decimals(), root.Decimals(), positions)
	default:
		readInts(stored[int64](flat), root, positions)
	}
	return flat
}

// readInts reads a plain vector of integers, or of anything else eight bytes wide.
func readInts[To kernel.Integer](out []To, v *Vector, positions []uint32) {
	switch v.width {
	case 1:
		read(out, stored[int8](v), positions)
	case 2:
		read(out, stored[int16](v), positions)
	case 4:
		read(out, stored[int32](v), positions)
	default:
		read(out, stored[int64](v), positions)
	}
}

func (a *Arena) fill(first *Vector, rows int) *Vector {
	flat := a.New(first.Kind, rows)
	flat.Heap = first.Heap
	switch first.Kind {
	case Bool:
		kernel.Fill(flat.Bools(), first.Bools()[0])
	case Interval:
		kernel.Fill(flat.Intervals(), first.Intervals()[0])
	case Decimal:
		kernel.Fill(flat.Decimals(), first.Decimals()[0])
	default:
		kernel.Fill(stored[int64](flat), stored[int64](first)[0])
	}
	if first.IsNull(0) {
		flat.Nulls = Scratch[bool](a, rows)
		kernel.Fill(flat.Nulls, true)
	}
	return flat
}

// Nulls returns which rows of v are NULL, without reading its values. It may be nil if none is.
func (a *Arena) Nulls(v *Vector) []bool {
	switch {
	case v.flat != nil:
		return v.flat.Nulls
	case v.rows == 0 || !v.MayHaveNulls():
		return nil
	}
	return a.nullsAt(a.Resolve(v))
}

func (a *Arena) nullsAt(root *Vector, positions []uint32) []bool {
	if root.Nulls == nil || positions == nil {
		return root.Nulls
	}
	nulls := Scratch[bool](a, len(positions))
	kernel.Gather(nulls, root.Nulls, positions)
	if kernel.Count(nulls) == 0 {
		return nil
	}
	return nulls
}

// EitherNull returns the union of two NULL masks, each of which may be nil. It may return one of them.
func (a *Arena) EitherNull(left, right []bool) []bool {
	switch {
	case left == nil:
		return right
	case right == nil:
		return left
	}
	union := Scratch[bool](a, len(left))
	kernel.Or(union, left, right)
	return union
}

// AsDecimals returns a numeric or integer vector as a flat one of kind Decimal.
func (a *Arena) AsDecimals(v *Vector) *Vector {
	v = a.Flat(v)
	if v.Kind == Decimal {
		return v
	}
	wide := a.New(Decimal, v.rows)
	wide.Nulls, wide.Constant = v.Nulls, v.Constant
	out := wide.Decimals()
	for i, coefficient := range v.Ints() {
		out[i] = types.NewDecimal(coefficient, v.Scale)
	}
	return wide
}

// Measure returns the tightest bounds of an Int vector, and false if every row is NULL.
func (a *Arena) Measure(v *Vector) (Bounds, bool) {
	v = a.Flat(v)
	values := v.Ints()
	if v.Nulls != nil {
		present := kernel.Positions(Scratch[uint32](a, v.rows), v.Nulls, false)
		values = Scratch[int64](a, len(present))
		kernel.Gather(values, v.Ints(), present)
	}
	if len(values) == 0 {
		return Bounds{}, false
	}
	least, greatest := kernel.MinMax(values)
	return Bounds{least, greatest}, true
}
