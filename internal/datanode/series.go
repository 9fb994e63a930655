package datanode

import (
	"math"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// series returns the source of generate_series.
func series(n *plan.Series) (exec.Source, error) {
	var args [3]types.Value
	for i, e := range n.Exprs() {
		var err error
		if args[i], err = eval.Constant(e); err != nil || args[i].Null {
			return exec.Batches{}, err
		}
	}
	start, stop, step := args[0], args[1], args[2]
	direction := signOf(step)
	if direction == 0 {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "step size cannot equal zero")
	}
	if n.Column.T.ID.IsInteger() {
		return newEvenSeries(start.Int, stop.Int, step.Int), nil
	}
	if span := step.Interval.Span(); step.Type.ID == types.Interval && step.Interval.Months == 0 && span.Hi == int64(span.Lo)>>63 {
		return newEvenSeries(start.Int, stop.Int, int64(span.Lo)), nil
	}
	s := &steppedSeries{start: start}
	input, within := []plan.Column{n.Column}, types.LessEqual
	if direction < 0 {
		within = within.Flipped()
	}
	var err error
	if s.advance, err = eval.Compile(&plan.Call{Name: "+", Args: []plan.Expr{n.Column, &plan.Const{Value: step}}, T: n.Column.T}, input); err != nil {
		return nil, err
	}
	s.continues, err = eval.Compile(&plan.Compare{Op: within, Left: n.Column, Right: &plan.Const{Value: stop}}, input)
	return s, err
}

func signOf(step types.Value) int {
	number := types.NewDecimal(step.Int, 0).Coefficient
	switch step.Type.ID {
	case types.Numeric:
		number = step.Decimal.Coefficient
	case types.Interval:
		number = step.Interval.Span()
	}
	return number.Compare(types.Int128{})
}

// evenSeries has a fixed step, so its morsels can be computed apart.
type evenSeries struct {
	start, step int64
	rows        int
}

func newEvenSeries(start, stop, step int64) evenSeries {
	low, high, stride := start, stop, uint64(step)
	if step < 0 {
		low, high, stride = stop, start, -stride
	}
	if low > high {
		return evenSeries{}
	}
	const endless = math.MaxInt / 2
	return evenSeries{start, step, int(min(uint64(high-low)/stride, endless)) + 1}
}

func (s evenSeries) Morsels() int { return exec.Morsels(s.rows) }

func (s evenSeries) Read(w *exec.Worker, morsel int, next exec.Consumer) error {
	return w.EmitMorsel(morsel, s.rows, next, func(from, to int) (*vector.Batch, error) {
		b, column := w.Arena.Batch(to-from, 1), w.Arena.New(vector.Int, to-from)
		numbers := column.Ints()
		for i := range numbers {
			numbers[i] = s.start + int64(from+i)*s.step
		}
		head, tail := numbers[0], numbers[len(numbers)-1]
		column.Bounds = vector.Bounds{Min: min(head, tail), Max: max(head, tail)}
		b.Columns[0] = column
		return b, nil
	})
}

// steppedSeries adds its step again and again, as months and numerics need.
type steppedSeries struct {
	start              types.Value
	advance, continues eval.Expr
}

func (s *steppedSeries) Morsels() int { return 1 }

func (s *steppedSeries) Read(w *exec.Worker, _ int, next exec.Consumer) error {
	var pending []types.Value
	for value, more := s.start, true; more; {
		following, within, err := s.step(w.Arena, value)
		if err != nil {
			return err
		}
		if more = within; more {
			pending, value = append(pending, value), following
		}
		if !more || len(pending) == w.BatchRows {
			rows := &vector.Batch{Rows: len(pending), Columns: []*vector.Vector{vector.FromValues(value.Type, pending...)}}
			if err := w.EmitBatch(rows, next); err != nil {
				return err
			}
			pending = pending[:0]
		}
	}
	return nil
}

// step reports whether a value is in the series, and if so returns the one after it.
func (s *steppedSeries) step(a *vector.Arena, value types.Value) (types.Value, bool, error) {
	defer a.Release(a.Mark())
	row := &vector.Batch{Rows: 1, Columns: []*vector.Vector{vector.FromValues(value.Type, value)}}
	within, err := s.continues(a, row)
	if err != nil || len(a.True(within)) == 0 {
		return value, false, err
	}
	following, err := s.advance(a, row)
	if err != nil {
		return value, false, err
	}
	return a.Flat(following).Value(value.Type, 0), true, nil
}
