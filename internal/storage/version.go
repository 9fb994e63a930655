package storage

import (
	"slices"

	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/vector"
)

// Insert is Append for a table that may have unique keys. The table must be the newest version, and no other
// Insert or Redefine may be running on it. After an error it is still the newest.
func (t *Table) Insert(budget *memory.Budget, added [][]Chunk, workers Workers) (*Table, error) {
	next, err := t.Append(budget, added)
	if err != nil {
		return nil, err
	}
	return next.enforce(budget, t, next.indexes, workers, func(key plan.UniqueKey, values string) error {
		return sqlerr.New(sqlerr.UniqueViolation, `duplicate key value violates unique constraint "%s"`, key.Name).
			WithDetail("Key %s already exists.", values)
	})
}

// Redefine returns a version with the same rows and other keys, which are told apart by name. Its terms are Insert's.
func (t *Table) Redefine(budget *memory.Budget, definition *plan.Table, workers Workers) (*Table, error) {
	next := newVersion(budget, t, definition, t.parts)
	added := slices.DeleteFunc(slices.Clone(next.indexes), func(index *uniqueIndex) bool { return slices.Contains(t.indexes, index) })
	return next.enforce(budget, nil, added, workers, func(key plan.UniqueKey, values string) error {
		return sqlerr.New(sqlerr.UniqueViolation, `could not create unique index "%s"`, key.Name).
			WithDetail("Key %s is duplicated.", values)
	})
}

// enforce adds the rows that old lacks to all of the indexes and returns t, or to none and releases it.
func (t *Table) enforce(budget *memory.Budget, old *Table, indexes []*uniqueIndex, workers Workers, duplicate func(plan.UniqueKey, string) error) (*Table, error) {
	work := budget.NewRegion()
	defer work.Release()
	var started []*indexing
	for _, index := range indexes {
		x := &indexing{uniqueIndex: index, table: t, duplicate: duplicate}
		started = append(started, x)
		if err := x.add(old, work, workers); err != nil {
			for _, x := range started {
				x.undo()
			}
			t.Release()
			return nil, err
		}
	}
	for _, x := range started {
		x.commit()
	}
	return t, nil
}

// Append returns a version, with one reference, that also has added[part] at the end of each part.
// It checks no key.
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
	return newVersion(budget, t, t.Definition, parts), nil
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
