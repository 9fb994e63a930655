package datanode

import (
	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/join"
	"github.com/tenondb/tenon/internal/plan"
)

func (r *runner) join(n *plan.Join) (pipeline, error) {
	probe, _ := n.Sides()
	j, err := r.built(n)
	if err != nil {
		return pipeline{}, err
	}
	if j.OutputsNothing() {
		r.skip(probe)
		return from(exec.Batches{}), nil
	}
	rows, err := r.assembleUnlimited(probe)
	return rows.then(j), err
}

// built returns a join whose build has run, and publishes its runtime filters.
// In a recursive query, a build that no round changes serves them all.
func (r *runner) built(n *plan.Join) (*join.Join, error) {
	if j := r.lastingJoins[n]; j != nil {
		return j, nil
	}
	j, err := join.New(r.Query, n)
	if err != nil {
		return nil, err
	}
	_, build := n.Sides()
	if unchanging, ok := build.(*plan.Materialize); ok && j.IsReusable() {
		r.lastingJoins[n], build = j, unchanging.Input
	} else {
		r.onRelease(j.Close)
	}
	builder, err := j.Builder()
	if err != nil {
		return nil, err
	}
	if err := r.drainInto(build, builder); err != nil || j.OutputsNothing() {
		return j, err
	}
	for _, filter := range n.Filters {
		if r.keySets[filter.ID], err = j.KeySet(filter); err != nil {
			return nil, err
		}
	}
	return j, nil
}
