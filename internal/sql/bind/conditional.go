package bind

import (
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

func (c *clause) caseExpr(n *ast.CaseExpr) (plan.Expr, error) {
	defer c.forbidSets(setsNotAllowedIn("CASE"))()
	test, err := c.caseTest(n.Arg)
	if err != nil {
		return nil, err
	}
	defer c.forget(c.guards)
	var conditions []plan.Expr
	// The ELSE comes first, since PostgreSQL gives it the first say in the result's type.
	results := []operand{{expr: null(types.Unknown.Type())}}
	for _, node := range n.Args {
		when := node.GetCaseWhen()
		condition, err := test(when)
		if err != nil {
			return nil, err
		}
		undecided := c.guards
		c.assume(condition)
		result, err := c.expr(when.Result)
		if err != nil {
			return nil, err
		}
		c.forget(undecided)
		c.assume(isNot(condition, true))
		conditions, results = append(conditions, condition), append(results, result)
	}
	if n.Defresult != nil {
		if results[0], err = c.expr(n.Defresult); err != nil {
			return nil, err
		}
	}
	exprs, t, err := unify("CASE", results)
	if err != nil {
		return nil, err
	}
	return &plan.Case{Conditions: conditions, Results: append(exprs[1:], exprs[0]), T: t}, nil
}

// caseTest returns the function that binds a WHEN. The subject is the x of CASE x WHEN, or nil.
func (c *clause) caseTest(subject *ast.Node) (func(*ast.CaseWhen) (plan.Expr, error), error) {
	if subject == nil {
		return func(when *ast.CaseWhen) (plan.Expr, error) { return c.condition(when.Expr, "CASE/WHEN") }, nil
	}
	left, err := c.repeatableExpr(subject)
	if err == nil {
		left.expr, err = settle(left)
	}
	return func(when *ast.CaseWhen) (plan.Expr, error) {
		right, err := c.expr(when.Expr)
		if err != nil {
			return nil, err
		}
		return compare(types.Equal, left, right, when.Location)
	}, err
}

func (c *clause) coalesce(n *ast.CoalesceExpr) (plan.Expr, error) {
	defer c.forbidSets(setsNotAllowedIn("COALESCE"))()
	defer c.forget(c.guards)
	args, err := mapOrFail(n.Args, func(node *ast.Node) (operand, error) {
		arg, err := c.expr(node)
		if err != nil {
			return arg, err
		}
		settled, err := settle(arg)
		c.assume(&plan.IsNull{Arg: settled})
		return arg, err
	})
	if err != nil {
		return nil, err
	}
	exprs, t, err := unify("COALESCE", args)
	return &plan.Coalesce{Args: exprs, T: t}, err
}

func (c *clause) nullIf(n *ast.A_Expr) (plan.Expr, error) {
	left, err := c.repeatableExpr(n.Lexpr)
	if err != nil {
		return nil, err
	}
	right, err := c.expr(n.Rexpr)
	if err != nil {
		return nil, err
	}
	equal, err := compare(types.Equal, left, right, n.Location)
	if err != nil {
		return nil, err
	}
	compared, _, _ := function.ComparisonTypes(left.expr.Type(), right.expr.Type())
	t := nullIfType(left.expr.Type(), right.id(), compared)
	value, err := convert(left, t)
	return &plan.Case{Conditions: []plan.Expr{equal}, Results: []plan.Expr{null(t), value}, T: t}, err
}

// nullIfType returns the left type of the = that PostgreSQL would choose. It has operators for mixed floats and for
// dates with timestamps, which here need casts, and none for varchar.
func nullIfType(left types.Type, right types.ID, compared types.Type) types.Type {
	switch {
	case left.ID == compared.ID && left.ID != types.Varchar && (left.ID != types.Char || right != types.Text),
		left.ID.IsFloat(), left.ID == types.Date:
		return left
	case compared.ID.IsText() && right == types.Char && left.ID != types.Text:
		return types.Char.Type()
	case compared.ID.IsText():
		return types.Text.Type()
	}
	return compared.Plain()
}

// extreme binds GREATEST and LEAST.
func (c *clause) extreme(n *ast.MinMaxExpr) (plan.Expr, error) {
	construct := enumWords(n.Op, "IS_")
	args, err := mapOrFail(n.Args, c.expr)
	if err != nil {
		return nil, err
	}
	exprs, _, err := unify(construct, args)
	if err != nil {
		return nil, err
	}
	for i, e := range exprs {
		args[i].expr = e
	}
	return apply(strings.ToLower(construct), args, n.Location)
}
