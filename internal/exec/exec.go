// Package exec runs push pipelines on several workers.
//
//	Source ──morsel──► Operator ──► Operator ──► Sink      one chain of consumers per worker
//
// A source is cut into numbered morsels, which the workers take in order. Sources, operators and sinks hold what
// the workers share; the consumer that Open returns holds what is one worker's own. The subpackages hold
// the operators.
package exec

import (
	"context"

	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/vector"
)

// Query is what the operators of one fragment share on one node.
type Query struct {
	Context context.Context
	// Memory is released when the statement ends, however it ends. Operators allocate from children of it,
	// and drop those early if they can.
	Memory  *memory.Region
	Workers int
	// BatchRows is the most rows that a source or an operator puts in one batch.
	BatchRows int
	// ConstantHash makes every key collide, for tests.
	ConstantHash bool
}

// tableSeed keeps the hashes of joins and aggregates apart from the one that places rows on nodes.
const tableSeed = 0x3C6EF372FE94F82B

// Hash returns a hash of each row, for use in a hash table.
func (q *Query) Hash(a *vector.Arena, rows int, keys []*vector.Vector) []uint64 {
	if q.ConstantHash {
		return vector.Zeroed[uint64](a, rows)
	}
	return a.Hash(tableSeed, rows, keys)
}

// Consumer takes a batch of at least one row. It borrows the batch until it returns, and changes nothing in it.
// It may allocate from the worker's arena: the caller releases that.
type Consumer func(*vector.Batch) error

// Source produces rows. Different morsels are read concurrently.
type Source interface {
	Morsels() int
	// Read pushes one morsel, releasing the arena after each batch.
	Read(w *Worker, morsel int, next Consumer) error
}

// Operator transforms batches as they pass.
type Operator interface {
	Open(w *Worker, next Consumer) (Consumer, error)
}

// Drainer is an operator that has more rows to give once every worker has pushed its last.
type Drainer interface {
	Operator
	// Drain returns those rows, or nil.
	Drain() Source
}

// Sink ends a pipeline. Open is called for some or all of the workers, never concurrently, and Finish once after
// their last push. A sink that has rows to give from then on is also a Source.
type Sink interface {
	Open(w *Worker) (Consumer, error)
	Finish() error
}
