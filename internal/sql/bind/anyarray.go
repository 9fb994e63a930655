package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// quantified binds an operator with ANY or ALL over an array. Where it can, that becomes a join or a list of tests,
// which the optimizer understands.
func (c *clause) quantified(name string, n *ast.A_Expr) (plan.Expr, error) {
	q := quantifier{name, n.Kind == ast.A_Expr_Kind_AEXPR_OP_ALL, n.Location}
	if link := n.Rexpr.GetSubLink(); link.GetSubLinkType() == ast.SubLinkType_ARRAY_SUBLINK && n.Lexpr.GetRowExpr() == nil {
		return c.quantifiedSubquery(q, n.Lexpr, link)
	}
	sides, err := mapOrFail([]*ast.Node{n.Lexpr, n.Rexpr}, c.expr)
	if err != nil {
		return nil, err
	}
	left, array := sides[0], sides[1]
	operandTypes, err := q.operandTypes(left, array)
	if err == nil && array.isUnknown() {
		array.expr, err = convert(array, operandTypes[1])
	}
	if err != nil {
		return nil, err
	}
	if elements, ok := listedElements(array); ok && (!c.seesGroups() || !readsColumn(array.expr)) {
		return c.quantifiedList(q, left, elements)
	}
	args, err := convertArguments([]operand{left, array}, operandTypes)
	return &plan.Call{Name: function.Quantified(name, q.all), Args: args, T: types.Bool.Type()}, err
}

// operandTypes returns the types that the operator needs of the value and of the array.
func (q quantifier) operandTypes(left, array operand) ([]types.Type, error) {
	if !array.isUnknown() && !array.id().IsArray() {
		return nil, errorAt(q.at, sqlerr.WrongObjectType, "op ANY/ALL (array) requires array on right side")
	}
	pair := []types.Type{left.expr.Type(), array.expr.Type().Element()}
	if op, ok := comparisons[q.operator]; ok {
		var err error
		if pair[0], pair[1], err = comparedTypes(op, pair[0], pair[1], q.at); err != nil {
			return nil, err
		}
	} else {
		scalar, err := function.Resolve(q.operator, pair)
		if err != nil {
			return nil, placeAt(q.at, err)
		}
		if pair = scalar.Args; scalar.Result.ID != types.Bool {
			return nil, errorAt(q.at, sqlerr.WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean")
		}
	}
	if pair[1].ID.IsArray() {
		return nil, errorAt(q.at, sqlerr.UndefinedObject, "could not find array type for data type %s", pair[1].ID)
	}
	return []types.Type{pair[0], pair[1].Plain().Array()}, nil
}

func (c *clause) quantifiedList(q quantifier, left operand, elements []operand) (plan.Expr, error) {
	rows := plan.Map(elements, func(element operand) []operand { return []operand{element} })
	if q.isMembership() {
		return c.membership(comparisons[q.operator], []operand{left}, rows, q.at)
	}
	left, err := c.repeatable(left)
	if err != nil {
		return nil, err
	}
	tests, err := mapOrFail(rows, func(row []operand) (plan.Expr, error) { return q.test(c, []operand{left}, row) })
	if q.all {
		return allOf(tests), err
	}
	return anyOf(tests), err
}
