package join

import (
	"slices"
	"sync"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/vector"
)

// buildRows is the build side, each column in one piece and indexed by position.
type buildRows struct {
	count   int
	columns []*vector.Vector
	keys    []*vector.Vector

	// failed is true where an expression of a path fails, and nil if none does.
	failed  []bool
	failing sync.Mutex
}

func (r *buildRows) noteFailure(region *memory.Region, position int) (err error) {
	r.failing.Lock()
	defer r.failing.Unlock()
	if r.failed == nil {
		if r.failed, err = memory.MakeZeroed[bool](region, r.count+1); err != nil {
			return err
		}
	}
	r.failed[position] = true
	return nil
}

// eachBatch visits the positions from 1 to count in parallel, a batch's worth at a time.
func (r *buildRows) eachBatch(q *exec.Query, visit func(w *exec.Worker, from, to int)) error {
	return q.EachBatch(r.count, func(w *exec.Worker, from, to int) { visit(w, 1+from, 1+to) })
}

// slice returns some positions of each column.
func slice(a *vector.Arena, columns []*vector.Vector, from, to int) []*vector.Vector {
	return a.SliceBatch(&vector.Batch{Columns: columns}, from, to).Columns
}

// builder is the sink that collects the build side.
type builder struct {
	join *Join
	// stored computes the input's columns, followed by any key that is not one of them.
	stored   eval.List
	kinds    []vector.Kind
	columns  int
	keySlots []int
	rows     *exec.Rows
}

// Builder returns the sink for the build side.
func (j *Join) Builder() (exec.Sink, error) {
	_, input := j.node.Sides()
	stored := plan.Exprs(input.Output())
	b := &builder{join: j, columns: len(stored)}
	for _, key := range keyExprs(j.keys, j.node.BuildLeft) {
		slot := slices.IndexFunc(stored, func(e plan.Expr) bool { return plan.Equal(e, key) })
		if slot < 0 {
			slot, stored = len(stored), append(stored, key)
		}
		b.keySlots = append(b.keySlots, slot)
	}
	b.kinds = plan.Kinds(stored)
	b.rows = exec.NewRows(j.query, b.kinds)
	var err error
	b.stored, err = eval.CompileList(stored, input.Output())
	return b, err
}

func (b *builder) Open(w *exec.Worker) (exec.Consumer, error) {
	keep, err := b.rows.Open(w)
	if err != nil {
		return nil, err
	}
	return b.stored.Open(w, keep)
}

func (b *builder) Finish() error {
	j := b.join
	a := vector.NewArena()
	defer a.Close()
	padded := 0
	if j.preservesProbe() && !j.isExistence() {
		padded = b.columns
	}
	all, err := b.rows.Concatenate(j.rowMemory, noRow(a, b.rows, b.kinds, padded))
	if err != nil {
		return err
	}
	j.build = buildRows{
		count:   all.Rows - 1,
		columns: plan.Map(all.Columns[:b.columns], func(v *vector.Vector) *vector.Vector { return v.Published(j.rowMemory) }),
		keys:    plan.Map(b.keySlots, func(slot int) *vector.Vector { return all.Columns[slot] }),
	}
	if err := j.buildLookups(); err != nil {
		return err
	}
	if j.preservesBuild() {
		if j.matched, err = newTracker(j.region, j.build.count); err != nil {
			return err
		}
	}
	switch {
	case len(j.node.In) > 0:
		j.doubts, err = j.newDoubts()
	case j.node.Kind == plan.Nearest:
		j.nearest, err = j.newNearest()
	}
	return err
}

// noRow returns what position 0 holds: NULL in the first, padded columns. Nothing reads it in the others,
// so they get a copy of a real row, which spares them a NULL mask.
func noRow(a *vector.Arena, rows *exec.Rows, kinds []vector.Kind, padded int) *vector.Batch {
	row, some := a.Batch(1, len(kinds)), rows.Any()
	for i, kind := range kinds {
		if some == nil || i < padded {
			row.Columns[i] = a.AllNull(kind, 1)
		} else {
			row.Columns[i] = a.Slice(some.Columns[i], 0, 1)
		}
	}
	return row
}
