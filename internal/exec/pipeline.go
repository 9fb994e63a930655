package exec

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/vector"
)

// ErrEnough is returned by a consumer that needs no more rows. It ends its pipeline without failing it.
var ErrEnough = errors.New("no more rows are needed")

// Pipeline is a source and the operators that its rows pass through.
type Pipeline struct {
	// Only one of Source and Parts is set.
	Source    Source
	Parts     Parts
	Operators []Operator
}

// Parts is a source made of other pipelines. It hands each in turn to read, which returns when that one has ended.
// None of them may hold InOrder.
type Parts func(read func(Pipeline) error) error

// Then returns the pipeline with more operators at its end.
func (p Pipeline) Then(operators ...Operator) Pipeline {
	return Pipeline{p.Source, p.Parts, slices.Concat(p.Operators, operators)}
}

// Worker is one goroutine's part in a pipeline.
type Worker struct {
	*Query
	// Index is below Query.Workers.
	Index int
	Arena *vector.Arena
	// Morsel is the one being read. The morsels of later parts and of drains are numbered after earlier ones.
	Morsel int

	run         *run
	afterMorsel []func() error
}

// AfterMorsel, called from Open, asks for f to run at the end of each morsel, after that of any earlier operator.
func (w *Worker) AfterMorsel(f func() error) { w.afterMorsel = append(w.afterMorsel, f) }

// Interrupted returns an error once the worker should stop. A loop that can run long without pushing must ask.
func (w *Worker) Interrupted() error {
	if w.run.stopped.Load() {
		return ErrEnough
	}
	return w.Context.Err()
}

// Emit pushes rows rows in batches, asking batch for each range and releasing the arena after it.
// A nil or empty batch is skipped.
func (w *Worker) Emit(rows int, next Consumer, batch func(from, to int) (*vector.Batch, error)) error {
	for from := 0; from < rows; from += w.BatchRows {
		if err := w.Interrupted(); err != nil {
			return err
		}
		mark := w.Arena.Mark()
		b, err := batch(from, min(from+w.BatchRows, rows))
		if err == nil && b != nil && b.Rows > 0 {
			err = next(b)
		}
		w.Arena.Release(mark)
		if err != nil {
			return err
		}
	}
	return nil
}

// EmitBatch pushes a batch of any size in slices.
func (w *Worker) EmitBatch(b *vector.Batch, next Consumer) error {
	return w.Emit(b.Rows, next, func(from, to int) (*vector.Batch, error) { return w.Arena.SliceBatch(b, from, to), nil })
}

// PushRows pushes the given rows of b, which are in ascending order, if there are any.
func (w *Worker) PushRows(b *vector.Batch, rows []uint32, next Consumer) error {
	switch len(rows) {
	case 0:
		return nil
	case b.Rows:
		return next(b)
	}
	return next(w.Arena.Select(b, rows))
}

// Run pushes all of a pipeline's rows into a sink and finishes it.
func (q *Query) Run(p Pipeline, sink Sink) error {
	r := q.newRun()
	defer r.close()
	if err := r.feed(p, sink.Open); err != nil && !errors.Is(err, ErrEnough) {
		return err
	}
	return sink.Finish()
}

// Parallel runs numbered tasks on the query's workers, releasing the arena after each, until one fails.
func (q *Query) Parallel(tasks int, task func(w *Worker, index int) error) error {
	r := q.newRun()
	defer r.close()
	return r.spread(tasks, task)
}

// run is the workers of one pipeline.
type run struct {
	query   *Query
	workers []*Worker
	morsels int // in the sources read so far
	stopped atomic.Bool

	mu    sync.Mutex
	err   error
	turns turns
}

func (q *Query) newRun() *run {
	r := &run{query: q}
	r.turns.changed.L = &r.mu
	return r
}

func (r *run) close() {
	for _, w := range r.workers {
		w.Arena.Close()
	}
}

// inlet returns where a worker pushes its rows. It is not safe for concurrent use.
type inlet func(*Worker) (Consumer, error)

// feed pushes all of a pipeline's rows into out, which it asks once for each worker that takes part.
func (r *run) feed(p Pipeline, out inlet) (err error) {
	// inlets[i] leads into operator i.
	inlets := make([]inlet, len(p.Operators)+1)
	inlets[len(p.Operators)] = r.once(out)
	for i, operator := range slices.Backward(p.Operators) {
		inlets[i] = r.once(func(w *Worker) (Consumer, error) {
			next, err := inlets[i+1](w)
			if err != nil {
				return nil, err
			}
			return operator.Open(w, next)
		})
	}
	if p.Parts != nil {
		err = p.Parts(func(part Pipeline) error { return r.feed(part, inlets[0]) })
	} else {
		err = r.read(p.Source, inlets[0])
	}
	for i, operator := range p.Operators {
		if drainer, ok := operator.(Drainer); ok && err == nil {
			err = r.read(drainer.Drain(), inlets[i+1])
		}
	}
	return err
}

// once returns an inlet that opens in only the first time for each worker.
func (r *run) once(in inlet) inlet {
	opened := make([]Consumer, r.query.Workers)
	return func(w *Worker) (_ Consumer, err error) {
		if opened[w.Index] == nil {
			opened[w.Index], err = in(w)
		}
		return opened[w.Index], err
	}
}

// read pushes a source's rows into an inlet.
func (r *run) read(source Source, in inlet) (err error) {
	if source == nil {
		return nil
	}
	first, morsels := r.morsels, source.Morsels()
	r.morsels += morsels
	consumers := make([]Consumer, r.hire(morsels))
	for i := range consumers {
		if consumers[i], err = in(r.workers[i]); err != nil {
			return err
		}
	}
	return r.spread(morsels, func(w *Worker, morsel int) error {
		w.Morsel = first + morsel
		if err := source.Read(w, morsel, consumers[w.Index]); err != nil {
			return err
		}
		for _, f := range slices.Backward(w.afterMorsel) {
			if err := f(); err != nil {
				return err
			}
		}
		return nil
	})
}

// hire makes sure of as many workers as the tasks can occupy, and returns that number.
func (r *run) hire(tasks int) int {
	wanted := min(tasks, r.query.Workers)
	for len(r.workers) < wanted {
		r.workers = append(r.workers, &Worker{Query: r.query, Index: len(r.workers), Arena: vector.NewArena(), run: r})
	}
	return wanted
}

func (r *run) spread(tasks int, task func(*Worker, int) error) error {
	wanted := r.hire(tasks)
	var taken atomic.Int64
	work := func(w *Worker) (err error) {
		defer func() { r.fail(err) }()
		defer sqlerr.Recover(&err)
		for index := int(taken.Add(1) - 1); index < tasks && err == nil; index = int(taken.Add(1) - 1) {
			if err = w.Interrupted(); err == nil {
				mark := w.Arena.Mark()
				err = task(w, index)
				w.Arena.Release(mark)
			}
		}
		return err
	}
	var others sync.WaitGroup
	for i := 1; i < wanted; i++ {
		others.Go(func() { _ = work(r.workers[i]) })
	}
	if wanted > 0 {
		_ = work(r.workers[0])
	}
	others.Wait()
	return r.err
}

// fail stops every worker. The first error is the cause, and the others follow from it.
func (r *run) fail(err error) {
	if err == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err == nil {
		r.err = err
	}
	r.stopped.Store(true)
	r.turns.changed.Broadcast()
}
