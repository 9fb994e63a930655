package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// bindDistinctOn binds the keys of DISTINCT ON. In ORDER BY, nothing else may come until all of them have.
func (q *selection) bindDistinctOn(items []*ast.Node) error {
	for _, node := range items {
		t, err := q.findTarget(node, "DISTINCT ON")
		if t == nil && err == nil {
			t, err = q.orderTarget(node)
		}
		if err != nil {
			return err
		}
		q.distinctOn = append(q.distinctOn, t)
	}
	leading := q.order[:q.distinctPrefix()]
	for i, t := range q.distinctOn {
		if len(leading) < len(q.order) && !slices.ContainsFunc(leading, func(o ordering) bool { return o.target == t }) {
			return errorIn(items[i], sqlerr.InvalidColumnReference, "SELECT DISTINCT ON expressions must match initial ORDER BY expressions")
		}
	}
	return nil
}

// distinctPrefix returns how many items of ORDER BY, from the first, are keys of DISTINCT ON.
func (q *selection) distinctPrefix() (count int) {
	for count < len(q.order) && slices.Contains(q.distinctOn, q.order[count].target) {
		count++
	}
	return count
}

// keepFirsts keeps the first row for each value of the keys. The rest of ORDER BY decides which, and is then done with.
// columns[i] holds target i.
func (q *selection) keepFirsts(input plan.Node, columns []plan.Column) plan.Node {
	keyOf := func(t *target) (key plan.Column) {
		input, key = q.keyColumn(input, columns[slices.Index(q.targets, t)])
		return key
	}
	prefix := q.distinctPrefix()
	partitionBy := plan.Map(q.distinctOn, keyOf)
	orderBy := plan.Map(q.order[prefix:], func(o ordering) plan.SortKey { return o.on(keyOf(o.target)) })
	q.order = q.order[:prefix]
	number := q.columns.New("row_number", types.BigInt.Type())
	return &plan.Filter{
		Input:      plan.RowNumber(input, partitionBy, orderBy, number),
		Conditions: []plan.Expr{&plan.Compare{Op: types.Equal, Left: number, Right: bigint(1)}},
	}
}

// on returns the ordering's direction applied to a column.
func (o ordering) on(column plan.Column) plan.SortKey {
	return plan.SortKey{Column: column, Descending: o.descending, NullsFirst: o.nullsFirst}
}
