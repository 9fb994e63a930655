package bind

import (
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

var comparisons = map[string]types.Comparison{
	"=": types.Equal, "<>": types.NotEqual, "<": types.Less, "<=": types.LessEqual, ">": types.Greater, ">=": types.GreaterEqual,
}

func (c *clause) operator(n *ast.A_Expr) (plan.Expr, error) {
	name := builtinName(n.Name)
	switch n.Kind {
	case ast.A_Expr_Kind_AEXPR_OP, ast.A_Expr_Kind_AEXPR_LIKE, ast.A_Expr_Kind_AEXPR_ILIKE, ast.A_Expr_Kind_AEXPR_SIMILAR:
		if op, ok := comparisons[name]; ok && n.Lexpr != nil {
			return c.comparison(op, n)
		}
		nodes := []*ast.Node{n.Lexpr, n.Rexpr}
		if n.Lexpr == nil {
			nodes = nodes[1:]
		}
		args, err := mapOrFail(nodes, c.expr)
		if err != nil {
			return nil, err
		}
		if name == "||" && len(args) == 2 {
			name = concatenation(args[0], args[1])
		}
		return apply(name, args, n.Location)
	case ast.A_Expr_Kind_AEXPR_DISTINCT:
		return c.comparison(types.Distinct, n)
	case ast.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return c.comparison(types.NotDistinct, n)
	case ast.A_Expr_Kind_AEXPR_NULLIF:
		return c.nullIf(n)
	case ast.A_Expr_Kind_AEXPR_IN:
		return c.in(comparisons[name], n)
	case ast.A_Expr_Kind_AEXPR_OP_ANY, ast.A_Expr_Kind_AEXPR_OP_ALL:
		return c.quantified(name, n)
	}
	return c.between(name, n)
}

// comparison binds a comparison of two values or two rows.
func (c *clause) comparison(op types.Comparison, n *ast.A_Expr) (plan.Expr, error) {
	if link := n.Rexpr.GetSubLink(); n.Lexpr.GetRowExpr() != nil && link.GetSubLinkType() == ast.SubLinkType_EXPR_SUBLINK && !op.IsNullSafe() {
		return c.rowSubquery(op, n.Lexpr, link, n.Location)
	}
	sides, err := c.rowsOrValues([]*ast.Node{n.Lexpr, n.Rexpr}, n.Location)
	if err != nil {
		return nil, err
	}
	return c.compareRows(op, sides[0], sides[1], n.Location)
}

func compare(op types.Comparison, left, right operand, at int32) (*plan.Compare, error) {
	leftType, rightType, err := comparedTypes(op, left.expr.Type(), right.expr.Type(), at)
	if err != nil {
		return nil, err
	}
	l, err := convert(left, leftType)
	if err != nil {
		return nil, err
	}
	r, err := convert(right, rightType)
	if err != nil {
		return nil, err
	}
	return &plan.Compare{Op: op, Left: sortKey(l), Right: sortKey(r)}, nil
}

// comparedTypes returns what to convert each side of a comparison to.
func comparedTypes(op types.Comparison, left, right types.Type, at int32) (_, _ types.Type, err error) {
	l, r, ok := function.ComparisonTypes(left, right)
	if !ok {
		return l, r, undefinedComparison(op, left.ID, right.ID).At(int(at))
	}
	return l, r, checkAlike(l, r)
}

func undefinedComparison(op types.Comparison, left, right types.ID) *sqlerr.Error {
	if op.IsNullSafe() {
		op = types.Equal
	}
	return sqlerr.New(sqlerr.UndefinedFunction, "operator does not exist: %s %s %s", left, op, right).
		WithHint("No operator matches the given name and argument types. You might need to add explicit type casts.")
}

func (c *clause) repeatableExpr(node *ast.Node) (operand, error) {
	o, err := c.expr(node)
	if err != nil {
		return o, err
	}
	return c.repeatable(o)
}

// between expands BETWEEN. The name is its keywords, such as "NOT BETWEEN SYMMETRIC".
func (c *clause) between(name string, n *ast.A_Expr) (plan.Expr, error) {
	rows, err := c.rowsOrValues(append([]*ast.Node{n.Lexpr}, n.Rexpr.GetList().Items...), n.Location)
	if err != nil {
		return nil, err
	}
	symmetric := strings.HasSuffix(name, "SYMMETRIC")
	for i := range rows {
		if i == 0 || symmetric {
			if rows[i], err = mapOrFail(rows[i], c.repeatable); err != nil {
				return nil, err
			}
		}
	}
	arg, bounds := rows[0], rows[1:]
	orders := [][][]operand{bounds}
	if symmetric {
		orders = append(orders, [][]operand{bounds[1], bounds[0]})
	}
	lowOp, highOp, both, either := types.GreaterEqual, types.LessEqual, allOf, anyOf
	if strings.HasPrefix(name, "NOT") {
		lowOp, highOp, both, either = lowOp.Negated(), highOp.Negated(), anyOf, allOf
	}
	ranges, err := mapOrFail(orders, func(bounds [][]operand) (plan.Expr, error) {
		low, err := c.compareRows(lowOp, arg, bounds[0], n.Location)
		if err != nil {
			return nil, err
		}
		high, err := c.compareRows(highOp, arg, bounds[1], n.Location)
		return both([]plan.Expr{low, high}), err
	})
	return either(ranges), err
}
