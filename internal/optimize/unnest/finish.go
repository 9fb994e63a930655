package unnest

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// finish computes the deferred columns above a join, and gives it the output that it had.
func (s *subquery) finish(join *plan.Join, deferred analyze.Definitions, output []plan.Column) plan.Node {
	if canInline(join) {
		return s.inline(join, deferred, output)
	}
	var matched []plan.Expr
	if join.Kind.PadsRight() && len(deferred) > 0 {
		// A deferred value must be NULL in a padded row, even one such as coalesce(b.v, a.v).
		flag := s.columns.New("matched", types.Bool.Type())
		join.Right = analyze.Extend(join.Right, []plan.Column{flag}, []plan.Expr{analyze.Bool(true)})
		matched = []plan.Expr{flag}
	}
	return s.restore(join, output, deferred, matched)
}

// restore projects n onto output, computing the deferred columns where the conditions hold.
func (s *subquery) restore(n plan.Node, output []plan.Column, deferred analyze.Definitions, conditions []plan.Expr) plan.Node {
	return &plan.Project{Input: n, Columns: output, Values: plan.Map(output, func(column plan.Column) plan.Expr {
		if value := deferred[column.ID]; value != nil {
			return analyze.When(s.withoutImplied(conditions, value), value)
		}
		return column
	})}
}

func isOneRow(n plan.Node) bool {
	values, ok := n.(*plan.Values)
	return ok && len(values.Rows) == 1 && len(values.Columns) == 0
}

// canInline reports whether a join's right side is one row with no columns. The conditions of a left join are then
// repeated for each column, so they must not be volatile.
func canInline(n *plan.Join) bool {
	drawsTwice := n.Kind == plan.Left && slices.ContainsFunc(n.On, plan.IsVolatile)
	return isOneRow(n.Right) && n.Kind != plan.Semi && n.Kind != plan.Anti && !drawsTwice
}

// inline replaces such a join by expressions over its left side.
func (s *subquery) inline(n *plan.Join, deferred analyze.Definitions, output []plan.Column) plan.Node {
	switch n.Kind {
	case plan.Inner:
		return s.restore(analyze.Where(n.Left, n.On), output, deferred, nil)
	case plan.Mark:
		mark := analyze.All(plan.Map(n.In, plan.JoinKey.Condition))
		if len(n.On) > 0 {
			mark = &plan.Case{Conditions: []plan.Expr{analyze.All(n.On)}, Results: []plan.Expr{mark, analyze.Bool(false)}, T: n.Mark.T}
		}
		return s.restore(n.Left, output, analyze.Definitions{n.Mark.ID: mark}, nil)
	}
	return s.restore(n.Left, output, deferred, n.On)
}
