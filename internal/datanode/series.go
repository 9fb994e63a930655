package datanode

import (
	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// series returns the source of an evenly stepped series, whose morsels can be computed apart.
func series(n *plan.Series) (_ exec.Source, err error) {
	var args [3]types.Value
	for i, e := range n.Exprs() {
		if args[i], err = eval.Constant(e); err != nil {
			return nil, err
		}
	}
	progression, even := function.ProgressionOf(args[0], args[1], args[2])
	if !even {
		return nil, sqlerr.New(sqlerr.InternalError, "the series %s is not evenly stepped", n.Column.Name)
	}
	return evenSeries{progression}, nil
}

type evenSeries struct{ function.Progression }

func (s evenSeries) Morsels() int { return exec.Morsels(s.Rows) }

func (s evenSeries) Read(w *exec.Worker, morsel int, next exec.Consumer) error {
	return w.EmitMorsel(morsel, s.Rows, next, func(from, to int) (*vector.Batch, error) {
		b, column := w.Arena.Batch(to-from, 1), w.Arena.New(vector.Int, to-from)
		numbers := column.Ints()
		s.Fill(numbers, from)
		head, tail := numbers[0], numbers[len(numbers)-1]
		column.Bounds = vector.Bounds{Min: min(head, tail), Max: max(head, tail)}
		b.Columns[0] = column
		return b, nil
	})
}
