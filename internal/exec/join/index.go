package join

import (
	"math/bits"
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
	insert(a *vector.Arena, heads []uint32, words []uint64, first uint32)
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
	return newHashIndex(q, region, rows)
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

// prefetchGroup is how many rows are prefetched at a time. The processor drops part of a longer burst.
const prefetchGroup = kernel.LookAhead / 4

// prefetchAhead is called before row i is inserted. A locked write would wait for each cache miss in turn.
func prefetchAhead[T any](table []T, places []uint32, i int) {
	if i%prefetchGroup == 0 {
		kernel.Prefetch(table, places[i+3*prefetchGroup:][:prefetchGroup])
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

func (x bitmapIndex) insert(_ *vector.Arena, heads []uint32, words []uint64, first uint32) {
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
type bloomIndex []uint32

func newBloomIndex(q *exec.Query, region *memory.Region, rows int) (bloomIndex, error) {
	// From two to four rows to a block give from one to five false positives in a hundred.
	return zeroed[uint32](q, region, 1<<bits.Len(uint(rows/4)))
}

func (x bloomIndex) insert(_ *vector.Arena, _ []uint32, words []uint64, _ uint32) {
	for _, word := range words {
		if word != 0 {
			block, mask := kernel.BloomBits(word, len(x))
			if atomic.LoadUint32(&x[block])&mask != mask {
				atomic.OrUint32(&x[block], mask)
			}
		}
	}
}

func (x bloomIndex) find(_ *vector.Arena, heads []uint32, words []uint64) {
	kernel.LookUpBloom(heads, x, words)
}

func (x bloomIndex) bytes() int { return 4 * len(x) }

// arrayIndex has a head for each possible word.
type arrayIndex []uint32

func (x arrayIndex) insert(a *vector.Arena, heads []uint32, words []uint64, first uint32) {
	cells := vector.Zeroed[uint32](a, len(words)+kernel.LookAhead)
	kernel.Convert(cells, words)
	for i, word := range words {
		prefetchAhead(x, cells, i)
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

// hashIndex is open-addressed, with a cache line to a bucket.
type hashIndex []kernel.Bucket

func newHashIndex(q *exec.Query, region *memory.Region, rows int) (hashIndex, error) {
	// Two buckets in a hundred overflow at two rows each, and eight at three. A table in cache can afford the first.
	return zeroed[kernel.Bucket](q, region, max(rows/3, min(rows/2, 1<<12))+1)
}

func (x hashIndex) homes(a *vector.Arena, words []uint64) []uint32 {
	homes := vector.Scratch[uint32](a, len(words)+kernel.LookAhead)
	kernel.Homes(homes, words, len(x))
	return homes
}

func (x hashIndex) insert(a *vector.Arena, heads []uint32, words []uint64, first uint32) {
	homes := x.homes(a, words)
	for i, word := range words {
		prefetchAhead(x, homes, i)
		heads[i] = 0
		if word != 0 {
			heads[i] = claim(x.cellFor(word, homes[i]), first+uint32(i))
		}
	}
}

// cellFor returns where the word's position is kept, taking an empty slot if it has none.
func (x hashIndex) cellFor(word uint64, home uint32) *uint32 {
	for ; ; home = kernel.NextBucket(home, len(x)) {
		bucket := &x[home]
		for slot := range bucket.Words {
			held := atomic.LoadUint64(&bucket.Words[slot])
			if held == 0 && atomic.CompareAndSwapUint64(&bucket.Words[slot], 0, word) || atomic.LoadUint64(&bucket.Words[slot]) == word {
				return &bucket.Positions[slot]
			}
		}
		claim(&bucket.Positions[len(bucket.Words)], kernel.Overflowed)
	}
}

// find looks in one bucket for every word, and then in the next for the few that may have overflowed.
func (x hashIndex) find(a *vector.Arena, heads []uint32, words []uint64) {
	homes := x.homes(a, words)
	for rows := []uint32(nil); len(words) > 0; {
		found := heads
		if rows != nil {
			found = vector.Scratch[uint32](a, len(words))
		}
		kernel.LookUpBuckets(found, x, homes, words)
		kernel.Scatter(heads, found, rows)

		overflowed := vector.Scratch[bool](a, len(words))
		kernel.InRange(overflowed, kernel.Cast[int32](found), -1, -1)
		again := kernel.Positions(vector.Scratch[uint32](a, len(words)), overflowed, true)
		pending := vector.Scratch[uint64](a, len(again))
		for i, row := range again {
			pending[i], homes[i] = words[row], kernel.NextBucket(homes[row], len(x))
		}
		if rows != nil {
			kernel.Gather(again, rows, again)
		}
		rows, words = again, pending
	}
}

func (x hashIndex) bytes() int { return 64 * len(x) }
