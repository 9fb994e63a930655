// Package memory hands out pointer-free buffers and counts them against a budget.
//
//	Budget ── Region ── Region (child)
//	  │         └ blocks, cut into the slices that Make returns
//	  └ idle mappings, kept for the next query
//
// Large blocks are mapped outside the Go heap and advised as huge pages, so the collector neither scans them nor
// doubles them. The price is that a slice is valid only while its region is: nothing handed to a user's program
// may point into one.
package memory

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/tenondb/tenon/internal/invariants"
	"github.com/tenondb/tenon/internal/sqlerr"
)

const (
	hugePage      = 2 << 20
	smallestBlock = 1 << 10
	unlimited     = 1 << 50
	// idleShare is the part of the limit that may be kept mapped while unused. Touching a fresh page costs
	// more than most operators spend on its contents.
	idleShare = 4
	maxIdle   = 4 << 30
)

// Budget limits the bytes held by all of its regions. It is safe for concurrent use.
type Budget struct {
	limit int64

	mu         sync.Mutex
	used, peak int64
	idle       map[int][][]byte // by size
	idleBytes  int64
}

// smallBlocks recycles the blocks that live on the Go heap, by the logarithm of their size.
var smallBlocks [32]sync.Pool

// NewBudget returns a budget of limit bytes.
func NewBudget(limit int64) *Budget {
	return &Budget{limit: limit, idle: map[int][][]byte{}}
}

// Used returns the bytes that regions hold now.
func (b *Budget) Used() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.used
}

// Peak returns the most that Used has been.
func (b *Budget) Peak() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.peak
}

// Trim returns idle memory to the system.
func (b *Budget) Trim() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.trimTo(0)
}

func (b *Budget) trimTo(keep int64) {
	for size, blocks := range b.idle {
		for len(blocks) > 0 && b.idleBytes > keep {
			unmapBlock(blocks[len(blocks)-1])
			blocks[len(blocks)-1] = nil
			blocks = blocks[:len(blocks)-1]
			b.idleBytes -= int64(size)
		}
		b.idle[size] = blocks
	}
}

// blockSize rounds a request up to one of few sizes, so that blocks can be reused.
func blockSize(size int) int {
	power := 1 << bits.Len(uint(max(size, smallestBlock)-1))
	if power <= hugePage {
		return power
	}
	step := max(hugePage, power/16)
	return (size + step - 1) / step * step
}

// acquire returns a block of at least size bytes, with arbitrary contents.
func (b *Budget) acquire(size int) ([]byte, error) {
	size = blockSize(size)
	block, err := b.reserve(size)
	if block != nil || err != nil {
		return block, err
	}
	if size < hugePage {
		if first, ok := smallBlocks[bits.Len(uint(size))].Get().(*byte); ok {
			return unsafe.Slice(first, size), nil
		}
		return make([]byte, size), nil
	}
	if block, err = mapBlock(size); err != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.used -= int64(size)
		return nil, sqlerr.New(sqlerr.OutOfMemory, "out of memory").WithDetail("The system refused %d bytes: %v.", size, err)
	}
	return block, nil
}

// reserve charges size bytes, and returns an idle block of that size if there is one.
func (b *Budget) reserve(size int) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if int64(size) > b.limit-b.used {
		return nil, sqlerr.New(sqlerr.OutOfMemory, "out of memory").
			WithDetail("%s more was needed, with %s of the %s limit in use.", FormatSize(int64(size)), FormatSize(b.used), FormatSize(b.limit))
	}
	b.used += int64(size)
	b.peak = max(b.peak, b.used)
	if blocks := b.idle[size]; len(blocks) > 0 {
		b.idle[size] = blocks[:len(blocks)-1]
		b.idleBytes -= int64(size)
		return blocks[len(blocks)-1], nil
	}
	if b.idleBytes > b.limit-b.used {
		b.trimTo(b.limit - b.used)
	}
	return nil, nil
}

func (b *Budget) release(block []byte) {
	invariants.Poison(block)
	size := len(block)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.used -= int64(size)
	switch {
	case size < hugePage:
		smallBlocks[bits.Len(uint(size))].Put(&block[0])
	case b.idleBytes+int64(size) > min(b.limit/idleShare, maxIdle):
		unmapBlock(block)
	default:
		b.idle[size] = append(b.idle[size], block)
		b.idleBytes += int64(size)
	}
}
