package datanode

import (
	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/aggregate"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/vector"
)

// recursive outputs each round before it computes the next, so that a limit can end an endless one.
func (r *runner) recursive(n *plan.Recursive) pipeline {
	r.onRelease(func() { r.skip(n) })
	return fromParts(func(read func(exec.Pipeline) error) error {
		var filters []exec.Operator
		if n.Distinct {
			seen := aggregate.NewSeen(r.Query, plan.Kinds(n.Columns))
			defer seen.Close()
			filters = append(filters, unseen{seen})
		}
		last := r.Query.Memory.Child()
		defer func() { last.Drop() }()
		for source := n.First; ; source = n.Step {
			region := r.Query.Memory.Child()
			rows, err := r.round(source, filters, region)
			last.Drop()
			if last = region; err != nil || len(rows) == 0 {
				return err
			}
			if err := read(exec.Pipeline{Source: rows}); err != nil {
				return err
			}
			r.shared[n.ID] = kept{n.Columns, func() (exec.Batches, error) { return rows, nil }}
		}
	})
}

func (r *runner) round(source plan.Branch, filters []exec.Operator, region *memory.Region) (rows exec.Batches, err error) {
	err = r.complete(func() (pipeline, error) {
		p, err := r.branch(source)
		return p.inOrder(), err
	}, func(p exec.Pipeline) error {
		rows, err = r.Query.Materialize(p.Then(filters...), region)
		return err
	})
	return rows, err
}

// materialized returns the rows of a part of a step that no round changes.
func (r *runner) materialized(n *plan.Materialize) (_ exec.Batches, err error) {
	rows, done := r.lastingRows[n]
	if !done {
		rows, err = r.collect(n.Input, r.Query.Memory)
		r.lastingRows[n] = rows
	}
	return rows, err
}

// unseen passes the rows that no earlier round has output. It must follow exec.InOrder.
type unseen struct{ *aggregate.Seen }

func (u unseen) Open(w *exec.Worker, next exec.Consumer) (exec.Consumer, error) {
	return func(b *vector.Batch) error {
		fresh, err := u.Fresh(w, b)
		if err != nil {
			return err
		}
		return w.PushRows(b, fresh, next)
	}, nil
}
