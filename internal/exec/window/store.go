package window

import (
	"slices"

	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// store is the columns that are kept for each row: the input's, and then the operands of aggregates.
// Those are computed once, as the row arrives, because a row lies in many frames.
type store struct {
	columns []plan.Column
	// exprs are the values of the last columns, and evaluate is them compiled. Each may read the columns before it.
	exprs    []plan.Expr
	evaluate eval.List
}

// operand finds the values of an expression among the stored rows. Those of a constant are one row that stands for all.
type operand func(*vector.Batch) *vector.Vector

func newStore(input []plan.Column) *store { return &store{columns: slices.Clone(input)} }

// operands returns an aggregate's arguments and its filter, if it has one. Only rows that pass reach the arguments.
func (s *store) operands(c plan.WindowCall) (args []operand, filter operand, err error) {
	var passes plan.Column
	if c.Filter != nil {
		if passes, filter, err = s.add(c.Filter); err != nil {
			return nil, nil, err
		}
	}
	args = make([]operand, len(c.Args))
	for i, arg := range c.Args {
		if constant, ok := arg.(*plan.Const); ok {
			args[i] = func(*vector.Batch) *vector.Vector { return vector.FromValues(constant.Type(), constant.Value) }
			continue
		}
		if _, isColumn := arg.(plan.Column); !isColumn && filter != nil {
			null := &plan.Const{Value: types.Null(arg.Type())}
			arg = &plan.Case{Conditions: []plan.Expr{passes}, Results: []plan.Expr{arg, null}, T: arg.Type()}
		}
		if _, args[i], err = s.add(arg); err != nil {
			return nil, nil, err
		}
	}
	return args, filter, nil
}

// add returns the column that holds e, and makes one if there is none.
func (s *store) add(e plan.Expr) (plan.Column, operand, error) {
	index := slices.IndexFunc(slices.Concat(plan.Exprs(s.columns[:len(s.columns)-len(s.exprs)]), s.exprs), func(stored plan.Expr) bool {
		return plan.Equal(stored, e) && !plan.IsVolatile(e)
	})
	if index < 0 {
		compiled, err := eval.Compile(e, s.columns)
		if err != nil {
			return plan.Column{}, nil, err
		}
		column := plan.Column{T: e.Type()}
		for _, other := range s.columns {
			column.ID = max(column.ID, other.ID+1)
		}
		index, s.columns = len(s.columns), append(s.columns, column)
		s.exprs, s.evaluate = append(s.exprs, e), append(s.evaluate, compiled)
	}
	return s.columns[index], func(rows *vector.Batch) *vector.Vector { return rows.Columns[index] }, nil
}

// extend returns a batch of input with the operands after its columns.
func (s *store) extend(a *vector.Arena, input *vector.Batch) (*vector.Batch, error) {
	stored := a.Batch(input.Rows, len(s.columns))
	stored.Columns = append(stored.Columns[:0], input.Columns...)
	for _, evaluate := range s.evaluate {
		values, err := evaluate(a, stored)
		if err != nil {
			return nil, err
		}
		stored.Columns = append(stored.Columns, values)
	}
	return stored, nil
}
