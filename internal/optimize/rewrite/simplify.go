package rewrite

import (
	"math"
	"slices"
	"time"

	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// Simplify folds constants and gives conditions their plainest form. The plan may have Dependent joins.
func Simplify(root plan.Node) plan.Node { return plan.Transform(root, simplifyNode) }

func simplifyNode(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Values:
		return n // each value is computed once anyway
	case *plan.Filter:
		return analyze.Where(n.Input, simplifyConditions(n.Conditions))
	case *plan.Join:
		join := *n
		join.On, join.Then, join.In = simplifyConditions(n.On), simplifyConditions(n.Then), analyze.MapKeys(n.In, simplify)
		return &join
	case *plan.Aggregate:
		calls := analyze.MapCalls(n.Calls, simplify)
		return &plan.Aggregate{Input: n.Input, GroupBy: n.GroupBy, Calls: plan.Map(calls, caseToFilter), Phase: n.Phase}
	}
	return plan.MapExprs(n, simplify)
}

// caseToFilter spares `sum(case when c then x end)` the rows that it would skip as NULL.
// With `else 0` the sum of no such row is 0, and not NULL.
func caseToFilter(call plan.AggregateCall) plan.AggregateCall {
	if call.Filter != nil || !slices.Contains([]string{"sum", "avg", "count", "min", "max"}, call.Name) || len(call.Args) != 1 {
		return call
	}
	choice, ok := call.Args[0].(*plan.Case)
	if ok && len(choice.Conditions) == 1 && isNull(choice.Results[1]) && choice.Results[0].Type().ID == choice.T.ID && !choice.T.ID.IsText() {
		call.Filter, call.Args = choice.Conditions[0], choice.Results[:1:1]
	}
	return call
}

// simplify returns an expression with the same type and, NULLs included, the same value.
func simplify(e plan.Expr) plan.Expr { return plan.Rewrite(e, simplifyOperator) }

// simplifyOperator expects simple operands.
func simplifyOperator(e plan.Expr) plan.Expr {
	if constant, ok := foldConstant(e); ok {
		return constant
	}
	switch e := e.(type) {
	case *plan.And:
		return connect(e.Args, false)
	case *plan.Or:
		return connect(e.Args, true)
	case *plan.Not:
		return negate(e.Arg)
	case *plan.Compare:
		return compareAsDates(constantOnRight(e))
	case *plan.Case:
		return dropDecidedBranches(e)
	}
	return e
}

// foldConstant evaluates an operator over constants, and a strict one with a NULL among its operands.
// One that fails is left for the rows that reach it: `case when x > 0 then 1 / 0 end` may have none.
// Folding random() would give every row the same number.
func foldConstant(e plan.Expr) (plan.Expr, bool) {
	switch e.(type) {
	case plan.Column, *plan.Const:
		return nil, false
	}
	operands := e.Operands()
	if slices.ContainsFunc(operands, isNull) && analyze.IsStrict(e) {
		return analyze.Null(e.Type()), true
	}
	if slices.ContainsFunc(operands, func(e plan.Expr) bool { return !isConstant(e) }) || plan.IsVolatile(e) {
		return nil, false
	}
	value, err := eval.Constant(e)
	value.Type = e.Type()
	return &plan.Const{Value: value}, err == nil
}

func isConstant(e plan.Expr) bool {
	_, ok := e.(*plan.Const)
	return ok
}

func isNull(e plan.Expr) bool {
	constant, ok := e.(*plan.Const)
	return ok && constant.Value.Null
}

func isBool(e plan.Expr, b bool) bool {
	constant, ok := e.(*plan.Const)
	return ok && !constant.Value.Null && constant.Value.Type.ID == types.Bool && (constant.Value.Int != 0) == b
}

func isNeverTrue(e plan.Expr) bool { return isNull(e) || isBool(e, false) }

// connect returns the OR of the operands if true is decisive, and their AND if false is, flattened and without
// constants. A NULL stays: `select x and null` is false where x is.
func connect(operands []plan.Expr, decisive bool) plan.Expr {
	split := plan.Conjuncts
	if decisive {
		split = disjuncts
	}
	operands = slices.DeleteFunc(slices.Concat(plan.Map(operands, split)...), func(e plan.Expr) bool { return isBool(e, !decisive) })
	switch {
	case slices.ContainsFunc(operands, func(e plan.Expr) bool { return isBool(e, decisive) }):
		return analyze.Bool(decisive)
	case len(operands) == 0:
		return analyze.Bool(!decisive)
	case len(operands) == 1:
		return operands[0]
	case decisive:
		return &plan.Or{Args: operands}
	}
	return &plan.And{Args: operands}
}

func disjuncts(e plan.Expr) []plan.Expr {
	if or, ok := e.(*plan.Or); ok {
		return or.Args
	}
	return []plan.Expr{e}
}

// negate moves a NOT inwards, to where other rules can see the comparisons. `not (a < b)` is `a >= b` only
// because SQL's order, unlike IEEE's, has a place for NaN.
func negate(e plan.Expr) plan.Expr {
	switch e := e.(type) {
	case *plan.Not:
		return e.Arg
	case *plan.Compare:
		return &plan.Compare{Op: e.Op.Negated(), Left: e.Left, Right: e.Right}
	case *plan.And:
		return connect(plan.Map(e.Args, negate), true)
	case *plan.Or:
		return connect(plan.Map(e.Args, negate), false)
	}
	return &plan.Not{Arg: e}
}

// constantOnRight gives comparisons the one form that other rules look for.
func constantOnRight(e *plan.Compare) *plan.Compare {
	if isConstant(e.Left) {
		return &plan.Compare{Op: e.Op.Flipped(), Left: e.Right, Right: e.Left}
	}
	return e
}

// compareAsDates spares a date column its cast in `day < date '2020-01-01' + interval '1 month'`.
// No date equals a timestamp that is not a midnight, so `day < '2020-01-01 12:00'` is `day <= '2020-01-01'`.
func compareAsDates(e *plan.Compare) *plan.Compare {
	const day = int64(24 * time.Hour / time.Microsecond)
	cast, isCast := e.Left.(*plan.Cast)
	constant, ok := e.Right.(*plan.Const)
	if !isCast || !ok || cast.Arg.Type().ID != types.Date || !cast.T.ID.IsTimestamp() || constant.Value.Null {
		return e
	}
	op, at := e.Op, constant.Value.Int
	if sinceMidnight := (at%day + day) % day; sinceMidnight != 0 {
		if !plan.IsInequality(op) || at == math.MinInt64 || at == math.MaxInt64 {
			return e
		}
		if op, at = types.Greater, at-sinceMidnight; e.Op.Holds(-1) {
			op = types.LessEqual
		}
	}
	return &plan.Compare{Op: op, Left: cast.Arg, Right: &plan.Const{Value: types.NewInt(types.Date, at/day)}}
}

// dropDecidedBranches removes the branches of a CASE that no row takes. A lone result replaces the CASE only if it
// has the very type: a char(5) in place of a bpchar would be padded on output.
func dropDecidedBranches(e *plan.Case) plan.Expr {
	var conditions, results []plan.Expr
	otherwise := e.Results[len(e.Conditions)]
	for i, condition := range e.Conditions {
		if isBool(condition, true) {
			otherwise = e.Results[i]
			break
		}
		if !isNeverTrue(condition) {
			conditions, results = append(conditions, condition), append(results, e.Results[i])
		}
	}
	switch {
	case len(conditions) > 0:
		return &plan.Case{Conditions: conditions, Results: append(results, otherwise), T: e.T}
	case otherwise.Type() == e.T:
		return otherwise
	}
	return e
}
