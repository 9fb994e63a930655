package join

import (
	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/vector"
)

// pairs pairs row probe[i] of a batch with the build row at position build[i].
// A nil probe stands for every row of the batch once, in order, whose columns then pass through untouched.
type pairs struct {
	probe, build []uint32
	// oneRow says that a single probe row is in every pair, and consecutive that the positions count up by one.
	// A nested loop has both, and so compares constants with plain columns.
	oneRow, consecutive bool
}

func (p pairs) len() int { return len(p.build) }

// nonZero pairs each row with its position, unless that is 0.
func nonZero(a *vector.Arena, positions []uint32) pairs {
	probe, build := vector.Scratch[uint32](a, len(positions)), vector.Scratch[uint32](a, len(positions))
	n := kernel.NonZero(probe, build, positions)
	if n == len(positions) {
		return pairs{build: positions}
	}
	return pairs{probe: probe[:n], build: build[:n]}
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
	kept := pairs{probe: indexes, build: vector.Scratch[uint32](a, len(indexes)), oneRow: p.oneRow}
	kernel.Gather(kept.build, p.build, indexes)
	if p.probe != nil {
		kept.probe = vector.Scratch[uint32](a, len(indexes))
		kernel.Gather(kept.probe, p.probe, indexes)
	}
	return kept
}

// where returns the pairs that pass a filter over the probe's columns and then the build's.
func (p pairs) where(a *vector.Arena, filter eval.Filter, probe *vector.Batch, build []*vector.Vector) (pairs, error) {
	if len(filter) == 0 || p.len() == 0 {
		return p, nil
	}
	passed, err := filter.Select(a, p.view(a, probe, build, false))
	return p.keep(a, passed), err
}

// partners returns the position paired with each of a batch's rows, or 0. No row may be in two pairs.
func (p pairs) partners(a *vector.Arena, rows int) []uint32 {
	if p.probe == nil {
		return p.build
	}
	partners := vector.Zeroed[uint32](a, rows)
	kernel.Scatter(partners, p.build, p.probe)
	return partners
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
	switch {
	case p.probe == nil:
		copy(probeOut, probe.Columns)
	case p.oneRow:
		for i, v := range slice(a, probe.Columns, int(p.probe[0]), int(p.probe[0])+1) {
			probeOut[i] = a.Repeat(v, p.len())
		}
	default:
		a.ViewAll(probeOut, probe.Columns, p.probe)
	}
	if p.consecutive {
		copy(buildOut, slice(a, build, int(p.build[0]), int(p.build[0])+p.len()))
	} else {
		a.ViewAll(buildOut, build, p.build)
	}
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
