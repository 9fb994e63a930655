package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// row binds the members of a row constructor, or any other expression as a row of one.
func (c *clause) row(node *ast.Node) ([]operand, error) {
	constructor := node.GetRowExpr()
	if constructor == nil {
		return c.single(node)
	}
	parts, err := mapOrFail(constructor.Args, func(arg *ast.Node) ([]operand, error) {
		if ref := c.withoutSelection(arg).GetColumnRef(); ref != nil && isStar(ref) {
			return c.starOperands(ref)
		}
		if isExpansion(arg) {
			fields, err := c.expand(arg)
			return plan.Map(fields, func(f field) operand { return operand{f.expr, arg} }), err
		}
		return c.single(arg)
	})
	members := slices.Concat(parts...)
	if len(members) > maxTargets {
		return nil, errorIn(node, sqlerr.TooManyColumns, "ROW expressions can have at most %d entries", maxTargets)
	}
	return members, err
}

// starOperands binds the columns that t.* stands for.
func (c *clause) starOperands(ref *ast.ColumnRef) ([]operand, error) {
	owner, r, err := c.findRelation(ref)
	if err != nil {
		return nil, err
	}
	return plan.Map(owner.starred(r.fields), func(f field) operand {
		c.read(owner, f, ref.Location)
		return operand{expr: f.expr}
	}), nil
}

// rowsOrValues binds an expression and those that it is compared with.
func (c *clause) rowsOrValues(nodes []*ast.Node, at int32) ([][]operand, error) {
	bind, err := c.comparands(nodes[0], nodes[1:], at)
	if err != nil {
		return nil, err
	}
	return mapOrFail(nodes, bind)
}

// comparands returns how to bind a subject and what it is compared with. Two row constructors are compared member
// by member, where a NULL leaves the answer in doubt. Anything else is compared as one value.
func (c *clause) comparands(subject *ast.Node, others []*ast.Node, at int32) (func(*ast.Node) ([]operand, error), error) {
	isRow := func(node *ast.Node) bool { return node.GetRowExpr() != nil }
	if !isRow(subject) || !slices.ContainsFunc(others, isRow) {
		return c.single, nil
	}
	mixed := slices.ContainsFunc(others, func(node *ast.Node) bool { return !isRow(node) })
	return c.row, refuse(at, feature{mixed, "comparing a row constructor both with others and with records"})
}

func (c *clause) single(node *ast.Node) ([]operand, error) {
	o, err := c.expr(node)
	return []operand{o}, err
}

func (c *clause) compareRows(op types.Comparison, left, right []operand, at int32) (plan.Expr, error) {
	switch {
	case len(left) != len(right):
		return nil, errorAt(at, sqlerr.SyntaxError, "unequal number of entries in row expressions")
	case len(left) == 0:
		return nil, errorAt(at, sqlerr.FeatureNotSupported, "cannot compare rows of zero length")
	case len(left) > 1 && plan.IsInequality(op):
		return c.orderRows(op, left, right, at)
	}
	pairs := make([]plan.Expr, len(left))
	for i := range pairs {
		var err error
		if pairs[i], err = compare(op, left[i], right[i], at); err != nil {
			return nil, err
		}
	}
	if op == types.Equal || op == types.NotDistinct {
		return allOf(pairs), nil
	}
	return anyOf(pairs), nil
}

// orderRows writes (a, b) < (x, y) as a <= x AND (a < x OR b < y), which begins with a bound that a join can search by.
func (c *clause) orderRows(op types.Comparison, left, right []operand, at int32) (plan.Expr, error) {
	heads, err := mapOrFail([]operand{left[0], right[0]}, c.repeatable)
	if err != nil {
		return nil, err
	}
	pair, err := compare(op, heads[0], heads[1], at)
	if err != nil {
		return nil, err
	}
	strict, loose := *pair, *pair
	if strict.Op, loose.Op = types.Greater, types.GreaterEqual; op.IsUpperBound() {
		strict.Op, loose.Op = types.Less, types.LessEqual
	}
	rest, err := c.compareRows(op, left[1:], right[1:], at)
	return allOf([]plan.Expr{&loose, anyOf([]plan.Expr{&strict, rest})}), err
}
