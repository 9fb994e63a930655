package access

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

func canMerge(n *plan.Join) bool {
	// A recursion may be endless, and so cannot be sorted.
	probe, _ := n.Sides()
	recurs := false
	plan.Walk(probe, func(n plan.Node) {
		_, isRecursive := n.(*plan.Recursive)
		recurs = recurs || isRecursive
	})
	return !recurs && n.Kind != plan.Nearest && len(n.In) == 0 && slices.ContainsFunc(n.Keys, func(key plan.JoinKey) bool { return !key.NullSafe })
}

// merge returns the join as a merge join, with its probe side sorted on each node. NULL has no place in a sorted
// run, so null-safe keys become conditions.
func (s sides) merge(n *plan.Join, columns *plan.Columns) plan.Node {
	join := *n
	join.Keys, join.On = nil, nil
	var order []plan.SortKey
	var computed []plan.Column
	var values []plan.Expr
	for _, key := range n.Keys {
		if key.NullSafe {
			join.On = append(join.On, key.Condition())
			continue
		}
		value := &key.Left
		if n.BuildLeft {
			value = &key.Right
		}
		column, isColumn := (*value).(plan.Column)
		if !isColumn {
			column = columns.New("key", (*value).Type())
			computed, values = append(computed, column), append(values, *value)
			*value = column
		}
		join.Keys, order = append(join.Keys, key), append(order, plan.SortKey{Column: column})
	}
	join.On = append(join.On, n.On...)
	path, _ := s.path(plan.Conjuncts(&plan.And{Args: join.On}))
	path.Merge = true
	join.Paths = []plan.JoinPath{path}

	probe := &join.Left
	if n.BuildLeft {
		probe = &join.Right
	}
	*probe = &plan.Sort{Input: analyze.Extend(*probe, computed, values), Keys: order}
	if computed != nil {
		return plan.Pass(&join, n.Output())
	}
	return &join
}
