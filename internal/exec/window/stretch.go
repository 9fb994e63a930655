package window

import (
	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/vector"
)

// stretch is the adjacent places that make one batch of output. It lasts as long as that batch.
type stretch struct {
	*layout
	worker  *exec.Worker
	arena   *vector.Arena
	scratch *memory.Region

	from, to int
	// partition[i] and group[i] are the runs that hold place from+i. Like peers, group may be nil.
	partition, group []uint32
}

func (l *layout) stretch(w *exec.Worker, from, to int) *stretch {
	s := &stretch{layout: l, worker: w, arena: w.Arena, scratch: w.Memory.Child(), from: from, to: to}
	s.partition = l.partitions.locate(w.Arena, from, to)
	if l.peers != nil {
		s.group = l.peers.locate(w.Arena, from, to)
	}
	return s
}

func (s *stretch) close() { s.scratch.Drop() }

func (s *stretch) len() int { return s.to - s.from }

// places returns the stretch's own.
func (s *stretch) places() []uint32 { return sequence(s.arena, s.from, s.len()) }

// flatAt evaluates an expression for the rows at some places.
func (s *stretch) flatAt(e eval.Expr, places []uint32) (*vector.Vector, error) {
	v, err := e(s.arena, s.rowsAt(s.arena, places))
	if err != nil {
		return nil, err
	}
	return s.arena.Flat(v), nil
}

func (l *layout) rowsAt(a *vector.Arena, places []uint32) *vector.Batch {
	return a.Select(l.rows, pick(a, l.positions, places))
}

// pick returns values[i] for each of the indexes.
func pick(a *vector.Arena, values, indexes []uint32) []uint32 {
	picked := vector.Scratch[uint32](a, len(indexes))
	kernel.Gather(picked, values, indexes)
	return picked
}

func sequence(a *vector.Arena, first, count int) []uint32 {
	numbers := vector.Scratch[uint32](a, count)
	kernel.Sequence(numbers, uint32(first))
	return numbers
}
