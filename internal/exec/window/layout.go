package window

import (
	"slices"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/sort"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// order is a window's PARTITION BY and ORDER BY.
type order struct {
	// The first partitionKeys of the keys are those of PARTITION BY. columns[i] is where a batch has keys[i].
	keys          []plan.SortKey
	columns       []int
	partitionKeys int
	needsPeers    bool
}

func orderOf(n *plan.Window) (order, error) {
	input := n.Input.Output()
	partitionBy := plan.Map(n.PartitionBy, func(c plan.Column) plan.SortKey { return plan.SortKey{Column: c} })
	o := order{keys: slices.Concat(partitionBy, n.OrderBy), partitionKeys: len(partitionBy)}
	for _, key := range o.keys {
		column := plan.IndexOf(input, key.Column)
		if column < 0 {
			return o, sqlerr.New(sqlerr.InternalError, "window key %s is not in the input", key.Column.Name)
		}
		o.columns = append(o.columns, column)
	}
	return o, nil
}

// layout is rows in a window's order.
type layout struct {
	query *exec.Query
	// region holds the layout, and whatever is derived from it.
	region    *memory.Region
	order     order
	rows      *vector.Batch
	positions []uint32 // by place
	// peers is nil unless the order needs them.
	partitions, peers runs
	// firstPeers[p] is the first group of peers in partition p. Like runs, it has an extra element.
	firstPeers []uint32
}

// runs is the first place of each run, and then the number of places.
type runs []uint32

// at returns the run that holds a place, or -1 if the first begins after it.
func (r runs) at(place int) int {
	next, _ := slices.BinarySearch(r, uint32(place)+1)
	return next - 1
}

// locate returns the run of each place from from up to to.
func (r runs) locate(a *vector.Arena, from, to int) []uint32 {
	located, first := vector.Zeroed[uint32](a, to-from), r.at(from)
	for _, start := range r[first+1:] {
		if int(start) >= to {
			break
		}
		located[int(start)-from] = 1
	}
	run := uint32(first)
	for i, step := range located {
		run += step
		located[i] = run
	}
	return located
}

// keysOf returns the keys among the columns of a batch.
func (o order) keysOf(b *vector.Batch) []*vector.Vector {
	return plan.Map(o.columns, func(column int) *vector.Vector { return b.Columns[column] })
}

// arrange sorts rows, whose columns are plain, and finds their runs.
func (o order) arrange(q *exec.Query, region *memory.Region, rows *vector.Batch) (_ *layout, err error) {
	l, keys := &layout{query: q, region: region, order: o, rows: rows}, o.keysOf(rows)
	if l.positions, err = memory.Make[uint32](region, rows.Rows); err != nil {
		return nil, err
	}
	if err = sort.Positions(q, l.positions, keys, o.keys); err != nil {
		return nil, err
	}
	starts, err := memory.MakeZeroed[bool](region, rows.Rows)
	if err != nil {
		return nil, err
	}
	defer memory.Free(region, starts)
	if l.partitions, err = l.divide(starts, keys[:o.partitionKeys]); err != nil || !o.needsPeers {
		return l, err
	}
	if l.peers, err = l.divide(starts, keys[o.partitionKeys:]); err != nil {
		return nil, err
	}
	if l.firstPeers, err = memory.Make[uint32](region, len(l.partitions)); err != nil {
		return nil, err
	}
	return l, q.EachBatch(len(l.partitions), func(_ *exec.Worker, from, to int) {
		group := l.peers.at(int(l.partitions[from]))
		for p := from; p < to; p++ {
			for l.peers[group] < l.partitions[p] {
				group++
			}
			l.firstPeers[p] = uint32(group)
		}
	})
}

// divide adds to starts the places at which one of the keys changes, and returns the runs between all the starts.
func (l *layout) divide(starts []bool, keys []*vector.Vector) (runs, error) {
	if len(starts) > 0 {
		starts[0] = true
	}
	err := l.query.EachBatch(len(starts), func(w *exec.Worker, from, to int) {
		a, first := w.Arena, max(from, 1)
		for _, key := range keys {
			values := a.Flat(a.View(key, l.positions[first-1:to]))
			changes := a.Compare(types.Distinct, a.Slice(values, 0, to-first), a.Slice(values, 1, to-first+1))
			kernel.Or(starts[first:to], starts[first:to], changes.Bools())
		}
	})
	if err != nil {
		return nil, err
	}
	return l.runsFrom(starts)
}

// runsFrom returns the runs that begin where starts is true.
func (l *layout) runsFrom(starts []bool) (runs, error) {
	q, counts := l.query, make([]int, exec.Morsels(len(starts)))
	err := q.EachBatch(len(starts), func(_ *exec.Worker, from, to int) {
		counts[from/exec.MorselRows] += kernel.Count(starts[from:to])
	})
	if err != nil {
		return nil, err
	}
	total := 0
	for morsel, count := range counts {
		counts[morsel], total = total, total+count
	}
	found, err := memory.Make[uint32](l.region, total+1)
	if err != nil {
		return nil, err
	}
	found[total] = uint32(len(starts))
	return found, q.EachBatch(len(starts), func(w *exec.Worker, from, to int) {
		places, next := kernel.Positions(vector.Scratch[uint32](w.Arena, to-from), starts[from:to], true), &counts[from/exec.MorselRows]
		kernel.Shift(found[*next:][:len(places)], places, uint32(from))
		*next += len(places)
	})
}

// collect runs numbered tasks in parallel, and returns the rows that they push, in order, as plain columns in region.
func collect(q *exec.Query, region *memory.Region, kinds []vector.Kind, tasks int, task func(*exec.Worker, int, exec.Consumer) error) (*vector.Batch, error) {
	rows := exec.NewRows(q, kinds)
	err := q.Parallel(tasks, func(w *exec.Worker, index int) error {
		w.Morsel = index
		return task(w, index, func(b *vector.Batch) error { return rows.Add(w, b) })
	})
	if err != nil {
		return nil, err
	}
	return rows.Concatenate(region)
}
