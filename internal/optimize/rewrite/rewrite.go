// Package rewrite holds the rules that improve a plan whatever the data.
//
// Each rule is a function, whose comment gives the query that would break if it were widened. Three things hold
// for all of them. A volatile expression is evaluated for the same rows as before. A condition that can raise
// an error stays behind the earlier ones on its columns, which may be its guards. And only Narrow restores
// the order of the root's columns, so every plan must end with it.
package rewrite

import "github.com/tenondb/tenon/internal/plan"

// Normalize simplifies a plan that has no Dependent joins, and moves its conditions as far down as they go.
// It leaves no projection that only passes columns on, so that adjacent joins can be seen as such.
func Normalize(root plan.Node) plan.Node {
	output := plan.Produces(root)
	n := plan.Transform(Simplify(dropUnseenSorts(root, true)), singleToLeft)
	n = prune(n, output)
	// The first push makes semi joins, whose conditions may strengthen outer joins, which lets more conditions down.
	n = prune(plan.Transform(n, pushConditions), output)
	n = prune(plan.Transform(strengthenJoins(n, nil), pushConditions), output)
	n = prune(plan.Transform(n, pullProjections), output)
	n = transformDown(n, pushImpliedByOr)
	n = transformDown(plan.Transform(n, carryConstants), carryConstants)
	for _, rule := range []func(plan.Node) plan.Node{pushIntoShared, pushSemiJoin, limitSort, limitWindow, cheapConditionsFirst} {
		n = plan.Transform(n, rule)
	}
	return n
}

// transformDown applies a rule to n and then to every node beneath the result.
func transformDown(n plan.Node, rule func(plan.Node) plan.Node) plan.Node {
	n = rule(n)
	return n.WithInputs(plan.Map(n.Inputs(), func(input plan.Node) plan.Node { return transformDown(input, rule) }))
}
