package bind

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

func (c *clause) series(call *ast.FuncCall, alias *ast.Alias) (source, error) {
	args, err := mapOrFail(call.Args, c.fixedArgument)
	if err != nil {
		return source{}, err
	}
	parameters, err := seriesParameters(call, args)
	if err != nil {
		return source{}, err
	}
	if len(args) == 2 {
		args = append(args, operand{expr: constantOf(types.NewInt(types.Int, 1))})
	}
	exprs := make([]plan.Expr, len(args))
	for i, arg := range args {
		if exprs[i], err = convert(arg, parameters[i].Type()); err != nil {
			return source{}, err
		}
	}
	r := &relation{label: label{name: seriesName}}
	columns, err := c.leaf(r, []types.Field{{Name: cmp.Or(alias.GetAliasname(), seriesName), Type: exprs[0].Type()}}, alias)
	if err != nil {
		return source{}, err
	}
	return r.source(&plan.Series{Column: columns[0], Start: exprs[0], Stop: exprs[1], Step: exprs[2]}), nil
}

// seriesParameters returns the types of the start, the stop and the step, as PostgreSQL's overloads decide them.
func seriesParameters(call *ast.FuncCall, args []operand) ([]types.ID, error) {
	if len(args) != 2 && len(args) != 3 {
		return nil, undefinedFunction(call, args)
	}
	if !slices.ContainsFunc(args, func(o operand) bool { return !o.isUnknown() && o.id() != types.SmallInt }) {
		return nil, errorAt(call.Location, sqlerr.AmbiguousFunction, "function %s is not unique", signature(call, args)).
			WithHint("Could not choose a best candidate function. You might need to add explicit type casts.")
	}
	for _, t := range []types.ID{types.Int, types.BigInt, types.Numeric} {
		if parameters := []types.ID{t, t, t}; accepts(args, parameters[:len(args)]) {
			return parameters, nil
		}
	}
	parameters := []types.ID{types.Timestamp, types.Timestamp, types.Interval}
	switch {
	case !accepts(args, parameters):
		return nil, undefinedFunction(call, args)
	case args[0].id() != types.Timestamp && args[1].id() != types.Timestamp:
		return nil, unsupported(call.Location, "generate_series over timestamp with time zone").
			WithHint("Dates are taken as that type here. Cast the start to timestamp.")
	}
	return parameters, nil
}
