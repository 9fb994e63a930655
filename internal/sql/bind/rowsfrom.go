package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// rowsFrom binds the functions of one item of FROM, which run side by side.
func (c *clause) rowsFrom(n *ast.RangeFunction) (source, error) {
	defer c.forbidSets("set-returning functions must appear at top level of FROM")()
	var calls []plan.GenerateCall
	var fields []types.Field
	for _, item := range n.Functions {
		node, definitions := item.GetList().Items[0], item.GetList().Items[1].GetList().GetItems()
		more, err := c.rowCalls(node)
		if err != nil {
			return source{}, err
		}
		if slices.ContainsFunc(more, func(call plan.GenerateCall) bool { return call.Result.T.ID == types.Record }) {
			return source{}, sqlerr.Unsupported("a function in FROM that returns records").At(location(node))
		}
		if definitions = slices.Concat(definitions, n.Coldeflist); len(definitions) > 0 {
			return source{}, errorIn(definitions[0], sqlerr.SyntaxError, `a column definition list is only allowed for functions returning "record"`)
		}
		l, _ := c.labelOf(node)
		for _, call := range more {
			calls, fields = append(calls, call), append(fields, types.Field{Name: l.name, Type: call.Result.T})
		}
	}
	r := &relation{label: label{name: fields[0].Name}}
	if len(fields) == 1 && n.Alias != nil {
		fields[0].Name = n.Alias.Aliasname
	}
	if n.Ordinality {
		fields = append(fields, types.Field{Name: "ordinality", Type: types.BigInt.Type()})
	}
	columns, err := c.leaf(r, fields, n.Alias)
	if err != nil {
		return source{}, err
	}
	for i := range calls {
		calls[i].Result = columns[i]
	}
	return source{node: rowsOf(applySteps(plan.OneRow(), c.steps), calls, columns), scope: r.scope(), lateral: c.uses}, nil
}

// rowCalls binds one function in FROM. A scalar one is a set of one, and unnest is a call for each of its arrays.
func (c *clause) rowCalls(node *ast.Node) ([]plan.GenerateCall, error) {
	call := node.GetFuncCall()
	name := builtinName(call.GetFuncname())
	if !function.IsGenerator(name) || function.IsInternal(name) {
		o, err := c.expr(node)
		if err != nil {
			return nil, err
		}
		e, err := settle(o)
		if err != nil {
			return nil, err
		}
		record, err := recordOf([]plan.Expr{e}, function.AnonymousRecord([]types.Type{e.Type()}))
		return []plan.GenerateCall{{Name: function.OnlyField, Args: []plan.Expr{record}, Result: plan.Column{T: e.Type().Plain()}}}, err
	}
	if err := checkPlainCall(call); err != nil {
		return nil, err
	}
	lists := [][]*ast.Node{call.Args}
	if name == function.Unnest && len(call.Args) > 1 {
		lists = slices.Collect(slices.Chunk(call.Args, 1))
	}
	return mapOrFail(lists, func(args []*ast.Node) (plan.GenerateCall, error) {
		return c.resolveSet(setCall{name, args, call.Location})
	})
}

// rowsOf returns the node that outputs just the columns: those of the calls, and then any ordinality.
func rowsOf(input plan.Node, calls []plan.GenerateCall, columns []plan.Column) plan.Node {
	if only := calls[0]; len(columns) == 1 && only.Name == function.OnlyField {
		return &plan.Project{Input: input, Columns: columns, Values: plan.Map(only.Args[0].Operands(), withoutLength)}
	}
	n := seriesOr(&plan.Generate{Input: input, Calls: calls, Ordinality: columns[len(calls):]})
	if len(input.Output()) > 0 {
		return plan.Pass(n, columns)
	}
	return n
}
