package analyze

import (
	"slices"

	"github.com/tenondb/tenon/internal/plan"
)

// MatchesOnce reports whether a join's equalities leave each left row at most one right row.
func MatchesOnce(n *plan.Join) bool {
	left, right := plan.Produces(n.Left), plan.Produces(n.Right)
	var equated []plan.Column
	for _, condition := range slices.Concat(n.On, plan.Map(n.Keys, plan.JoinKey.Condition)) {
		key, isKey := AsKey(condition, left, right)
		if column, ok := key.Right.(plan.Column); ok && isKey && !key.NullSafe {
			equated = append(equated, column)
		}
	}
	return isUniqueOn(n.Right, equated)
}

// HasAtMostOneRow reports whether n cannot output two rows.
func HasAtMostOneRow(n plan.Node) bool { return isUniqueOn(n, nil) }

// isUniqueOn reports whether no two rows of n are equal, and not NULL, in all the columns.
func isUniqueOn(n plan.Node, columns []plan.Column) bool {
	switch n := n.(type) {
	case *plan.Aggregate:
		return n.Phase != plan.Partial && plan.SetOf(n.GroupBy...).Within(plan.SetOf(columns...))
	case *plan.Values:
		return len(n.Rows) <= 1
	case *plan.Scan:
		return slices.ContainsFunc(n.Table.Keys, func(key plan.UniqueKey) bool {
			return every(key.Fields, func(field int) bool {
				slot := slices.Index(n.Fields, field)
				return slot >= 0 && plan.IndexOf(columns, n.Columns[slot]) >= 0
			})
		})
	case *plan.Project:
		var beneath []plan.Column
		for i, value := range n.Values {
			if column, ok := value.(plan.Column); ok && plan.IndexOf(columns, n.Columns[i]) >= 0 {
				beneath = append(beneath, column)
			}
		}
		return isUniqueOn(n.Input, beneath)
	case *plan.Limit:
		return n.Count == 0 || n.Count == 1 || isUniqueOn(n.Input, columns)
	case *plan.Filter, *plan.Sort, *plan.Window:
		return isUniqueOn(n.Inputs()[0], columns)
	}
	return false
}
