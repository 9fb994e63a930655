package bind

import (
	"math"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// ordering is an item of ORDER BY.
type ordering struct {
	target                 *target
	descending, nullsFirst bool
}

func (q *selection) bindOrder(items []*ast.Node, distinct bool) error {
	for _, node := range items {
		item := node.GetSortBy()
		if item.SortbyDir == ast.SortByDir_SORTBY_USING {
			return unsupported(item.Location, "ORDER BY ... USING")
		}
		t, err := q.orderTarget(item.Node)
		if err != nil {
			return err
		}
		if distinct && len(q.targets) > q.visible {
			return errorIn(item.Node, sqlerr.InvalidColumnReference,
				"for SELECT DISTINCT, ORDER BY expressions must appear in select list")
		}
		if slices.ContainsFunc(q.order, func(earlier ordering) bool { return earlier.target == t }) {
			continue
		}
		descending := item.SortbyDir == ast.SortByDir_SORTBY_DESC
		nullsFirst := item.SortbyNulls == ast.SortByNulls_SORTBY_NULLS_FIRST ||
			descending && item.SortbyNulls != ast.SortByNulls_SORTBY_NULLS_LAST
		q.order = append(q.order, ordering{t, descending, nullsFirst})
	}
	return nil
}

// orderTarget returns the target to sort on, and adds it if there is none.
func (q *selection) orderTarget(node *ast.Node) (*target, error) {
	t, err := q.findTarget(node, "ORDER BY")
	if t != nil || err != nil {
		return t, err
	}
	if t, err = q.targetFor(q.targetClause(), node); err != nil || slices.Contains(q.targets, t) {
		return t, err
	}
	if q.targets = append(q.targets, t); len(q.targets) > maxTargets {
		return nil, tooManyTargets()
	}
	return t, nil
}

func (q *selection) sort(input plan.Node, columns []plan.Column) plan.Node {
	if len(q.order) == 0 {
		return input
	}
	n := &plan.Sort{Input: input}
	for _, o := range q.order {
		key := plan.SortKey{Descending: o.descending, NullsFirst: o.nullsFirst}
		n.Input, key.Column = q.keyColumn(n.Input, columns[slices.Index(q.targets, o.target)])
		n.Keys = append(n.Keys, key)
	}
	return n
}

// limit binds LIMIT and OFFSET. Even OFFSET 0 and LIMIT ALL make a node, since they keep outer conditions out.
func (q *selection) limit(input plan.Node, s *ast.SelectStmt) (plan.Node, error) {
	if s.LimitOffset == nil && s.LimitCount == nil {
		return input, nil
	}
	offset, err := q.rowCount(s.LimitOffset, "OFFSET", 0, sqlerr.InvalidRowCountInOffsetClause)
	if err != nil {
		return nil, err
	}
	count, err := q.rowCount(s.LimitCount, "LIMIT", plan.NoLimit, sqlerr.InvalidRowCountInLimitClause)
	if err != nil {
		return nil, err
	}
	if count > math.MaxInt64-offset {
		count = plan.NoLimit
	}
	return &plan.Limit{Input: input, Count: count, Offset: offset}, nil
}

// rowCount evaluates LIMIT or OFFSET. If that is absent or NULL it returns the fallback.
func (q *selection) rowCount(node *ast.Node, construct string, fallback int64, negative sqlerr.Code) (int64, error) {
	if node == nil {
		return fallback, nil
	}
	c := q.clause(construct, q.from.scope)
	e, err := c.argument(node, types.BigInt, construct)
	switch {
	case err != nil:
		return 0, err
	case len(c.uses) > 0:
		return 0, errorAt(c.uses[0].at, sqlerr.InvalidColumnReference, "argument of %s must not contain variables", construct)
	case c.outerUses > 0 || len(c.steps) > 0:
		return 0, sqlerr.Unsupported(construct + " that is not a constant").At(location(node))
	}
	value, err := eval.Constant(e)
	switch {
	case err != nil || value.Null:
		return fallback, err
	case value.Int < 0:
		return 0, sqlerr.New(negative, "%s must not be negative", construct)
	}
	return value.Int, nil
}
