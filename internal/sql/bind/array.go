package bind

import (
	"math"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// array binds ARRAY[...].
func (c *clause) array(n *ast.A_ArrayExpr) (plan.Expr, error) {
	operands, err := c.arrayElements(n)
	if err != nil {
		return nil, err
	}
	if len(operands) == 0 {
		return nil, errorAt(n.Location, sqlerr.IndeterminateDatatype, "cannot determine type of empty array").
			WithHint("Explicitly cast to the desired type, for example ARRAY[]::integer[].")
	}
	elements, t, err := unify("ARRAY", operands)
	return arrayOf(elements, t), err
}

// castArray binds ARRAY[...]::type[], which casts each element by itself.
func (c *clause) castArray(n *ast.A_ArrayExpr, to types.Type) (plan.Expr, error) {
	operands, err := c.arrayElements(n)
	if err != nil {
		return nil, err
	}
	elements, err := mapOrFail(operands, func(o operand) (plan.Expr, error) {
		return explicitCast(o, to.Element(), int32(location(o.node)))
	})
	if len(elements) > 0 && err == nil && to.Element().ID == types.Record {
		_, to, err = unify("ARRAY", plan.Map(elements, func(e plan.Expr) operand { return operand{expr: e} }))
	}
	return arrayOf(elements, to.Element()), err
}

func (c *clause) arrayElements(n *ast.A_ArrayExpr) ([]operand, error) {
	return mapOrFail(n.Elements, func(node *ast.Node) (operand, error) {
		if node.GetAArrayExpr() == nil {
			if o, err := c.expr(node); err != nil || !o.id().IsArray() {
				return o, err
			}
		}
		return operand{}, types.ErrDimensions().At(int(n.Location))
	})
}

// arrayOf returns the array of some elements of type t.
func arrayOf(elements []plan.Expr, t types.Type) plan.Expr {
	if t = t.Plain().Array(); len(elements) == 0 {
		return constantOf(types.Value{Type: t})
	}
	return &plan.Call{Name: function.Array, Args: elements, T: t}
}

// listedElements returns the elements of an array that is written out or constant, and false for any other or for NULL.
func listedElements(array operand) (elements []operand, ok bool) {
	if call, ok := array.expr.(*plan.Call); ok && call.Name == function.Array {
		return plan.Map(call.Args, func(e plan.Expr) operand { return operand{e, array.node} }), true
	}
	if readsColumn(array.expr) || plan.IsVolatile(array.expr) {
		return nil, false
	}
	value, err := eval.Constant(array.expr)
	for item := range types.Items(value.Text).All {
		element := item.Value()
		element.Type = value.Type.Element().Plain()
		elements = append(elements, operand{constantOf(element), array.node})
	}
	return elements, err == nil && !value.Null
}

// arraySubquery binds ARRAY(subquery), whose elements keep the subquery's order.
func (c *clause) arraySubquery(n *ast.SubLink) (plan.Expr, error) {
	s, inner, err := c.columnSubquery(n)
	if err != nil {
		return nil, err
	}
	element := inner.root.Output()[0]
	if element.T.ID.IsArray() {
		return nil, types.ErrDimensions().At(int(n.Location))
	}
	empty, rows := arrayOf(nil, element.T), c.summarize(s)
	rows.step.column = rows.add(function.JoinArrays, empty.Type(), collecting(element)...)
	collected, err := c.hoist(rows.step)
	return &plan.Coalesce{Args: []plan.Expr{collected, empty}, T: empty.Type()}, err
}

// collecting returns the arguments with which function.JoinArrays is array_agg of an element.
func collecting(element plan.Expr) []plan.Expr {
	return []plan.Expr{arrayOf([]plan.Expr{element}, element.Type()), constantOf(types.Value{Type: types.Bytea.Type()})}
}

// arrayAggregate adds a call of array_agg.
func (s *callSite) arrayAggregate(call plan.AggregateCall) plan.Expr {
	element := call.Args[0]
	call.Name, call.Args = function.JoinArrays, collecting(element)
	t := call.Args[0].Type()
	if !call.Distinct {
		return s.add(call, t)
	}
	call.Order = append(call.Order, plan.AggregateOrder{Key: sortKey(element)})[:1]
	call.Args = append(call.Args, call.Order[0].Key)
	if !t.NeedsKey() {
		return s.add(call, t)
	}
	// DISTINCT keeps both 1.0 and 1.00, whose arrays differ as bytes, but the order puts them side by side.
	return &plan.Call{Name: function.CompactArray, Args: []plan.Expr{s.add(call, t)}, T: t}
}

// indirection binds an expression followed by subscripts and the names of fields.
func (c *clause) indirection(arg *ast.Node, path []*ast.Node) (plan.Expr, error) {
	o, err := c.expr(arg)
	for i := 0; i < len(path) && err == nil; i++ {
		switch index := path[i].GetAIndices(); {
		case path[i].GetAStar() != nil:
			err = errorIn(arg, sqlerr.FeatureNotSupported, `row expansion via "*" is not supported here`)
		case index == nil:
			o.expr, err = selectField(o, path[i].GetString_().Sval)
		case !o.id().IsArray():
			err = errorIn(arg, sqlerr.DatatypeMismatch, "cannot subscript type %s because it does not support subscripting", o.id())
		case i+1 < len(path) && path[i+1].GetAIndices() != nil:
			err = types.ErrDimensions().At(location(arg))
		default:
			o.expr, err = c.subscript(o, index)
		}
	}
	return o.expr, err
}

func (c *clause) subscript(array operand, index *ast.A_Indices) (plan.Expr, error) {
	position := func(node *ast.Node, otherwise int64) (operand, error) {
		if node == nil {
			return operand{expr: constantOf(types.NewInt(types.Int, otherwise))}, nil
		}
		o, err := c.expr(node)
		if err != nil {
			return o, err
		}
		if !o.casts(types.Int, function.Assignment) {
			return o, errorIn(node, sqlerr.DatatypeMismatch, "array subscript must have type integer")
		}
		o.expr, err = convert(o, types.Int.Type())
		return o, err
	}
	first, err := position(index.Lidx, 1)
	if err != nil {
		return nil, err
	}
	last, err := position(index.Uidx, math.MaxInt32)
	switch {
	case err != nil:
		return nil, err
	case index.IsSlice:
		return apply(function.ArraySlice, []operand{array, first, last}, nowhere)
	}
	return apply(function.ArrayElement, []operand{array, last}, nowhere)
}

// concatenation returns the function that || is for two operands. That of an array takes NULL for an empty one.
func concatenation(left, right operand) string {
	switch l, r := left.id().IsArray(), right.id().IsArray(); {
	case !l && !r:
		return "||"
	case !r && !right.isUnknown():
		return "array_append"
	case !l && !left.isUnknown():
		return "array_prepend"
	}
	return "array_cat"
}
