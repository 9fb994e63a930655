// Package storage keeps tables as immutable chunks of columns, placed on data nodes.
//
//	Table ── node 0: chunk, chunk, ...       a chunk is up to about 65,536 rows: integers at their narrowest,
//	      └─ node 1: chunk, ...              with bounds, and repetitive text behind a dictionary
//
// A chunk that is mostly rows of another table's chunk, or of a small build side, points at those in place of a copy.
// A Table is one version. A write makes a new one that shares the old chunks, so a reader needs only a reference.
// A replicated table has one list of chunks, which every node in the process reads.
package storage

import (
	"slices"

	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/vector"
)

// Table is an immutable version of a table. It is safe for concurrent use.
type Table struct {
	Definition *plan.Table
	// region holds nothing itself, and keeps the region of every chunk.
	region     *memory.Region
	parts      [][]Chunk
	statistics []lazyStatistics
}

// Parts returns how many lists of chunks a table has.
func Parts(definition *plan.Table, nodes int) int {
	if definition.Layout == plan.ByReplication {
		return 1
	}
	return nodes
}

// NewTable returns an empty table with one reference.
func NewTable(budget *memory.Budget, definition *plan.Table, nodes int) *Table {
	return newVersion(budget, definition, make([][]Chunk, Parts(definition, nodes)))
}

func newVersion(budget *memory.Budget, definition *plan.Table, parts [][]Chunk) *Table {
	t := &Table{definition, budget.NewRegion(), parts, make([]lazyStatistics, len(definition.Fields))}
	for _, part := range parts {
		for _, chunk := range part {
			t.region.Keep(chunk.region)
		}
	}
	return t
}

// Retain adds a reference.
func (t *Table) Retain() { t.region.Retain() }

// Release drops a reference.
func (t *Table) Release() { t.region.Release() }

// Chunks returns what a node holds, oldest first.
func (t *Table) Chunks(node int) []Chunk { return t.parts[node%len(t.parts)] }

// RowsOn returns how many rows a node holds.
func (t *Table) RowsOn(node int) (rows int64) {
	for _, chunk := range t.Chunks(node) {
		rows += int64(chunk.Rows)
	}
	return rows
}

// Rows returns how many rows the table has, counting a replicated one once.
func (t *Table) Rows() (rows int64) {
	for part := range t.parts {
		rows += t.RowsOn(part)
	}
	return rows
}

// EmptiestPart returns the part with the fewest rows, where a round-robin write starts dealing.
func (t *Table) EmptiestPart() (emptiest int) {
	for part := range t.parts {
		if t.RowsOn(part) < t.RowsOn(emptiest) {
			emptiest = part
		}
	}
	return emptiest
}

// Append returns a version, with one reference, that also has added[part] at the end of each part.
func (t *Table) Append(budget *memory.Budget, added [][]Chunk) (*Table, error) {
	a, work := vector.NewArena(), budget.NewRegion()
	defer a.Close()
	defer work.Release()
	parts := make([][]Chunk, len(t.parts))
	for part := range parts {
		chunks := slices.Clone(t.parts[part])
		for _, chunk := range added[part] {
			var err error
			if chunks, err = mergeTail(a, work, append(chunks, chunk)); err != nil {
				return nil, err
			}
		}
		parts[part] = chunks
	}
	return newVersion(budget, t.Definition, parts), nil
}

// mergeTail merges the last small chunks while they are of like size. As in a binary counter,
// a row is copied only a few times and few small chunks remain.
func mergeTail(a *vector.Arena, work *memory.Region, chunks []Chunk) ([]Chunk, error) {
	first := len(chunks) - 1
	for rows := chunks[first].Rows; first > 0 && rows < smallChunk && chunks[first-1].Rows <= min(2*rows, smallChunk); {
		first--
		rows += chunks[first].Rows
	}
	if first == len(chunks)-1 {
		return chunks, nil
	}
	scratch := work.Child()
	defer scratch.Drop()
	rows := NewChunkBuilder(scratch, plan.Map(chunks[first].Columns, func(v *vector.Vector) vector.Kind { return v.Kind }))
	for _, chunk := range chunks[first:] {
		if err := rows.Append(a, chunk.Batch); err != nil {
			return nil, err
		}
	}
	merged, err := rows.Finish(a, work)
	return append(chunks[:first], merged), err
}
