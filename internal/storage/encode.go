package storage

import (
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// A text column gets a dictionary if it has at most so many distinct values, each used so often on average.
const (
	maxDictionary = 1 << 12
	minRepeats    = 4
)

// encode copies a column into region in its stored form. The result's header may be in the arena.
func encode(a *vector.Arena, region *memory.Region, column *vector.Vector) (*vector.Vector, error) {
	if column.Kind != vector.Text {
		return a.Copy(region, column)
	}
	column = a.Flat(column)
	firsts, codes := distinctTexts(a, column, min(maxDictionary, column.Len()/minRepeats))
	if codes == nil {
		return a.Copy(region, column)
	}
	dictionary, err := a.Copy(region, vector.Coded(a, column, firsts))
	if err != nil {
		return nil, err
	}
	if len(firsts) <= 1<<8 {
		return withCodes[uint8](a, region, dictionary, codes)
	}
	return withCodes[uint16](a, region, dictionary, codes)
}

func withCodes[T uint8 | uint16](a *vector.Arena, region *memory.Region, dictionary *vector.Vector, codes []uint16) (*vector.Vector, error) {
	stored, err := memory.Make[T](region, len(codes))
	if err != nil {
		return nil, err
	}
	kernel.Convert(stored, codes)
	return vector.Coded(a, dictionary, stored), nil
}

// distinctTexts returns the first row of each distinct value, NULL included, and each row's index among those.
// It gives up, returning nil, past the limit or if two values have one hash.
func distinctTexts(a *vector.Arena, column *vector.Vector, limit int) (firsts []uint32, codes []uint16) {
	d := dictionary{
		slots:  vector.Zeroed[uint16](a, 4*maxDictionary),
		hashes: vector.Scratch[uint64](a, limit)[:0],
		firsts: vector.Scratch[uint32](a, limit)[:0],
	}
	codes = vector.Scratch[uint16](a, column.Len())
	for from := 0; from < len(codes); from += vector.MaxRows {
		if !d.add(a, column, from, codes[from:min(from+vector.MaxRows, len(codes))]) {
			return nil, nil
		}
	}
	return d.firsts, codes
}

// dictionary numbers values by their hash. A slot holds a code plus one.
type dictionary struct {
	slots  []uint16
	hashes []uint64
	firsts []uint32
}

// add sets the codes of the rows from from on, and reports whether they all have one.
func (d *dictionary) add(a *vector.Arena, column *vector.Vector, from int, codes []uint16) bool {
	defer a.Release(a.Mark())
	rows, mask := a.Slice(column, from, from+len(codes)), uint64(len(d.slots)-1)
	for i, hash := range a.Hash(0, len(codes), []*vector.Vector{rows}) {
		slot := hash & mask
		for d.slots[slot] != 0 && d.hashes[d.slots[slot]-1] != hash {
			slot = (slot + 1) & mask
		}
		if d.slots[slot] == 0 {
			if len(d.firsts) == cap(d.firsts) {
				return false
			}
			d.hashes, d.firsts = append(d.hashes, hash), append(d.firsts, uint32(from+i))
			d.slots[slot] = uint16(len(d.firsts))
		}
		codes[i] = d.slots[slot] - 1
	}
	decoded := vector.Coded(a, vector.Coded(a, column, d.firsts), codes)
	return kernel.Count(a.Compare(types.NotDistinct, rows, decoded).Bools()) == len(codes)
}
