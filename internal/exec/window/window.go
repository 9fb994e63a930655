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
	"slices"
	"sync/atomic"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/vector"
)

// Window is a sink, and once finished a source whose morsels are in the window's order. Each can be read once.
type Window struct {
	query *exec.Query
	order order
	calls []call
	rows  *exec.Rows

	region *memory.Region
	layout *layout
	read   atomic.Int64 // morsels
}

// call computes a column of the output.
type call func(*stretch) (*vector.Vector, error)

// New returns the operator for n, whose input batches have the columns of n.Input.
func New(q *exec.Query, n *plan.Window) (*Window, error) {
	input := n.Input.Output()
	op := &Window{query: q, region: q.Memory.Child(), rows: exec.NewRows(q, plan.Kinds(input))}
	op.order.partitionKeys = len(n.PartitionBy)
	op.order.keys = slices.Concat(plan.Map(n.PartitionBy, func(c plan.Column) plan.SortKey { return plan.SortKey{Column: c} }), n.OrderBy)
	for _, key := range op.order.keys {
		column := plan.IndexOf(input, key.Column)
		if column < 0 {
			return nil, sqlerr.New(sqlerr.InternalError, "window key %s is not in the input", key.Column.Name)
		}
		op.order.columns = append(op.order.columns, column)
	}
	for _, c := range n.Calls {
		ranking, ok := rankings[c.Name]
		if !ok {
			return nil, sqlerr.Unsupported("window function " + c.Name)
		}
		op.calls, op.order.needsPeers = append(op.calls, ranking), op.order.needsPeers || c.Name != "row_number"
	}
	return op, nil
}

// Open implements exec.Sink.
func (op *Window) Open(w *exec.Worker) (exec.Consumer, error) { return op.rows.Open(w) }

// Finish implements exec.Sink.
func (op *Window) Finish() error {
	rows, err := op.rows.Concatenate(op.region)
	if err != nil {
		return err
	}
	op.layout, err = op.order.arrange(op.query, op.region, rows)
	return err
}

// Morsels implements exec.Source.
func (op *Window) Morsels() int { return exec.Morsels(op.layout.rows.Rows) }

// Read implements exec.Source.
func (op *Window) Read(w *exec.Worker, morsel int, next exec.Consumer) error {
	err := w.EmitMorsel(morsel, op.layout.rows.Rows, next, func(from, to int) (_ *vector.Batch, err error) {
		s := op.layout.stretch(w, from, to)
		input := s.input()
		output := w.Arena.Batch(input.Rows, len(input.Columns)+len(op.calls))
		results := output.Columns[copy(output.Columns, input.Columns):]
		for i, compute := range op.calls {
			if results[i], err = compute(s); err != nil {
				return nil, err
			}
		}
		return output, nil
	})
	if int(op.read.Add(1)) == op.Morsels() {
		op.region.Drop()
	}
	return err
}
