package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// block is one SELECT or VALUES while it is being bound.
type block struct {
	*binder
	setting
	// relations holds every relation in FROM so far, in scope or not.
	relations []*relation
	// rowNames, once an outer join has needed them, are those that the query may use for whole rows.
	rowNames map[string]bool
	// hidden holds the operands of window and set-returning functions. Like the select list they are computed
	// above the aggregation, but they lie beneath that list.
	hidden []*target
	aggregation
	windowing
	generation
}

// setting is what a query's surroundings decide.
type setting struct {
	// outer is the clause that a subquery is in.
	outer *clause
	// alias is that of a subquery in FROM.
	alias *ast.Alias
	// wanted gives the types of the select list's unknown literals, for INSERT.
	wanted []types.Field
	// ctes are the items of WITH that the query sees, the innermost last, besides those that outer sees.
	ctes ctes
	// tree is the query itself.
	tree *ast.SelectStmt
}

// clause binds expressions that one plan node will evaluate, and gathers what they need beneath that node.
type clause struct {
	*block
	scope scope
	// noAggregates is the error for an aggregate here, or empty if they are allowed.
	noAggregates string
	// firstAggregate is the leftmost aggregate call, or nil.
	firstAggregate *ast.FuncCall
	// name is what errors call a clause that allows no aggregates, and is otherwise empty.
	name string

	steps []step
	// guards are all true of a row that reaches the expression being bound.
	guards []plan.Expr

	// uses are the references to the scope's fields, and outerUses counts those to enclosing queries.
	// Both include the references from subqueries.
	uses      []use
	outerUses int
}

type use struct {
	field
	at         int32
	inSubquery bool
}

// clause starts a clause in which aggregates are not allowed.
func (b *block) clause(name string, s scope) *clause {
	return &clause{block: b, scope: s, name: name, noAggregates: "aggregate functions are not allowed in " + name}
}

// read records that c refers to a field in owner's scope.
func (c *clause) read(owner *clause, f field, at int32) {
	for inner := c; inner != owner; inner = inner.outer {
		inner.outerUses++
	}
	owner.uses = append(owner.uses, use{f, at, owner != c})
}

// step adds a column to a clause's input: a subquery's answer, or a value that must be computed only once.
type step struct {
	// column is unset if what is read of a join is several columns of its right side.
	column plan.Column
	// join is the join with a subquery, but for its left input, and outer what that subquery reads from there.
	join  *plan.Join
	outer plan.ColumnSet
	// operands are the left sides of the join's In, or with no join the one value.
	operands []plan.Expr
	// guards keep a row that never reaches the step's expression from raising its errors.
	guards []plan.Expr
}

// hoist adds a step, and returns its column.
func (c *clause) hoist(s step) (plan.Expr, error) {
	// A volatile guard cannot be evaluated a second time, and later ones may depend on it.
	s.guards = slices.Clone(prefixWithout(c.guards, plan.IsVolatile))
	c.steps = append(c.steps, s)
	return s.column, c.deepen()
}

// prefixWithout returns the expressions before the first that satisfies the test.
func prefixWithout(exprs []plan.Expr, test func(plan.Expr) bool) []plan.Expr {
	if i := slices.IndexFunc(exprs, test); i >= 0 {
		return exprs[:i]
	}
	return exprs
}

// assume says that only the rows of which a condition is true reach what is bound next.
func (c *clause) assume(condition plan.Expr) { c.guards = append(c.guards, condition) }

// forget returns to an earlier value of c.guards. It is meant to be deferred.
func (c *clause) forget(guards []plan.Expr) { c.guards = guards }

// maxRepeatedNodes bounds an operand that is written out twice, since nesting that doubles it each time.
const maxRepeatedNodes = 10_000

// repeatable returns an operand that may appear several times in the expansion of BETWEEN, IN or the like.
func (c *clause) repeatable(o operand) (operand, error) {
	nodes := 0
	if plan.Contains(o.expr, func(plan.Expr) bool { nodes++; return nodes > maxRepeatedNodes }) {
		return o, errorIn(o.node, sqlerr.StatementTooComplex, "expression is too complex")
	}
	if !plan.IsVolatile(o.expr) {
		return o, nil
	}
	column, err := c.computeOnce(o.expr)
	return operand{column, o.node}, err
}

// computeOnce returns a new column with the value of e.
func (c *clause) computeOnce(e plan.Expr) (plan.Expr, error) {
	return c.hoist(step{column: c.columns.New(exprLabel.name, e.Type()), operands: []plan.Expr{e}})
}

// applySteps puts the steps on top of input.
func applySteps(input plan.Node, steps []step) plan.Node {
	for _, s := range steps {
		input = s.apply(input)
	}
	return input
}

func (s step) apply(input plan.Node) plan.Node {
	if s.join == nil {
		passed := input.Output()
		return &plan.Project{
			Input:   input,
			Columns: append(slices.Clone(passed), s.column),
			Values:  append(plan.Exprs(passed), s.guarded(s.operands[0])),
		}
	}
	join := *s.join
	join.Left, join.In = input, slices.Clone(join.In)
	for i, e := range s.operands {
		join.In[i].Left = s.guarded(e)
	}
	join.On = s.guards
	return &join
}

// guarded returns e for the rows that reach it, and NULL for the rest.
func (s step) guarded(e plan.Expr) plan.Expr {
	if len(s.guards) == 0 || len(e.Operands()) == 0 {
		return e
	}
	return &plan.Case{Conditions: []plan.Expr{allOf(s.guards)}, Results: []plan.Expr{e, null(e.Type())}, T: e.Type()}
}

// conjunct is a part of WHERE, HAVING or ON between ANDs, with the steps that it needs.
type conjunct struct {
	expr  plan.Expr
	steps []step
}

// conjuncts binds a condition, which may be nil. The construct names it in errors.
func (c *clause) conjuncts(node *ast.Node, construct string) ([]conjunct, error) {
	if node == nil {
		return nil, nil
	}
	if and := node.GetBoolExpr(); and.GetBoolop() == ast.BoolExprType_AND_EXPR {
		parts, err := mapOrFail(and.Args, func(arg *ast.Node) ([]conjunct, error) { return c.conjuncts(arg, "AND") })
		return slices.Concat(parts...), err
	}
	c.steps = nil
	e, err := c.condition(node, construct)
	return []conjunct{{e, c.steps}}, err
}

// splitPlain separates the conjuncts that need no step from the rest.
func splitPlain(conjuncts []conjunct) (plain []plan.Expr, rest []conjunct) {
	for _, part := range conjuncts {
		if len(part.steps) == 0 {
			plain = append(plain, plan.Conjuncts(part.expr)...)
		} else {
			rest = append(rest, part)
		}
	}
	return plain, rest
}

// filter applies conjuncts to input. Those with subqueries come last, and see only the rows that passed the others.
func filter(input plan.Node, conjuncts []conjunct) plan.Node {
	plain, rest := splitPlain(conjuncts)
	if len(plain) > 0 {
		input = &plan.Filter{Input: input, Conditions: plain}
	}
	for _, part := range rest {
		input = &plan.Filter{Input: applySteps(input, part.steps), Conditions: plan.Conjuncts(part.expr)}
	}
	return input
}
