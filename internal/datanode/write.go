package datanode

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/storage"
	"github.com/tenondb/tenon/internal/vector"
)

// writer is the sink that turns rows into chunks. Storage is shared, so a row is filed under its node wherever it
// was computed, and a write needs no stream.
type writer struct {
	query   *exec.Query
	table   *plan.Table
	kinds   []vector.Kind
	pending *memory.Region
	dealt   atomic.Int64
	open    []*openChunk

	mu      sync.Mutex
	sealed  []sealedChunk
	written [][]storage.Chunk
}

// openChunk is one worker's rows for one part of the table.
type openChunk struct {
	part int
	rows *storage.ChunkBuilder
}

type sealedChunk struct {
	storage.Chunk
	part, morsel int
}

func newWriter(r *runner) *writer {
	table := r.Fragment.Write
	w := &writer{
		query: r.Query, table: table, kinds: plan.Kinds(r.Fragment.Root.Output()),
		pending: r.Query.Memory.Child(),
		written: make([][]storage.Chunk, storage.Parts(table, r.Nodes)),
	}
	w.dealt.Store(int64(r.Tables(table.ID).EmptiestPart() + max(int(r.Site), 0)))
	return w
}

func (s *writer) Open(w *exec.Worker) (exec.Consumer, error) {
	parts := make([]*openChunk, len(s.written))
	for part := range parts {
		parts[part] = &openChunk{part, storage.NewChunkBuilder(s.pending, s.kinds)}
	}
	s.open = append(s.open, parts...)
	if len(parts) == 1 {
		// With one part a table can keep the order of its rows, if no chunk spans two morsels.
		w.AfterMorsel(func() error { return s.seal(w, parts[0]) })
	}
	add := func(part int, rows *vector.Batch) error {
		chunk := parts[part]
		if !chunk.rows.HasRoom(rows.Rows) {
			if err := s.seal(w, chunk); err != nil {
				return err
			}
		}
		return chunk.rows.Append(w.Arena, rows)
	}
	return func(b *vector.Batch) error {
		if err := s.checkNotNull(w.Arena, b); err != nil {
			return err
		}
		if s.table.Layout != plan.ByHash {
			return add(int(s.dealt.Add(1)-1)%len(parts), b)
		}
		keys := plan.Map(s.table.HashFields, func(field int) *vector.Vector { return b.Columns[field] })
		return storage.Split(w.Arena, b, keys, len(parts), add)
	}, nil
}

func (s *writer) checkNotNull(a *vector.Arena, b *vector.Batch) error {
	for _, field := range s.table.NotNull {
		if kernel.Count(a.Nulls(b.Columns[field])) > 0 {
			return sqlerr.New(sqlerr.NotNullViolation, `null value in column "%s" of relation "%s" violates not-null constraint`,
				s.table.Fields[field].Name, s.table.Name)
		}
	}
	return nil
}

func (s *writer) seal(w *exec.Worker, open *openChunk) error {
	if open.rows.Rows() == 0 {
		return nil
	}
	chunk, err := open.rows.Finish(w.Arena, s.query.Memory)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sealed = append(s.sealed, sealedChunk{chunk, open.part, w.Morsel})
	return err
}

func (s *writer) Finish() error {
	defer s.pending.Drop()
	if err := s.query.Parallel(len(s.open), func(w *exec.Worker, i int) error { return s.seal(w, s.open[i]) }); err != nil {
		return err
	}
	if len(s.written) == 1 {
		slices.SortStableFunc(s.sealed, func(a, b sealedChunk) int { return cmp.Compare(a.morsel, b.morsel) })
	}
	for _, chunk := range s.sealed {
		s.written[chunk.part] = append(s.written[chunk.part], chunk.Chunk)
	}
	return nil
}
