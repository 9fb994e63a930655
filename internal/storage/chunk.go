package storage

import (
	"bytes"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/vector"
)

const (
	// chunkRows is the size at which a writer ends a chunk.
	chunkRows = 1 << 16
	// smallChunk is the size below which a chunk may later be merged with its neighbours.
	smallChunk = 1 << 13
	// chunkTextBytes ends a chunk of long texts early.
	chunkTextBytes = 16 << 20
)

// Chunk is some rows of a table. Its vectors are published.
type Chunk struct {
	*vector.Batch
	region *memory.Region
}

// ChunkBuilder collects rows for one chunk after another.
//
// While a column's rows all come from one published vector, such as a scanned chunk or a join's build side,
// only their positions are collected. If they are at least half of it, the new chunk shares that vector.
type ChunkBuilder struct {
	scratch *memory.Region
	rows    int
	columns []columnBuilder
}

// columnBuilder has the rows either as positions in source, or if that is nil in copied.
type columnBuilder struct {
	source    *vector.Source
	positions []uint32
	copied    *vector.Builder
}

// NewChunkBuilder returns a builder that works in scratch. What it is given must stay published until the next Finish.
func NewChunkBuilder(scratch *memory.Region, kinds []vector.Kind) *ChunkBuilder {
	b := &ChunkBuilder{scratch: scratch}
	for _, kind := range kinds {
		b.columns = append(b.columns, columnBuilder{copied: vector.NewBuilder(scratch, kind)})
	}
	return b
}

// Rows returns how many rows have been added since the last chunk.
func (b *ChunkBuilder) Rows() int { return b.rows }

// HasRoom reports whether so many more rows belong in this chunk.
func (b *ChunkBuilder) HasRoom(rows int) bool {
	textBytes := 0
	for _, c := range b.columns {
		textBytes += len(c.copied.Vector().Heap)
	}
	return b.rows+rows <= chunkRows && textBytes <= chunkTextBytes
}

// Append adds rows.
func (b *ChunkBuilder) Append(a *vector.Arena, rows *vector.Batch) (err error) {
	for i, v := range rows.Columns {
		c := &b.columns[i]
		if b.rows == 0 {
			c.source = v.Source()
		}
		if c.source != nil && c.source != v.Source() {
			if err := c.copied.Append(a, c.view(a)); err != nil {
				return err
			}
			c.source = nil
		}
		if c.source == nil {
			err = c.copied.Append(a, v)
		} else if c.positions, err = memory.Resize(b.scratch, c.positions, b.rows+rows.Rows); err == nil {
			v.PositionsInSource(c.positions[b.rows:])
		}
		if err != nil {
			return err
		}
	}
	b.rows += rows.Rows
	return nil
}

func (c *columnBuilder) view(a *vector.Arena) *vector.Vector {
	if c.source == nil {
		return c.copied.Vector()
	}
	return vector.Coded(a, &c.source.Vector, c.positions)
}

// Finish returns the rows as a chunk, and starts the next. The chunk lives as long as parent, or a table that has it.
func (b *ChunkBuilder) Finish(a *vector.Arena, parent *memory.Region) (Chunk, error) {
	chunk := Chunk{&vector.Batch{Rows: b.rows, Columns: make([]*vector.Vector, len(b.columns))}, parent.Child()}
	var shared sharedCodes
	for i := range b.columns {
		c, region := &b.columns[i], chunk.region
		if b.rows >= smallChunk {
			region = region.Child() // so that a table which shares this column holds on to no other
		}
		var stored *vector.Vector
		var err error
		mark := a.Mark()
		if b.rows >= smallChunk && c.source != nil && c.source.Len() <= min(2*b.rows, 1<<16) && c.source.Depth() < 2 {
			stored, err = shared.view(a, region, c.source, c.positions)
		} else {
			stored, err = encode(a, region, c.view(a))
		}
		if err == nil {
			chunk.Columns[i] = stored.Published(region)
		}
		if a.Release(mark); err != nil {
			return Chunk{}, err
		}
		c.copied.Reset()
	}
	b.rows = 0
	return chunk, nil
}

// sharedCodes stores positions once for the neighbouring columns that have the same ones.
type sharedCodes struct {
	positions []uint32
	codes     []uint16
	region    *memory.Region
}

// view returns some rows of a source as a vector that lives as long as region.
func (s *sharedCodes) view(a *vector.Arena, region *memory.Region, source *vector.Source, positions []uint32) (*vector.Vector, error) {
	region.Keep(source.Owner)
	if len(positions) == source.Len() && isIdentity(positions) {
		return &source.Vector, nil
	}
	if !bytes.Equal(kernel.Cast[byte](positions), kernel.Cast[byte](s.positions)) {
		codes, err := memory.Make[uint16](region, len(positions))
		if err != nil {
			return nil, err
		}
		kernel.Convert(codes, positions)
		*s = sharedCodes{positions, codes, region}
	}
	region.Keep(s.region)
	return vector.Coded(a, &source.Vector, s.codes), nil
}

func isIdentity(positions []uint32) bool {
	for i, position := range positions {
		if position != uint32(i) {
			return false
		}
	}
	return true
}
