package bind

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
)

// generation is the set-returning functions in a block's expressions.
type generation struct {
	// generators are those that are not in the plan yet, each after those in its arguments.
	generators []*generator
	// generated holds the columns of those that are.
	generated []plan.Column
	// nesting is the highest level among the generators in the arguments being bound.
	nesting int
	// noSets is the error for a set-returning function here, or empty.
	noSets string
}

// generator is a call of a set-returning function. Its arguments are hidden targets, which share a clause.
type generator struct {
	name   string
	args   []*target
	result plan.Column
	at     int32
	// level is one more than the highest among the generators in its arguments. Those of a level run side by side.
	level int
}

func (g *generator) call() plan.GenerateCall {
	return plan.GenerateCall{Name: g.name, Args: plan.Map(g.args, func(t *target) plan.Expr { return t.expr }), Result: g.result}
}

// setCall is a set-returning function and its arguments, as they are written.
type setCall struct {
	name string
	args []*ast.Node
	at   int32
}

// resolveSet binds a call, whose result has a type but is not yet a column.
func (c *clause) resolveSet(n setCall) (call plan.GenerateCall, err error) {
	call.Name = n.name
	args, err := mapOrFail(n.args, c.expr)
	if err != nil {
		return call, err
	}
	resolved, err := function.ResolveGenerator(call.Name, typesOf(args))
	if err != nil {
		return call, placeAt(n.at, err)
	}
	call.Result.T = resolved.Result
	call.Args, err = convertArguments(args, resolved.Args)
	return call, err
}

// forbidSets refuses set-returning functions, with the given message, until the function that it returns is called.
func (b *block) forbidSets(message string) (allow func()) {
	before := b.noSets
	b.noSets = message
	return func() { b.noSets = before }
}

func setsNotAllowedIn(construct string) string {
	return "set-returning functions are not allowed in " + construct
}

// generate binds a set-returning function in an expression, and returns the column of its results.
func (c *clause) generate(n setCall) (plan.Expr, error) {
	enclosing := c.nesting
	c.nesting = 0
	inner := &clause{block: c.block, scope: c.scope, name: c.name, noAggregates: c.noAggregates}
	call, err := inner.resolveSet(n)
	switch {
	case err != nil:
		return nil, err
	case c.noSets != "":
		return nil, errorAt(n.at, sqlerr.FeatureNotSupported, "%s", c.noSets)
	case c.name != "" && c.name != "GROUP BY":
		return nil, errorAt(n.at, sqlerr.FeatureNotSupported, "%s", setsNotAllowedIn(c.name))
	}
	g := &generator{name: call.Name, at: n.at, level: c.nesting + 1}
	c.nesting, c.firstAggregate = max(enclosing, g.level), cmp.Or(c.firstAggregate, inner.firstAggregate)
	for _, earlier := range c.generators {
		if earlier.name == call.Name && slices.EqualFunc(earlier.call().Args, call.Args, plan.Equal) && !slices.ContainsFunc(call.Args, plan.IsVolatile) {
			return earlier.result, nil
		}
	}
	g.result = c.columns.New(n.name, call.Result.T)
	g.args = plan.Map(call.Args, func(e plan.Expr) *target { return &target{label: exprLabel, operand: operand{expr: e}, clause: inner} })
	c.generators, c.hidden = append(c.generators, g), append(c.hidden, g.args...)
	return g.result, nil
}

// generateKeys puts on q.input the generators that the keys of GROUP BY read, which run beneath the aggregation.
func (q *selection) generateKeys(keys []*target) {
	var beneath []*generator
	reads := targetReads(keys)
	for _, g := range slices.Backward(q.generators) {
		if reads.Has(g.result) {
			beneath, reads = append(beneath, g), reads.Union(targetReads(g.args))
			q.hidden = slices.DeleteFunc(q.hidden, func(t *target) bool { return t.clause == g.args[0].clause })
		}
	}
	slices.Reverse(beneath)
	q.generators = slices.DeleteFunc(q.generators, func(g *generator) bool { return reads.Has(g.result) })
	q.runGenerators(beneath)
}

func targetReads(targets []*target) (reads plan.ColumnSet) {
	for _, t := range targets {
		reads = reads.Union(plan.Reads(t.expr))
		for _, s := range t.clause.steps {
			reads = reads.Union(plan.Reads(s.operands...))
		}
	}
	return reads
}

// checkGenerators refuses the rest if they cannot run above q.input.
func (q *selection) checkGenerators() error {
	if len(q.generators)+len(q.generated) == 0 {
		return nil
	}
	var early plan.ColumnSet
	plan.Walk(q.input, func(n plan.Node) { early = early.Union(plan.Reads(n.Exprs()...)) })
	late := targetReads(q.targets)
	for _, g := range q.generators {
		if early.Has(g.result) {
			return unsupported(g.at, "a set-returning function in a window's PARTITION BY or ORDER BY")
		}
		late = late.Union(targetReads(g.args))
	}
	if late.Overlaps(plan.SetOf(q.generated...).Without(plan.Produces(q.input))) {
		return sqlerr.Unsupported("a set-returning function both within a key of GROUP BY and outside it")
	}
	return nil
}

func (q *selection) runGenerators(generators []*generator) {
	slices.SortStableFunc(generators, func(a, b *generator) int { return a.level - b.level })
	for len(generators) > 0 {
		n := &plan.Generate{Input: q.input}
		for level := generators[0].level; len(generators) > 0 && generators[0].level == level; generators = generators[1:] {
			g := generators[0]
			n.Input = applySteps(n.Input, g.args[0].clause.steps)
			n.Calls, q.generated = append(n.Calls, g.call()), append(q.generated, g.result)
		}
		q.input = seriesOr(n)
	}
}
