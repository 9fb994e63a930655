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

// windowing is a block's window functions.
type windowing struct {
	windowCalls []*windowCall
	// windowValues holds what each call stands for, which reads its result.
	windowValues map[spelling]plan.Expr
	// noWindows is the error for a window function here, if the clause's name does not already forbid one.
	noWindows string
}

// windowCall is a call with OVER. Its operands are hidden targets, which share a clause.
type windowCall struct {
	written *ast.FuncCall
	name    string
	clause  *clause
	args    []*target
	filter  *target // may be nil
	// over is bound after the select list and ORDER BY.
	over   *windowDefinition
	result plan.Column
}

// windowFunction is a function that needs OVER. It takes from least to most arguments.
type windowFunction struct {
	least, most int
	// result is Unknown for the type of the first argument.
	result    types.ID
	seesFrame bool
}

var windowFunctions = map[string]windowFunction{
	"row_number":   {result: types.BigInt},
	"rank":         {result: types.BigInt},
	"dense_rank":   {result: types.BigInt},
	"percent_rank": {result: types.Double},
	"cume_dist":    {result: types.Double},
	"ntile":        {least: 1, most: 1, result: types.Int},
	"lag":          {least: 1, most: 3},
	"lead":         {least: 1, most: 3},
	"first_value":  {least: 1, most: 1, seesFrame: true},
	"last_value":   {least: 1, most: 1, seesFrame: true},
	"nth_value":    {least: 2, most: 2, seesFrame: true},
}

// forbidWindows refuses window functions, with the given message, until the function that it returns is called.
func (b *block) forbidWindows(message string) (allow func()) {
	before := b.noWindows
	b.noWindows = message
	return func() { b.noWindows = before }
}

func windowsNotAllowedIn(construct string) string {
	return "window functions are not allowed in " + construct
}

// requireOver refuses a window function that is called as a plain one.
func requireOver(name string, n *ast.FuncCall) error {
	if f, ok := windowFunctions[name]; ok && !n.AggWithinGroup && f.least <= len(n.Args) && len(n.Args) <= f.most {
		return errorAt(n.Location, sqlerr.WrongObjectType, "window function %s requires an OVER clause", name)
	}
	return nil
}

// window binds a call with OVER, and returns the expression that reads its result.
func (c *clause) window(name string, n *ast.FuncCall) (plan.Expr, error) {
	call := &windowCall{written: n, name: name, clause: &clause{block: c.block, scope: c.scope}}
	filter, args, err := call.bindOperands()
	if err != nil {
		return nil, err
	}
	exprs, result, err := resolveWindowCall(n, name, args)
	if err = cmp.Or(err, checkWindowCall(n, name), c.checkWindowPlace(n)); err != nil {
		return nil, err
	}
	written := spellingOf(n)
	isVolatile := slices.ContainsFunc(exprs, plan.IsVolatile) || filter != nil && plan.IsVolatile(filter)
	if earlier, found := c.windowValues[written]; found && !isVolatile {
		return earlier, nil
	}
	restore := func(e plan.Expr) plan.Expr { return e }
	switch {
	case (name == "min" || name == "max") && needsKey(result):
		exprs[0], restore = keyedExtreme(exprs[0])
		result = exprs[0].Type()
	case name == function.ArrayAggregate:
		call.name, exprs = function.JoinArrays, collecting(exprs[0])
	}
	call.result = c.columns.New(name, result)
	if call.args = plan.Map(exprs, call.clause.hide); filter != nil {
		call.filter = call.clause.hide(filter)
	}
	if c.windowValues == nil {
		c.windowValues = map[spelling]plan.Expr{}
	}
	c.windowCalls, c.windowValues[written] = append(c.windowCalls, call), restore(call.result)
	return c.windowValues[written], nil
}

// hide makes a hidden target of an expression that was bound in c.
func (c *clause) hide(e plan.Expr) *target {
	t := &target{label: exprLabel, operand: operand{expr: e}, clause: c}
	c.hidden = append(c.hidden, t)
	return t
}

func (w *windowCall) bindOperands() (filter plan.Expr, args []operand, err error) {
	c := w.clause
	if w.written.AggFilter != nil {
		*c = *c.clause("FILTER", c.scope)
		if filter, err = c.condition(w.written.AggFilter, "FILTER"); err != nil {
			return nil, nil, err
		}
		c.name, c.noAggregates = "", ""
		c.assume(filter)
	}
	defer c.forbidWindows("window function calls cannot be nested")()
	defer c.forbidSets("window function calls cannot contain set-returning function calls")()
	nodes := w.written.Args
	if w.written.AggWithinGroup {
		nodes = slices.Concat(nodes, plan.Map(w.written.AggOrder, func(item *ast.Node) *ast.Node { return item.GetSortBy().Node }))
	}
	args, err = mapOrFail(nodes, c.expr)
	return filter, args, err
}

func (c *clause) checkWindowPlace(n *ast.FuncCall) error {
	switch {
	case c.noAggregates == nestedAggregates:
		return errorAt(n.Location, sqlerr.GroupingError, "aggregate function calls cannot contain window function calls")
	case c.name != "":
		return errorAt(n.Location, sqlerr.WindowingError, "%s", windowsNotAllowedIn(c.name))
	case c.noWindows != "":
		return errorAt(n.Location, sqlerr.WindowingError, "%s", c.noWindows)
	}
	return nil
}

// checkWindowCall refuses the clauses of a call that PostgreSQL does not combine with OVER.
func checkWindowCall(n *ast.FuncCall, name string) error {
	_, needsOver := windowFunctions[name]
	switch {
	case n.AggWithinGroup && needsOver:
		return errorAt(n.Location, sqlerr.WrongObjectType, "window function %s cannot have WITHIN GROUP", name)
	case n.AggWithinGroup:
		return errorAt(n.Location, sqlerr.WrongObjectType, "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP", name)
	case n.AggDistinct:
		return errorAt(n.Location, sqlerr.FeatureNotSupported, "DISTINCT is not implemented for window functions")
	case !needsOver && len(n.Args) == 0 && !n.AggStar:
		return errorAt(n.Location, sqlerr.WrongObjectType, "%s(*) must be used to call a parameterless aggregate function", name)
	case len(n.AggOrder) > 0:
		return errorAt(n.Location, sqlerr.FeatureNotSupported, "aggregate ORDER BY is not implemented for window functions")
	case needsOver && n.AggFilter != nil:
		return errorAt(n.Location, sqlerr.FeatureNotSupported, "FILTER is not implemented for non-aggregate window functions")
	}
	return nil
}

// orderedSetAggregates are called with WITHIN GROUP when they are given arguments, and then take no OVER.
var orderedSetAggregates = []string{"percentile_cont", "percentile_disc", "mode", "rank", "dense_rank", "percent_rank", "cume_dist"}

// resolveWindowCall returns the converted arguments and the type of the result.
func resolveWindowCall(n *ast.FuncCall, name string, args []operand) ([]plan.Expr, types.Type, error) {
	f, needsOver := windowFunctions[name]
	switch isOrderedSet := slices.Contains(orderedSetAggregates, name); {
	case isOrderedSet && n.AggWithinGroup:
		return nil, types.Type{}, errorAt(n.Location, sqlerr.FeatureNotSupported, "OVER is not supported for ordered-set aggregate %s", name)
	case needsOver && f.accepts(args):
		return f.convert(args)
	case isOrderedSet && len(args) > 0:
		return nil, types.Type{}, errorAt(n.Location, sqlerr.WrongObjectType, "WITHIN GROUP is required for ordered-set aggregate %s", name)
	case function.IsAggregate(name):
		resolved, err := function.ResolveAggregate(name, typesOf(args))
		if err != nil {
			return nil, types.Type{}, placeAt(n.Location, err)
		}
		exprs, err := convertArguments(args, resolved.Args)
		return exprs, resolved.Result, err
	}
	if _, err := apply(name, args, n.Location); err != nil && !function.IsGenerator(name) {
		return nil, types.Type{}, err
	}
	return nil, types.Type{}, errorAt(n.Location, sqlerr.WrongObjectType, "OVER specified, but %s is not a window function nor an aggregate function", name)
}

// count returns which argument is an integer: the one after the value, if the function has a value.
func (f windowFunction) count() int {
	if f.result == types.Unknown {
		return 1
	}
	return 0
}

// accepts reports whether the arguments are a value, an integer and a default that suits the value, as far as they go.
func (f windowFunction) accepts(args []operand) bool {
	if len(args) < f.least || len(args) > f.most || len(args) > f.count() && !args[f.count()].casts(types.Int, function.Implicit) {
		return false
	}
	if len(args) < 3 {
		return true
	}
	_, err := commonType("", []operand{args[0], args[2]})
	return err == nil
}

func (f windowFunction) convert(args []operand) (_ []plan.Expr, result types.Type, err error) {
	switch {
	case f.result != types.Unknown:
		result = f.result.Type()
	case len(args) == 3:
		result, err = commonType("", []operand{args[0], args[2]})
	case args[0].isUnknown():
		err = sqlerr.New(sqlerr.DatatypeMismatch, "could not determine polymorphic type because input has type unknown")
	default:
		result = args[0].expr.Type()
	}
	exprs := make([]plan.Expr, len(args))
	for i := 0; i < len(args) && err == nil; i++ {
		if i == f.count() {
			exprs[i], err = convert(args[i], types.Int.Type())
		} else {
			exprs[i], err = convert(args[i], result)
		}
	}
	return exprs, result, err
}
