package exec

import (
	"sync"
	"sync/atomic"

	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/vector"
)

// maxHeldBytes is how far a worker may run ahead of its turn before it waits.
const maxHeldBytes = 16 << 20

// turns says which morsel may pass InOrder.
type turns struct {
	current atomic.Int64
	changed sync.Cond
}

// InOrder passes batches on in the order of their morsels, one worker at a time, so that what follows it sees
// a file's rows in the file's order and sorted rows sorted. What precedes it stays parallel.
// A pipeline has at most one, with no Drainer after it.
type InOrder struct{}

// Open implements Operator.
func (InOrder) Open(w *Worker, next Consumer) (Consumer, error) {
	o := &orderer{worker: w, next: next}
	w.AfterMorsel(o.endTurn)
	return o.push, nil
}

// orderer holds one worker's batches until its morsel's turn.
type orderer struct {
	worker *Worker
	next   Consumer
	region *memory.Region
	held   []*vector.Batch
}

func (o *orderer) hasTurn() bool { return o.worker.run.turns.current.Load() == int64(o.worker.Morsel) }

func (o *orderer) push(b *vector.Batch) error {
	if o.hasTurn() || o.region != nil && o.region.Size() > maxHeldBytes {
		if err := o.flush(); err != nil {
			return err
		}
		return o.next(b)
	}
	if o.region == nil {
		o.region = o.worker.Memory.Child()
	}
	kept, err := o.worker.Arena.Keep(o.region, b)
	o.held = append(o.held, kept)
	return err
}

// flush waits for the turn and pushes what was held.
func (o *orderer) flush() error {
	r := o.worker.run
	if !o.hasTurn() {
		r.mu.Lock()
		for !o.hasTurn() && !r.stopped.Load() {
			r.turns.changed.Wait()
		}
		r.mu.Unlock()
	}
	if err := o.worker.Interrupted(); err != nil || o.region == nil {
		return err
	}
	for _, b := range o.held {
		if err := o.worker.EmitBatch(b, o.next); err != nil {
			return err
		}
	}
	o.region.Drop()
	o.region, o.held = nil, o.held[:0]
	return nil
}

func (o *orderer) endTurn() error {
	if err := o.flush(); err != nil {
		return err
	}
	r := o.worker.run
	r.mu.Lock()
	defer r.mu.Unlock()
	r.turns.current.Add(1)
	r.turns.changed.Broadcast()
	return nil
}
