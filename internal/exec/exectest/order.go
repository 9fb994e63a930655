package exectest

import (
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// OrderRows compares two rows of the given columns as ORDER BY does.
func OrderRows(left, right []types.Value, columns []plan.Column, keys []plan.SortKey) (order int) {
	for _, k := range keys {
		column := plan.IndexOf(columns, k.Column)
		a, b := left[column], right[column]
		reversed := k.Descending
		if a.Null || b.Null {
			order, reversed = kernel.Bit(a.Null)-kernel.Bit(b.Null), k.NullsFirst
		} else {
			order = Order(a, b)
		}
		if reversed {
			order = -order
		}
		if order != 0 {
			break
		}
	}
	return order
}
