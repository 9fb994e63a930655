package exec

import (
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/vector"
)

// Batches is the source of rows that are already in memory, in batches of any size. Each is one morsel.
type Batches []*vector.Batch

// Morsels implements Source.
func (s Batches) Morsels() int { return len(s) }

// Read implements Source.
func (s Batches) Read(w *Worker, morsel int, next Consumer) error {
	return w.EmitBatch(s[morsel], next)
}

// Open implements Sink: a consumer that is safe for concurrent use, or follows InOrder, can end a pipeline.
func (c Consumer) Open(*Worker) (Consumer, error) { return c, nil }

// Finish implements Sink.
func (c Consumer) Finish() error { return nil }

// Materialize runs a pipeline whose last part is in order, and returns its rows as a source that lasts as long as region.
func (q *Query) Materialize(p Pipeline, region *memory.Region) (Batches, error) {
	a := vector.NewArena()
	defer a.Close()
	var batches Batches
	err := q.Run(p, Consumer(func(b *vector.Batch) error {
		kept, err := a.Keep(region, b)
		batches = append(batches, kept)
		return err
	}))
	return batches, err
}
