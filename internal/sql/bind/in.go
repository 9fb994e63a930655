package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// in binds IN, whose op is =, or NOT IN, whose op is <>, over a list.
func (c *clause) in(op types.Comparison, n *ast.A_Expr) (plan.Expr, error) {
	left, err := c.row(n.Lexpr)
	if err != nil {
		return nil, err
	}
	rows, err := mapOrFail(n.Rexpr.GetList().Items, func(item *ast.Node) ([]operand, error) {
		if err := checkRowsPair(n.Lexpr, item, n.Location); err != nil {
			return nil, err
		}
		return c.row(item)
	})
	if err != nil {
		return nil, err
	}
	if n.Lexpr.GetRowExpr() == nil {
		if err := unifyFixedItems(left[0], rows); err != nil {
			return nil, err
		}
	}
	return c.membership(op, left, rows, n.Location)
}

// unifyFixedItems converts the items that read no column, if there are several, to the type that they have in
// common with the left side, if there is one. PostgreSQL makes an array of them, and compares the rest one by one.
func unifyFixedItems(left operand, rows [][]operand) error {
	fixed := slices.DeleteFunc(slices.Clone(rows), func(row []operand) bool { return readsColumn(row[0].expr) })
	if len(fixed) < 2 {
		return nil
	}
	t, err := commonType("IN", append([]operand{left}, slices.Concat(fixed...)...))
	if err != nil {
		return nil
	}
	for _, row := range fixed {
		if row[0].expr, err = convert(row[0], t.ID.Type()); err != nil {
			return err
		}
	}
	return nil
}

// membership tests whether left is equal to any of the rows, or not equal to all of them.
func (c *clause) membership(op types.Comparison, left []operand, rows [][]operand, at int32) (plan.Expr, error) {
	compareAll := func() ([]plan.Expr, error) {
		return mapOrFail(rows, func(row []operand) (plan.Expr, error) { return c.compareRows(op, left, row, at) })
	}
	tests, err := compareAll()
	if err != nil {
		return nil, err
	}
	if list := asInList(tests); list != nil {
		return negateIf(op == types.NotEqual, list), nil
	}
	if len(rows) > 1 {
		if left, err = mapOrFail(left, c.repeatable); err != nil {
			return nil, err
		}
		tests, err = compareAll()
	}
	if op == types.NotEqual {
		return allOf(tests), err
	}
	return anyOf(tests), err
}

// asInList merges several comparisons of one operand with constants of one type, or returns nil.
func asInList(tests []plan.Expr) *plan.InList {
	if len(tests) < 2 {
		return nil
	}
	list := &plan.InList{}
	for _, test := range tests {
		pair, ok := test.(*plan.Compare)
		if !ok || readsColumn(pair.Right) || plan.IsVolatile(pair.Right) {
			return nil
		}
		value, err := eval.Constant(pair.Right)
		if err != nil || list.Arg != nil && (value.Type != list.Values[0].Type || !plan.Equal(pair.Left, list.Arg)) {
			return nil
		}
		list.Arg, list.Values = pair.Left, append(list.Values, value)
	}
	return list
}
