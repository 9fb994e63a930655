package eval

import (
	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/vector"
)

// Filter is conditions that must all be true. Each sees only the rows that passed those before it.
// It is also the operator that passes on those rows.
type Filter List

// CompileFilter compiles each condition.
func CompileFilter(conditions []plan.Expr, input []plan.Column) (Filter, error) {
	list, err := CompileList(conditions, input)
	return Filter(list), err
}

// Select returns the rows of b that pass, in order.
func (f Filter) Select(a *vector.Arena, b *vector.Batch) ([]uint32, error) {
	if len(f) == 0 {
		return everyRow(a, b).positions, nil
	}
	condition, err := f[0](a, b)
	if err != nil {
		return nil, err
	}
	passed := a.True(condition)
	switch {
	case len(f) == 1 || len(passed) == 0:
		return passed, nil
	case len(passed) == b.Rows:
		return f[1:].Select(a, b)
	}
	survivors, err := f[1:].Select(a, a.Select(b, passed))
	kernel.Gather(survivors, passed, survivors)
	return survivors, err
}

// Open implements exec.Operator.
func (f Filter) Open(w *exec.Worker, next exec.Consumer) (exec.Consumer, error) {
	return func(b *vector.Batch) error {
		passed, err := f.Select(w.Arena, b)
		if err != nil {
			return err
		}
		return w.PushRows(b, passed, next)
	}, nil
}

// Open implements exec.Operator: a list is also the projection that outputs its values.
func (l List) Open(w *exec.Worker, next exec.Consumer) (exec.Consumer, error) {
	return func(b *vector.Batch) (err error) {
		projected := w.Arena.Batch(b.Rows, 0)
		if projected.Columns, err = l.Eval(w.Arena, b); err != nil {
			return err
		}
		return next(projected)
	}, nil
}
