// Package generate runs set-returning functions.
//
// Results are gathered a batch at a time, however many or few each input row has, and the input's columns are
// passed on as views. Nothing is kept between input batches, so a set may be endless if something above stops it.
package generate

import (
	"slices"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/vector"
)

type operator struct {
	generators []*function.Generator
	args       []eval.List
	numbered   bool
}

// New returns the operator that runs n. It keeps the order of its input.
func New(n *plan.Generate) (exec.Operator, error) {
	o := &operator{numbered: len(n.Ordinality) > 0}
	for _, call := range n.Calls {
		generator, err := function.ResolveGenerator(call.Name, plan.Map(call.Args, plan.Expr.Type))
		if err != nil {
			return nil, err
		}
		args, err := eval.CompileList(call.Args, n.Input.Output())
		if err != nil {
			return nil, err
		}
		o.generators, o.args = append(o.generators, generator), append(o.args, args)
	}
	return o, nil
}

func (o *operator) Open(w *exec.Worker, next exec.Consumer) (exec.Consumer, error) {
	e := &expansion{operator: o, w: w, next: next, cursors: plan.Map(o.generators, (*function.Generator).Open)}
	e.values, e.ends = make([][]*vector.Vector, len(o.args)), make([]int, len(o.args))
	return e.push, nil
}

// expansion is one worker's progress through a batch.
type expansion struct {
	*operator
	w       *exec.Worker
	next    exec.Consumer
	cursors []*function.Cursor
	// values holds each call's arguments, and ends how far each filled its vector.
	values [][]*vector.Vector
	ends   []int
	// row is the input row being expanded, and given counts its results so far.
	row   int
	given int64
}

func (e *expansion) push(b *vector.Batch) (err error) {
	for i, args := range e.args {
		if e.values[i], err = args.Eval(e.w.Arena, b); err != nil {
			return err
		}
		for j, value := range e.values[i] {
			e.values[i][j] = e.w.Arena.Flat(value)
		}
	}
	for e.row, e.given = 0, 0; e.row < b.Rows && err == nil; {
		err = e.w.Emit(e.w.BatchRows, e.next, func(_, room int) (*vector.Batch, error) { return e.gather(b, room) })
	}
	return err
}

// gather returns the next results, each beside its row of b.
func (e *expansion) gather(b *vector.Batch, room int) (*vector.Batch, error) {
	a := e.w.Arena
	for _, cursor := range e.cursors {
		cursor.Reserve(a, room)
	}
	sources, ordinality := vector.Scratch[uint32](a, room), a.New(vector.Int, room)
	rows, ordinals := 0, ordinality.Ints()
	for rows < room && e.row < b.Rows {
		end, err := e.fill(rows)
		if err != nil {
			return nil, err
		}
		for ; rows < end; rows++ {
			e.given++
			sources[rows], ordinals[rows] = uint32(e.row), e.given
		}
		if end < room {
			e.row, e.given = e.row+1, 0
		}
	}
	if rows == 0 {
		return nil, nil
	}
	width := len(b.Columns)
	out := a.Batch(rows, width+len(e.cursors)+1)
	a.ViewAll(out.Columns[:width], b.Columns, sources[:rows])
	out.Columns = out.Columns[:width]
	for _, cursor := range e.cursors {
		out.Columns = append(out.Columns, cursor.Results(a, rows))
	}
	if e.numbered {
		out.Columns = append(out.Columns, a.Slice(ordinality, 0, rows))
	}
	return out, nil
}

// fill writes the current row's next results from an index on, pads the calls that have fewer, and returns the end.
func (e *expansion) fill(from int) (end int, err error) {
	for i, cursor := range e.cursors {
		if e.given == 0 {
			if err = cursor.Start(e.values[i], e.row); err != nil {
				return 0, err
			}
		}
		if e.ends[i], err = cursor.Fill(from); err != nil {
			return 0, err
		}
	}
	end = slices.Max(e.ends)
	for i, cursor := range e.cursors {
		cursor.Pad(e.ends[i], end)
	}
	return end, nil
}
