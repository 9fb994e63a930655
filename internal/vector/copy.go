package vector

import (
	"math"
	"slices"
	"unsafe"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/sqlerr"
)

// Copy returns v's rows as a compact plain vector in region: integers at their narrowest, with tight bounds.
func (a *Arena) Copy(region *memory.Region, v *Vector) (*Vector, error) {
	defer a.Release(a.Mark())
	v = a.Alias(a.Flat(v))
	if v.Kind == Int {
		v.Bounds, _ = a.Measure(v)
	}
	whole, err := a.NewConcatenation(region, v.Kind, []*Vector{v})
	if err != nil {
		return nil, err
	}
	whole.Fill(a, 0)
	return whole.Vector, nil
}

// Concatenation joins parts end to end into one plain vector. Parts may be filled in concurrently.
type Concatenation struct {
	// Vector is complete once every part has been filled in.
	Vector *Vector
	parts  []*Vector
	starts []place
}

// place is a row of a vector and a byte of its heap.
type place struct{ row, byte int }

// NewConcatenation lays out the parts, which hold values of one type, in region.
func (a *Arena) NewConcatenation(region *memory.Region, kind Kind, parts []*Vector) (*Concatenation, error) {
	v := &Vector{Kind: kind}
	starts := make([]place, len(parts)+1)
	var form form
	hasNulls := false
	for i, part := range parts {
		mark := a.Mark()
		nulls := a.Nulls(part)
		hasNulls = hasNulls || slices.Contains(nulls, true)
		form.admit(part, nulls)
		starts[i+1] = place{starts[i].row + part.rows, starts[i].byte + a.TextBytes(part)}
		a.Release(mark)
	}
	end := starts[len(parts)]
	if end.row >= math.MaxUint32 || end.byte > kernel.MaxHeapSize {
		return nil, errTooLarge
	}
	form.apply(v)
	if v.Kind == Int {
		v.width = narrowest(v.Bounds)
	}
	data, err := memory.Make[byte](region, end.row*int(v.width))
	if err != nil {
		return nil, err
	}
	v.rows, v.data = end.row, unsafe.Pointer(unsafe.SliceData(data))
	if hasNulls {
		if v.Nulls, err = memory.Make[bool](region, end.row); err != nil {
			return nil, err
		}
	}
	if v.Heap, err = memory.Make[byte](region, end.byte); err != nil {
		return nil, err
	}
	v.Identify()
	return &Concatenation{v, parts, starts}, nil
}

var errTooLarge = sqlerr.New(sqlerr.ProgramLimitExceeded, "one node cannot hold more than 4 billion rows or 64 GB of one column for a join, sort or aggregate")

// Fill copies one part into place.
func (c *Concatenation) Fill(a *Arena, part int) {
	defer a.Release(a.Mark())
	a.put(c.Vector, c.starts[part], c.starts[part+1].byte, c.parts[part])
}

// TextBytes returns the heap that a copy of v would need.
func (a *Arena) TextBytes(v *Vector) int {
	if v.Kind != Text {
		return 0
	}
	v = a.flatten(v)
	return kernel.CopiedLength(v.Spans(), v.Heap)
}

func narrowest(b Bounds) uint8 {
	width := uint8(1)
	for ; width < 8 && (b.Min < -1<<(8*width-1) || b.Max >= 1<<(8*width-1)); width *= 2 {
	}
	return width
}

// form is the one representation that can hold every vector admitted to it.
type form struct {
	known  bool
	kind   Kind
	scale  int32
	bounds Bounds
}

func (f *form) admit(v *Vector, nulls []bool) {
	switch {
	case v.rows == 0 || nulls != nil && !slices.Contains(nulls, false):
		// NULLs fit any form.
	case !f.known:
		*f = form{true, v.Kind, v.Scale, v.Bounds}
	case f.kind != v.Kind || f.scale != v.Scale:
		f.kind, f.scale = Decimal, 0
	default:
		f.bounds = f.bounds.Union(v.Bounds)
	}
}

func (f *form) apply(v *Vector) {
	if f.known {
		v.Kind, v.Scale, v.Bounds = f.kind, f.scale, f.bounds
	}
	v.width = uint8(v.Kind.Width())
}

// put writes v into a plain vector whose form admits it, and its TextBytes up to heapEnd.
func (a *Arena) put(target *Vector, at place, heapEnd int, v *Vector) {
	if v.rows == 0 {
		return
	}
	out := a.Slice(target, at.row, at.row+v.rows)
	switch {
	case target.Kind == Decimal:
		v = a.AsDecimals(v)
	case v.base != nil:
		v = a.flatten(v)
	}
	if v.Nulls != nil {
		copy(out.Nulls, v.Nulls)
	} else {
		clear(out.Nulls)
	}
	switch {
	case v.Kind != out.Kind:
		clear(out.bytes()) // all NULL, in numeric's other form
	case v.Kind == Text:
		kernel.CopyTexts(out.Spans(), out.Heap[:heapEnd], at.byte, v.Spans(), v.Heap)
	case v.width == out.width:
		copy(out.bytes(), v.bytes())
	case out.width == 1:
		readInts(stored[int8](out), v, nil)
	case out.width == 2:
		readInts(stored[int16](out), v, nil)
	case out.width == 4:
		readInts(stored[int32](out), v, nil)
	default:
		readInts(stored[int64](out), v, nil)
	}
}

func (v *Vector) bytes() []byte { return unsafe.Slice((*byte)(v.data), v.rows*int(v.width)) }
