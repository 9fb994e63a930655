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
	items := n.Rexpr.GetList().Items
	bind, err := c.comparands(n.Lexpr, items, n.Location)
	if err != nil {
		return nil, err
	}
	left, err := bind(n.Lexpr)
	if err != nil {
		return nil, err
	}
	var fixed [][]operand
	rows, err := mapOrFail(items, func(item *ast.Node) ([]operand, error) {
		uses := len(c.uses)
		row, err := bind(item)
		if err == nil && n.Lexpr.GetRowExpr() == nil && len(c.uses) == uses && !c.readsOwnResult(row[0].expr) {
			fixed = append(fixed, row)
		}
		return row, err
	})
	if err == nil && len(fixed) > 1 && !left[0].id().IsComposite() {
		err = unifyFixedItems(left[0], fixed)
	}
	if err != nil {
		return nil, err
	}
	return c.membership(op, left, rows, n.Location)
}

// readsOwnResult reports whether e reads the result of one of the query's aggregate, window or set-returning functions.
func (b *block) readsOwnResult(e plan.Expr) bool {
	reads := plan.Reads(e)
	return !reads.IsEmpty() && reads.Overlaps(plan.SetOf(slices.Concat(b.results(),
		plan.Map(b.windowCalls, func(call *windowCall) plan.Column { return call.result }),
		plan.Map(b.generators, func(g *generator) plan.Column { return g.result }))...))
}

// unifyFixedItems converts the items that read no column of their own query to the type that they have in common
// with the left side, if there is one. PostgreSQL makes an array of them, and compares the rest one by one.
func unifyFixedItems(left operand, fixed [][]operand) error {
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
