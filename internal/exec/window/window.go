// Package window computes window functions.
//
// The rows are collected and their positions sorted, by partition and then in the window's order. A row's index in
// that order is its place. Partitions and groups of peers are runs of places:
//
//	place        0  1  2  3  4  5  6  7
//	partitions   [a  a  a  a  a][b  b  b]
//	peers        [1  1][2][5  5][2][3  3]
//
// From then on any batch of places can be computed without those before it, so one huge partition is shared among
// the workers just as many small ones are. No result depends on the number of workers.
package window

import (
	"sync/atomic"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/vector"
)

// Window is a sink, and once finished a source whose morsels are in the window's order. Each can be read once.
type Window struct {
	query *exec.Query
	input []plan.Column
	order order
	top   top

	calls      []call
	frames     []*frame
	aggregates []*aggregate

	store  *store
	rows   *exec.Rows
	region *memory.Region
	layout *layout
	read   atomic.Int64 // morsels
}

// call computes a column of the output.
type call func(*stretch) (*vector.Vector, error)

// New returns the operator for n, whose input batches have the columns of n.Input.
func New(q *exec.Query, n *plan.Window) (_ *Window, err error) {
	op := &Window{query: q, input: n.Input.Output(), top: topOf(n), region: q.Memory.Child()}
	if op.order, err = orderOf(n); err != nil {
		return nil, err
	}
	op.calls, op.store = make([]call, len(n.Calls)), newStore(op.input)
	for i, c := range n.Calls {
		if op.calls[i], err = op.compile(c); err != nil {
			return nil, err
		}
	}
	op.rows = exec.NewRows(q, plan.Kinds(op.store.columns))
	return op, nil
}

func (op *Window) compile(c plan.WindowCall) (call, error) {
	if ranking, ok := rankings[c.Name]; ok {
		op.order.needsPeers = op.order.needsPeers || c.Name != "row_number"
		return ranking, nil
	}
	args, err := eval.CompileList(c.Args, op.input)
	if err != nil {
		return nil, err
	}
	switch c.Name {
	case "ntile":
		return ntile(args[0]), nil
	case "lag":
		return neighbor(args, vector.KindOf(c.Result.T), -1), nil
	case "lead":
		return neighbor(args, vector.KindOf(c.Result.T), 1), nil
	}
	f, err := op.frameFor(c.Frame)
	if err != nil {
		return nil, err
	}
	switch c.Name {
	case "first_value", "nth_value":
		return nthValue(args, vector.KindOf(c.Result.T), f), nil
	case "last_value":
		return lastValue(args[0], vector.KindOf(c.Result.T), f), nil
	}
	return op.aggregateFor(c, f)
}

// Open implements exec.Sink.
func (op *Window) Open(w *exec.Worker) (exec.Consumer, error) {
	return func(b *vector.Batch) error {
		stored, err := op.store.extend(w.Arena, b)
		if err != nil {
			return err
		}
		return op.rows.Add(w, stored)
	}, nil
}

// Finish implements exec.Sink.
func (op *Window) Finish() error {
	rows, err := op.top.contenders(op.query, op.region, op.rows, op.order)
	if err != nil {
		return err
	}
	if op.layout, err = op.order.arrange(op.query, op.region, rows); err != nil {
		return err
	}
	if rows.Rows == 0 {
		op.region.Drop()
		return nil
	}
	for _, f := range op.frames {
		if err := f.prepare(op.layout); err != nil {
			return err
		}
	}
	for _, g := range op.aggregates {
		if err := g.prepare(op.layout); err != nil {
			return err
		}
	}
	return nil
}

// Morsels implements exec.Source.
func (op *Window) Morsels() int { return exec.Morsels(op.layout.rows.Rows) }

// Read implements exec.Source.
func (op *Window) Read(w *exec.Worker, morsel int, next exec.Consumer) error {
	err := w.EmitMorsel(morsel, op.layout.rows.Rows, nil, func(from, to int) (*vector.Batch, error) {
		return nil, op.push(op.layout.stretch(w, from, to), next)
	})
	if int(op.read.Add(1)) == op.Morsels() {
		op.region.Drop()
	}
	return err
}

func (op *Window) push(s *stretch, next exec.Consumer) (err error) {
	defer s.close()
	width := len(op.input)
	output := s.arena.Batch(s.len(), width+len(op.calls))
	s.arena.ViewAll(output.Columns[:width], s.rows.Columns[:width], s.positions[s.from:s.to])
	for i, compute := range op.calls {
		if output.Columns[width+i], err = compute(s); err != nil {
			return err
		}
	}
	return next(output)
}
