// Package aggregate groups rows and folds each group's values.
//
// Each worker has a table of its own, which numbers the keys that it sees. Accumulators are arrays indexed by
// those numbers:
//
//	keys ──► cache ──miss──► hash index ──► group number ──► accumulators
//
// The cache is an array indexed by small integers and dictionary codes, and spares most rows the hashing.
// What a table holds can be read out as ordinary rows of keys and state, and merged into another. That one step
// joins the workers' tables, partition by partition if they are large, and leads from a Partial aggregation to a Final.
//
// A call with DISTINCT, or one that needs its rows in order, is folded only once all of them are known: from a second
// set of tables, or after one sort on the keys and the order together.
package aggregate

import (
	"slices"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/vector"
)

// Aggregation is a sink, and once finished a source of groups in no particular order. Each morsel can be read once.
type Aggregation struct {
	phase  plan.Phase
	keys   eval.List
	feeds  []*feed
	calls  []call
	groups *grouping
	// allWait says that every group and every value arrives by way of a feed that waits for all its rows.
	allWait bool
}

// New returns the operator for n, whose input batches have the columns of n.Input.
func New(q *exec.Query, n *plan.Aggregate) (*Aggregation, error) {
	input := n.Input.Output()
	keys, err := eval.CompileList(plan.Exprs(n.GroupBy), input)
	if err != nil {
		return nil, err
	}
	var r routing
	for _, c := range n.Calls {
		if err := r.add(c, n.Phase); err != nil {
			return nil, err
		}
	}
	kinds := plan.Kinds(n.GroupBy)
	for _, f := range r.feeds {
		if err := f.compile(q, input, kinds); err != nil {
			return nil, err
		}
	}
	allWait := slices.ContainsFunc(r.feeds, func(f *feed) bool { return f.condition == nil }) &&
		!slices.ContainsFunc(r.feeds, func(f *feed) bool { return !f.waits() })
	return &Aggregation{n.Phase, keys, r.feeds, r.calls, newGrouping(q, kinds, r.folds), allWait}, nil
}

// Open implements exec.Sink.
func (g *Aggregation) Open(w *exec.Worker) (exec.Consumer, error) {
	return func(b *vector.Batch) error { return g.push(w, b) }, nil
}

func (g *Aggregation) push(w *exec.Worker, b *vector.Batch) error {
	keys, err := g.keys.Eval(w.Arena, b)
	if err != nil {
		return err
	}
	var groups []uint32
	if !g.allWait {
		if groups, err = g.groups.tableOf(w).assign(w, b.Rows, keys); err != nil {
			return err
		}
	}
	for _, f := range g.feeds {
		if err := g.pushToFeed(w, f, b, groups); err != nil {
			return err
		}
	}
	return nil
}

func (g *Aggregation) pushToFeed(w *exec.Worker, f *feed, b *vector.Batch, groups []uint32) error {
	a := w.Arena
	if f.condition != nil {
		passed, err := f.filter.Select(a, b)
		if err != nil || len(passed) == 0 {
			return err
		}
		b = a.Select(b, passed)
		if all := groups; all != nil {
			groups = vector.Scratch[uint32](a, len(passed))
			kernel.Gather(groups, all, passed)
		}
	}
	values, err := f.values.Eval(a, b)
	if err != nil {
		return err
	}
	if !f.waits() {
		return g.fold(w, f, b.Rows, groups, values)
	}
	keys, err := g.keys.Eval(a, b)
	if err != nil {
		return err
	}
	both := a.Batch(b.Rows, len(keys)+len(values))
	copy(both.Columns[copy(both.Columns, keys):], values)
	if f.sorted {
		return f.rows.Add(w, both)
	}
	_, err = f.seen.tableOf(w).assign(w, b.Rows, both.Columns)
	return err
}

// fold gives a feed's values to the worker's accumulators.
func (g *Aggregation) fold(w *exec.Worker, f *feed, rows int, groups []uint32, values []*vector.Vector) error {
	accumulators, step := g.groups.tableOf(w).accumulators, function.Accumulator.Update
	if g.phase == plan.Final {
		step = function.Accumulator.Merge
	}
	for _, r := range f.routes {
		in := function.FoldInput{Rows: rows, Groups: groups}
		if len(r.args) > 0 {
			in.Values = values[r.args[0]]
		}
		if len(r.args) > 1 {
			in.Second = values[r.args[1]]
		}
		if err := step(accumulators[r.fold], w.Arena, in); err != nil {
			return err
		}
	}
	return nil
}

// Finish implements exec.Sink.
func (g *Aggregation) Finish() (err error) {
	for _, f := range g.feeds {
		if f.sorted {
			err = g.foldSorted(f)
		} else if f.distinct {
			err = g.foldDistinct(f)
		}
		if err != nil {
			return err
		}
	}
	return g.groups.finish()
}

// foldDistinct folds each combination of keys and arguments once, now that all are known.
func (g *Aggregation) foldDistinct(f *feed) error {
	if err := f.seen.finish(); err != nil {
		return err
	}
	return f.seen.query.Parallel(f.seen.Morsels(), func(w *exec.Worker, morsel int) error {
		return f.seen.Read(w, morsel, func(b *vector.Batch) error {
			groups, err := g.groups.tableOf(w).assign(w, b.Rows, b.Columns[:len(g.keys)])
			if err != nil {
				return err
			}
			return g.fold(w, f, b.Rows, groups, b.Columns[len(g.keys):])
		})
	})
}

// Morsels implements exec.Source.
func (g *Aggregation) Morsels() int { return g.groups.Morsels() }

// Read implements exec.Source.
func (g *Aggregation) Read(w *exec.Worker, morsel int, next exec.Consumer) error {
	return g.groups.Read(w, morsel, func(b *vector.Batch) error {
		out, err := g.output(w.Arena, b)
		if err != nil {
			return err
		}
		return next(out)
	})
}

// output turns keys and folds into the node's columns.
func (g *Aggregation) output(a *vector.Arena, b *vector.Batch) (*vector.Batch, error) {
	keys, folds := b.Columns[:len(g.keys)], b.Columns[len(g.keys):]
	room := len(keys)
	for _, c := range g.calls {
		room += len(c.folds)
	}
	out := a.Batch(b.Rows, room)
	out.Columns = append(out.Columns[:0], keys...)
	for _, c := range g.calls {
		start := len(out.Columns)
		for _, fold := range c.folds {
			out.Columns = append(out.Columns, folds[fold])
		}
		if g.phase != plan.Partial {
			result, err := c.function.Finish(a, out.Columns[start:])
			if err != nil {
				return nil, err
			}
			out.Columns = append(out.Columns[:start], result)
		}
	}
	return out, nil
}
