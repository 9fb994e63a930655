package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// quantified binds an operator with ANY or ALL over an array that is written out.
func (c *clause) quantified(name string, n *ast.A_Expr) (plan.Expr, error) {
	q := quantifier{name, n.Kind == ast.A_Expr_Kind_AEXPR_OP_ALL, n.Location}
	if link := n.Rexpr.GetSubLink(); link.GetSubLinkType() == ast.SubLinkType_ARRAY_SUBLINK {
		return c.quantifiedSubquery(q, n.Lexpr, link)
	}
	left, err := c.expr(n.Lexpr)
	if err != nil {
		return nil, err
	}
	elements, err := c.quantifiedElements(n.Rexpr, n.Location)
	if err != nil {
		return nil, err
	}
	rows := plan.Map(elements, func(element operand) []operand { return []operand{element} })
	if q.isMembership() {
		return c.membership(comparisons[name], []operand{left}, rows, n.Location)
	}
	if left, err = c.repeatable(left); err != nil {
		return nil, err
	}
	tests, err := mapOrFail(rows, func(row []operand) (plan.Expr, error) {
		test, err := q.test(c, []operand{left}, row)
		if err == nil && test.Type().ID != types.Bool {
			err = errorAt(n.Location, sqlerr.WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean")
		}
		return test, err
	})
	if q.all {
		return allOf(tests), err
	}
	return anyOf(tests), err
}

// quantifiedElements binds the elements of an array. Those of a bare literal are of unknown type.
// A NULL array is taken as an array of one NULL, for which ANY and ALL give the same.
func (c *clause) quantifiedElements(node *ast.Node, at int32) ([]operand, error) {
	switch {
	case isArray(node):
		a, err := c.array(node)
		if isNullLiteral(node) {
			a.elements = []plan.Expr{null(a.element)}
		}
		return plan.Map(a.elements, func(e plan.Expr) operand { return operand{e, node} }), err
	case node.GetAConst().GetSval() != nil:
		elements, _, err := c.castMembers(node)
		return elements, err
	}
	o, err := c.expr(node)
	if err == nil && !isNullLiteral(node) {
		err = errorAt(at, sqlerr.WrongObjectType, "op ANY/ALL (array) requires array on right side")
	}
	return []operand{o}, err
}

// isNullLiteral reports whether an expression is NULL, perhaps with casts.
func isNullLiteral(node *ast.Node) bool {
	for node.GetTypeCast() != nil {
		node = node.GetTypeCast().Arg
	}
	return node.GetAConst().GetIsnull()
}
