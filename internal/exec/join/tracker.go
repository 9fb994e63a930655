package join

import (
	"sync/atomic"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/vector"
)

// tracker is a bitmap of build positions that all workers mark. A nil tracker ignores marks.
type tracker struct{ bits []uint64 }

func newTracker(region *memory.Region, rows int) (*tracker, error) {
	bits, err := memory.MakeZeroed[uint64](region, rows/64+1)
	return &tracker{bits}, err
}

func (t *tracker) mark(positions []uint32) {
	if t == nil {
		return
	}
	for _, position := range positions {
		setBits(&t.bits[position/64], 1<<(position%64))
	}
}

func (t *tracker) isMarked(position uint32) bool {
	return atomic.LoadUint64(&t.bits[position/64])>>(position%64)&1 != 0
}

// flags returns whether each of the positions from from up to to is marked.
func (t *tracker) flags(a *vector.Arena, from, to int) []bool {
	flags := vector.Scratch[bool](a, to-from)
	for i := range flags {
		flags[i] = t.isMarked(uint32(from + i))
	}
	return flags
}

// drain is the source of the build rows that a join outputs once the probe has ended.
type drain struct{ *Join }

// Drain implements exec.Drainer.
func (j *Join) Drain() exec.Source {
	if j.matched == nil {
		return nil
	}
	return drain{j}
}

func (d drain) Morsels() int { return exec.Morsels(d.build.count) }

func (d drain) Read(w *exec.Worker, morsel int, next exec.Consumer) error {
	return w.EmitMorsel(morsel, d.build.count, next, func(from, to int) (*vector.Batch, error) {
		return d.batch(w.Arena, 1+from, 1+to), nil
	})
}

func (d drain) batch(a *vector.Arena, from, to int) *vector.Batch {
	rows := a.SliceBatch(&vector.Batch{Columns: d.build.columns}, from, to)
	matched := d.matched.flags(a, from, to)
	if d.isExistence() {
		var doubted []bool
		if d.doubts != nil {
			doubted = d.doubts.doubted.flags(a, from, to)
		}
		return d.verdict(a, rows, matched, doubted)
	}
	unmatched := kernel.Positions(vector.Scratch[uint32](a, to-from), matched, false)
	probeColumns := d.probeColumns()
	padded, probe, build := sideBySide(a, len(unmatched), len(probeColumns), len(rows.Columns), d.node.BuildLeft)
	a.ViewAll(build, rows.Columns, unmatched)
	for i, column := range probeColumns {
		probe[i] = a.AllNull(vector.KindOf(column.T), len(unmatched))
	}
	return padded
}
