package bind

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// aggregation is a block's aggregates.
type aggregation struct {
	calls []plan.AggregateCall
	// beneath holds the steps that their arguments need.
	beneath []step
}

func (c *clause) groupingCall(n *ast.GroupingFunc) (plan.Expr, error) {
	return nil, unsupported(n.Location, "GROUPING")
}

// aggregate binds a call of an aggregate function, and returns the expression that reads its result.
func (c *clause) aggregate(name string, n *ast.FuncCall) (plan.Expr, error) {
	if len(n.Args) == 0 && !n.AggStar && name == "count" {
		return nil, errorAt(n.Location, sqlerr.WrongObjectType, "count(*) must be used to call a parameterless aggregate function")
	}
	if len(n.AggOrder) > 0 || n.AggWithinGroup {
		return nil, unsupported(n.Location, "ORDER BY in an aggregate")
	}
	call := plan.AggregateCall{Name: name, Distinct: n.AggDistinct}
	enclosing := cmp.Or(c.outer, &clause{})
	enclosingUses := len(enclosing.uses)
	inner := c.clause("FILTER", c.scope)
	if n.AggFilter != nil {
		var err error
		if call.Filter, err = inner.condition(n.AggFilter, "FILTER"); err != nil {
			return nil, err
		}
		inner.assume(call.Filter)
	}
	inner.noAggregates = "aggregate function calls cannot be nested"
	args, err := mapOrFail(n.Args, inner.expr)
	if err != nil {
		return nil, err
	}
	resolved, err := function.ResolveAggregate(name, typesOf(args))
	if err != nil {
		return nil, placeAt(n.Location, err)
	}
	if call.Args, err = convertArguments(args, resolved.Args); err != nil {
		return nil, err
	}
	switch {
	case len(inner.uses) == 0 && len(enclosing.uses) > enclosingUses && enclosing.noAggregates != "":
		// An aggregate belongs to the innermost query whose columns it reads.
		return nil, errorAt(n.Location, sqlerr.GroupingError, "%s", enclosing.noAggregates)
	case inner.outerUses > 0 && len(inner.uses) == 0:
		return nil, unsupported(n.Location, "an aggregate over only the columns of an outer query")
	case c.noAggregates != "":
		return nil, errorAt(n.Location, sqlerr.GroupingError, "%s", c.noAggregates)
	}
	c.firstAggregate = cmp.Or(c.firstAggregate, n)
	if resolved.Result.ID == types.Char {
		return c.extremeOfChars(call, inner.steps), nil
	}
	if call.Distinct {
		call.Args = plan.Map(call.Args, unpadded)
	}
	return c.addCall(call, resolved.Result, inner.steps), nil
}

// addCall returns the column of a call's result, which a repeated call shares. The steps are those of its arguments.
func (c *clause) addCall(call plan.AggregateCall, result types.Type, steps []step) plan.Column {
	if i := slices.IndexFunc(c.calls, func(earlier plan.AggregateCall) bool { return sameCall(earlier, call) }); i >= 0 {
		return c.calls[i].Result
	}
	call.Result = c.columns.New(call.Name, result)
	c.calls, c.beneath = append(c.calls, call), append(c.beneath, steps...)
	return call.Result
}

func sameCall(a, b plan.AggregateCall) bool {
	same := func(a, b plan.Expr) bool { return plan.Equal(a, b) && !plan.IsVolatile(a) }
	sameFilter := a.Filter == nil && b.Filter == nil || a.Filter != nil && b.Filter != nil && same(a.Filter, b.Filter)
	return a.Name == b.Name && a.Distinct == b.Distinct && sameFilter && slices.EqualFunc(a.Args, b.Args, same)
}

// group binds GROUP BY and HAVING. If the query aggregates, it adds those nodes to q.input,
// and makes the targets read their output.
func (q *selection) group(s *ast.SelectStmt) error {
	havingClause := q.targetClause()
	having, err := havingClause.conjuncts(s.HavingClause, "HAVING")
	if err != nil {
		return err
	}
	keys, err := q.groupKeys(s.GroupClause)
	if err != nil || len(s.GroupClause)+len(having)+len(q.calls) == 0 {
		return err
	}
	g := q.aggregateInput(keys)
	for _, t := range slices.Concat(q.hidden, q.targets) {
		if column, isKey := g.columnOf[t]; isKey {
			t.expr, t.clause.steps = column, nil
		} else if err := g.lift(t.clause, &t.expr, t.clause.steps); err != nil {
			return err
		}
	}
	for i := range having {
		if err := g.lift(havingClause, &having[i].expr, having[i].steps); err != nil {
			return err
		}
	}
	q.input = filter(q.input, having)
	return nil
}

func (q *selection) groupKeys(items []*ast.Node) ([]*target, error) {
	var keys []*target
	for len(items) > 0 {
		node := items[0]
		items = items[1:]
		if row := node.GetRowExpr(); row.GetRowFormat() == ast.CoercionForm_COERCE_IMPLICIT_CAST {
			items = slices.Concat(row.Args, items)
			continue
		}
		key, err := q.groupKey(node)
		if err != nil {
			return nil, err
		}
		if call := key.clause.firstAggregate; call != nil {
			return nil, errorAt(call.Location, sqlerr.GroupingError, "aggregate functions are not allowed in GROUP BY")
		}
		if !slices.ContainsFunc(keys, func(earlier *target) bool { return plan.Equal(earlier.expr, key.expr) }) {
			keys = append(keys, key)
		}
		if len(keys) > maxTargets {
			return nil, tooManyTargets()
		}
	}
	return keys, nil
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

// grouping is what expressions above an Aggregate can read of the rows beneath it.
type grouping struct {
	// keys[i] is output as columns[i].
	keys     []plan.Expr
	columns  []plan.Column
	columnOf map[*target]plan.Column
	// lost holds the columns of FROM that are not keys.
	lost plan.ColumnSet
}

// aggregateInput puts the Aggregate on q.input.
func (q *selection) aggregateInput(keys []*target) *grouping {
	input := applySteps(q.input, q.beneath)
	for _, key := range keys {
		input = applySteps(input, key.clause.steps)
	}
	g := &grouping{columnOf: map[*target]plan.Column{}}
	p := newProjection(input)
	for _, key := range keys {
		g.columnOf[key] = p.add(q.columns, key.name, key.expr)
	}
	g.keys, g.columns = slices.Clip(p.Values), slices.Clip(p.Columns)
	if !slices.EqualFunc(g.keys, plan.Exprs(g.columns), plan.Equal) {
		for _, column := range p.passable.Pick(input.Output()) {
			p.add(q.columns, column.Name, column)
		}
		input = p.Project
	}
	g.lost = plan.Produces(q.from.node).Without(plan.SetOf(g.columns...))
	q.input = q.groupBy(input, g.columns, q.calls)
	return g
}

// lift rewrites an expression of c and its steps, in place, to read the keys' columns.
func (g *grouping) lift(c *clause, e *plan.Expr, steps []step) error {
	*e = g.substitute(*e)
	reads := plan.Reads(*e)
	for i := range steps {
		s := &steps[i]
		s.operands, s.guards = plan.Map(s.operands, g.substitute), plan.Map(s.guards, g.substitute)
		reads = reads.Union(plan.Reads(s.operands...))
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

// substitute replaces the largest parts of e that are keys. A constant stays one.
func (g *grouping) substitute(e plan.Expr) plan.Expr {
	if _, constant := e.(*plan.Const); constant {
		return e
	}
	if i := slices.IndexFunc(g.keys, func(key plan.Expr) bool { return plan.Equal(key, e) }); i >= 0 {
		return g.columns[i]
	}
	return e.WithOperands(plan.Map(e.Operands(), g.substitute))
}
