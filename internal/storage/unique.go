package storage

import (
	"bytes"
	"math"
	"math/bits"
	"strings"
	"sync/atomic"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// Workers runs numbered tasks in parallel until one fails, and releases the arena after each.
type Workers func(tasks int, task func(a *vector.Arena, index int) error) error

// uniqueIndex enforces one key. It is an open-addressed set of the table's rows, and holds none of their values:
//
//	slot: │ 24 bits of the hash │ part, 8 bits │ row within the part + 1, 32 bits │
//
// Merging chunks keeps the rows of a part in order, so a slot stays true. All versions of a table share the index,
// but it describes only the newest, and only whoever makes the next version uses it.
type uniqueIndex struct {
	key    plan.UniqueKey
	region *memory.Region
	slots  slots
}

// slots is at most three quarters full, and has a region of its own so that it can be freed when outgrown.
type slots struct {
	words  []uint64
	region *memory.Region
}

const (
	tagShift, partShift = 40, 32
	leastSlots          = 64
	maxIndexedRows      = math.MaxUint32 / 4
	indexSeed           = 0x1F83D9ABFB41BD6B
)

// indexing is the addition of a new version's rows to an index. It ends with commit or undo.
type indexing struct {
	*uniqueIndex
	table *Table
	// target is the index's own slots, or larger ones that take every row afresh.
	target slots
	// taken has, for each row that is added to the index's own slots, its slot plus one.
	taken []uint32
	// duplicate returns the error for a key, as in "(a, b)=(1, 2)".
	duplicate func(key plan.UniqueKey, values string) error
}

// stretch is rows of one chunk.
type stretch struct {
	chunk Chunk
	// first is the slot of the chunk's first row, with no hash.
	first uint64
	// from is where the stretch starts in the chunk, and before counts the rows of the earlier stretches.
	from, before int
}

// add indexes the rows of the table that old, which may be nil, does not have.
func (x *indexing) add(old *Table, work *memory.Region, workers Workers) (err error) {
	rows := int(x.table.Rows())
	if rows > maxIndexedRows {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "a table with a unique key can have at most %d rows", maxIndexedRows)
	}
	if x.target = x.slots; rows > len(x.slots.words)/4*3 {
		old, x.target.region = nil, x.region.Child()
		x.target.words, err = memory.MakeZeroed[uint64](x.target.region, max(rows*3/2, 2*len(x.slots.words), leastSlots))
	} else if old != nil {
		x.taken, err = memory.MakeZeroed[uint32](work, rows-int(old.Rows()))
	}
	if err != nil {
		return err
	}
	stretches := x.table.stretchesAfter(old)
	return workers(len(stretches), func(a *vector.Arena, i int) error {
		s := stretches[i]
		for from := s.from; from < s.chunk.Rows; from += vector.MaxRows {
			if err := x.addBatch(a, s, from, min(from+vector.MaxRows, s.chunk.Rows)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (t *Table) stretchesAfter(old *Table) (stretches []stretch) {
	before := 0
	for part, chunks := range t.parts {
		start, known := 0, 0
		if old != nil {
			known = int(old.RowsOn(part))
		}
		for _, chunk := range chunks {
			if from := max(known-start, 0); from < chunk.Rows {
				stretches = append(stretches, stretch{chunk, uint64(part)<<partShift | uint64(start+1), from, before})
				before += chunk.Rows - from
			}
			start += chunk.Rows
		}
	}
	return stretches
}

func (x *indexing) addBatch(a *vector.Arena, s stretch, from, to int) error {
	defer a.Release(a.Mark())
	keys, words := x.keys(a, s.chunk, from, to), x.target.words
	var exempt []bool
	if !x.key.NullsNotDistinct {
		for _, key := range keys {
			exempt = a.EitherNull(exempt, a.Nulls(key))
		}
	}
	hashes, homes := a.Hash(indexSeed, to-from, keys), vector.Scratch[uint32](a, to-from)
	for i, hash := range hashes {
		hashes[i] = kernel.Mix(hash, indexSeed)
		home, _ := bits.Mul64(hashes[i], uint64(len(words)))
		homes[i] = uint32(home)
	}
	const ahead = 32
	for i, slot := range homes {
		if i%ahead == 0 {
			kernel.Prefetch(words, homes[i:min(i+ahead, len(homes))])
		}
		if exempt != nil && exempt[i] {
			continue
		}
		word := hashes[i]<<tagShift | (s.first + uint64(from+i))
		for atomic.LoadUint64(&words[slot]) != 0 || !atomic.CompareAndSwapUint64(&words[slot], 0, word) {
			if other := atomic.LoadUint64(&words[slot]); other>>tagShift == word>>tagShift && x.sameKey(a, word, other) {
				return x.duplicate(x.key, x.describe(a, word))
			}
			if slot++; int(slot) == len(words) {
				slot = 0
			}
		}
		if x.taken != nil {
			x.taken[s.before+from+i-s.from] = slot + 1
		}
	}
	return nil
}

func (x *indexing) commit() {
	if x.slots.region != nil && x.slots.region != x.target.region {
		x.slots.region.Drop()
	}
	x.slots = x.target
}

// undo may simply empty the new rows' slots, since no earlier row was probed past one of them.
func (x *indexing) undo() {
	if x.target.region != nil && x.target.region != x.slots.region {
		x.target.region.Drop()
	}
	for _, slot := range x.taken {
		if slot > 0 {
			x.slots.words[slot-1] = 0
		}
	}
}

// keys returns the key of some rows of a chunk, as it is compared.
func (x *indexing) keys(a *vector.Arena, chunk Chunk, from, to int) []*vector.Vector {
	keys := a.Vectors(len(x.key.Fields))
	for i, field := range x.key.Fields {
		if keys[i] = a.Slice(chunk.Columns[field], from, to); x.table.Definition.Fields[field].Type.HoldsPadding() {
			keys[i] = unpadded(a, a.Flat(keys[i]))
		}
	}
	return keys
}

func unpadded(a *vector.Arena, padded *vector.Vector) *vector.Vector {
	trimmed := a.New(vector.Text, padded.Len())
	trimmed.Heap, trimmed.Nulls = padded.Heap, padded.Nulls
	for i, span := range padded.Spans() {
		trimmed.Spans()[i] = kernel.NewSpan(span.Offset(), len(bytes.TrimRight(padded.Text(i), " ")))
	}
	return trimmed
}

// locate finds the row of a slot.
func (x *indexing) locate(word uint64) (chunk Chunk, row int) {
	row = int(uint32(word)) - 1
	for _, chunk = range x.table.parts[uint8(word>>partShift)] {
		if row < chunk.Rows {
			break
		}
		row -= chunk.Rows
	}
	return chunk, row
}

// sameKey compares the rows of two slots. Unless they are duplicates, about one probe in 16 million comes to this.
func (x *indexing) sameKey(a *vector.Arena, word, other uint64) bool {
	chunk, row := x.locate(word)
	otherChunk, otherRow := x.locate(other)
	otherKeys := x.keys(a, otherChunk, otherRow, otherRow+1)
	for i, key := range x.keys(a, chunk, row, row+1) {
		if !a.Flat(a.Compare(types.NotDistinct, key, otherKeys[i])).Bools()[0] {
			return false
		}
	}
	return true
}

// describe returns the key of a slot's row as PostgreSQL's errors give it.
func (x *indexing) describe(a *vector.Arena, word uint64) string {
	chunk, row := x.locate(word)
	var names, values []string
	for _, field := range x.key.Fields {
		f, text := x.table.Definition.Fields[field], "null"
		if value := a.Flat(a.Slice(chunk.Columns[field], row, row+1)).Value(f.Type, 0); !value.Null {
			text = value.String()
		}
		names, values = append(names, string(types.AppendIdentifier(nil, []byte(f.Name)))), append(values, text)
	}
	return "(" + strings.Join(names, ", ") + ")=(" + strings.Join(values, ", ") + ")"
}
