package coordinator

import (
	"context"

	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sql/bind"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// maxHeldBytes is how much of a result is held back while column types are only guesses.
// Past that, it is cheaper to read the files once more and be sure.
const maxHeldBytes = 32 << 20

// result sends one statement's rows to the client.
type result struct {
	*statement
	fields []types.Field
	arena  *vector.Arena
	rows   int64

	// held is the rows so far, while a guess could yet restart the statement.
	held       []*vector.Batch
	heldMemory *memory.Region
}

func (s *statement) query(ctx context.Context, query *bind.Query) (rows int64, err error) {
	root, site, err := s.plan(query.Root, true)
	if err != nil {
		return 0, err
	}
	r := &result{statement: s, fields: query.Fields, arena: vector.NewArena(), heldMemory: s.memory.Child()}
	defer r.arena.Close()
	fragments := plan.Cut(root, site)
	s.noteGuesses(query.Root, fragments)
	_, err = s.execute(ctx, fragments, func(b *vector.Batch) error { return r.take(ctx, b) })
	if !isPreview(root) {
		err = s.settle(ctx, err)
	}
	if err != nil {
		return 0, err
	}
	return r.rows, r.release()
}

func (r *result) take(ctx context.Context, b *vector.Batch) error {
	r.rows += int64(b.Rows)
	if !r.answered && len(r.guesses) > 0 && r.heldMemory.Size() < min(maxHeldBytes, int(r.engine.config.MemoryLimit/8)) {
		kept, err := r.arena.Keep(r.heldMemory, b)
		r.held = append(r.held, kept)
		return err
	}
	if err := r.confirmGuesses(ctx); err != nil {
		return err
	}
	if err := r.release(); err != nil {
		return err
	}
	return r.send(b)
}

// release starts the result, if it has not started, with the rows that were held.
func (r *result) release() error {
	if r.answered {
		return nil
	}
	defer r.heldMemory.Drop()
	r.answered = true
	err := r.out.Columns(r.fields)
	for i := 0; i < len(r.held) && err == nil; i++ {
		err = r.send(r.held[i])
	}
	return err
}

func (r *result) send(b *vector.Batch) error {
	defer r.arena.Release(r.arena.Mark())
	flat := r.arena.Batch(b.Rows, len(b.Columns))
	for i, column := range b.Columns {
		flat.Columns[i] = r.arena.Flat(column)
	}
	return r.out.Rows(flat)
}

// sendTexts sends a small result whose columns are all text.
func (s *statement) sendTexts(names []string, rows [][]string) error {
	if err := s.out.Columns(textFields(names...)); err != nil {
		return err
	}
	b := &vector.Batch{Rows: len(rows)}
	for i := range names {
		column := plan.Map(rows, func(row []string) types.Value { return types.NewText(row[i]) })
		b.Columns = append(b.Columns, vector.FromValues(types.Text.Type(), column...))
	}
	return s.out.Rows(b)
}
