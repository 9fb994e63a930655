// Package sort orders rows.
//
// The rows are laid out column by column and never move: what is sorted is their positions, and the output is
// views. The keys are first reduced to levels, each a 64-bit word for every row, that compare as the keys do:
//
//	ORDER BY   flag, day DESC,    name,                      price
//	levels     [flag|NULL?|^day]  [name 0-6] [name 7-13] …   [price]
//
// Positions are radix sorted on the first level, and each run of ties on the next. Ties on every key keep the
// order of the input's morsels, so the result does not depend on the number of workers.
package sort

import (
	"sync/atomic"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/vector"
)

// Sort is a sink, and once finished a source whose morsels are in order. Each morsel can be read once.
type Sort struct {
	query *exec.Query
	kinds []vector.Kind
	keys  []key
	top   int // zero if all rows are wanted

	rows       *exec.Rows
	shortlists []*shortlist

	output sorted
	read   atomic.Int64 // morsels
}

// key is a plan.SortKey whose column is known by its place in a batch.
type key struct {
	column                 int
	descending, nullsFirst bool
}

// New returns the operator for n, whose input batches have the columns of n.Input.
func New(q *exec.Query, n *plan.Sort) (*Sort, error) {
	input := n.Input.Output()
	s := &Sort{query: q, kinds: plan.Kinds(input)}
	for _, k := range n.Keys {
		column := plan.IndexOf(input, k.Column)
		if column < 0 {
			return nil, sqlerr.New(sqlerr.InternalError, "sort key %s is not in the input", k.Column.Name)
		}
		s.keys = append(s.keys, key{column, k.Descending, k.NullsFirst})
	}
	if n.Top > 0 {
		// Shortlists mix morsels, so each row carries its morsel's number as a last key.
		s.top, s.keys, s.kinds = int(n.Top), append(s.keys, key{column: len(input)}), append(s.kinds, vector.Int)
	}
	s.rows = exec.NewRows(q, s.kinds)
	return s, nil
}

// Open implements exec.Sink.
func (s *Sort) Open(w *exec.Worker) (exec.Consumer, error) {
	if s.top == 0 {
		return s.rows.Open(w)
	}
	list := newShortlist(s)
	s.shortlists = append(s.shortlists, list)
	return func(b *vector.Batch) error { return list.offer(w, b) }, nil
}

// Finish implements exec.Sink.
func (s *Sort) Finish() error {
	err := s.query.Parallel(len(s.shortlists), func(w *exec.Worker, i int) error { return s.shortlists[i].close(w, s.rows) })
	if err != nil {
		return err
	}
	if s.output, err = s.order(s.rows); err != nil {
		return err
	}
	if s.top > 0 {
		s.output.rows.Columns = s.output.rows.Columns[:len(s.kinds)-1]
	}
	return nil
}

// Morsels implements exec.Source.
func (s *Sort) Morsels() int { return exec.Morsels(len(s.output.positions)) }

// Read implements exec.Source.
func (s *Sort) Read(w *exec.Worker, morsel int, next exec.Consumer) error {
	from, to := exec.MorselRange(morsel, len(s.output.positions))
	err := s.output.emit(w, from, to, next)
	if int(s.read.Add(1)) == s.Morsels() {
		s.output.region.Drop()
	}
	return err
}

// sorted is rows, and the positions of those that are wanted, in order.
type sorted struct {
	region    *memory.Region
	rows      *vector.Batch
	positions []uint32
}

func (s sorted) emit(w *exec.Worker, from, to int, next exec.Consumer) error {
	positions := s.positions[from:to]
	return w.Emit(len(positions), next, func(from, to int) (*vector.Batch, error) {
		return w.Arena.Select(s.rows, positions[from:to]), nil
	})
}

// order sorts a collection, and so ends it.
func (s *Sort) order(rows *exec.Rows) (result sorted, err error) {
	result.region = s.query.Memory.Child()
	if result.rows, err = rows.Concatenate(result.region); err != nil {
		return result, err
	}
	wanted := result.rows.Rows
	if s.top > 0 {
		wanted = min(wanted, s.top)
	}
	if result.positions, err = memory.Make[uint32](result.region, result.rows.Rows); err != nil {
		return result, err
	}
	err = sortPositions(s.query, result.positions, result.rows, s.keys, wanted)
	result.positions = result.positions[:wanted]
	return result, err
}
