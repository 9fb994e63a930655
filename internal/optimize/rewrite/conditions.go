package rewrite

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// simplifyConditions returns conditions that pass the same rows. Unlike simplify, it may exchange NULL and false.
func simplifyConditions(conditions []plan.Expr) []plan.Expr {
	var simple []plan.Expr
	for _, condition := range conditions {
		simple = append(simple, splitCondition(simplify(condition))...)
	}
	if slices.ContainsFunc(simple, isNeverTrue) {
		return []plan.Expr{analyze.Bool(false)}
	}
	return withoutRepeats(simple)
}

func splitCondition(e plan.Expr) []plan.Expr {
	switch e := e.(type) {
	case *plan.And:
		return slices.Concat(plan.Map(e.Args, splitCondition)...)
	case *plan.Or:
		if common, rest := factorOr(e); len(common) > 0 {
			return append(common, splitCondition(rest)...)
		}
		return []plan.Expr{nullSafeEquality(e)}
	case *plan.Compare:
		if (e.Op == types.Equal || e.Op == types.NotDistinct) && isBool(e.Right, true) {
			return splitCondition(e.Left)
		}
	}
	if isBool(e, true) {
		return nil
	}
	return []plan.Expr{e}
}

// withoutRepeats keeps the first of equal conditions, unless they are volatile: `random() < 0.5` twice passes a quarter.
func withoutRepeats(conditions []plan.Expr) []plan.Expr {
	var kept []plan.Expr
	for _, condition := range conditions {
		if !analyze.Has(kept, condition) || plan.IsVolatile(condition) {
			kept = append(kept, condition)
		}
	}
	return kept
}

// factorOr takes what every branch requires out of an OR, where it can become a key or reach a scan.
// What may fail is taken only if the first branch has nothing left before it:
// `(b > 0 and a / b > 1) or (b < 0 and a / b > 1)` must not divide first.
func factorOr(e *plan.Or) (common []plan.Expr, rest plan.Expr) {
	branches := plan.Map(e.Args, plan.Conjuncts)
	for i, factor := range branches[0] {
		missing := slices.ContainsFunc(branches[1:], func(branch []plan.Expr) bool { return !analyze.Has(branch, factor) })
		if !missing && !plan.IsVolatile(factor) && (len(common) == i || !analyze.MayFail(factor)) {
			common = append(common, factor)
		}
	}
	return common, connect(plan.Map(branches, func(branch []plan.Expr) plan.Expr {
		return analyze.All(slices.DeleteFunc(branch, func(e plan.Expr) bool { return analyze.Has(common, e) }))
	}), true)
}

// nullSafeEquality turns `a = b or (a is null and b is null)` into IS NOT DISTINCT FROM, which can be a key.
// In a select list the two differ: with one NULL the first is NULL and the second false.
func nullSafeEquality(e *plan.Or) plan.Expr {
	branches := slices.Clone(e.Args)
	for i, branch := range branches {
		equal, ok := branch.(*plan.Compare)
		if !ok || equal.Op != types.Equal || plan.IsVolatile(equal) {
			continue
		}
		if j := slices.IndexFunc(branches, func(other plan.Expr) bool { return saysBothNull(other, equal.Left, equal.Right) }); j >= 0 {
			branches[i], branches[j] = &plan.Compare{Op: types.NotDistinct, Left: equal.Left, Right: equal.Right}, analyze.Bool(false)
		}
	}
	return connect(branches, true)
}

// saysBothNull reports whether a condition is `a is null and b is null`, in either order.
func saysBothNull(condition, a, b plan.Expr) bool {
	tests := plan.Conjuncts(condition)
	return len(tests) == 2 && (saysNull(tests[0], a) && saysNull(tests[1], b) || saysNull(tests[0], b) && saysNull(tests[1], a))
}

// saysNull looks through casts, which a comparison of two types adds, and which give NULL only for NULL.
func saysNull(condition, e plan.Expr) bool {
	test, ok := condition.(*plan.IsNull)
	cast, isCast := e.(*plan.Cast)
	return ok && (plan.Equal(test.Arg, e) || isCast && saysNull(test, cast.Arg))
}

// cheapConditionsFirst moves plain comparisons to the front, the likely most selective first. All others keep
// their written order, or `s like '1%' and s::int > 0` would cast what the pattern is there to keep out.
func cheapConditionsFirst(n plan.Node) plan.Node {
	sorted := func(conditions []plan.Expr) []plan.Expr {
		return slices.SortedStableFunc(slices.Values(conditions), func(a, b plan.Expr) int { return int(rankOf(a) - rankOf(b)) })
	}
	switch n := n.(type) {
	case *plan.Filter:
		return &plan.Filter{Input: n.Input, Conditions: sorted(n.Conditions)}
	case *plan.Join:
		join := *n
		join.On = sorted(n.On)
		return &join
	}
	return n
}

// rank orders conditions by how early they should be tried.
type rank int

const (
	equality rank = iota
	inequality
	// plain is any other condition that only compares columns and constants, such as one on text.
	plain
	computed
)

func rankOf(condition plan.Expr) rank {
	if plan.Contains(condition, func(e plan.Expr) bool {
		switch e.(type) {
		case *plan.Call, *plan.Cast:
			return true
		}
		return false
	}) {
		return computed
	}
	compare, ok := condition.(*plan.Compare)
	switch {
	case !ok || compare.Left.Type().ID.IsText() || compare.Op == types.NotEqual || compare.Op == types.Distinct:
		return plain
	case compare.Op == types.Equal || compare.Op == types.NotDistinct:
		return equality
	}
	return inequality
}
