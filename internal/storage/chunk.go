package storage

import (
	"bytes"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/vector"
)

const (
	// ChunkRows is the size at which a writer ends a chunk.
	ChunkRows = 1 << 16
	// smallChunk is the size below which a chunk may later be merged with its neighbours.
	smallChunk = 1 << 13
	// A text column gets a dictionary if it has at most so many distinct values, each used so often on average.
	maxDictionary = 1 << 12
	minRepeats    = 4
)

// Chunk is some rows of a table. Its vectors are published.
type Chunk struct {
	*vector.Batch
	region *memory.Region
}

// NewChunk copies flat columns into their stored form, which lives as long as region or a table that has it.
func NewChunk(a *vector.Arena, region *memory.Region, rows *vector.Batch) (Chunk, error) {
	if rows.Rows < smallChunk {
		region = region.Child() // so that a merge frees it
	}
	chunk := Chunk{&vector.Batch{Rows: rows.Rows, Columns: make([]*vector.Vector, len(rows.Columns))}, region}
	for i, column := range rows.Columns {
		stored, err := store(a, region, column)
		if err != nil {
			return Chunk{}, err
		}
		chunk.Columns[i] = stored.Published(region)
	}
	return chunk, nil
}

func store(a *vector.Arena, region *memory.Region, column *vector.Vector) (*vector.Vector, error) {
	if column.Kind != vector.Text {
		return a.Copy(region, column)
	}
	defer a.Release(a.Mark())
	firsts, codes := distinctTexts(a, column, min(maxDictionary, column.Len()/minRepeats))
	if codes == nil {
		return a.Copy(region, column)
	}
	dictionary, err := a.Copy(region, a.View(column, firsts))
	if err != nil {
		return nil, err
	}
	if len(firsts) <= 1<<8 {
		return storeCodes[uint8](a, region, dictionary, codes)
	}
	return storeCodes[uint16](a, region, dictionary, codes)
}

func storeCodes[T uint8 | uint16](a *vector.Arena, region *memory.Region, dictionary *vector.Vector, codes []uint16) (*vector.Vector, error) {
	stored, err := memory.Make[T](region, len(codes))
	if err != nil {
		return nil, err
	}
	kernel.Convert(stored, codes)
	return vector.Coded(a, dictionary, stored).Published(region), nil
}

// distinctTexts returns the first row of each distinct value, NULL included, and each row's index among those.
// It gives up, returning nil, past the limit.
func distinctTexts(a *vector.Arena, column *vector.Vector, limit int) (firsts []uint32, codes []uint16) {
	const slots = 4 * maxDictionary
	table := vector.Zeroed[uint16](a, slots) // a code plus one
	firsts, codes = vector.Scratch[uint32](a, limit)[:0], vector.Scratch[uint16](a, column.Len())
	same := func(x, y int) bool {
		return column.IsNull(x) == column.IsNull(y) && (column.IsNull(x) || bytes.Equal(column.Text(x), column.Text(y)))
	}
	for from := 0; from < len(codes); from += vector.MaxRows {
		mark := a.Mark()
		batch := a.Slice(column, from, min(from+vector.MaxRows, len(codes)))
		for i, hash := range a.Hash(0, batch.Len(), []*vector.Vector{batch}) {
			slot := hash % slots
			for table[slot] != 0 && !same(int(firsts[table[slot]-1]), from+i) {
				slot = (slot + 1) % slots
			}
			if table[slot] == 0 {
				if len(firsts) == limit {
					a.Release(mark)
					return nil, nil
				}
				firsts = append(firsts, uint32(from+i))
				table[slot] = uint16(len(firsts))
			}
			codes[from+i] = table[slot] - 1
		}
		a.Release(mark)
	}
	return firsts, codes
}
