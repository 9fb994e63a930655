// Package eval compiles expressions into functions over batches.
//
// Kernels see dense vectors and no selection. An operand that only some rows may reach, such as a CASE branch,
// is given a view of the batch with just those rows, so it can neither fail on the others nor spend time on them.
// Everything compiled here is safe for concurrent use.
package eval

import (
	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/storage"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// Expr computes a value for each row of a batch, which has at most vector.MaxRows. The result may be in any form.
type Expr func(*vector.Arena, *vector.Batch) (*vector.Vector, error)

// List is several expressions over one batch.
type List []Expr

// Eval computes each expression.
func (l List) Eval(a *vector.Arena, b *vector.Batch) (values []*vector.Vector, err error) {
	values = a.Vectors(len(l))
	for i, e := range l {
		if values[i], err = e(a, b); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// CompileList compiles each expression.
func CompileList(exprs []plan.Expr, input []plan.Column) (list List, err error) {
	list = make(List, len(exprs))
	for i, e := range exprs {
		if list[i], err = Compile(e, input); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// Compile prepares e for batches whose columns are input.
func Compile(e plan.Expr, input []plan.Column) (Expr, error) {
	operands, err := CompileList(e.Operands(), input)
	if err != nil {
		return nil, err
	}
	switch e := e.(type) {
	case plan.Column:
		return column(e, input)
	case *plan.Const:
		value := vector.FromValues(e.Type(), e.Value)
		return func(a *vector.Arena, b *vector.Batch) (*vector.Vector, error) { return a.Repeat(value, b.Rows), nil }, nil
	case *plan.And:
		return connective{operands, plan.Map(e.Args, onlyCompares), false}.eval, nil
	case *plan.Or:
		return connective{operands, plan.Map(e.Args, onlyCompares), true}.eval, nil
	case *plan.Case:
		return caseOf(vector.KindOf(e.T), operands[:len(e.Conditions)], operands[len(e.Conditions):]), nil
	case *plan.Coalesce:
		return coalesce(vector.KindOf(e.T), operands), nil
	}
	apply, err := kernelOf(e)
	if err != nil {
		return nil, err
	}
	if !plan.IsVolatile(e) {
		apply = oncePerEntry(apply)
	}
	return func(a *vector.Arena, b *vector.Batch) (*vector.Vector, error) {
		args, err := operands.Eval(a, b)
		if err != nil {
			return nil, err
		}
		return apply(a, b.Rows, args)
	}, nil
}

// Constant computes an expression that reads no column.
func Constant(e plan.Expr) (types.Value, error) {
	if constant, ok := e.(*plan.Const); ok {
		return constant.Value, nil
	}
	compiled, err := Compile(e, nil)
	if err != nil {
		return types.Value{}, err
	}
	a := vector.NewArena()
	defer a.Close()
	v, err := compiled(a, a.Batch(1, 0))
	if err != nil {
		return types.Value{}, err
	}
	return a.Flat(v).Value(e.Type(), 0), nil
}

func column(c plan.Column, input []plan.Column) (Expr, error) {
	slot := plan.IndexOf(input, c)
	if slot < 0 {
		return nil, sqlerr.New(sqlerr.InternalError, "column %s is not in the operator's input", c.Name)
	}
	return func(_ *vector.Arena, b *vector.Batch) (*vector.Vector, error) { return b.Columns[slot], nil }, nil
}

// kernelOf returns the kernel of an expression that evaluates all of its operands on all rows.
func kernelOf(e plan.Expr) (function.Kernel, error) {
	switch e := e.(type) {
	case *plan.Call:
		scalar, err := function.Resolve(e.Name, plan.Map(e.Args, plan.Expr.Type))
		if err != nil {
			return nil, err
		}
		return scalar.Kernel, nil
	case *plan.Cast:
		return function.Cast(e.Arg.Type(), e.T, e.Explicit)
	case *plan.Compare:
		return func(a *vector.Arena, _ int, args []*vector.Vector) (*vector.Vector, error) {
			return a.Compare(e.Op, args[0], args[1]), nil
		}, nil
	case *plan.InList:
		return inList(e.Values), nil
	case *plan.Not:
		return not, nil
	case *plan.IsNull:
		return isNull, nil
	case *plan.NodeOf:
		return func(a *vector.Arena, rows int, keys []*vector.Vector) (*vector.Vector, error) {
			nodes := a.New(vector.Int, rows)
			kernel.Convert(nodes.Ints(), storage.NodesOf(a, rows, keys, e.Nodes))
			nodes.Bounds = vector.Bounds{Max: int64(e.Nodes - 1)}
			return nodes, nil
		}, nil
	}
	return nil, sqlerr.New(sqlerr.InternalError, "cannot evaluate %T", e)
}

// oncePerEntry runs a kernel over a text dictionary in place of its rows, when that is the only thing that varies.
func oncePerEntry(apply function.Kernel) function.Kernel {
	return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		varying := -1
		for i, arg := range args {
			if arg.Constant {
				continue
			}
			if varying >= 0 || arg.Kind != vector.Text || 2*arg.Root().Len() > rows {
				return apply(a, rows, args)
			}
			varying = i
		}
		if varying < 0 {
			return apply(a, rows, args)
		}
		dictionary, codes := a.Resolve(args[varying])
		entries := a.Vectors(len(args))
		for i, arg := range args {
			entries[i] = a.Repeat(arg, dictionary.Len())
		}
		entries[varying] = dictionary
		results, err := apply(a, dictionary.Len(), entries)
		if err != nil {
			return apply(a, rows, args) // the entry at fault may be one that no row uses
		}
		return vector.Coded(a, results, codes), nil
	}
}
