package explain

import (
	"fmt"
	"slices"

	"github.com/tenondb/tenon/internal/plan"
)

// joinNames gives each kind's name when it builds the right input and when it builds the left, which is listed second.
var joinNames = [...][2]string{
	plan.Inner:   {"Join", "Join"},
	plan.Left:    {"Left Join", "Right Join"},
	plan.Right:   {"Right Join", "Left Join"},
	plan.Full:    {"Full Join", "Full Join"},
	plan.Semi:    {"Semi Join", "Right Semi Join"},
	plan.Anti:    {"Anti Join", "Right Anti Join"},
	plan.Mark:    {"Mark Join", "Right Mark Join"},
	plan.Single:  {"Single Join", "Right Single Join"},
	plan.Nearest: {"As-of Join", "Right As-of Join"},
}

func (l *lister) describeJoin(op *operation, n *plan.Join) {
	probe, build := op.inputs[0], op.inputs[1]
	op.title, build.title = titlesOf(n)
	op.title += fmt.Sprintf(" (%d, %d)", probe.id, build.id)
	if len(n.In) > 0 {
		op.title += " (Null-Aware)"
	}
	if len(n.Paths) == 0 {
		l.describePath(op, n, plan.JoinPath{Filter: n.On})
	}
	for _, path := range n.Paths {
		l.describePath(op, n, path)
	}
	if n.Ranks {
		op.addList("Matches Ranked By", plan.Map(n.Order, l.formatSortKey))
	}
	if n.Kind == plan.Nearest {
		op.addList("Nearest Rows", []string{fmt.Sprint(n.Count)})
		l.addConditions(op, "Nearest Filter", n.Then)
	}
	op.addList("Builds Runtime Filter", plan.Map(n.Filters, func(filter plan.FilterSource) string {
		return fmt.Sprintf("#%d from %s", filter.ID, l.format(probeFirst(n, n.Keys)[filter.Key].Right))
	}))
	if n.Kind == plan.Mark {
		l.name(n.Mark.ID, fmt.Sprintf("(mark of %d)", op.id))
	}
}

// titlesOf names a join by its method and kind, and its build by what it makes.
func titlesOf(n *plan.Join) (join, build string) {
	join, build = joinNames[n.Kind][0], "Sort"
	if n.BuildLeft {
		join = joinNames[n.Kind][1]
	}
	hashed, bounded := n.IsHash(), false
	for _, path := range n.Paths {
		if path.Merge {
			return "Merge " + join, build
		}
		hashed, bounded = hashed || len(path.Keys) > 0, bounded || len(path.Bounds) > 0
	}
	if bounded && n.Kind != plan.Nearest {
		join = "Range " + join
	}
	switch {
	case hashed:
		return "Hash " + join, "Hash"
	case bounded || n.Kind == plan.Nearest:
		return join, build
	case n.Kind == plan.Inner:
		return "Nested Loop", "Materialize"
	}
	return "Nested Loop " + join, "Materialize"
}

// describePath lists a path's conditions in the order in which they narrow the search.
func (l *lister) describePath(op *operation, n *plan.Join, path plan.JoinPath) {
	keys := probeFirst(n, slices.Concat(n.Keys, path.Keys, n.In))
	label, sortedOn := "Hash Cond", plan.Map(n.Order, l.formatSortKey)
	if n.Ranks {
		sortedOn = nil
	}
	if path.Merge {
		label, sortedOn = "Merge Cond", plan.Map(keys, func(key plan.JoinKey) string { return l.format(key.Right) })
	}
	l.addConditions(op, label, plan.Map(keys, plan.JoinKey.Condition))
	var bounds []plan.Expr
	for i, bound := range path.Bounds {
		build, comparison, probe := bound.Sides(n.BuildLeft)
		bounds = append(bounds, &plan.Compare{Op: comparison, Left: build, Right: probe})
		if i == 0 && (len(sortedOn) == 0 || path.Merge) {
			sortedOn = append(sortedOn, l.format(build))
		}
	}
	l.addConditions(op, "Range Cond", bounds)
	op.addList("Sorted On", sortedOn)
	l.addConditions(op, "Join Filter", path.Filter)
}

// probeFirst returns the keys with the expression over the join's probe side as Left.
func probeFirst(n *plan.Join, keys []plan.JoinKey) []plan.JoinKey {
	return plan.Map(keys, func(key plan.JoinKey) plan.JoinKey {
		if n.BuildLeft {
			key.Left, key.Right = key.Right, key.Left
		}
		return key
	})
}
