package access

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// mostArms bounds the indexes of one join, each as large as its build, and the earlier arms that a path must test.
const mostArms = 32

// splitOr returns a path for each arm of the i-th condition, and the worst of their shapes. That is Scan unless
// the condition is an OR that relates the sides, and whose every arm narrows the search.
//
// An arm takes the OR's place among the conditions, behind tests that no earlier arm is true.
func (s sides) splitOr(conditions []plan.Expr, i int) (paths []plan.JoinPath, worst Shape) {
	arms := disjuncts(conditions[i])
	if len(arms) < 2 || len(arms) > mostArms || plan.IsVolatile(conditions[i]) {
		return nil, Scan
	}
	worst, relates := Keyed, false
	for j, arm := range arms {
		keys, rest := s.equalities(plan.Conjuncts(arm))
		if len(keys) > 0 || len(s.candidates(rest)) > 0 {
			relates = true
		} else if keys, rest = s.tests(rest); len(keys) == 0 {
			return nil, Scan
		}
		all := slices.Concat(conditions[:i], plan.Map(arms[:j], notTrue), rest, conditions[i+1:])
		path, shape := s.path(all)
		for _, key := range keys {
			key.Left, key.Right = guarded(key.Left, all, s.probe), guarded(key.Right, all, s.build)
			if s.buildLeft {
				key.Left, key.Right = key.Right, key.Left
			}
			path.Keys, shape = append(path.Keys, key), Keyed
		}
		paths, worst = append(paths, path), min(worst, shape)
	}
	if !relates {
		return nil, Scan
	}
	return paths, worst
}

// equalities returns the conditions that are keys, with the probe on their left, and the others.
func (s sides) equalities(conditions []plan.Expr) (keys []plan.JoinKey, rest []plan.Expr) {
	for _, condition := range conditions {
		if key, ok := analyze.AsKey(condition, s.probe, s.build); ok {
			keys = append(keys, key)
		} else {
			rest = append(rest, condition)
		}
	}
	return keys, rest
}

// tests is equalities for the second arm of `a.k = b.k or a.k is null`: a condition on one side is a key
// that equals true on the other.
func (s sides) tests(conditions []plan.Expr) (keys []plan.JoinKey, rest []plan.Expr) {
	for i, condition := range conditions {
		switch safe := i == 0 || !analyze.MayFail(condition); {
		case safe && isOver(condition, s.probe):
			keys = append(keys, plan.JoinKey{Left: condition, Right: analyze.Bool(true)})
		case safe && isOver(condition, s.build):
			keys = append(keys, plan.JoinKey{Left: analyze.Bool(true), Right: condition})
		default:
			rest = append(rest, condition)
		}
	}
	return keys, rest
}

func disjuncts(e plan.Expr) []plan.Expr {
	if or, ok := e.(*plan.Or); ok {
		return slices.Concat(plan.Map(or.Args, disjuncts)...)
	}
	return []plan.Expr{e}
}

// notTrue returns "e IS NOT TRUE". It tests each operand of an AND on its own, so that one which is NULL
// still keeps a pair from those after it.
func notTrue(e plan.Expr) plan.Expr {
	switch e := e.(type) {
	case *plan.And:
		return &plan.Or{Args: plan.Map(e.Args, notTrue)}
	case *plan.Or:
		return &plan.And{Args: plan.Map(e.Args, notTrue)}
	}
	return &plan.Compare{Op: types.Distinct, Left: e, Right: analyze.Bool(true)}
}
