package join

import (
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/vector"
)

// pairs pairs row probe[i] of a batch with the build row at position build[i].
// A nil probe stands for every row of the batch once, in order, whose columns then pass through untouched.
type pairs struct{ probe, build []uint32 }

func (p pairs) len() int { return len(p.build) }

// nonZero pairs each row with its position, unless that is 0.
func nonZero(a *vector.Arena, positions []uint32) pairs {
	probe, build := vector.Scratch[uint32](a, len(positions)), vector.Scratch[uint32](a, len(positions))
	n := kernel.NonZero(probe, build, positions)
	if n == len(positions) {
		return pairs{build: positions}
	}
	return pairs{probe[:n], build[:n]}
}

func (p pairs) probeRows(a *vector.Arena) []uint32 {
	if p.probe != nil {
		return p.probe
	}
	rows := vector.Scratch[uint32](a, p.len())
	kernel.Sequence(rows, 0)
	return rows
}

// keep returns the pairs at the given ascending indexes.
func (p pairs) keep(a *vector.Arena, indexes []uint32) pairs {
	if len(indexes) == p.len() {
		return p
	}
	kept := pairs{indexes, vector.Scratch[uint32](a, len(indexes))}
	kernel.Gather(kept.build, p.build, indexes)
	if p.probe != nil {
		kept.probe = vector.Scratch[uint32](a, len(indexes))
		kernel.Gather(kept.probe, p.probe, indexes)
	}
	return kept
}

// flag sets the flag of each probe row that is in a pair.
func (p pairs) flag(rows []bool) {
	if p.probe == nil {
		kernel.Fill(rows, true)
	}
	for _, row := range p.probe {
		rows[row] = true
	}
}

// view returns the paired rows side by side, without reading them.
func (p pairs) view(a *vector.Arena, probe *vector.Batch, build []*vector.Vector, buildFirst bool) *vector.Batch {
	joined, probeOut, buildOut := sideBySide(a, p.len(), len(probe.Columns), len(build), buildFirst)
	if p.probe == nil {
		copy(probeOut, probe.Columns)
	} else {
		a.ViewAll(probeOut, probe.Columns, p.probe)
	}
	a.ViewAll(buildOut, build, p.build)
	return joined
}

// sideBySide returns a batch for the columns of both sides, and the part of it that each takes.
func sideBySide(a *vector.Arena, rows, probeColumns, buildColumns int, buildFirst bool) (joined *vector.Batch, probe, build []*vector.Vector) {
	joined = a.Batch(rows, probeColumns+buildColumns)
	if buildFirst {
		return joined, joined.Columns[buildColumns:], joined.Columns[:buildColumns]
	}
	return joined, joined.Columns[:probeColumns], joined.Columns[probeColumns:]
}
