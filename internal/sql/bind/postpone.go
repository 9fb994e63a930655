package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
)

// PostgreSQL expands the sets in a select list after ORDER BY and DISTINCT ON, unless one of those reads a set.
// So each row's results stay together and in order, and DISTINCT ON keeps all those of the row that it chooses.

// isKey reports whether ORDER BY or DISTINCT ON reads a target.
func (q *selection) isKey(t *target) bool {
	return slices.Contains(q.distinctOn, t) || slices.ContainsFunc(q.order, func(o ordering) bool { return o.target == t })
}

func (q *selection) postponesSets() bool {
	if len(q.order) == 0 || len(q.generators) == 0 || targetReads(q.targets).Overlaps(plan.SetOf(q.generated...)) {
		return false
	}
	read := targetReads(slices.DeleteFunc(slices.Clone(q.targets), func(t *target) bool { return !q.isKey(t) }))
	return !slices.ContainsFunc(q.generators, func(g *generator) bool { return read.Has(g.result) })
}

// sortThenExpand computes the keys, sorts, and then computes the other targets. It returns the column of each target.
func (q *selection) sortThenExpand(s *ast.SelectStmt) (plan.Node, []plan.Column) {
	columns := q.computeKeys()
	if len(q.distinctOn) > 0 {
		q.input = q.keepFirsts(q.input, columns)
	}
	q.input = q.sort(q.input, columns)
	sortsAgain := q.losesOrder(s)
	if sortsAgain {
		q.input = plan.Fence(q.input) // keeps the first sort, which settles the second's ties
	}
	q.runGenerators(q.generators)
	computed := slices.Clone(q.targets)
	for i, t := range q.targets {
		if q.isKey(t) {
			computed[i] = &target{label: t.label, operand: operand{expr: columns[i]}, clause: q.targetClause()}
		}
	}
	root, columns := q.project(computed)
	if sortsAgain {
		root = q.sort(root, columns)
	}
	return root, columns
}

// computeKeys adds the keys to q.input. It returns a column for each target, which is unset for the others.
func (q *selection) computeKeys() []plan.Column {
	for _, t := range q.targets {
		if q.isKey(t) {
			q.input = applySteps(q.input, t.clause.steps)
		}
	}
	p, columns := newProjection(q.input), make([]plan.Column, len(q.targets))
	for i, t := range q.targets {
		if q.isKey(t) {
			columns[i] = p.add(q.columns, q.columnName(i, t.name), t.expr)
		}
	}
	for _, column := range p.passable.Pick(q.input.Output()) {
		p.add(q.columns, column.Name, column)
	}
	q.input = p.Project
	return columns
}

// losesOrder reports whether what follows the expansion may need a Sort of its own: a join with a subquery,
// a limit that numbers the rows, or an enclosing query, which may unnest this one.
func (q *selection) losesOrder(s *ast.SelectStmt) bool {
	joins := func(t *target) bool {
		return !q.isKey(t) && slices.ContainsFunc(t.clause.steps, func(s step) bool { return s.join != nil })
	}
	isComputed := func(count *ast.Node) bool { return count != nil && count.GetAConst() == nil }
	return q.outer != nil || slices.ContainsFunc(q.targets, joins) ||
		slices.ContainsFunc(q.generators, func(g *generator) bool { return slices.ContainsFunc(g.args, joins) }) ||
		s.LimitOption == ast.LimitOption_LIMIT_OPTION_WITH_TIES || isComputed(s.LimitCount) || isComputed(s.LimitOffset)
}
