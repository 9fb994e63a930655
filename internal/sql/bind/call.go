package bind

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

func (c *clause) call(n *ast.FuncCall) (plan.Expr, error) {
	name := builtinName(n.Funcname)
	switch {
	case n.FuncVariadic:
		return nil, unsupported(n.Location, "VARIADIC")
	case function.IsInternal(name):
		args, err := mapOrFail(n.Args, c.expr)
		if err != nil {
			return nil, err
		}
		return nil, undefinedFunction(name, args, n.Location)
	case n.Over != nil:
		return c.window(name, n)
	case function.IsAggregate(name) || n.AggWithinGroup:
		return c.aggregate(name, n)
	case isTableFunction(name):
		return nil, unsupported(n.Location, name+" in an expression").WithHint("Call it in FROM.")
	case function.IsGenerator(name):
		e, err := c.generate(setCall{name, n.Args, n.Location})
		return e, cmp.Or(err, checkPlainCall(n))
	}
	if err := requireOver(name, n); err != nil {
		return nil, err
	}
	e, err := c.timeCall(name, n)
	if e == nil && err == nil {
		e, err = c.scalarCall(name, n)
	}
	return e, cmp.Or(err, checkPlainCall(n))
}

func (c *clause) scalarCall(name string, n *ast.FuncCall) (plan.Expr, error) {
	args, err := mapOrFail(n.Args, c.expr)
	if err != nil {
		return nil, err
	}
	switch to, isType := typeNames[name]; {
	case isType && len(args) == 1 && args[0].casts(to, function.Explicit):
		return cast(args[0], to.Type(), true)
	case name == "pg_typeof" && len(args) == 1:
		return typeOfValue(args[0])
	}
	return apply(name, args, n.Location)
}

// typeOfValue binds pg_typeof. A record does not remember whether it is a table's row, whose type has the table's name.
func typeOfValue(o operand) (plan.Expr, error) {
	return constantOf(types.Value{Type: types.Regtype.Type(), Text: o.id().String()}),
		refuse(int32(location(o.node)), feature{o.id().Element() == types.Record && o.node.GetRowExpr() == nil, "pg_typeof of a record that is not a row constructor"})
}

func refuseCallClauses(n *ast.FuncCall) error {
	return refuse(n.Location,
		feature{n.Over != nil, "a window function"},
		feature{n.AggWithinGroup, "WITHIN GROUP"},
		feature{n.FuncVariadic, "VARIADIC"})
}

// checkPlainCall checks the call of a function that is not an aggregate.
func checkPlainCall(n *ast.FuncCall) error {
	name := builtinName(n.Funcname)
	for _, f := range []feature{
		{n.AggStar, name + "(*)"}, {n.AggDistinct, "DISTINCT"}, {len(n.AggOrder) > 0, "ORDER BY"}, {n.AggFilter != nil, "FILTER"},
	} {
		if f.used {
			return errorAt(n.Location, sqlerr.WrongObjectType, "%s specified, but %s is not an aggregate function", f.name, name)
		}
	}
	return refuseCallClauses(n)
}

// apply calls a function or an operator.
func apply(name string, args []operand, at int32) (plan.Expr, error) {
	scalar, err := function.Resolve(name, typesOf(args))
	switch {
	case err == nil:
	case slices.Contains(foreignFunctions, name):
		return nil, unsupported(at, "the function "+name)
	case slices.Contains(foreignOperators, name):
		return nil, unsupported(at, "the operator "+name)
	default:
		return nil, placeAt(at, err)
	}
	exprs, err := convertArguments(args, scalar.Args)
	if err != nil {
		return nil, err
	}
	// The result's modifiers may follow from those of the converted arguments.
	if converted := plan.Map(exprs, plan.Expr.Type); !slices.Equal(converted, typesOf(args)) {
		if scalar, err = function.Resolve(name, converted); err != nil {
			return nil, placeAt(at, err)
		}
	}
	return &plan.Call{Name: name, Args: exprs, T: scalar.Result}, nil
}
