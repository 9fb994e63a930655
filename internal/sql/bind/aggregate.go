package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// aggregation is a block's aggregates.
type aggregation struct {
	calls     []plan.AggregateCall
	groupings []groupingCall
	// beneath holds the steps that their arguments need.
	beneath []step
	// direct holds the direct arguments of ordered-set aggregates. They are computed for each row, but must be grouped.
	direct []*target
}

// results returns the columns of the aggregates so far.
func (a *aggregation) results() []plan.Column {
	return slices.Concat(
		plan.Map(a.calls, func(call plan.AggregateCall) plan.Column { return call.Result }),
		plan.Map(a.groupings, func(call groupingCall) plan.Column { return call.result }))
}

const nestedAggregates = "aggregate function calls cannot be nested"

// callSite is an aggregate while it is being bound. It belongs to the innermost query whose columns its arguments read,
// which may enclose the one that it is written in.
type callSite struct {
	node *ast.FuncCall
	// inner binds the arguments.
	inner *clause
	// levels has the clause that the call is in, and then those that enclose it.
	levels []level
	// owner is the one among them whose query aggregates, once settle has found it.
	owner *clause
}

// level is a clause, and how many uses it had before a call.
type level struct {
	*clause
	usesBefore int
}

func (c *clause) callSite(n *ast.FuncCall) *callSite {
	s := &callSite{node: n, inner: c.clause("FILTER", c.scope)}
	for ; c != nil; c = c.outer {
		s.levels = append(s.levels, level{c, len(c.uses)})
	}
	return s
}

// bindFilter binds FILTER, which may be absent. It comes before the arguments, which only the rows that it passes reach.
func (s *callSite) bindFilter() (condition plan.Expr, err error) {
	if s.node.AggFilter != nil {
		if condition, err = s.inner.condition(s.node.AggFilter, "FILTER"); err != nil {
			return nil, err
		}
		s.inner.assume(condition)
	}
	s.inner.noAggregates = nestedAggregates
	return condition, nil
}

// settle finds the call's owner once its arguments are bound. What they read there is then beneath the aggregation.
func (s *callSite) settle() error {
	depth := 0
	if len(s.inner.uses) == 0 {
		depth = max(0, slices.IndexFunc(s.levels, func(l level) bool { return len(l.uses) > l.usesBefore }))
	}
	owner, at := s.levels[depth], s.node.Location
	if s.owner = owner.clause; owner.noAggregates != "" {
		return errorAt(at, sqlerr.GroupingError, "%s", wordedFor(s.node, owner.noAggregates))
	}
	for _, u := range owner.uses[owner.usesBefore:] {
		if plan.Reads(u.expr).Overlaps(plan.SetOf(owner.results()...)) {
			return errorAt(u.at, sqlerr.GroupingError, nestedAggregates)
		}
	}
	for _, between := range s.levels[:depth] {
		ids := plan.Map(between.ctes, func(item *cte) plan.SharedID { return item.id })
		if slices.ContainsFunc(s.inner.steps, func(t step) bool { return t.join != nil && len(plan.ScansOf(t.join.Right, ids...)) > 0 }) {
			return errorAt(at, sqlerr.FeatureNotSupported, "outer-level aggregate cannot use a nested CTE")
		}
	}
	owner.uses, owner.firstAggregate = owner.uses[:owner.usesBefore], cmp.Or(owner.firstAggregate, s.node)
	return nil
}

// wordedFor adapts a message about aggregate functions to a call of GROUPING, which is the one with no name.
func wordedFor(n *ast.FuncCall, message string) string {
	if n.Funcname != nil {
		return message
	}
	return strings.Replace(message, "aggregate functions are", "grouping operations are", 1)
}

// add returns the column of a call's result, which a repeated call shares.
func (s *callSite) add(call plan.AggregateCall, result types.Type) plan.Column {
	owner := s.owner
	if i := slices.IndexFunc(owner.calls, func(earlier plan.AggregateCall) bool { return sameCall(earlier, call) }); i >= 0 {
		return s.read(owner.calls[i].Result)
	}
	call.Result = owner.columns.New(call.Name, result)
	owner.calls, owner.beneath, s.inner.steps = append(owner.calls, call), append(owner.beneath, s.inner.steps...), nil
	return s.read(call.Result)
}

// read makes a result of an enclosing query's aggregation an outer reference like any other.
func (s *callSite) read(result plan.Column) plan.Column {
	if written := s.levels[0].clause; written != s.owner {
		written.read(s.owner, field{label: label{name: result.Name}, expr: result, origin: result.Name}, s.node.Location)
	}
	return result
}

func sameCall(a, b plan.AggregateCall) bool {
	same := func(a, b plan.Expr) bool { return plan.Equal(a, b) && !plan.IsVolatile(a) }
	sameKey := func(a, b plan.AggregateOrder) bool {
		return same(a.Key, b.Key) && a.Descending == b.Descending && a.NullsFirst == b.NullsFirst
	}
	sameFilter := a.Filter == nil && b.Filter == nil || a.Filter != nil && b.Filter != nil && same(a.Filter, b.Filter)
	return a.Name == b.Name && a.Distinct == b.Distinct && sameFilter &&
		slices.EqualFunc(a.Args, b.Args, same) && slices.EqualFunc(a.Order, b.Order, sameKey)
}

// aggregate binds a call of an aggregate function, and returns the expression that reads its result.
func (c *clause) aggregate(name string, n *ast.FuncCall) (_ plan.Expr, err error) {
	if len(n.Args) == 0 && !n.AggStar && !n.AggWithinGroup && name == "count" {
		return nil, errorAt(n.Location, sqlerr.WrongObjectType, "count(*) must be used to call a parameterless aggregate function")
	}
	defer c.forbidSets("aggregate function calls cannot contain set-returning function calls")()
	s, call := c.callSite(n), plan.AggregateCall{Name: name, Distinct: n.AggDistinct}
	if call.Filter, err = s.bindFilter(); err != nil {
		return nil, err
	}
	if n.AggWithinGroup {
		return s.withinGroup(call)
	}
	args, err := mapOrFail(n.Args, s.inner.expr)
	if err != nil {
		return nil, err
	}
	resolved, err := s.resolve(&call, args)
	if err != nil {
		return nil, err
	}
	if call.Order, err = mapOrFail(n.AggOrder, func(item *ast.Node) (plan.AggregateOrder, error) { return s.orderKey(item.GetSortBy(), call, args) }); err != nil {
		return nil, err
	}
	if err := s.settle(); err != nil {
		return nil, err
	}
	if resolved.Order == function.IgnoresOrder {
		if call.Order = nil; needsKey(resolved.Result) {
			keyed, restore := keyedExtreme(call.Args[0])
			call.Args = []plan.Expr{keyed}
			return restore(s.add(call, keyed.Type())), nil
		}
	}
	if name == function.ArrayAggregate {
		return s.arrayAggregate(call), nil
	}
	if call.Distinct && !resolved.IgnoresDuplicates {
		call.Args = plan.Map(call.Args, sortKey)
	}
	return withoutLength(s.add(call, resolved.Result)), nil
}

// resolve finds a call's function, and gives the call its arguments.
func (s *callSite) resolve(call *plan.AggregateCall, args []operand) (*function.Aggregate, error) {
	n := s.node
	resolved, err := function.ResolveAggregate(call.Name, typesOf(args))
	switch {
	case err != nil:
		return nil, placeAt(n.Location, err)
	case resolved.Order == function.WithinGroup && !n.AggWithinGroup:
		return nil, errorAt(n.Location, sqlerr.WrongObjectType, "WITHIN GROUP is required for ordered-set aggregate %s", call.Name)
	case resolved.Order != function.WithinGroup && n.AggWithinGroup:
		return nil, errorAt(n.Location, sqlerr.WrongObjectType, "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP", call.Name)
	}
	if call.Args, err = convertArguments(args, resolved.Args); err != nil || !call.Distinct && !n.AggWithinGroup {
		return resolved, err
	}
	// These arguments may be keys of the order too.
	call.Args, err = mapOrFail(call.Args, func(e plan.Expr) (plan.Expr, error) {
		o, err := s.inner.repeatable(operand{expr: e})
		return o.expr, err
	})
	return resolved, err
}

// orderKey binds an item of the ORDER BY within a call, whose arguments as they are written are args.
func (s *callSite) orderKey(item *ast.SortBy, call plan.AggregateCall, args []operand) (plan.AggregateOrder, error) {
	if i := slices.IndexFunc(args, func(arg operand) bool { return sameTree(arg.node, item.Node) }); i >= 0 && call.Distinct {
		return sortingOn(call.Args[i], item)
	}
	o, err := s.inner.expr(item.Node)
	if err != nil {
		return plan.AggregateOrder{}, err
	}
	key, err := settle(o)
	if err != nil {
		return plan.AggregateOrder{}, err
	}
	if call.Distinct {
		i := slices.IndexFunc(args, func(arg operand) bool { return plan.Equal(arg.expr, key) })
		if i < 0 {
			return plan.AggregateOrder{}, errorIn(item.Node, sqlerr.InvalidColumnReference,
				"in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list")
		}
		key = call.Args[i]
	}
	return sortingOn(key, item)
}

func sortingOn(key plan.Expr, item *ast.SortBy) (plan.AggregateOrder, error) {
	descending, nullsFirst, err := direction(item)
	return plan.AggregateOrder{Key: sortKey(key), Descending: descending, NullsFirst: nullsFirst}, err
}
