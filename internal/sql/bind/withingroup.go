package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// withinGroup binds an ordered-set or a hypothetical-set aggregate, whose FILTER is bound.
func (s *callSite) withinGroup(call plan.AggregateCall) (plan.Expr, error) {
	n := s.node
	sorted, err := mapOrFail(n.AggOrder, func(item *ast.Node) (operand, error) { return s.inner.expr(item.GetSortBy().Node) })
	if err != nil {
		return nil, err
	}
	if err := s.settle(); err != nil {
		return nil, err
	}
	direct, err := s.directArguments()
	if err != nil {
		return nil, err
	}
	args := slices.Concat(direct, sorted)
	switch rank := hypotheticalRanks[call.Name]; {
	case rank != nil && len(direct) == len(sorted):
		return s.hypothetical(rank, call.Filter, direct, sorted)
	case !function.IsAggregate(call.Name) || len(sorted) > 1:
		if _, err := function.Resolve(call.Name, typesOf(args)); err != nil {
			return nil, placeAt(n.Location, err)
		}
		return nil, errorAt(n.Location, sqlerr.WrongObjectType, "WITHIN GROUP specified, but %s is not an aggregate function", call.Name)
	}
	if len(direct) == 1 && direct[0].id().IsArray() {
		return s.percentiles(call, direct[0], sorted[0])
	}
	return s.orderedSet(call, args)
}

// orderedSet adds an ordered-set aggregate, whose last argument is what it sorts.
func (s *callSite) orderedSet(call plan.AggregateCall, args []operand) (plan.Expr, error) {
	resolved, err := s.resolve(&call, args)
	if err != nil {
		return nil, err
	}
	order, err := sortingOn(call.Args[len(args)-1], s.node.AggOrder[0].GetSortBy())
	if err != nil {
		return nil, err
	}
	order.NullsFirst = false
	call.Order = []plan.AggregateOrder{order}
	return withoutLength(s.add(call, resolved.Result)), nil
}

// percentiles binds a percentile of an array of fractions as an array of percentiles, which is NULL for no values.
func (s *callSite) percentiles(call plan.AggregateCall, array, sorted operand) (plan.Expr, error) {
	fractions, listed := listedElements(array)
	err := refuse(s.node.Location,
		feature{!listed || len(fractions) == 0, "a percentile of an array that is empty, NULL, or neither constant nor written out"},
		feature{sorted.id().IsArray(), "an array of percentiles of arrays"})
	if err == nil {
		sorted, err = s.inner.repeatable(sorted)
	}
	if err != nil {
		return nil, err
	}
	results, err := mapOrFail(fractions, func(fraction operand) (plan.Expr, error) { return s.orderedSet(call, []operand{fraction, sorted}) })
	if err != nil {
		return nil, err
	}
	value, err := settle(sorted)
	count := s.add(plan.AggregateCall{Name: "count", Args: []plan.Expr{value}, Filter: call.Filter}, types.BigInt.Type())
	all := arrayOf(results, results[0].Type())
	hasValues := &plan.Compare{Op: types.Greater, Left: count, Right: bigint(0)}
	return &plan.Case{Conditions: []plan.Expr{hasValues}, Results: []plan.Expr{all, null(all.Type())}, T: all.Type()}, err
}

// directArguments binds those before WITHIN GROUP, which have no say in who owns the call.
func (s *callSite) directArguments() ([]operand, error) {
	written := s.levels[0].clause
	c := written.clause("", written.scope)
	c.noAggregates = nestedAggregates
	before := plan.Map(s.levels, func(l level) int { return len(l.uses) })
	args, err := mapOrFail(s.node.Args, c.expr)
	if err != nil {
		return nil, err
	}
	for i, l := range s.levels {
		uses := l.uses[before[i]:]
		if i == 0 {
			uses = c.uses
		}
		if l.clause == s.owner {
			if plan.Reads(plan.Map(uses, func(u use) plan.Expr { return u.expr })...).Overlaps(plan.SetOf(l.results()...)) {
				return nil, errorAt(s.node.Location, sqlerr.GroupingError, nestedAggregates)
			}
			break
		}
		if len(uses) > 0 {
			return nil, errorAt(uses[0].at, sqlerr.GroupingError, "outer-level aggregate cannot contain a lower-level variable in its direct arguments")
		}
	}
	s.inner.steps = append(s.inner.steps, c.steps...)
	for _, arg := range args {
		s.owner.direct = append(s.owner.direct, &target{label: exprLabel, operand: arg, clause: c})
	}
	return args, nil
}

// hypothesis is a row that might be added to a group. Where it would rank is a matter of counting, with no sort.
type hypothesis struct {
	*callSite
	// filter is nil, or picks the group's rows.
	filter plan.Expr
	keys   []plan.Expr
	// before and tied are true of the rows that sort before the hypothetical one, and with it.
	before, tied plan.Expr
}

var hypotheticalRanks = map[string]func(h hypothesis) plan.Expr{
	"rank":       func(h hypothesis) plan.Expr { return plusOne(h.count(h.before)) },
	"dense_rank": func(h hypothesis) plan.Expr { return plusOne(h.count(h.before, h.keys...)) },
	"cume_dist": func(h hypothesis) plan.Expr {
		return ratio(plusOne(h.count(anyOf([]plan.Expr{h.before, h.tied}))), plusOne(h.count(nil)))
	},
	"percent_rank": func(h hypothesis) plan.Expr {
		return ratio(h.count(h.before), withOne("greatest", h.count(nil)))
	},
}

func (s *callSite) hypothetical(rank func(hypothesis) plan.Expr, filter plan.Expr, direct, sorted []operand) (plan.Expr, error) {
	h := hypothesis{callSite: s, filter: filter}
	var ties []plan.Expr
	for i := range slices.Backward(sorted) {
		key, value, err := s.comparable(sorted[i], direct[i])
		if err != nil {
			return nil, err
		}
		order, err := sortingOn(key, s.node.AggOrder[i].GetSortBy())
		if err != nil {
			return nil, err
		}
		before, tie := sortsBefore(order, value), &plan.Compare{Op: types.NotDistinct, Left: order.Key, Right: value}
		if h.before != nil {
			before = anyOf([]plan.Expr{before, allOf([]plan.Expr{tie, h.before})})
		}
		h.before, h.keys, ties = before, append(h.keys, order.Key), append(ties, tie)
	}
	h.tied = allOf(ties)
	return rank(h), nil
}

// comparable converts a key and a hypothetical value to one type, and makes both repeatable.
func (s *callSite) comparable(key, value operand) (_, _ plan.Expr, err error) {
	pair, _, err := unify("WITHIN GROUP", []operand{key, value})
	if err != nil {
		return nil, nil, err
	}
	if key, err = s.inner.repeatable(operand{sortKey(pair[0]), key.node}); err != nil {
		return nil, nil, err
	}
	value, err = s.inner.repeatable(operand{sortKey(pair[1]), value.node})
	return key.expr, value.expr, err
}

// sortsBefore is true where a key comes before a value in its order, and otherwise false or NULL.
func sortsBefore(order plan.AggregateOrder, value plan.Expr) plan.Expr {
	op, present, absent := types.Less, order.Key, value
	if order.Descending {
		op = types.Greater
	}
	if order.NullsFirst {
		present, absent = absent, present
	}
	byNull := allOf([]plan.Expr{&plan.IsNull{Arg: absent}, &plan.Not{Arg: &plan.IsNull{Arg: present}}})
	return anyOf([]plan.Expr{&plan.Compare{Op: op, Left: order.Key, Right: value}, byNull})
}

// count counts the group's rows that meet a condition, which may be nil, or their distinct keys if any are given.
func (h hypothesis) count(condition plan.Expr, keys ...plan.Expr) plan.Expr {
	call := plan.AggregateCall{Name: "count"}
	if len(keys) > 0 {
		call = plan.AggregateCall{Name: function.CountRows, Args: keys, Distinct: true}
	}
	if conditions := slices.DeleteFunc([]plan.Expr{h.filter, condition}, func(e plan.Expr) bool { return e == nil }); len(conditions) > 0 {
		call.Filter = allOf(conditions)
	}
	return h.add(call, types.BigInt.Type())
}

func plusOne(count plan.Expr) plan.Expr { return withOne("+", count) }

func withOne(name string, count plan.Expr) plan.Expr {
	return &plan.Call{Name: name, Args: []plan.Expr{count, bigint(1)}, T: count.Type()}
}

func ratio(part, whole plan.Expr) plan.Expr {
	double := types.Double.Type()
	return &plan.Call{Name: "/", Args: []plan.Expr{&plan.Cast{Arg: part, T: double}, &plan.Cast{Arg: whole, T: double}}, T: double}
}
