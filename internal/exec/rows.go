package exec

import (
	"cmp"
	"slices"

	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/vector"
)

// Rows collects batches from several workers, and then lays each column out in one piece,
// so that a position alone finds a value.
type Rows struct {
	query  *Query
	kinds  []vector.Kind
	region *memory.Region
	kept   [][]keptBatch // by worker
}

type keptBatch struct {
	*vector.Batch
	morsel int
}

// NewRows returns an empty collection of columns of the given kinds.
func NewRows(q *Query, kinds []vector.Kind) *Rows {
	return &Rows{query: q, kinds: kinds, region: q.Memory.Child(), kept: make([][]keptBatch, q.Workers)}
}

// Add keeps a batch. Workers may call it concurrently.
func (r *Rows) Add(w *Worker, b *vector.Batch) error {
	kept, err := w.Arena.Keep(r.region, b)
	if err == nil {
		r.kept[w.Index] = append(r.kept[w.Index], keptBatch{kept, w.Morsel})
	}
	return err
}

// Open returns the consumer that adds a worker's batches.
func (r *Rows) Open(w *Worker) (Consumer, error) {
	return func(b *vector.Batch) error { return r.Add(w, b) }, nil
}

// Finish implements Sink.
func (r *Rows) Finish() error { return nil }

// Any returns one of the batches, or nil if there is none.
func (r *Rows) Any() *vector.Batch {
	for _, kept := range r.kept {
		if len(kept) > 0 {
			return kept[0].Batch
		}
	}
	return nil
}

// Concatenate moves the rows into region as plain vectors, in the order of their morsels and after
// any leading batches. The collection cannot be used again.
func (r *Rows) Concatenate(region *memory.Region, leading ...*vector.Batch) (*vector.Batch, error) {
	defer r.region.Drop()
	kept := slices.Concat(r.kept...)
	slices.SortStableFunc(kept, func(a, b keptBatch) int { return cmp.Compare(a.morsel, b.morsel) })
	batches := slices.Clone(leading)
	for _, b := range kept {
		batches = append(batches, b.Batch)
	}
	r.kept = nil

	all := &vector.Batch{Columns: make([]*vector.Vector, len(r.kinds))}
	for _, b := range batches {
		all.Rows += b.Rows
	}
	columns := make([]*vector.Concatenation, len(r.kinds))
	err := r.query.For(all.Rows).Parallel(len(columns), func(w *Worker, column int) (err error) {
		parts := make([]*vector.Vector, len(batches))
		for i, b := range batches {
			parts[i] = b.Columns[column]
		}
		if columns[column], err = w.Arena.NewConcatenation(region, r.kinds[column], parts); err == nil {
			all.Columns[column] = columns[column].Vector
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	const batchesPerTask = 32
	return all, r.query.Parallel((len(batches)+batchesPerTask-1)/batchesPerTask, func(w *Worker, task int) error {
		for _, column := range columns {
			for part := task * batchesPerTask; part < min((task+1)*batchesPerTask, len(batches)); part++ {
				column.Fill(w.Arena, part)
			}
		}
		return nil
	})
}

// Publish is Concatenate for rows that are read as a table is: in morsels, whose readers may keep them without a copy.
func (r *Rows) Publish(region *memory.Region) (Batches, error) {
	owner := region.Child()
	all, err := r.Concatenate(owner)
	if err != nil {
		return nil, err
	}
	for i, column := range all.Columns {
		all.Columns[i] = column.Published(owner)
	}
	a := vector.NewArena()
	defer a.Close()
	morsels := make(Batches, Morsels(all.Rows))
	for morsel := range morsels {
		from, to := MorselRange(morsel, all.Rows)
		if morsels[morsel], err = a.Keep(region, a.SliceBatch(all, from, to)); err != nil {
			return nil, err
		}
	}
	return morsels, nil
}

// MorselRows is the size of a morsel of rows in memory: enough to hide the cost of handing it out,
// and few enough to keep the workers level.
const MorselRows = 1 << 16

// Morsels returns how many morsels the rows make.
func Morsels(rows int) int { return (rows + MorselRows - 1) / MorselRows }

// MorselRange returns which of the rows are in a morsel.
func MorselRange(morsel, rows int) (from, to int) {
	return morsel * MorselRows, min((morsel+1)*MorselRows, rows)
}

// EmitMorsel is Emit for one morsel of so many rows. The ranges are numbered among all the rows.
func (w *Worker) EmitMorsel(morsel, rows int, next Consumer, batch func(from, to int) (*vector.Batch, error)) error {
	first, end := MorselRange(morsel, rows)
	return w.Emit(end-first, next, func(from, to int) (*vector.Batch, error) { return batch(first+from, first+to) })
}

// EachBatch visits the numbers below rows in parallel, a batch's worth at a time.
func (q *Query) EachBatch(rows int, visit func(w *Worker, from, to int)) error {
	return q.Parallel(Morsels(rows), func(w *Worker, morsel int) error {
		return w.EmitMorsel(morsel, rows, nil, func(from, to int) (*vector.Batch, error) {
			visit(w, from, to)
			return nil, nil
		})
	})
}

// For returns the query with no more workers than a job over so many rows repays.
func (q *Query) For(rows int) *Query {
	limited := *q
	limited.Workers = max(1, min(q.Workers, Morsels(rows)))
	return &limited
}
