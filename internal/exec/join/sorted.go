package join

import (
	"slices"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/sort"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// runOrder keeps each run sorted, so that the rows which satisfy inequalities are a range of it that a search finds.
//
//	run of one key   lo:  2  3  5  8  9 14      t between lo and hi, for t = 8:
//	                 hi:  4 20  6  9 11 15      the sorted column leaves lo <= 8,
//	                         ▲     ▲            and the tree finds those of them with hi >= 8
type runOrder struct {
	// columns are the sort keys. One that follows a column with bounds has bounds only if those pin a single value.
	columns []*boundedColumn
	// second, which may be nil, has one bound and is searched through tree.
	second *boundedColumn
	tree   *tree
	// directory serves the first search of each run, unless that is a walk.
	directory *kernel.Directory
	// walk says that probe rows arrive in the order of the columns.
	walk bool
	// asConditions, unless the order itself matters, does the bounds' work in the join filter. Short runs use that.
	asConditions []plan.Expr
}

// boundedColumn is a build column and the inequalities on it.
type boundedColumn struct {
	values *vector.Vector
	order  plan.SortKey
	bounds []bound

	ordinals *ordinals
	keys     []int64 // the ordinals of links.positions, and a Window to spare
}

// bound is "column op value", with the value among a probe batch's keys.
type bound struct {
	op    types.Comparison
	value int
}

func (b bound) isStrict() bool { return !b.op.Holds(0) }

// isOptional reports whether the runs may be left unsorted.
func (o *runOrder) isOptional() bool { return o.asConditions != nil }

// cut returns where the bound falls for the rows of some runs, and whether it admits what comes from there on
// or what comes before.
func (c *boundedColumn) cut(a *vector.Arena, b bound, in probeBatch, rows []uint32) (_ cuts, admitsLater bool) {
	value := in.keys[b.value]
	if len(rows) < in.Rows {
		value = a.View(value, rows)
	}
	admitsLater = b.op.IsUpperBound() == c.order.Descending
	// The cut falls after rows equal to the value if they are left out of what follows it, or belong to what precedes it.
	afterEquals := admitsLater == b.isStrict()
	return c.ordinals.cut(a, value, afterEquals), admitsLater
}

func (o *runOrder) bounded() []*boundedColumn {
	return slices.DeleteFunc(append(slices.Clone(o.columns), o.second), func(c *boundedColumn) bool { return c == nil || len(c.bounds) == 0 })
}

// sortRuns fills in the positions of links, whose starts are known, and lays the searched columns out beside them.
func (j *Join) sortRuns(o *runOrder, l *links, heads []uint32) error {
	// Sorting on its run's start first moves a row into its run. Rows that are in none go last.
	total := l.starts[len(l.starts)-1]
	l.ascending = false
	runStarts, err := memory.Make[int64](j.region, len(heads))
	if err != nil {
		return err
	}
	defer memory.Free(j.region, runStarts)
	l.starts[0] = total
	err = j.query.EachBatch(len(heads), func(_ *exec.Worker, from, to int) {
		kernel.GatherConverted(runStarts[from:to], l.starts, heads[from:to])
	})
	l.starts[0] = 0
	if err != nil {
		return err
	}
	columns, order := []*vector.Vector{vector.Wrap(vector.Int, runStarts)}, []plan.SortKey{{}}
	columns[0].Bounds = vector.Bounds{Max: int64(total)}
	for _, c := range o.columns {
		columns, order = append(columns, c.values), append(order, c.order)
	}
	if err := sort.Positions(j.query, l.positions[:len(heads)], columns, order); err != nil {
		return err
	}
	for _, c := range o.bounded() {
		if err := j.layOut(c, l.positions[:total]); err != nil {
			return err
		}
	}
	if first := o.columns[0]; len(first.bounds) > 0 && !o.walk {
		if o.directory, err = j.newDirectory(first.keys[:total], l); err != nil {
			return err
		}
	}
	if o.second != nil {
		o.tree, err = j.newTree(o.second.keys[:total], l)
	}
	return err
}

func (j *Join) layOut(c *boundedColumn, positions []uint32) (err error) {
	if c.ordinals, err = j.newOrdinals(c.values, c.order.Descending); err != nil {
		return err
	}
	if c.keys, err = memory.Make[int64](j.region, len(positions)+kernel.Window); err != nil {
		return err
	}
	return j.query.EachBatch(len(positions), func(w *exec.Worker, from, to int) { c.ordinals.read(w.Arena, c.keys[from:to], positions[from:to]) })
}

func (j *Join) newDirectory(keys []int64, l *links) (*kernel.Directory, error) {
	entries, err := memory.Make[uint32](j.region, kernel.DirectoryEntries(len(keys)))
	if err != nil {
		return nil, err
	}
	directory := kernel.NewDirectory(entries, keys)
	return directory, j.query.EachBatch(len(keys), func(_ *exec.Worker, from, to int) {
		l.eachRun(uint32(from), uint32(to), func(start, end uint32) {
			directory.Fill(keys, start, end, max(start, uint32(from)), min(end, uint32(to)))
		})
	})
}
