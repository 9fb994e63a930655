package datanode

import (
	"slices"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/plan"
)

// branch assembles a branch with the columns of its parent.
func (r *runner) branch(b plan.Branch) (pipeline, error) {
	rows, err := r.assembleUnlimited(b.Input)
	if err != nil || slices.Equal(b.Input.Output(), b.Sources) {
		return rows, err
	}
	exprs, err := eval.CompileList(plan.Exprs(b.Sources), b.Input.Output())
	return rows.then(exprs), err
}

// append assembles each branch only when the one before it has ended and been freed.
func (r *runner) append(n *plan.Append) pipeline {
	r.onRelease(func() { r.skip(n) })
	return fromParts(func(read func(exec.Pipeline) error) error {
		for _, b := range n.Branches {
			if err := r.complete(func() (pipeline, error) { return r.branch(b) }, read); err != nil {
				return err
			}
		}
		return nil
	})
}
