package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// subquery hoists a subquery into a join, and returns the expression that reads its answer.
func (c *clause) subquery(n *ast.SubLink) (plan.Expr, error) {
	switch n.SubLinkType {
	case ast.SubLinkType_EXISTS_SUBLINK:
		s, _, err := c.subqueryStep(n, plan.Mark)
		if err != nil {
			return nil, err
		}
		return c.hoist(s)
	case ast.SubLinkType_EXPR_SUBLINK:
		return c.scalarSubquery(n)
	case ast.SubLinkType_ANY_SUBLINK, ast.SubLinkType_ALL_SUBLINK:
		return c.quantifiedSubLink(n)
	}
	return c.arraySubquery(n)
}

// subqueryStep binds a subquery as the right side of a join. The step's column is the join's mark, if it has one.
func (c *clause) subqueryStep(n *ast.SubLink, kind plan.JoinKind) (step, result, error) {
	uses, outerUses := len(c.uses), c.outerUses
	inner, err := c.query(n.Subselect.GetSelectStmt(), setting{outer: c})
	if err != nil {
		return step{}, inner, err
	}
	join := &plan.Join{Kind: kind, Right: inner.root, Dependent: len(c.uses) > uses || c.outerUses > outerUses}
	if kind == plan.Mark {
		join.Mark = c.columns.New("subquery", types.Bool.Type())
	}
	outer := plan.Reads(plan.Map(c.uses[uses:], func(u use) plan.Expr { return u.expr })...)
	return step{column: join.Mark, join: join, outer: outer}, inner, nil
}

// columnSubquery is subqueryStep for a subquery that must have one column.
func (c *clause) columnSubquery(n *ast.SubLink) (step, result, error) {
	s, inner, err := c.subqueryStep(n, plan.Single)
	if err == nil && len(inner.targets) != 1 {
		err = errorAt(n.Location, sqlerr.SyntaxError, "subquery must return only one column")
	}
	return s, inner, err
}

func (c *clause) scalarSubquery(n *ast.SubLink) (plan.Expr, error) {
	s, inner, err := c.columnSubquery(n)
	if err != nil {
		return nil, err
	}
	c.subqueryLabels[n] = inner.targets[0].label
	s.column = inner.root.Output()[0]
	return c.hoist(s)
}

// comparedSubquery binds a subquery and the value or row that is compared with its rows. The step is yet to be hoisted.
func (c *clause) comparedSubquery(subject *ast.Node, n *ast.SubLink, kind plan.JoinKind, at int32) (s step, left, right []operand, err error) {
	s, inner, err := c.subqueryStep(n, kind)
	if err != nil {
		return s, nil, nil, err
	}
	switch left, err = c.row(subject); {
	case err != nil:
	case len(left) < len(inner.targets):
		err = errorAt(at, sqlerr.SyntaxError, "subquery has too many columns")
	case len(left) > len(inner.targets):
		err = errorAt(at, sqlerr.SyntaxError, "subquery has too few columns")
	case len(left) == 0:
		err = errorAt(at, sqlerr.FeatureNotSupported, "cannot compare rows of zero length")
	}
	return s, left, inner.operands(), err
}

// rowSubquery compares a row with the one row of a subquery.
func (c *clause) rowSubquery(op types.Comparison, row *ast.Node, n *ast.SubLink, at int32) (plan.Expr, error) {
	s, left, right, err := c.comparedSubquery(row, n, plan.Single, at)
	if err != nil {
		return nil, err
	}
	if _, err := c.hoist(s); err != nil {
		return nil, err
	}
	return c.compareRows(op, left, right, at)
}
