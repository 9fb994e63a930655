package bind

import (
	"cmp"
	"strings"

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
		return c.inSubquery(n)
	}
	return nil, unsupported(n.Location, "ARRAY(subquery)")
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

func (c *clause) scalarSubquery(n *ast.SubLink) (plan.Expr, error) {
	s, inner, err := c.subqueryStep(n, plan.Single)
	if err != nil {
		return nil, err
	}
	if len(inner.targets) != 1 {
		return nil, errorAt(n.Location, sqlerr.SyntaxError, "subquery must return only one column")
	}
	c.subqueryLabels[n] = inner.targets[0].label
	s.column = inner.root.Output()[0]
	return c.hoist(s)
}

// inSubquery binds IN, = ANY and <> ALL.
func (c *clause) inSubquery(n *ast.SubLink) (plan.Expr, error) {
	operator, all := cmp.Or(builtinName(n.OperName), "="), n.SubLinkType == ast.SubLinkType_ALL_SUBLINK
	if !isMembership(operator, all) {
		quantifier := strings.TrimSuffix(n.SubLinkType.String(), "_SUBLINK")
		return nil, unsupported(n.Location, operator+" "+quantifier+" (subquery)")
	}
	s, inner, err := c.subqueryStep(n, plan.Mark)
	if err != nil {
		return nil, err
	}
	left, err := c.row(n.Testexpr)
	switch {
	case err != nil:
		return nil, err
	case len(left) < len(inner.targets):
		return nil, errorAt(n.Location, sqlerr.SyntaxError, "subquery has too many columns")
	case len(left) > len(inner.targets):
		return nil, errorAt(n.Location, sqlerr.SyntaxError, "subquery has too few columns")
	case len(left) == 0:
		return nil, unsupported(n.Location, "comparing rows of zero length")
	}
	for i, right := range inner.operands() {
		// The join may evaluate its keys more than once for a row.
		if left[i], err = c.repeatable(left[i]); err != nil {
			return nil, err
		}
		pair, err := compare(comparisons[operator], left[i], right, n.Location)
		if err != nil {
			return nil, err
		}
		s.operands, s.join.In = append(s.operands, pair.Left), append(s.join.In, plan.JoinKey{Right: pair.Right})
	}
	mark, err := c.hoist(s)
	return negateIf(all, mark), err
}
