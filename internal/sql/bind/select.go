package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
)

// selection is a SELECT whose expressions are bound, and whose plan is built as far as WHERE.
type selection struct {
	*block
	from  source
	input plan.Node
	// targets is the select list, whose length is visible, and then what only ORDER BY needs.
	targets []*target
	visible int
	order   []ordering
	// distinctOn are targets too.
	distinctOn []*target
}

func (b *binder) selectQuery(s *ast.SelectStmt, where setting) (result, error) {
	q := &selection{block: &block{binder: b, setting: where}}
	if err := q.bindSourceAndTargets(s); err != nil {
		return result{}, err
	}
	conditions, err := q.clause("WHERE", q.from.scope).conjuncts(s.WhereClause, "WHERE")
	if err != nil {
		return result{}, err
	}
	q.input = filter(q.from.node, conditions)
	distinct := len(s.DistinctClause) > 0 && s.DistinctClause[0].GetNode() == nil
	if err := q.bindOrder(s.SortClause, distinct); err != nil {
		return result{}, err
	}
	if !distinct {
		if err := q.bindDistinctOn(s.DistinctClause); err != nil {
			return result{}, err
		}
	}
	if err := q.defineWindows(s.WindowClause); err != nil {
		return result{}, err
	}
	q.forbidWindows(windowsNotAllowedIn("HAVING"))
	if err := q.group(s); err != nil {
		return result{}, err
	}
	if err := q.applyWindows(); err != nil {
		return result{}, err
	}
	if err := q.checkGenerators(); err != nil {
		return result{}, err
	}
	root, columns, err := q.sortedTargets(s, distinct)
	if err != nil {
		return result{}, err
	}
	if root, err = q.limit(root, s); err != nil {
		return result{}, err
	}
	return result{only(root, columns[:q.visible]), q.targets[:q.visible]}, nil
}

// sortedTargets builds the plan from the windows up to LIMIT, and returns the column of each target.
func (q *selection) sortedTargets(s *ast.SelectStmt, distinct bool) (root plan.Node, columns []plan.Column, _ error) {
	if !distinct && q.postponesSets() {
		root, columns = q.sortThenExpand(s)
		return root, columns, nil
	}
	q.runGenerators(q.generators)
	root, columns = q.project(q.targets)
	if distinct {
		if len(columns) == 0 {
			return nil, nil, sqlerr.New(sqlerr.SyntaxError, "SELECT DISTINCT must have at least one column")
		}
		root = q.groupBy(root, columns, nil)
	}
	if len(q.distinctOn) > 0 {
		root = q.keepFirsts(root, columns)
	}
	return q.sort(root, columns), columns, nil
}

func (q *selection) bindSourceAndTargets(s *ast.SelectStmt) (err error) {
	if len(s.ValuesLists) > 0 {
		if q.from, err = q.valuesSource(s.ValuesLists); err == nil {
			q.addFields(nil, q.from.scope.fields, nil)
		}
	} else if q.from, err = q.fromList(s.FromClause); err == nil {
		err = q.addTargets(s.TargetList)
	}
	q.visible = len(q.targets)
	return err
}

// project computes the targets, and returns the column of each.
func (q *selection) project(targets []*target) (plan.Node, []plan.Column) {
	input := q.input
	for _, t := range targets {
		input = applySteps(input, t.clause.steps)
	}
	p := newProjection(input)
	for i, t := range targets {
		p.add(q.columns, q.columnName(i, t.name), t.expr)
	}
	return p.Project, p.Columns
}

// columnName returns what EXPLAIN calls the query's column i: "alias.column", if the query has an alias.
func (s setting) columnName(i int, name string) string {
	if s.alias == nil {
		return name
	}
	if i < len(s.alias.Colnames) {
		name = s.alias.Colnames[i].GetString_().Sval
	}
	return s.alias.Aliasname + "." + name
}

// projection builds a Project, in which no ID may occur twice.
type projection struct {
	*plan.Project
	// passable holds the input's columns that are not in the output yet.
	passable plan.ColumnSet
}

func newProjection(input plan.Node) *projection {
	return &projection{&plan.Project{Input: input}, plan.Produces(input)}
}

// add appends e to the output. It gets a new column of that name, unless it is one that can be passed on.
func (p *projection) add(columns *plan.Columns, name string, e plan.Expr) plan.Column {
	column, ok := e.(plan.Column)
	if ok && p.passable.Has(column) {
		p.passable = p.passable.Without(plan.SetOf(column))
	} else {
		column = columns.New(name, e.Type())
	}
	p.Columns, p.Values = append(p.Columns, column), append(p.Values, e)
	return column
}
