package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// There is no array type. An array is taken apart where it is written, by unnest or by a subscript.

// array is the elements of ARRAY[...] or of a literal, row after row.
type array struct {
	elements []plan.Expr
	element  types.Type
	// shape has the length of each dimension.
	shape []int
}

// isArray reports whether an expression is ARRAY[...], or a cast to an array type.
func isArray(node *ast.Node) bool {
	return node.GetAArrayExpr() != nil || len(node.GetTypeCast().GetTypeName().GetArrayBounds()) > 0
}

// array binds an expression of which isArray is true.
func (c *clause) array(node *ast.Node) (a array, err error) {
	var operands []operand
	if constructor := node.GetAArrayExpr(); constructor != nil {
		if operands, a.shape, err = c.arrayMembers(constructor); err != nil {
			return a, err
		}
		if len(operands) == 0 {
			return a, errorIn(node, sqlerr.IndeterminateDatatype, "cannot determine type of empty array").
				WithHint("Explicitly cast to the desired type, for example ARRAY[]::integer[].")
		}
		a.elements, a.element, err = unify("ARRAY", operands)
		return a, err
	}
	name := proto.CloneOf(node.GetTypeCast().TypeName)
	name.ArrayBounds = nil
	if a.element, err = typeOf(name); err != nil {
		return a, err
	}
	if operands, a.shape, err = c.castMembers(node.GetTypeCast().Arg); err != nil {
		return a, err
	}
	a.elements, err = mapOrFail(operands, func(o operand) (plan.Expr, error) {
		if !o.casts(a.element.ID, function.Explicit) {
			return nil, errorIn(o.node, sqlerr.CannotCoerce, "cannot cast type %s to %s", o.id(), a.element.ID)
		}
		return cast(o, a.element, true)
	})
	return a, err
}

// castMembers binds what is cast to an array type, and returns its elements and its shape.
func (c *clause) castMembers(node *ast.Node) ([]operand, []int, error) {
	switch constant := node.GetAConst(); {
	case node.GetAArrayExpr() != nil:
		return c.arrayMembers(node.GetAArrayExpr())
	case isArray(node):
		inner, err := c.array(node)
		return plan.Map(inner.elements, func(e plan.Expr) operand { return operand{e, node} }), inner.shape, err
	case constant.GetIsnull():
		return nil, nil, nil
	case constant.GetSval() != nil:
		values, shape, err := parseArray(constant.GetSval().Sval)
		if err != nil {
			return nil, nil, placeAt(constant.Location, err)
		}
		return plan.Map(values, func(v types.Value) operand { return operand{constantOf(v), node} }), shape, nil
	}
	return nil, nil, sqlerr.Unsupported("an array type").At(location(node))
}

func (c *clause) arrayMembers(n *ast.A_ArrayExpr) (all []operand, shape []int, err error) {
	for i, node := range n.Elements {
		members, inner := make([]operand, 1), []int(nil)
		if row := node.GetAArrayExpr(); row != nil {
			members, inner, err = c.arrayMembers(row)
		} else {
			members[0], err = c.expr(node)
		}
		if err != nil {
			return nil, nil, err
		}
		if i > 0 && !slices.Equal(inner, shape) {
			return nil, nil, sqlerr.New(sqlerr.ArraySubscriptError, "multidimensional arrays must have array expressions with matching dimensions")
		}
		all, shape = append(all, members...), inner
	}
	return all, append([]int{len(n.Elements)}, shape...), nil
}

// splitTables maps each function that splits text into an array to its twin that returns a set.
var splitTables = map[string]string{"string_to_array": "string_to_table", "regexp_split_to_array": "regexp_split_to_table"}

// unnest returns the set-returning function, and its arguments, that a call of unnest amounts to.
func (c *clause) unnest(n setCall) (string, []operand, error) {
	if len(n.args) == 1 && isArray(n.args[0]) {
		a, err := c.array(n.args[0])
		if len(a.elements) == 0 {
			return function.UnnestEmpty, []operand{{expr: null(a.element)}}, err
		}
		return function.Unnest, plan.Map(a.elements, func(e plan.Expr) operand { return operand{e, n.args[0]} }), err
	}
	if len(n.args) == 1 {
		if call := n.args[0].GetFuncCall(); splitTables[builtinName(call.GetFuncname())] != "" {
			args, err := c.plainArguments(call)
			return splitTables[builtinName(call.Funcname)], args, err
		}
	}
	args, err := mapOrFail(n.args, c.expr)
	switch {
	case err != nil:
		return "", nil, err
	case len(args) == 1 && args[0].isUnknown():
		return "", nil, errorAt(n.at, sqlerr.AmbiguousFunction, "function unnest(unknown) is not unique")
	}
	return "", nil, undefinedFunction(n.name, args, n.at)
}

func (c *clause) plainArguments(call *ast.FuncCall) ([]operand, error) {
	if err := checkPlainCall(call); err != nil {
		return nil, err
	}
	return mapOrFail(call.Args, c.expr)
}

// subscript binds (array)[n].
func (c *clause) subscript(n *ast.A_Indirection) (plan.Expr, error) {
	index, call := n.Indirection[0].GetAIndices(), n.Arg.GetFuncCall()
	name := function.Subscripted(builtinName(call.GetFuncname()))
	if len(n.Indirection) > 1 || index == nil || index.IsSlice || !isArray(n.Arg) && !function.Exists(name) {
		return nil, sqlerr.Unsupported("this subscripting or field selection").At(location(n.Arg))
	}
	if call != nil && function.IsGenerator(name) {
		if err := checkPlainCall(call); err != nil {
			return nil, err
		}
		return c.generate(setCall{name, append(slices.Clone(call.Args), index.Uidx), call.Location})
	}
	position, err := c.expr(index.Uidx)
	if err != nil {
		return nil, err
	}
	if !position.casts(types.Int, function.Assignment) {
		return nil, errorIn(index.Uidx, sqlerr.DatatypeMismatch, "array subscript must have type integer")
	}
	if position.expr, err = convert(position, types.Int.Type()); err != nil {
		return nil, err
	}
	if call == nil {
		return c.element(n.Arg, position)
	}
	args, err := c.plainArguments(call)
	if err != nil {
		return nil, err
	}
	return apply(name, append(args, position), call.Location)
}

// element chooses among the elements of an array that is written out.
func (c *clause) element(node *ast.Node, position operand) (plan.Expr, error) {
	a, err := c.array(node)
	if err != nil || len(a.elements) == 0 || len(a.shape) > 1 {
		return null(a.element), err
	}
	if position, err = c.repeatable(position); err != nil {
		return nil, err
	}
	choice := &plan.Case{Results: append(a.elements, null(a.element)), T: a.element}
	for i := range a.elements {
		number := constantOf(types.NewInt(types.Int, int64(i+1)))
		choice.Conditions = append(choice.Conditions, &plan.Compare{Op: types.Equal, Left: position.expr, Right: number})
	}
	return choice, nil
}
