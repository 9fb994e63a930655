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
	args, err := mapOrFail(n.Args, c.expr)
	if err != nil {
		return nil, err
	}
	var e plan.Expr
	if to, isType := typeNames[name]; isType && len(args) == 1 && args[0].casts(to, function.Explicit) {
		e, err = cast(args[0], to.Type(), true)
	} else if name == "overlaps" && len(args) == 4 {
		e, err = c.overlaps(args, n.Location)
	} else {
		e, err = apply(name, args, n.Location)
	}
	return e, cmp.Or(err, checkPlainCall(n))
}

// overlaps binds (s1, e1) OVERLAPS (s2, e2) as a call on four dates or four timestamps. An end may be a length.
func (c *clause) overlaps(args []operand, at int32) (plan.Expr, error) {
	for i := 0; i < len(args); i += 2 {
		start, end := &args[i], &args[i+1]
		if end.id() != types.Interval || !start.casts(types.Timestamp, function.Implicit) {
			continue
		}
		var err error
		if start.expr, err = convert(*start, types.Timestamp.Type()); err != nil {
			return nil, err
		}
		if *start, err = c.repeatable(*start); err != nil {
			return nil, err
		}
		if end.expr, err = apply("+", args[i:i+2], at); err != nil {
			return nil, err
		}
	}
	// A literal beside dates keeps its time of day.
	if slices.ContainsFunc(args, func(o operand) bool { return o.id() == types.Date }) {
		for i, arg := range args {
			if arg.isUnknown() {
				var err error
				if args[i].expr, err = convert(arg, types.Timestamp.Type()); err != nil {
					return nil, err
				}
			}
		}
	}
	return apply("overlaps", args, at)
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
