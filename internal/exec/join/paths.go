package join

import (
	"slices"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// path is the lookup of a plan.JoinPath.
//
// A row for which some path's key or bound fails takes no path. It is tried against the join's own condition,
// which may never reach that expression.
type path struct {
	*lookup
	// values computes what the lookup needs of a probe row after the join's keys: its own keys, then its bounds.
	values eval.List
}

// buildLookups indexes the build for each path, or else for the join's own condition.
func (j *Join) buildLookups() error {
	var specs []lookupSpec
	for _, planned := range j.node.Paths {
		spec, values, err := j.pathSpec(planned)
		if err != nil {
			return err
		}
		specs, j.paths = append(specs, spec), append(j.paths, path{values: values})
	}
	// Two lookups would not give a row's matches in one order.
	if len(specs) == 0 || j.build.failed != nil && j.stopsEarly() {
		var err error
		j.paths = nil
		j.only, err = j.plain()
		return err
	}
	if j.build.failed != nil {
		for i := range specs {
			specs[i].only = j.build.whereFailed(false)
		}
		rest := j.plainSpec()
		rest.only = j.build.whereFailed(true)
		specs, j.paths = append(specs, rest), append(j.paths, path{})
	}
	for i, spec := range specs {
		var err error
		if j.paths[i].lookup, err = j.newLookup(spec); err != nil {
			return err
		}
	}
	return nil
}

// plainSpec tries the join's condition on every pair with equal keys.
func (j *Join) plainSpec() lookupSpec {
	return lookupSpec{keys: j.keys, build: j.build.keys, conditions: j.node.On, order: j.nearestOrder()}
}

func (j *Join) pathSpec(planned plan.JoinPath) (spec lookupSpec, values eval.List, err error) {
	spec = lookupSpec{keys: slices.Concat(j.keys, planned.Keys), build: slices.Clone(j.build.keys), conditions: planned.Filter}
	for _, e := range keyExprs(planned.Keys, j.node.BuildLeft) {
		column, err := j.computeColumn(e)
		if err != nil {
			return spec, nil, err
		}
		spec.build = append(spec.build, column)
	}
	if spec.order, err = j.boundedOrder(planned.Bounds, len(spec.keys)); err != nil {
		return spec, nil, err
	}
	if planned.Merge {
		spec.keys, spec.order = nil, j.mergeOrder(spec.order)
	}
	probe := keyExprs(planned.Keys, !j.node.BuildLeft)
	for _, b := range planned.Bounds {
		_, _, value := b.Sides(j.node.BuildLeft)
		probe = append(probe, value)
	}
	values, err = eval.CompileList(probe, j.probeColumns())
	return spec, values, err
}

// mergeOrder makes the build one run, sorted on its keys, in which each key is a band of no width.
// Rows with equal keys are in the order within, which may be nil.
func (j *Join) mergeOrder(within *runOrder) *runOrder {
	o := &runOrder{walk: true}
	for i, key := range j.build.keys {
		o.columns = append(o.columns, &boundedColumn{values: key, bounds: []bound{{types.GreaterEqual, i}, {types.LessEqual, i}}})
	}
	if within != nil {
		o.columns, o.second = append(o.columns, within.columns...), within.second
	}
	return o
}

// boundedOrder returns the order that serves the bounds, whose values follow so many keys in a probe batch.
func (j *Join) boundedOrder(bounds []plan.JoinBound, keys int) (*runOrder, error) {
	o := j.nearestOrder()
	if len(bounds) == 0 {
		return o, nil
	}
	sortedOn, _, _ := bounds[0].Sides(j.node.BuildLeft)
	if o != nil {
		sortedOn = j.node.Order[0].Column
	} else {
		values, err := j.computeColumn(sortedOn)
		if err != nil {
			return nil, err
		}
		o = &runOrder{columns: []*boundedColumn{{values: values}}, asConditions: plan.Map(bounds, plan.JoinBound.Condition)}
	}
	for i, planned := range bounds {
		e, op, _ := planned.Sides(j.node.BuildLeft)
		b := bound{op, keys + i}
		if plan.Equal(e, sortedOn) {
			o.columns[0].bounds = append(o.columns[0].bounds, b)
			continue
		}
		values, err := j.computeColumn(e)
		if err != nil {
			return nil, err
		}
		// The tree finds large keys, so an upper bound needs the ordinals reversed.
		o.second = &boundedColumn{values: values, order: plan.SortKey{Descending: b.op.IsUpperBound()}, bounds: []bound{b}}
	}
	return o, nil
}

// computeColumn returns an expression's value at each build position. A row on which it fails gets NULL, and is noted.
func (j *Join) computeColumn(e plan.Expr) (*vector.Vector, error) {
	if column, ok := e.(plan.Column); ok {
		return j.buildColumn(column), nil
	}
	compute, err := eval.Compile(e, j.buildColumns())
	if err != nil {
		return nil, err
	}
	kinds := plan.Kinds([]plan.Expr{e})
	rows := exec.NewRows(j.query, kinds)
	var add func(w *exec.Worker, from, to int) error
	add = func(w *exec.Worker, from, to int) error {
		a := w.Arena
		defer a.Release(a.Mark())
		v, failure := compute(a, a.SliceBatch(&vector.Batch{Columns: j.build.columns}, from, to))
		switch middle := (from + to) / 2; {
		case failure != nil && middle > from:
			if err := add(w, from, middle); err != nil {
				return err
			}
			return add(w, middle, to)
		case failure != nil:
			if err := j.build.noteFailure(j.region, from); err != nil {
				return err
			}
			v = a.AllNull(kinds[0], 1)
		}
		return rows.Add(w, &vector.Batch{Rows: to - from, Columns: []*vector.Vector{v}})
	}
	err = j.query.Parallel(exec.Morsels(j.build.count), func(w *exec.Worker, morsel int) error {
		w.Morsel = morsel
		return w.EmitMorsel(morsel, j.build.count, nil, func(from, to int) (*vector.Batch, error) { return nil, add(w, 1+from, 1+to) })
	})
	if err != nil {
		return nil, err
	}
	a := vector.NewArena()
	defer a.Close()
	all, err := rows.Concatenate(j.region, noRow(a, rows, kinds, 0))
	if err != nil {
		return nil, err
	}
	return all.Columns[0], nil
}

// whereFailed picks the rows on which an expression of a path failed, or the others.
func (r *buildRows) whereFailed(failed bool) func(a *vector.Arena, from, to int) []bool {
	return func(a *vector.Arena, from, to int) []bool {
		if failed {
			return r.failed[from:to]
		}
		others := vector.Scratch[bool](a, to-from)
		kernel.Not(others, r.failed[from:to])
		return others
	}
}

// withPathValues adds to a batch what each path needs of it, and reports whether that could be computed.
func (j *Join) withPathValues(a *vector.Arena, in probeBatch) (probeBatch, bool) {
	for _, path := range j.paths {
		values, err := path.values.Eval(a, in.Batch)
		if err != nil {
			return probeBatch{Batch: in.Batch, keys: in.keys}, false
		}
		in.paths = append(in.paths, slices.Concat(in.keys, values))
	}
	return in, true
}

// eachLookup gives search the lookups that together find each of a batch's matches once.
func (j *Join) eachLookup(in probeBatch, search func(*lookup, probeBatch) error) error {
	if in.paths == nil {
		plain, err := j.plain()
		if err != nil {
			return err
		}
		return search(plain, in)
	}
	for i, path := range j.paths {
		if err := search(path.lookup, probeBatch{Batch: in.Batch, keys: in.paths[i]}); err != nil {
			return err
		}
	}
	return nil
}
