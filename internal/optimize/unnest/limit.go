package unnest

import (
	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

func (s *subquery) liftLimit(n *plan.Limit, d demand) lifted {
	switch {
	case n.Count == 0:
		return lifted{node: &plan.Values{Columns: n.Output()}}
	case n.Offset == 0 && d.detail == anyRow:
		return s.lift(n.Input, d)
	case n.IsFence():
		// It stays as a fence round what is not lifted.
		input := s.lift(n.Input, d)
		if !isOneRow(input.node) {
			input.node = plan.Fence(input.node)
		}
		return input
	}
	input, order := s.liftOrdered(n, demand{})
	if n.Offset == 0 && isOneRow(input.node) {
		return input
	}
	order = s.withoutConstantKeys(input, order)
	keys := plan.Exprs(plan.SortColumns(order))
	if len(input.conditions) > 0 && n.Offset == 0 && (n.Count == 1 || d.repeatsOuter) && s.canAttach(input.deferred.ExpandAll(keys)...) {
		return s.attachNearest(input, order, n.Count)
	}
	p := s.partition(input, keys, nil)
	if len(p.keys) == 0 {
		// Every outer row gets the same rows.
		p.node = n.WithInputs([]plan.Node{analyze.Sorted(p.node, order)})
		return p.lifted
	}
	number := s.columns.New("row", types.BigInt.Type())
	var within []plan.Expr
	bound := func(op types.Comparison, row int64) {
		within = append(within, &plan.Compare{Op: op, Left: number, Right: &plan.Const{Value: types.NewInt(types.BigInt, row)}})
	}
	if n.Offset > 0 {
		bound(types.Greater, n.Offset)
	}
	if n.Count != plan.NoLimit {
		bound(types.LessEqual, n.Offset+n.Count)
	}
	p.node = analyze.Where(plan.RowNumber(p.node, p.keys, order, number), within)
	return p.lifted
}

// withoutConstantKeys leaves out of an order the keys that have one value for each outer row.
func (s *subquery) withoutConstantKeys(l lifted, order []plan.SortKey) (kept []plan.SortKey) {
	inner := plan.Produces(l.node)
	for _, key := range order {
		value := l.deferred.Expand(key.Column)
		if plan.IsVolatile(value) || plan.Reads(value).Overlaps(inner) && !s.isEquated(value, l.conditions, inner) {
			kept = append(kept, key)
		}
	}
	return kept
}

// withoutSpareLimit drops a scalar subquery's LIMIT above 1, since its second row is an error with or without it.
func withoutSpareLimit(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Project:
		return n.WithInputs([]plan.Node{withoutSpareLimit(n.Input)})
	case *plan.Limit:
		if n.Count > 1 && n.Offset == 0 {
			return n.Input
		}
	}
	return n
}
