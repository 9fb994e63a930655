package join

import (
	"sync/atomic"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/vector"
)

// keyIndex maps a key word to the head of its run: the position of the first row inserted with that word.
// Inserts may run concurrently with each other, and finds with each other.
type keyIndex interface {
	// insert adds rows at consecutive positions, and sets each one's head. A row whose word is 0 gets 0.
	insert(heads []uint32, words []uint64, first uint32)
	find(a *vector.Arena, heads []uint32, words []uint64)
	bytes() int
}

// A dense index is chosen while it takes about as much memory as a hash table would, or fits the nearest caches.
const (
	denseBytesPerRow = 64
	denseBytesAlways = 256 << 10
)

// fitsDensely reports whether a dense index with so many bits for each possible word is worth its size.
func fitsDensely(largest uint64, rows, bitsPerWord int) bool {
	return largest < uint64(rows*denseBytesPerRow+denseBytesAlways)*8/uint64(bitsPerWord)
}

// newKeyIndex picks the index for a counted build. Without positions, a head only says that the word is there.
func newKeyIndex(q *exec.Query, region *memory.Region, largest uint64, rows int, positions bool) (keyIndex, error) {
	switch {
	case !positions && fitsDensely(largest, rows, 1):
		bitmap, err := zeroed[uint64](q, region, int(largest/64)+1)
		return bitmapIndex(bitmap), err
	case fitsDensely(largest, rows, 32):
		array, err := zeroed[uint32](q, region, int(largest)+1)
		return arrayIndex(array), err
	}
	// A table that stays in cache can afford to be emptier, and so to have fewer collisions.
	table, err := zeroed[kernel.Slot](q, region, max(2*rows, min(8*rows, 1<<14))+1)
	return hashIndex(table), err
}

// zeroed is memory.MakeZeroed on all workers.
func zeroed[T any](q *exec.Query, region *memory.Region, n int) ([]T, error) {
	s, err := memory.Make[T](region, n)
	if err != nil {
		return nil, err
	}
	const piece = 2 << 20
	bytes := kernel.Cast[byte](s)
	return s, q.Parallel((len(bytes)+piece-1)/piece, func(_ *exec.Worker, i int) error {
		clear(bytes[i*piece : min((i+1)*piece, len(bytes))])
		return nil
	})
}

// setBits skips the locked write where it can, which keeps a popular cache line shared between cores.
func setBits(word *uint64, mask uint64) {
	if atomic.LoadUint64(word)&mask != mask {
		atomic.OrUint64(word, mask)
	}
}

// claim stores position in an empty cell, and returns what the cell then holds.
func claim(cell *uint32, position uint32) uint32 {
	if atomic.LoadUint32(cell) == 0 && atomic.CompareAndSwapUint32(cell, 0, position) {
		return position
	}
	return atomic.LoadUint32(cell)
}

// bitmapIndex has a bit for each possible word.
type bitmapIndex []uint64

func (x bitmapIndex) insert(heads []uint32, words []uint64, first uint32) {
	kernel.Sequence(heads, first) // every row passes for unique
	for _, word := range words {
		setBits(&x[word/64], uint64(kernel.Bit(word != 0))<<(word%64))
	}
}

func (x bitmapIndex) find(_ *vector.Arena, heads []uint32, words []uint64) {
	kernel.LookUpBits(heads, x, words)
}

func (x bitmapIndex) bytes() int { return 8 * len(x) }

// bloomIndex is a bitmapIndex for sparse words that may also find a word it was not given.
type bloomIndex []uint64

func newBloomIndex(q *exec.Query, region *memory.Region, rows int) (bloomIndex, error) {
	const rowsPerBlock = 5 // about two false positives in a hundred
	return zeroed[uint64](q, region, rows/rowsPerBlock+1)
}

func (x bloomIndex) insert(_ []uint32, words []uint64, _ uint32) {
	for _, word := range words {
		if word != 0 {
			block, mask := kernel.BloomBits(word, len(x))
			setBits(&x[block], mask)
		}
	}
}

func (x bloomIndex) find(_ *vector.Arena, heads []uint32, words []uint64) {
	kernel.LookUpBloom(heads, x, words)
}

func (x bloomIndex) bytes() int { return 8 * len(x) }

// arrayIndex has a head for each possible word.
type arrayIndex []uint32

func (x arrayIndex) insert(heads []uint32, words []uint64, first uint32) {
	for i, word := range words {
		heads[i] = 0
		if word != 0 {
			heads[i] = claim(&x[word], first+uint32(i))
		}
	}
}

func (x arrayIndex) find(_ *vector.Arena, heads []uint32, words []uint64) {
	kernel.LookUpArray(heads, x, words)
}

func (x arrayIndex) bytes() int { return 4 * len(x) }

// hashIndex is open-addressed, and never more than half full.
type hashIndex []kernel.Slot

func (x hashIndex) insert(heads []uint32, words []uint64, first uint32) {
	for i, word := range words {
		heads[i] = 0
		if word != 0 {
			heads[i] = claim(&x.slotFor(word).Position, first+uint32(i))
		}
	}
}

// slotFor returns the slot that holds the word, taking an empty one if none does.
func (x hashIndex) slotFor(word uint64) *kernel.Slot {
	for at := kernel.Home(word, len(x)); ; {
		slot := &x[at]
		switch atomic.LoadUint64(&slot.Word) {
		case word:
			return slot
		case 0:
			if atomic.CompareAndSwapUint64(&slot.Word, 0, word) {
				return slot
			}
		default:
			if at++; at == uint64(len(x)) {
				at = 0
			}
		}
	}
}

func (x hashIndex) find(a *vector.Arena, heads []uint32, words []uint64) {
	kernel.LookUpSlots(heads, x, words, vector.Scratch[uint32](a, len(words)))
}

func (x hashIndex) bytes() int { return 16 * len(x) }
