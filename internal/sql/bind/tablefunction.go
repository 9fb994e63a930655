package bind

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

var fileFormats = map[string]plan.FileFormat{"read_csv": plan.CSV, "read_parquet": plan.Parquet}

// isTableFunction reports whether a function returns a table of several columns, which its arguments decide.
func isTableFunction(name string) bool {
	_, readsFiles := fileFormats[name]
	return readsFiles || name == "table_skewness"
}

func (b *block) tableFunction(n *ast.RangeFunction, lateral scope) (source, error) {
	c := b.clause("functions in FROM", lateral)
	call := n.Functions[0].GetList().Items[0].GetFuncCall()
	name := builtinName(call.GetFuncname())
	if !isTableFunction(name) {
		return c.rowsFrom(n)
	}
	err := refuse(call.Location,
		feature{n.IsRowsfrom, name + " in ROWS FROM"},
		feature{n.Ordinality, name + " WITH ORDINALITY"},
		feature{len(n.Coldeflist) > 0, "a column definition list"})
	if err != nil {
		return source{}, err
	}
	if err := checkPlainCall(call); err != nil {
		return source{}, err
	}
	if format, readsFiles := fileFormats[name]; readsFiles {
		return c.readFiles(name, format, call, n.Alias)
	}
	return c.skewness(name, call, n.Alias)
}

// fixedArgument binds an argument of a table function, which must not depend on any row.
func (c *clause) fixedArgument(node *ast.Node) (operand, error) {
	o, err := c.expr(node)
	switch {
	case err != nil:
		return o, err
	case len(c.uses) > 0 || c.outerUses > 0:
		return o, sqlerr.Unsupported("a LATERAL reference in the argument of a table function").At(location(node))
	case len(c.steps) > 0:
		return o, sqlerr.Unsupported("a subquery in the argument of a table function").At(location(node))
	}
	return o, nil
}

// constant evaluates an argument as the given type. It must not be NULL.
func constant(o operand, t types.ID) (types.Value, error) {
	e, err := convert(o, t.Type())
	if err != nil {
		return types.Value{}, err
	}
	value, err := eval.Constant(e)
	if err == nil && value.Null {
		err = errorIn(o.node, sqlerr.NullValueNotAllowed, "argument must not be null")
	}
	return value, err
}

func undefinedFunction(name string, args []operand, at int32) *sqlerr.Error {
	names := plan.Map(args, func(o operand) string { return o.id().String() })
	return errorAt(at, sqlerr.UndefinedFunction, "function %s(%s) does not exist", name, strings.Join(names, ", ")).
		WithHint("No function matches the given name and argument types. You might need to add explicit type casts.")
}

// accepts reports whether the arguments can be passed as the given types with no cast written.
func accepts(args []operand, parameters []types.ID) bool {
	return slices.EqualFunc(args, parameters, func(o operand, t types.ID) bool { return o.casts(t, function.Implicit) })
}

func (c *clause) readFiles(name string, format plan.FileFormat, call *ast.FuncCall, alias *ast.Alias) (source, error) {
	var positional []operand
	var options []plan.FileOption
	for _, arg := range call.Args {
		if option := arg.GetNamedArgExpr(); option != nil {
			if slices.ContainsFunc(options, func(earlier plan.FileOption) bool { return earlier.Name == option.Name }) {
				return source{}, errorAt(option.Location, sqlerr.SyntaxError, `argument name "%s" used more than once`, option.Name)
			}
			values, err := c.optionValues(option.Arg)
			if err != nil {
				return source{}, err
			}
			options = append(options, plan.FileOption{Name: option.Name, Values: values})
			continue
		}
		o, err := c.fixedArgument(arg)
		if err != nil {
			return source{}, withFileUsage(sqlerr.From(err), name)
		}
		positional = append(positional, o)
	}
	if !accepts(positional, []types.ID{types.Text}) {
		return source{}, withFileUsage(undefinedFunction(name, positional, call.Location), name)
	}
	pattern, err := constant(positional[0], types.Text)
	if err != nil {
		return source{}, err
	}
	files, err := c.catalog.Files(c.ctx, format, pattern.Text, options)
	if err != nil {
		return source{}, err
	}
	return c.fileScan(name, files, alias)
}

func withFileUsage(err *sqlerr.Error, name string) error {
	return err.WithHint("Write %s('path or glob', option => value, ...).", name)
}

func (c *clause) optionValues(node *ast.Node) ([]string, error) {
	elements := []*ast.Node{node}
	if array := node.GetAArrayExpr(); array != nil {
		elements = array.Elements
	}
	return mapOrFail(elements, func(element *ast.Node) (string, error) {
		o, err := c.fixedArgument(element)
		if err != nil {
			return "", err
		}
		value, err := constant(o, types.Text)
		return value.Text, err
	})
}

func (c *clause) skewness(name string, call *ast.FuncCall, alias *ast.Alias) (source, error) {
	args, err := mapOrFail(call.Args, c.fixedArgument)
	if err != nil {
		return source{}, err
	}
	parameters := []types.ID{types.Text, types.Text, types.BigInt}
	if len(args) == 0 || !accepts(args, parameters[:min(len(args), len(parameters))]) {
		return source{}, undefinedFunction(name, args, call.Location)
	}
	values := make([]types.Value, len(args))
	for i, arg := range args {
		if values[i], err = constant(arg, parameters[i]); err != nil {
			return source{}, err
		}
	}
	fields, rows, err := c.catalog.Call(c.ctx, name, values)
	if err != nil {
		return source{}, err
	}
	r := &relation{label: label{name: name}}
	columns, err := c.leaf(r, fields, alias)
	exprs := plan.Map(rows, func(row []types.Value) []plan.Expr { return plan.Map(row, constantOf) })
	return r.source(&plan.Values{Columns: columns, Rows: exprs}), err
}
