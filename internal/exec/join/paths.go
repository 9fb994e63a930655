package join

import (
	"errors"
	"slices"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// path is the lookup of a plan.JoinPath.
type path struct {
	*lookup
	// values computes what the lookup needs of a probe row after the join's keys: its own keys, then its bounds.
	values eval.List
}

// errNotComputable says that a path's key or bound fails on some build row, which the join's condition may never reach.
var errNotComputable = errors.New("an expression of a join path fails")

// buildLookups indexes the build for each path, or else for the join's own condition.
func (j *Join) buildLookups() error {
	for _, planned := range j.node.Paths {
		p, err := j.newPath(planned)
		if errors.Is(err, errNotComputable) {
			j.paths = nil
			break
		}
		if err != nil {
			return err
		}
		j.paths = append(j.paths, p)
	}
	if j.paths != nil {
		return nil
	}
	var err error
	j.only, err = j.plain()
	return err
}

// newPlainLookup returns the lookup that tries the join's condition on every pair with equal keys.
func (j *Join) newPlainLookup() (*lookup, error) {
	return j.newLookup(lookupSpec{keys: j.keys, build: j.build.keys, conditions: j.node.On, order: j.nearestOrder()})
}

// nearestOrder returns the order of a Nearest join's runs, or nil if there is none.
func (j *Join) nearestOrder() *runOrder {
	if len(j.node.Order) == 0 {
		return nil
	}
	return &runOrder{columns: plan.Map(j.node.Order, func(key plan.SortKey) *boundedColumn {
		return &boundedColumn{values: j.build.columns[plan.IndexOf(j.buildColumns(), key.Column)], order: key}
	})}
}

func (j *Join) newPath(planned plan.JoinPath) (p path, err error) {
	spec := lookupSpec{keys: slices.Concat(j.keys, planned.Keys), build: slices.Clone(j.build.keys), conditions: planned.Filter}
	values := keyExprs(planned.Keys, !j.node.BuildLeft)
	for _, e := range keyExprs(planned.Keys, j.node.BuildLeft) {
		column, err := j.computeColumn(e)
		if err != nil {
			return p, err
		}
		spec.build = append(spec.build, column)
	}
	if planned.Merge {
		spec.keys, spec.order = nil, j.mergeOrder()
	} else if spec.order, err = j.boundedOrder(planned.Bounds, len(spec.keys)); err != nil {
		return p, err
	}
	for _, b := range planned.Bounds {
		_, _, value := b.Sides(j.node.BuildLeft)
		values = append(values, value)
	}
	if p.values, err = eval.CompileList(values, j.probeColumns()); err != nil {
		return p, err
	}
	p.lookup, err = j.newLookup(spec)
	return p, err
}

// mergeOrder makes the build one run, sorted on its keys, in which each key is a band of no width.
func (j *Join) mergeOrder() *runOrder {
	o := &runOrder{walk: true}
	for i, key := range j.build.keys {
		o.columns = append(o.columns, &boundedColumn{values: key, bounds: []bound{{types.GreaterEqual, i}, {types.LessEqual, i}}})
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
		if plan.Equal(e, sortedOn) {
			o.columns[0].bounds = append(o.columns[0].bounds, bound{op, keys + i})
			continue
		}
		values, err := j.computeColumn(e)
		if err != nil {
			return nil, err
		}
		// The tree finds large keys, so a bound from above needs the ordinals reversed.
		o.second = &boundedColumn{values: values, order: plan.SortKey{Descending: op.Holds(-1)}, bounds: []bound{{op, keys + i}}}
	}
	return o, nil
}

// computeColumn returns an expression's value at each build position.
func (j *Join) computeColumn(e plan.Expr) (*vector.Vector, error) {
	if column, ok := e.(plan.Column); ok {
		return j.build.columns[plan.IndexOf(j.buildColumns(), column)], nil
	}
	compute, err := eval.Compile(e, j.buildColumns())
	if err != nil {
		return nil, err
	}
	a := vector.NewArena()
	defer a.Close()
	var source exec.Batches
	for morsel := range exec.Morsels(j.build.count) {
		from, to := exec.MorselRange(morsel, j.build.count)
		source = append(source, a.SliceBatch(&vector.Batch{Columns: j.build.columns}, 1+from, 1+to))
	}
	kinds := plan.Kinds([]plan.Expr{e})
	rows := exec.NewRows(j.query, kinds)
	project := eval.List{func(a *vector.Arena, b *vector.Batch) (*vector.Vector, error) {
		v, err := compute(a, b)
		if err != nil {
			return nil, errNotComputable
		}
		return v, nil
	}}
	if err := j.query.Run(exec.Pipeline{Source: source}.Then(project), rows); err != nil {
		rows.Discard()
		return nil, err
	}
	all, err := rows.Concatenate(j.region, noRow(a, rows, kinds, 0))
	if err != nil {
		return nil, err
	}
	return all.Columns[0], nil
}

// eachLookup gives search the lookups that together find each of a batch's matches once.
func (p *prober) eachLookup(in probeBatch, search func(*lookup, probeBatch) error) error {
	if p.only != nil {
		return search(p.only, in)
	}
	inputs := make([]probeBatch, len(p.paths))
	for i, path := range p.paths {
		values, err := path.values.Eval(p.worker.Arena, in.Batch)
		if err != nil {
			plain, err := p.plain()
			if err != nil {
				return err
			}
			return search(plain, in)
		}
		inputs[i] = probeBatch{in.Batch, slices.Concat(in.keys, values)}
	}
	for i, path := range p.paths {
		if err := search(path.lookup, inputs[i]); err != nil {
			return err
		}
	}
	return nil
}
