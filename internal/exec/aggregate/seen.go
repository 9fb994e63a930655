package aggregate

import (
	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/vector"
)

// Seen is a growing set of rows, in which NULL equals NULL. It serves one caller at a time, from any worker of any run.
type Seen struct{ table *table }

// NewSeen returns an empty set of rows whose columns have the given kinds.
func NewSeen(q *exec.Query, kinds []vector.Kind) *Seen {
	return &Seen{newTable(q.Memory.Child(), kinds, nil)}
}

// Fresh adds the rows of b, and returns in ascending order those that were not yet in the set.
func (s *Seen) Fresh(w *exec.Worker, b *vector.Batch) ([]uint32, error) {
	had := s.table.groups
	groups, err := s.table.assign(w, b.Rows, b.Columns)
	if err != nil {
		return nil, err
	}
	added := s.table.groups - had
	if len(b.Columns) == 0 {
		return vector.Zeroed[uint32](w.Arena, added), nil
	}
	fresh, met := vector.Scratch[uint32](w.Arena, added)[:0], vector.Zeroed[bool](w.Arena, added)
	for row, group := range groups {
		if i := int(group) - had; i >= 0 && !met[i] {
			fresh, met[i] = append(fresh, uint32(row)), true
		}
	}
	return fresh, nil
}

// Close frees the set.
func (s *Seen) Close() { s.table.region.Drop() }
