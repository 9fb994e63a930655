package join

import (
	"slices"
	"sync"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// doubts finds the pairs for which IN is NULL. One of the two rows has a NULL among the compared values, so the
// pair cannot be found by hashing those. Two more lookups on the other keys alone cover the two cases:
//
//	any probe row          against the build rows with a NULL
//	probe row with a NULL  against all build rows
//
// A search stops at the first such pair, so a plain NOT IN costs only one more array lookup per row.
type doubts struct {
	keys     int     // how many keys precede the compared values
	withNull *lookup // nil if the build has no NULL
	all      func() (*lookup, error)
	doubted  *tracker // nil unless the left side is the build
}

func (j *Join) newDoubts() (*doubts, error) {
	d := &doubts{keys: len(j.node.Keys)}
	conditions := slices.Clone(j.node.On)
	if len(j.node.In) > 1 {
		// With one column the NULL settles it. With more, another may still differ.
		for _, compared := range j.node.In {
			conditions = append(conditions, &plan.Compare{Op: types.Distinct, Left: compared.Condition(), Right: &plan.Const{Value: types.NewBool(false)}})
		}
	}
	all := lookupSpec{keys: j.keys[:d.keys], build: j.build.keys, conditions: conditions}
	d.all = sync.OnceValues(func() (*lookup, error) { return j.newLookup(all) })
	var err error
	if j.build.count > 0 && slices.ContainsFunc(j.build.keys[d.keys:], (*vector.Vector).MayHaveNulls) {
		withNull := all
		withNull.only = func(a *vector.Arena, from, to int) []bool { return d.hasNull(a, slice(a, j.build.keys, from, to)) }
		if d.withNull, err = j.newLookup(withNull); err != nil {
			return nil, err
		}
	}
	if j.node.BuildLeft {
		d.doubted, err = newTracker(j.region, j.build.count)
	}
	return d, err
}

// hasNull returns which rows have a NULL among the compared values.
func (d *doubts) hasNull(a *vector.Arena, keys []*vector.Vector) []bool {
	nulls := vector.Zeroed[bool](a, keys[d.keys].Len())
	for _, compared := range keys[d.keys:] {
		nulls = a.EitherNull(nulls, a.Nulls(compared))
	}
	return nulls
}

// eachSearch gives search each lookup with the probe rows to try on it, and where those are in the batch (nil for all).
func (d *doubts) eachSearch(a *vector.Arena, in probeBatch, search func(l *lookup, subset probeBatch, rows []uint32) error) error {
	if d.withNull != nil {
		if err := search(d.withNull, in, nil); err != nil {
			return err
		}
	}
	rows := kernel.Positions(vector.Scratch[uint32](a, in.Rows), d.hasNull(a, in.keys), true)
	if len(rows) == 0 {
		return nil
	}
	all, err := d.all()
	if err != nil {
		return err
	}
	keys := a.Vectors(len(in.keys))
	a.ViewAll(keys, in.keys, rows)
	return search(all, probeBatch{Batch: a.Select(in.Batch, rows), keys: keys}, rows)
}
