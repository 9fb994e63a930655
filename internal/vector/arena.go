package vector

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/tenondb/tenon/internal/invariants"
)

// Arena is one goroutine's scratch memory, used as a stack: whoever loops over batches marks it before each
// and releases it after, and everything beneath just allocates. The same few pages serve every batch,
// and so stay in cache.
type Arena struct {
	words    stack[uint64]
	vectors  stack[Vector]
	pointers stack[*Vector]
	batches  stack[Batch]

	// frame names the innermost open frame. No two arenas use the same name.
	frame, lastFrame uint64
}

// Mark is a state of an arena to return to.
type Mark struct {
	words, vectors, pointers, batches level
	frame                             uint64
}

var (
	arenas     = sync.Pool{New: func() any { return &Arena{lastFrame: arenasMade.Add(1) << 36} }}
	arenasMade atomic.Uint64
)

// NewArena returns an empty arena.
func NewArena() *Arena {
	a := arenas.Get().(*Arena)
	a.Mark()
	return a
}

// Close recycles the arena, ending everything in it. It is optional.
func (a *Arena) Close() {
	a.Release(Mark{})
	arenas.Put(a)
}

// Mark opens a frame.
func (a *Arena) Mark() Mark {
	mark := Mark{a.words.level, a.vectors.level, a.pointers.level, a.batches.level, a.frame}
	a.lastFrame++
	a.frame = a.lastFrame
	return mark
}

// Release ends everything allocated since the mark. A mark is released once.
func (a *Arena) Release(mark Mark) {
	if invariants.Enabled {
		a.words.visitAbove(mark.words, func(words []uint64) {
			invariants.Poison(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words)))
		})
		a.vectors.visitAbove(mark.vectors, func(vectors []Vector) { clear(vectors) })
	}
	a.words.level, a.vectors.level, a.pointers.level, a.batches.level = mark.words, mark.vectors, mark.pointers, mark.batches
	a.frame = mark.frame
}

// Scratch returns n elements with arbitrary contents. T must hold no pointers.
func Scratch[T any](a *Arena, n int) []T {
	var element T
	const line = 64
	words := a.words.take((n*int(unsafe.Sizeof(element))+line)/line*(line/8), 8<<10)
	return unsafe.Slice((*T)(unsafe.Pointer(&words[0])), n)
}

// Zeroed is Scratch with every element zero.
func Zeroed[T any](a *Arena, n int) []T {
	s := Scratch[T](a, n)
	clear(s)
	return s
}

// New returns a flat vector with no NULLs, no bounds and arbitrary values, for the caller to fill.
func (a *Arena) New(kind Kind, rows int) *Vector {
	return Over(a, kind, Scratch[byte](a, rows*kind.Width()), rows)
}

// Over returns a flat vector whose elements are the memory of values.
func Over[T any](a *Arena, kind Kind, values []T, rows int) *Vector {
	v := &a.vectors.take(1, 32)[0]
	*v = Vector{Kind: kind, width: uint8(kind.Width()), Bounds: Unbounded, rows: rows, data: unsafe.Pointer(unsafe.SliceData(values)), frame: a.frame}
	return v
}

// Alias returns a second vector over v's values, whose exported fields the caller may change.
func (a *Arena) Alias(v *Vector) *Vector {
	alias := &a.vectors.take(1, 32)[0]
	*alias = *v
	alias.frame, alias.flat, alias.identity, alias.source = a.frame, nil, 0, nil
	return alias
}

// Vectors returns a list for the caller to fill.
func (a *Arena) Vectors(n int) []*Vector { return a.pointers.take(n, 64) }

// Batch returns a batch whose columns the caller must set.
func (a *Arena) Batch(rows, columns int) *Batch {
	b := &a.batches.take(1, 16)[0]
	*b = Batch{Rows: rows, Columns: a.Vectors(columns)}
	return b
}

// stack allocates from blocks that never move.
type stack[T any] struct {
	blocks [][]T
	level  level
}

type level struct{ block, used int }

func (s *stack[T]) take(n, firstBlock int) []T {
	for ; ; s.level = (level{s.level.block + 1, 0}) {
		if s.level.block == len(s.blocks) {
			s.blocks = append(s.blocks, make([]T, max(n, firstBlock<<min(len(s.blocks), 4))))
		}
		if block, end := s.blocks[s.level.block], s.level.used+n; end <= len(block) {
			s.level.used = end
			return block[end-n : end : end]
		}
	}
}

func (s *stack[T]) visitAbove(floor level, visit func([]T)) {
	for i := floor.block; i <= s.level.block && i < len(s.blocks); i++ {
		block := s.blocks[i]
		if i == s.level.block {
			block = block[:s.level.used]
		}
		if i == floor.block {
			block = block[floor.used:]
		}
		visit(block)
	}
}
