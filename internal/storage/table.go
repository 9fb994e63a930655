// Package storage keeps tables as immutable chunks of columns, placed on data nodes.
//
//	Table ── node 0: chunk, chunk, ...       a chunk is up to about 65,536 rows: integers at their narrowest,
//	      └─ node 1: chunk, ...              with bounds, and repetitive text behind a dictionary
//
// A chunk that is mostly rows of another table's chunk, or of a small build side, points at those in place of a copy.
// A Table is one version. A write makes a new one that shares the old chunks, so a reader needs only a reference.
// A unique key has one hash index over the rows of all nodes.
// A replicated table has one list of chunks, which every node in the process reads.
package storage

import (
	"slices"

	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
)

// Table is an immutable version of a table. It is safe for concurrent use.
type Table struct {
	Definition *plan.Table
	// region holds nothing itself, and keeps the region of every chunk and index.
	region     *memory.Region
	parts      [][]Chunk
	indexes    []*uniqueIndex
	statistics *gathered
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
	return newVersion(budget, &Table{}, definition, make([][]Chunk, Parts(definition, nodes)))
}

// newVersion takes what it can of the indexes and the statistics of the old one. A new key gets an empty index.
func newVersion(budget *memory.Budget, old *Table, definition *plan.Table, parts [][]Chunk) *Table {
	t := &Table{Definition: definition, region: budget.NewRegion(), parts: parts}
	t.statistics = gatherFor(t, old.statistics)
	for _, key := range definition.Keys {
		if i := slices.IndexFunc(old.indexes, func(index *uniqueIndex) bool { return index.key.Name == key.Name }); i >= 0 {
			t.indexes = append(t.indexes, old.indexes[i])
			t.region.Keep(old.indexes[i].region)
		} else {
			t.indexes = append(t.indexes, &uniqueIndex{key: key, region: t.region.Child()})
		}
	}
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
