package aggregate

import (
	"math"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/vector"
)

// table is groups numbered in the order of their arrival. One worker at a time may change it.
//
// The keys are the truth. The cache and the index are two ways to find one, and each catches up with the groups that
// the other has added only when it is next used: keys that stay within the cache's ranges are never hashed.
type table struct {
	region       *memory.Region
	groups       int
	keys         []*vector.Builder
	ranges       []vector.Bounds // of each key's values so far, if it is an integer or a boolean
	accumulators []function.Accumulator

	finders *memory.Region // holds the cache and the index
	cache   cache
	index   index
}

// maxGroups leaves a group's number a spare bit, and the index a slot for every hash tag.
const maxGroups = 1<<31 - 2*vector.MaxRows

// noValues is the bounds that a union leaves unchanged.
var noValues = vector.Bounds{Min: math.MaxInt64, Max: math.MinInt64}

func newTable(region *memory.Region, kinds []vector.Kind, folds []function.Fold) *table {
	t := &table{region: region, finders: region.Child()}
	for _, kind := range kinds {
		t.keys, t.ranges = append(t.keys, vector.NewBuilder(region, kind)), append(t.ranges, noValues)
	}
	for _, fold := range folds {
		t.accumulators = append(t.accumulators, fold.NewAccumulator(region))
	}
	return t
}

// assign returns the group of each row, adding those that are new. With no keys there is one group, and it returns nil.
func (t *table) assign(w *exec.Worker, rows int, keys []*vector.Vector) (groups []uint32, err error) {
	had, b := t.groups, w.Arena.Batch(rows, 0)
	if b.Columns = keys; len(keys) == 0 {
		t.groups = 1
	} else if groups, err = t.cache.find(w, t, b); err != nil {
		return nil, err
	}
	if t.groups > had {
		for _, accumulator := range t.accumulators {
			if err := accumulator.Grow(t.groups); err != nil {
				return nil, err
			}
		}
	}
	return groups, nil
}

// add makes a group of each of the given rows of keys, which are in ascending order.
func (t *table) add(a *vector.Arena, keys *vector.Batch, rows []uint32) error {
	if len(rows) == 0 {
		return nil
	}
	if t.groups += len(rows); t.groups > maxGroups {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "one worker cannot hold more than 2 billion groups")
	}
	for i, v := range narrow(a, keys, rows).Columns {
		v = a.Alias(a.Flat(v))
		if hasRange(v) {
			var some bool
			if v.Bounds, some = a.Measure(a.Ordered(v)); some {
				t.ranges[i] = t.ranges[i].Union(v.Bounds)
			}
		}
		if err := t.keys[i].Append(a, v); err != nil {
			return err
		}
	}
	return nil
}

func hasRange(v *vector.Vector) bool { return v.Kind == vector.Int || v.Kind == vector.Bool }

// narrow returns the given rows of b, which are in ascending order.
func narrow(a *vector.Arena, b *vector.Batch, rows []uint32) *vector.Batch {
	if len(rows) == b.Rows {
		return b
	}
	return a.Select(b, rows)
}

// seal frees what only finds groups. None can be added afterwards.
func (t *table) seal() {
	t.finders.Drop()
	t.cache, t.index = cache{}, index{}
}

// keysOf returns the keys of a range of groups.
func (t *table) keysOf(a *vector.Arena, from, to int) *vector.Batch {
	b := a.Batch(to-from, len(t.keys))
	for i, key := range t.keys {
		b.Columns[i] = a.Slice(key.Vector(), from, to)
	}
	return b
}

// rows returns the keys and the state of a range of groups.
func (t *table) rows(a *vector.Arena, from, to int) (b *vector.Batch, err error) {
	b = a.Batch(to-from, len(t.keys)+len(t.accumulators))
	state := b.Columns[copy(b.Columns, t.keysOf(a, from, to).Columns):]
	for i, accumulator := range t.accumulators {
		if state[i], err = accumulator.State(a, from, to); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (t *table) emit(w *exec.Worker, first, end int, next exec.Consumer) error {
	return w.Emit(end-first, next, func(from, to int) (*vector.Batch, error) { return t.rows(w.Arena, first+from, first+to) })
}

// merger returns the consumer that merges another table's rows into t.
func (t *table) merger(w *exec.Worker) exec.Consumer {
	return func(b *vector.Batch) error {
		groups, err := t.assign(w, b.Rows, b.Columns[:len(t.keys)])
		for i := 0; i < len(t.accumulators) && err == nil; i++ {
			err = t.accumulators[i].Merge(w.Arena, function.FoldInput{Rows: b.Rows, Groups: groups, Values: b.Columns[len(t.keys)+i]})
		}
		return err
	}
}

// catchUp visits the keys of the groups from first on, a batch at a time, with the number of each batch's first.
func (t *table) catchUp(w *exec.Worker, first int, visit func(first int, keys *vector.Batch)) error {
	for ; first < t.groups; first += vector.MaxRows {
		if err := w.Interrupted(); err != nil {
			return err
		}
		mark := w.Arena.Mark()
		visit(first, t.keysOf(w.Arena, first, min(first+vector.MaxRows, t.groups)))
		w.Arena.Release(mark)
	}
	return nil
}
