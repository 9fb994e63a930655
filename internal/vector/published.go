package vector

import (
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
)

// Source is a published vector: it and all that it points to are immutable for as long as Owner lives.
// Whoever keeps Owner may point at it in place of copying it.
type Source struct {
	Vector
	Owner *memory.Region
}

// Published returns v, outside any arena, as a Source's vector.
func (v *Vector) Published(owner *memory.Region) *Vector {
	s := &Source{*v, owner}
	s.source, s.frame, s.flat = s, 0, nil
	return &s.Vector
}

// Source returns the published vector of which v is a slice or a view, or nil.
func (v *Vector) Source() *Source {
	if v.source == nil && v.late {
		return v.base.source
	}
	return v.source
}

// PositionsInSource writes where each row of v is in its Source.
func (v *Vector) PositionsInSource(out []uint32) {
	if v.source != nil {
		kernel.Sequence(out, v.offsetInSource())
	} else {
		kernel.Shift(out, stored[uint32](v), v.base.offsetInSource())
	}
}

func (v *Vector) offsetInSource() uint32 {
	return uint32((uintptr(v.data) - uintptr(v.source.data)) / uintptr(v.width))
}

// Depth returns how many sets of codes lie between v and its values.
func (v *Vector) Depth() (depth int) {
	for ; v.base != nil; v = v.base {
		depth++
	}
	return depth
}

// Keep makes a borrowed batch last as long as region. Slices of published columns are shared, and the rest copied.
func (a *Arena) Keep(region *memory.Region, b *Batch) (_ *Batch, err error) {
	kept := &Batch{Rows: b.Rows, Columns: make([]*Vector, len(b.Columns))}
	for i, v := range b.Columns {
		if v.source != nil {
			region.Keep(v.source.Owner)
			kept.Columns[i] = v.Published(v.source.Owner)
		} else if kept.Columns[i], err = a.Copy(region, v); err != nil {
			return nil, err
		}
	}
	return kept, nil
}
