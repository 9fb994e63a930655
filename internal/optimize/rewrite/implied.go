package rewrite

import (
	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

// pushImpliedByOr filters each side of a join by what an OR across both requires of it alone:
// `(a.x = 1 and b.y = 2) or (a.x = 3 and b.y = 4)` implies `a.x = 1 or a.x = 3`. A side whose unmatched rows
// are output gains nothing.
func pushImpliedByOr(n plan.Node) plan.Node {
	join, ok := n.(*plan.Join)
	if !ok {
		return n
	}
	left, right := join.Left, join.Right
	for _, condition := range join.On {
		or, ok := condition.(*plan.Or)
		if ok && dropsUnmatchedLeft(join.Kind) {
			left = push(left, impliedBy(or.Args, plan.Produces(left)))
		}
		if ok && !join.Kind.PreservesRight() {
			right = push(right, impliedBy(or.Args, plan.Produces(right)))
		}
	}
	return join.WithInputs([]plan.Node{left, right})
}

// impliedBy returns conditions on just the given columns that hold wherever one of the branches does.
// They will see more rows than the branches did, so none may fail.
func impliedBy(branches []plan.Expr, columns plan.ColumnSet) []plan.Expr {
	var parts []plan.Expr
	for _, branch := range branches {
		own, _ := analyze.Partition(plan.Conjuncts(branch), func(e plan.Expr) bool {
			return readsOnly(columns)(e) && !analyze.MayFail(e) && !plan.IsVolatile(e)
		})
		if len(own) == 0 {
			return nil
		}
		parts = append(parts, analyze.All(own))
	}
	return simplifyConditions([]plan.Expr{connect(withoutRepeats(parts), true)})
}
