package aggregate

import (
	"cmp"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/vector"
)

// grouping is a table for each worker. Once finished it is the source of their union: keys, and then each fold's state.
type grouping struct {
	query  *exec.Query
	kinds  []vector.Kind
	folds  []function.Fold
	region *memory.Region
	tables []*table // by worker

	// The union is either in one table, or in pieces that each partition merges as it is read.
	merged     *table
	pieces     []piece
	partitions int
	read       atomic.Int64 // morsels
}

// piece is some of one table's groups, in order of partition.
type piece struct {
	rows   *vector.Batch
	starts []uint32 // by partition, and then the end
}

// These are in batches, so that tiny batches take few rows down the parallel path. See BenchmarkAggregate.
const (
	// fewGroups take less time to merge than to hand out.
	fewGroups = 4
	// cachedGroups fit in the second-level cache, as a piece being cut or a partition being merged.
	cachedGroups = 16
)

// maxPartitions keeps a piece's share of each large enough to be worth a batch.
const maxPartitions = 256

func newGrouping(q *exec.Query, kinds []vector.Kind, folds []function.Fold) *grouping {
	return &grouping{query: q, kinds: kinds, folds: folds, region: q.Memory.Child(), tables: make([]*table, q.Workers)}
}

func (g *grouping) newTable() *table { return newTable(g.region.Child(), g.kinds, g.folds) }

func (g *grouping) tableOf(w *exec.Worker) *table {
	if g.tables[w.Index] == nil {
		g.tables[w.Index] = g.newTable()
	}
	return g.tables[w.Index]
}

func (g *grouping) finish() (err error) {
	tables := slices.DeleteFunc(g.tables, func(t *table) bool { return t == nil })
	if g.tables = nil; len(tables) == 0 {
		tables = append(tables, g.newTable())
	}
	slices.SortStableFunc(tables, func(a, b *table) int { return cmp.Compare(b.groups, a.groups) })
	others := 0
	for _, t := range tables[1:] {
		others += t.groups
		t.seal()
	}
	if len(g.kinds) == 0 || others <= fewGroups*g.query.BatchRows {
		err = g.mergeInto(tables[0], tables[1:])
	} else {
		err = g.partition(tables, tables[0].groups+others)
	}
	if g.Morsels() == 0 {
		g.region.Drop()
	}
	return err
}

func (g *grouping) mergeInto(largest *table, others []*table) error {
	g.merged = largest
	defer largest.seal()
	return g.query.Parallel(1, func(w *exec.Worker, _ int) error {
		for _, t := range others {
			if err := t.emit(w, 0, t.groups, largest.merger(w)); err != nil {
				return err
			}
			t.region.Drop()
		}
		if len(g.kinds) == 0 {
			_, err := largest.assign(w, 0, nil) // the one group exists even with no input
			return err
		}
		return nil
	})
}

// partition copies the tables' groups into pieces, and drops the tables.
func (g *grouping) partition(tables []*table, groups int) error {
	tables[0].seal()
	size := cachedGroups * g.query.BatchRows
	g.partitions = min(1<<bits.Len(uint(max(groups/size, g.query.Workers))), maxPartitions)
	type task struct {
		table *table
		from  int
		left  *atomic.Int64 // the table's groups that are yet to be copied
	}
	var tasks []task
	for _, t := range tables {
		left := new(atomic.Int64)
		left.Store(int64(t.groups))
		for from := 0; from < t.groups; from += size {
			tasks = append(tasks, task{t, from, left})
		}
	}
	g.pieces = make([]piece, len(tasks))
	return g.query.Parallel(len(tasks), func(w *exec.Worker, i int) error {
		t, from := tasks[i].table, tasks[i].from
		rows, err := t.rows(w.Arena, from, min(from+size, t.groups))
		if err != nil {
			return err
		}
		if g.pieces[i], err = g.cut(w, rows); tasks[i].left.Add(-int64(rows.Rows)) == 0 {
			t.region.Drop()
		}
		return err
	})
}

// cut copies rows in order of partition. That goes by the hash's lowest bits, and an index's slot by its highest.
func (g *grouping) cut(w *exec.Worker, rows *vector.Batch) (p piece, err error) {
	hashes, mask := w.Hash(w.Arena, rows.Rows, rows.Columns[:len(g.kinds)]), uint64(g.partitions-1)
	if p.starts, err = memory.MakeZeroed[uint32](g.region, g.partitions+1); err != nil {
		return p, err
	}
	for _, hash := range hashes {
		p.starts[hash&mask]++
	}
	for i := range g.partitions {
		p.starts[i+1] += p.starts[i]
	}
	positions := vector.Scratch[uint32](w.Arena, rows.Rows)
	for row, hash := range slices.Backward(hashes) {
		p.starts[hash&mask]--
		positions[p.starts[hash&mask]] = uint32(row)
	}
	p.rows, err = w.Arena.Keep(g.region, w.Arena.Select(rows, positions))
	return p, err
}

// Morsels implements exec.Source.
func (g *grouping) Morsels() int {
	if g.merged != nil {
		return exec.Morsels(g.merged.groups)
	}
	return g.partitions
}

// Read implements exec.Source.
func (g *grouping) Read(w *exec.Worker, morsel int, next exec.Consumer) error {
	defer func() {
		if int(g.read.Add(1)) == g.Morsels() {
			g.region.Drop()
		}
	}()
	if g.merged != nil {
		from, to := exec.MorselRange(morsel, g.merged.groups)
		return g.merged.emit(w, from, to, next)
	}
	t := g.newTable()
	defer t.region.Drop()
	t.cache.disable() // a partition's keys are scattered over their range
	merge := t.merger(w)
	for _, p := range g.pieces {
		start, end := int(p.starts[morsel]), int(p.starts[morsel+1])
		err := w.Emit(end-start, merge, func(from, to int) (*vector.Batch, error) {
			return w.Arena.SliceBatch(p.rows, start+from, start+to), nil
		})
		if err != nil {
			return err
		}
	}
	t.seal()
	return t.emit(w, 0, t.groups, next)
}
