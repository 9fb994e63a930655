package vector

import (
	"unsafe"

	"github.com/tenondb/tenon/internal/kernel"
)

// zeros are the codes of every constant that fits in a batch.
var zeros [MaxRows]uint32

func (a *Arena) zeroCodes(rows int) []uint32 {
	if rows > len(zeros) {
		return Zeroed[uint32](a, rows)
	}
	return zeros[:rows]
}

// Coded returns the vector whose row i is row codes[i] of base. Nothing is copied.
func Coded[T uint8 | uint16 | uint32](a *Arena, base *Vector, codes []T) *Vector {
	v := Over(a, base.Kind, codes, len(codes))
	v.base, v.width = base, uint8(unsafe.Sizeof(T(0)))
	v.Scale, v.Bounds, v.Constant = base.Scale, base.Bounds, base.Constant
	return v
}

// Repeat returns the first row of v, rows times over, which may be more than a batch holds.
func (a *Arena) Repeat(v *Vector, rows int) *Vector {
	repeated := Coded(a, v, a.zeroCodes(rows))
	repeated.Constant = true
	return repeated
}

// Slice returns the rows of v from from up to to.
func (a *Arena) Slice(v *Vector, from, to int) *Vector {
	slice := a.Alias(v)
	slice.rows, slice.source = to-from, v.source
	if from < to {
		slice.data = unsafe.Add(v.data, from*int(v.width))
	}
	if v.Nulls != nil {
		slice.Nulls = v.Nulls[from:to]
	}
	return slice
}

// SliceBatch returns the rows of b from from up to to.
func (a *Arena) SliceBatch(b *Batch, from, to int) *Batch {
	slice := a.Batch(to-from, len(b.Columns))
	for i, v := range b.Columns {
		slice.Columns[i] = a.Slice(v, from, to)
	}
	return slice
}

// View returns the given rows of v, in that order, without reading them.
func (a *Arena) View(v *Vector, positions []uint32) *Vector {
	var view [1]*Vector
	a.ViewAll(view[:], []*Vector{v}, positions)
	return view[0]
}

// Select returns the given rows of b, in that order, without reading them.
func (a *Arena) Select(b *Batch, positions []uint32) *Batch {
	selected := a.Batch(len(positions), len(b.Columns))
	a.ViewAll(selected.Columns, b.Columns, positions)
	return selected
}

// ViewAll sets out[i] to View(columns[i], positions). Columns that share an earlier selection share the new one.
func (a *Arena) ViewAll(out, columns []*Vector, positions []uint32) {
	for i, v := range columns {
		base, codes := v, positions
		switch {
		case v.Constant:
			codes = a.zeroCodes(len(positions))
			if v.base != nil && v.data == unsafe.Pointer(&zeros) {
				base = v.base
			}
		case v.late:
			base, codes = v.base, nil
			for j := i - 1; j >= 0 && codes == nil; j-- {
				if other := columns[j]; other.late && !other.Constant && other.data == v.data {
					codes = stored[uint32](out[j])
				}
			}
			if codes == nil {
				codes = Scratch[uint32](a, len(positions))
				kernel.Gather(codes, stored[uint32](v), positions)
			}
		}
		out[i] = Coded(a, base, codes)
		out[i].late, out[i].Constant = true, v.Constant
	}
}

// Resolve returns the plain vector that holds v's values and where each row is in it.
// The positions are nil if that is v itself.
func (a *Arena) Resolve(v *Vector) (root *Vector, positions []uint32) {
	for ; v.base != nil; v = v.base {
		if positions == nil && v.width == 4 {
			positions = stored[uint32](v)
			continue
		}
		rows := v.rows
		if positions != nil {
			rows = len(positions)
		}
		next := Scratch[uint32](a, rows)
		switch v.width {
		case 1:
			read(next, stored[uint8](v), positions)
		case 2:
			read(next, stored[uint16](v), positions)
		default:
			read(next, stored[uint32](v), positions)
		}
		positions = next
	}
	return v, positions
}

// read converts the values at positions, or all of them if positions is nil.
func read[To, From kernel.Integer](out []To, values []From, positions []uint32) {
	if positions == nil {
		kernel.Convert(out, values)
	} else {
		kernel.GatherConverted(out, values, positions)
	}
}
