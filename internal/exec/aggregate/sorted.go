package aggregate

import (
	"bytes"
	"slices"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/sort"
	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// sortedRows is a feed's rows, sorted on the aggregation's keys and then in the feed's order. Ties keep the order
// of their morsels. A place is an index into positions.
type sortedRows struct {
	feed *feed
	// keys, values and order are plain, but for the feed's values that it does not store: those have one row.
	keys, values, order []*vector.Vector
	positions           []uint32
	// continues says whether each place is in the same group as the one before it.
	continues []bool
}

// foldSorted sorts a feed's rows and folds them. One worker takes all of a group, so no merge can change its order.
func (g *Aggregation) foldSorted(f *feed) error {
	q := g.groups.query
	region := q.Memory.Child()
	defer region.Drop()
	s, err := sortFeed(q, region, f, len(g.keys))
	if err != nil {
		return err
	}
	rows, size := len(s.positions), cachedGroups*q.BatchRows
	return q.Parallel((rows+size-1)/size, func(w *exec.Worker, task int) error {
		end := min((task+1)*size, rows)
		from := s.nextGroup(task*size, end)
		if from == end {
			return nil
		}
		if f.withinGroup {
			return g.pickFromGroups(w, s, from, s.nextGroup(end, rows))
		}
		return g.foldInOrder(w, s, from, s.nextGroup(end, rows))
	})
}

func sortFeed(q *exec.Query, region *memory.Region, f *feed, keys int) (*sortedRows, error) {
	all, err := f.rows.Concatenate(region)
	if err != nil {
		return nil, err
	}
	s, stored := &sortedRows{feed: f, keys: all.Columns[:keys]}, all.Columns[keys:]
	for i, e := range f.exprs {
		if !f.stores(i) {
			s.values = append(s.values, vector.FromValues(e.Type(), e.(*plan.Const).Value))
		} else {
			s.values, stored = append(s.values, stored[0]), stored[1:]
		}
	}
	directions := make([]plan.SortKey, keys)
	for i, o := range f.order {
		if value := f.orderValues[i]; f.stores(value) {
			s.order = append(s.order, s.values[value])
			directions = append(directions, plan.SortKey{Descending: o.Descending, NullsFirst: o.NullsFirst})
		}
	}
	if s.positions, err = memory.Make[uint32](region, all.Rows); err != nil || all.Rows == 0 {
		return s, err
	}
	if s.continues, err = memory.Make[bool](region, all.Rows); err != nil {
		return nil, err
	}
	if err := sort.Positions(q, s.positions, slices.Concat(s.keys, s.order), directions); err != nil {
		return nil, err
	}
	return s, q.EachBatch(all.Rows, func(w *exec.Worker, from, to int) {
		copy(s.continues[from:to], s.repeats(w.Arena, s.keys, from, to))
	})
}

// repeats says of a range of places whether each agrees with the one before it on all the columns.
func (s *sortedRows) repeats(a *vector.Arena, columns []*vector.Vector, from, to int) []bool {
	all, first := vector.Zeroed[bool](a, to-from), max(from, 1)
	same := all[first-from:]
	if len(same) == 0 {
		return all
	}
	kernel.Fill(same, true)
	for _, column := range columns {
		these, previous := a.View(column, s.positions[first:to]), a.View(column, s.positions[first-1:to-1])
		kernel.And(same, same, a.Compare(types.NotDistinct, a.Flat(these), a.Flat(previous)).Bools())
	}
	return all
}

// nextGroup returns the first place in a range at which a group starts, or the range's end.
func (s *sortedRows) nextGroup(from, to int) int {
	if i := bytes.IndexByte(kernel.Cast[byte](s.continues[from:to]), 0); i >= 0 {
		return from + i
	}
	return to
}

// valuesAt returns the feed's values in some rows.
func (s *sortedRows) valuesAt(a *vector.Arena, rows []uint32) []*vector.Vector {
	values := a.Vectors(len(s.values))
	for i, v := range s.values {
		if s.feed.stores(i) {
			values[i] = a.View(v, rows)
		} else {
			values[i] = a.Repeat(v, len(rows))
		}
	}
	return values
}

// groupsAt returns the group of some rows in the worker's table.
func (g *Aggregation) groupsAt(w *exec.Worker, s *sortedRows, rows []uint32) ([]uint32, error) {
	keys := w.Arena.Vectors(len(s.keys))
	w.Arena.ViewAll(keys, s.keys, rows)
	return g.groups.tableOf(w).assign(w, len(rows), keys)
}

// foldInOrder folds a range of places that is whole groups.
func (g *Aggregation) foldInOrder(w *exec.Worker, s *sortedRows, first, end int) error {
	return w.Emit(end-first, nil, func(from, to int) (*vector.Batch, error) {
		a, from, to := w.Arena, first+from, first+to
		rows := s.positions[from:to]
		if s.feed.distinct {
			repeats := s.repeats(a, s.order, from, to)
			kernel.And(repeats, repeats, s.continues[from:to])
			fresh := kernel.Positions(vector.Scratch[uint32](a, len(rows)), repeats, false)
			kernel.Gather(fresh, rows, fresh)
			if rows = fresh; len(rows) == 0 {
				return nil, nil
			}
		}
		groups, err := g.groupsAt(w, s, rows)
		if err != nil {
			return nil, err
		}
		return nil, g.fold(w, s.feed, len(rows), groups, s.valuesAt(a, rows))
	})
}

// pickFromGroups computes the ordered-set aggregates of a range of places that is whole groups.
func (g *Aggregation) pickFromGroups(w *exec.Worker, s *sortedRows, from, to int) error {
	starts := vector.Scratch[int](w.Arena, w.BatchRows+1)
	for from < to {
		for starts = append(starts[:0], from); from < to && len(starts) <= w.BatchRows; starts = append(starts, from) {
			from = s.nextGroup(from+1, to)
		}
		if err := g.pick(w, s, starts); err != nil {
			return err
		}
	}
	return nil
}

// pick computes the ordered-set aggregates of a batch of groups, which lie between successive starts.
func (g *Aggregation) pick(w *exec.Worker, s *sortedRows, starts []int) error {
	a := w.Arena
	defer a.Release(a.Mark())
	firstRows := vector.Scratch[uint32](a, len(starts)-1)
	for i := range firstRows {
		firstRows[i] = s.positions[starts[i]]
	}
	groups, err := g.groupsAt(w, s, firstRows)
	if err != nil {
		return err
	}
	direct := s.valuesAt(a, firstRows)
	for _, r := range s.feed.routes {
		sorted := function.SortedGroups{
			Values: s.values[r.args[len(r.args)-1]], Positions: s.positions, Starts: starts,
			Ties: func(from, to int) []bool { return s.repeats(a, s.order, from, to) },
		}
		if len(r.args) > 1 {
			sorted.Direct = a.Flat(direct[r.args[0]])
		}
		in := function.FoldInput{Rows: len(firstRows), Groups: groups}
		if in.Values, err = r.picker.Pick(a, sorted); err != nil {
			return err
		}
		if err := g.groups.tableOf(w).accumulators[r.fold].Update(a, in); err != nil {
			return err
		}
	}
	return nil
}
