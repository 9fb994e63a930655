package parquet

import (
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/vector"
)

// dictionary holds the entries of the current chunk's dictionary page.
// NULL is added as a last entry only once a row needs it, so that a column without NULLs is known to have none.
type dictionary struct {
	builder *vector.Builder
	kind    vector.Kind
	entries int // not counting NULL
}

func (d *dictionary) reset(region *memory.Region, kind vector.Kind) {
	if d.builder == nil || d.kind != kind {
		d.builder, d.kind = vector.NewBuilder(region, kind), kind
	}
	d.builder.Reset()
	d.entries = 0
}

func (d *dictionary) load(a *vector.Arena, reader valueReader, convert converter, entries int) error {
	d.builder.Reset()
	for d.entries = 0; d.entries < entries; d.entries = d.builder.Vector().Len() {
		if err := d.extend(a, reader, convert, min(entries-d.entries, vector.MaxRows)); err != nil {
			return err
		}
	}
	d.builder.Vector().Identify()
	return nil
}

func (d *dictionary) extend(a *vector.Arena, reader valueReader, convert converter, n int) error {
	defer a.Release(a.Mark())
	v, err := readVector(a, reader, convert, n)
	if err != nil {
		return err
	}
	if v.Kind == vector.Int {
		v.Bounds, _ = a.Measure(v)
	}
	return d.builder.Append(a, v)
}

// read returns the rows of a dictionary-encoded page.
func (d *dictionary) read(a *vector.Arena, reader *hybridReader, rows presence) (*vector.Vector, error) {
	codes := vector.Scratch[uint32](a, rows.values+1)
	if err := reader.read(codes[:rows.values]); err != nil {
		return nil, err
	}
	if 1<<reader.width > d.entries && !allBelow(codes[:rows.values], uint32(d.entries)) {
		return nil, damaged("a value is not in its dictionary")
	}
	base := d.builder.Vector()
	if rows.nulls == nil {
		return vector.Coded(a, base, codes[:rows.values]), nil
	}
	if base.Len() == d.entries {
		if err := d.builder.Append(a, a.AllNull(d.kind, 1)); err != nil {
			return nil, err
		}
		base.Identify()
	}
	codes[rows.values] = uint32(d.entries)
	spread := vector.Scratch[uint32](a, len(rows.nulls))
	kernel.Gather(spread, codes, rows.positions(a, uint32(rows.values)))
	return vector.Coded(a, base, spread), nil
}

// allBelow reports whether every code is less than limit, which is less than 2³¹. It tests two codes to a word:
// a code is too large if its top bit is set, as it is or after adding 2³¹ - limit.
func allBelow(codes []uint32, limit uint32) bool {
	const lanes, topBit = 1<<32 | 1, 1 << 31
	bias := uint64(topBit-limit) * lanes
	var seen uint64
	blocks := kernel.Cast[[4]uint64](codes)
	for i := range blocks {
		w := &blocks[i]
		seen |= w[0] | w[1] | w[2] | w[3] | (w[0] + bias) | (w[1] + bias) | (w[2] + bias) | (w[3] + bias)
	}
	for _, code := range codes[8*len(blocks):] {
		seen |= uint64(code | (code + uint32(bias)))
	}
	return seen&(topBit*lanes) == 0
}
