package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
)

// ordering is an item of ORDER BY.
type ordering struct {
	target                 *target
	descending, nullsFirst bool
}

func (q *selection) bindOrder(items []*ast.Node, distinct bool) error {
	for _, node := range items {
		item := node.GetSortBy()
		t, err := q.orderTarget(item.Node)
		if err != nil {
			return err
		}
		if distinct && len(q.targets) > q.visible {
			return errorIn(item.Node, sqlerr.InvalidColumnReference,
				"for SELECT DISTINCT, ORDER BY expressions must appear in select list")
		}
		descending, nullsFirst, err := direction(item)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(q.order, func(earlier ordering) bool { return earlier.target == t }) {
			q.order = append(q.order, ordering{t, descending, nullsFirst})
		}
	}
	return nil
}

// direction reads what follows the expression in an item of ORDER BY.
func direction(item *ast.SortBy) (descending, nullsFirst bool, err error) {
	using := builtinName(item.UseOp)
	if using != "" && using != "<" && using != ">" {
		return false, false, errorAt(item.Location, sqlerr.WrongObjectType, "operator %s is not a valid ordering operator", using).
			WithHint(`Ordering operators must be "<" or ">" members of btree operator families.`)
	}
	descending = item.SortbyDir == ast.SortByDir_SORTBY_DESC || using == ">"
	nullsFirst = item.SortbyNulls == ast.SortByNulls_SORTBY_NULLS_FIRST || descending && item.SortbyNulls != ast.SortByNulls_SORTBY_NULLS_LAST
	return descending, nullsFirst, nil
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
