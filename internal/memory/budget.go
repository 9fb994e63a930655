// Package memory hands out pointer-free buffers and counts them against a budget.
//
//	Budget ── Region ── Region (child)
//	  │         └ blocks, cut into the slices that Make returns
//	  └ idle mappings, kept for the next query
//
// All but the smallest blocks are mapped outside the Go heap and advised as huge pages, so the collector neither scans them nor
// doubles them. The price is that a slice is valid only while its region is: nothing handed to a user's program
// may point into one.
package memory

import (
	"math"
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
	pages      pages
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

// block is what a budget hands to a region.
type block struct {
	bytes []byte
	// page is nil unless the block is part of one.
	page      *page
	firstUnit int
}

// blockSize rounds a request up to one of few sizes, so that blocks can be reused.
func blockSize(size int) int {
	step := 1 << bits.Len(uint(max(size, smallestBlock)-1))
	switch {
	case size > hugePage:
		step = max(hugePage, step/16)
	case size > unit:
		step = unit
	}
	return (size + step - 1) / step * step
}

// acquire returns a block of at least size bytes, with arbitrary contents.
func (b *Budget) acquire(size int) (block, error) {
	size = blockSize(size)
	b.mu.Lock()
	defer b.mu.Unlock()
	if int64(size) > b.limit-b.used {
		return block{}, errOutOfMemory.WithDetail("%s more was needed, with %s of the %s limit in use.",
			FormatSize(int64(size)), FormatSize(b.used), FormatSize(b.limit))
	}
	taken, err := b.take(size)
	if err != nil {
		return block{}, errOutOfMemory.WithDetail("The system refused %s: %v.", FormatSize(int64(size)), err)
	}
	b.used += int64(size)
	b.peak = max(b.peak, b.used)
	if b.idleBytes > b.limit-b.used {
		b.trimTo(b.limit - b.used)
	}
	return taken, nil
}

var errOutOfMemory = sqlerr.New(sqlerr.OutOfMemory, "out of memory")

func (b *Budget) take(size int) (block, error) {
	switch {
	case size <= unit:
		if first, ok := smallBlocks[bits.Len(uint(size))].Get().(*byte); ok {
			return block{bytes: unsafe.Slice(first, size)}, nil
		}
		return block{bytes: make([]byte, size)}, nil
	case size < hugePage:
		p := b.pages.withRoom(size / unit)
		if p == nil {
			whole, err := b.take(hugePage)
			if err != nil {
				return block{}, err
			}
			p = &page{whole.bytes, math.MaxUint64}
		}
		return b.pages.cut(p, size/unit), nil
	}
	if idle := b.idle[size]; len(idle) > 0 {
		b.idle[size] = idle[:len(idle)-1]
		b.idleBytes -= int64(size)
		return block{bytes: idle[len(idle)-1]}, nil
	}
	mapped, err := mapBlock(size)
	return block{bytes: mapped}, err
}

func (b *Budget) release(freed block) {
	invariants.Poison(freed.bytes)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.used -= int64(len(freed.bytes))
	switch {
	case len(freed.bytes) <= unit:
		smallBlocks[bits.Len(uint(len(freed.bytes)))].Put(&freed.bytes[0])
	case freed.page == nil:
		b.retire(freed.bytes)
	case b.pages.restore(freed):
		b.retire(freed.page.bytes)
	}
}

// retire keeps a mapping for later, unless enough are idle.
func (b *Budget) retire(mapped []byte) {
	if b.idleBytes+int64(len(mapped)) > min(b.limit/idleShare, maxIdle) {
		unmapBlock(mapped)
		return
	}
	b.idle[len(mapped)] = append(b.idle[len(mapped)], mapped)
	b.idleBytes += int64(len(mapped))
}
