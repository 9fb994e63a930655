package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
)

// grouping is a block's GROUP BY, and what expressions above its aggregation can read of the rows beneath.
type grouping struct {
	*selection
	// keys[i] is computed as computed[i] beneath the aggregation, and read as shown[i] above it.
	// Those are the same unless there are several sets.
	keys            []plan.Expr
	computed, shown []plan.Column
	// written has the target that first gave each key, and indexOf the key of every target that is one.
	written []*target
	indexOf map[*target]int
	sets    []keySet

	// lost holds the columns of FROM that are not keys.
	lost plan.ColumnSet
	// dependent holds those of them that a grouped primary key determines, and carried their values above, if they are read.
	dependent plan.ColumnSet
	carried   map[plan.ColumnID]plan.Column
}

// group binds GROUP BY and HAVING. If the query aggregates, it adds those nodes to q.input,
// and makes the targets read their output.
func (q *selection) group(s *ast.SelectStmt) error {
	havingClause := q.targetClause()
	allowSets := q.forbidSets(setsNotAllowedIn("HAVING"))
	having, err := havingClause.conjuncts(s.HavingClause, "HAVING")
	if allowSets(); err != nil || len(s.GroupClause)+len(having)+len(q.calls)+len(q.groupings) == 0 {
		return err
	}
	g := &grouping{selection: q, indexOf: map[*target]int{}, carried: map[plan.ColumnID]plan.Column{}}
	if err := g.bindSets(s); err != nil {
		return err
	}
	q.generateKeys(g.written)
	input := g.computeKeys()
	if err := g.liftAll(havingClause, having); err != nil {
		return err
	}
	q.input = filter(g.aggregateSets(input), having)
	return nil
}

// seesGroups reports whether the clause's expressions are keys of GROUP BY or are matched with them.
// An array or a row that is written out there must stay in one piece, since it may be a key.
func (c *clause) seesGroups() bool {
	return len(c.tree.GetGroupClause()) > 0 && c.name != "WHERE" && c.name != "JOIN conditions"
}

// addKey binds an expression of GROUP BY, and returns its index among the keys.
func (g *grouping) addKey(node *ast.Node) (int, error) {
	key, err := g.groupKey(node)
	if err != nil {
		return 0, err
	}
	if call := key.clause.firstAggregate; call != nil {
		return 0, errorAt(call.Location, sqlerr.GroupingError, "%s", wordedFor(call, "aggregate functions are not allowed in GROUP BY"))
	}
	// Two items of the select list are two keys however alike, since a set may have only one of them.
	selected := slices.Contains(g.targets, key)
	index := slices.IndexFunc(g.written, func(earlier *target) bool {
		return earlier == key || !selected && (plan.Equal(earlier.expr, key.expr) || earlier.repeats(key.node))
	})
	if index < 0 {
		index, g.keys, g.written = len(g.keys), append(g.keys, key.expr), append(g.written, key)
	}
	if g.indexOf[key] = index; len(g.keys) > maxTargets {
		return 0, tooManyTargets()
	}
	return index, nil
}

// repeats reports whether t has a subquery and is written as node is. Their columns would differ, once bound.
func (t *target) repeats(node *ast.Node) bool {
	return len(t.clause.steps) > 0 && node != nil && sameTree(t.node, node)
}

// groupKey prefers a column of FROM to an item of the select list, where ORDER BY does the reverse.
func (q *selection) groupKey(node *ast.Node) (*target, error) {
	if name, bare := bareName(node); !bare || named(q.from.scope.fields, name) == nil {
		if t, err := q.findTarget(node, "GROUP BY"); t != nil || err != nil {
			return t, err
		}
	}
	return q.targetFor(q.clause("GROUP BY", q.from.scope), node)
}

// computeKeys returns the aggregation's input, in which each key is a column.
func (g *grouping) computeKeys() plan.Node {
	input := applySteps(g.input, g.beneath)
	for _, key := range g.written {
		input = applySteps(input, key.clause.steps)
	}
	p := newProjection(input)
	for _, key := range g.written {
		g.computed = append(g.computed, p.add(g.columns, key.name, key.expr))
	}
	if !slices.EqualFunc(g.keys, plan.Exprs(g.computed), plan.Equal) {
		for _, column := range p.passable.Pick(input.Output()) {
			p.add(g.columns, column.Name, column)
		}
		input = p.Project
	}
	if g.shown = g.computed; len(g.sets) > 1 {
		g.shown = plan.Map(g.computed, g.another)
	}
	g.lost = plan.Produces(g.from.node).Without(plan.SetOf(g.computed...))
	g.findDependents()
	return input
}

// another returns a new column like the given one.
func (g *grouping) another(column plan.Column) plan.Column {
	return g.columns.New(column.Name, column.T)
}

// findDependents finds the tables whose primary key is in every set.
func (g *grouping) findDependents() {
	for _, r := range g.relations {
		if r.table == nil {
			continue
		}
		isUngrouped := func(field int) bool {
			key := g.keyIndex(r.fields[field].expr)
			return slices.ContainsFunc(g.sets, func(set keySet) bool { return !set.has(key) })
		}
		if slices.ContainsFunc(r.table.Keys, func(key plan.UniqueKey) bool { return key.Primary && !slices.ContainsFunc(key.Fields, isUngrouped) }) {
			g.dependent = g.dependent.Union(plan.Reads(plan.Map(r.fields, func(f field) plan.Expr { return f.expr })...))
		}
	}
	g.lost = g.lost.Without(g.dependent)
}

// keyIndex returns which key e is, or -1.
func (g *grouping) keyIndex(e plan.Expr) int {
	return slices.IndexFunc(g.keys, func(key plan.Expr) bool { return plan.Equal(key, e) })
}

// liftAll makes everything above the aggregation read its output.
func (g *grouping) liftAll(havingClause *clause, having []conjunct) error {
	for _, t := range slices.Concat(g.hidden, g.targets) {
		if index, isKey := g.indexOf[t]; isKey {
			t.expr, t.clause.steps = g.shown[index], nil
		} else if err := g.lift(t.clause, &t.expr, t.clause.steps); err != nil {
			return err
		}
	}
	for i := range having {
		if err := g.lift(havingClause, &having[i].expr, having[i].steps); err != nil {
			return err
		}
	}
	for _, t := range g.direct {
		if err := g.lift(t.clause, &t.expr, slices.Clone(t.clause.steps)); err != nil {
			return sqlerr.From(err).WithDetail("Direct arguments of an ordered-set aggregate must use only grouped columns.")
		}
		if len(g.sets) > 1 && (len(t.clause.uses) > 0 || plan.Reads(t.expr).Overlaps(plan.SetOf(g.shown...))) {
			return unsupported(int32(location(t.node)), "a column as a direct argument of an aggregate over several grouping sets")
		}
	}
	return nil
}

// lift rewrites an expression of c and its steps, in place, to read the keys' columns.
func (g *grouping) lift(c *clause, e *plan.Expr, steps []step) error {
	*e = g.substitute(*e)
	reads := plan.Reads(*e)
	for i := range steps {
		s := &steps[i]
		s.operands, s.guards = plan.Map(s.operands, g.substitute), plan.Map(s.guards, g.substitute)
		reads = reads.Union(plan.Reads(s.operands...))
		if s.join != nil && s.join.Dependent && (len(g.sets) > 1 || s.outer.Overlaps(g.dependent)) {
			s.join = g.liftSubquery(*s.join)
		}
	}
	for _, u := range c.uses {
		ungrouped := plan.Reads(u.expr)
		ungrouped = ungrouped.Without(ungrouped.Without(g.lost))
		switch {
		case u.inSubquery && !ungrouped.IsEmpty():
			return errorAt(u.at, sqlerr.GroupingError, `subquery uses ungrouped column "%s" from outer query`, u.origin)
		case ungrouped.Overlaps(reads):
			return errorAt(u.at, sqlerr.GroupingError,
				`column "%s" must appear in the GROUP BY clause or be used in an aggregate function`, u.origin)
		}
	}
	return nil
}

// liftSubquery rewrites a subquery's outer references. There only a column can match a key.
func (g *grouping) liftSubquery(join plan.Join) *plan.Join {
	lift := func(e plan.Expr) plan.Expr {
		return rewriteColumns(e, func(column plan.Column) plan.Expr { return g.substitute(column) })
	}
	join.Right = plan.Transform(join.Right, func(n plan.Node) plan.Node { return plan.MapExprs(n, lift) })
	return &join
}

func rewriteColumns(e plan.Expr, f func(plan.Column) plan.Expr) plan.Expr {
	return plan.Rewrite(e, func(e plan.Expr) plan.Expr {
		if column, ok := e.(plan.Column); ok {
			return f(column)
		}
		return e
	})
}

// substitute replaces the largest parts of e that are keys, and the columns that depend on keys. A constant stays one.
func (g *grouping) substitute(e plan.Expr) plan.Expr {
	if _, constant := e.(*plan.Const); constant {
		return e
	}
	if i := g.keyIndex(e); i >= 0 {
		return g.shown[i]
	}
	// Where a char(n) is compared, sortKey has looked through its cast to a char with no length, which may be the key.
	if i := slices.IndexFunc(g.keys, func(key plan.Expr) bool { return isPadded(key, e) }); i >= 0 {
		return &plan.Cast{Arg: g.shown[i], T: e.Type()}
	}
	if column, ok := e.(plan.Column); ok && g.dependent.Has(column) {
		return g.carry(column)
	}
	return e.WithOperands(plan.Map(e.Operands(), g.substitute))
}

// carry returns the one value that a dependent column has in each group.
func (g *grouping) carry(column plan.Column) plan.Column {
	if _, found := g.carried[column.ID]; !found {
		g.carried[column.ID] = g.another(column)
		g.calls = append(g.calls, plan.AggregateCall{Name: "any_value", Args: []plan.Expr{column}, Result: g.carried[column.ID]})
	}
	return g.carried[column.ID]
}
