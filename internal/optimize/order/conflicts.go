package order

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

// The three identities are those of Moerkotte, Fender and Eich, "On the Correct and Complete Enumeration of the Core
// Search Space". Semi, Anti, Mark and Single joins obey the same ones.

// associates reports whether (x a y) b z is x a (y b z), given that b does not read x.
// In `x left join y on ... left join z on coalesce(y.k, 0) = z.k`, a padded y finds a z only in the first form.
func associates(a, b *operator) bool {
	switch a.kind {
	case plan.Inner:
		return b.kind != plan.Full
	case plan.Left:
		return b.kind == plan.Left && b.rejectsLeft
	case plan.Full:
		return b.rejectsLeft && (b.kind == plan.Left || a.rejectsRight)
	}
	return false
}

// swapOnLeft reports whether (x a y) b z is (x b z) a y, given that b does not read y.
// A Full join adds rows in which x is padding, which the other join must leave as they are.
func swapOnLeft(a, b *operator) bool {
	return (a.kind != plan.Full || b.rejectsLeft) && (b.kind != plan.Full || a.rejectsLeft)
}

// swapOnRight reports whether x a (y b z) is y b (x a z), given that a does not read y.
func swapOnRight(a, b *operator) bool {
	return a.kind == b.kind && (a.kind == plan.Inner || a.kind == plan.Full && a.rejectsRight && b.rejectsRight)
}

// findNeeds fills in needs and the rejects of a join that is not Inner, from the leaves that it reads.
func (op *operator) findNeeds(reads set, left, right part, beneath []*operator) {
	conditions := op.written.Exprs()
	// A join that can raise an error keeps all that it has beneath it, and joins no padded side.
	// So `(select v from b where b.k = a.k)` is not asked about a row of a that a lower join drops.
	mayFail := op.kind == plan.Single || slices.ContainsFunc(conditions, analyze.MayFail)
	op.needs = reads
	for _, side := range []part{left, right} {
		if mayFail || !reads.overlaps(side.leaves) {
			op.needs.addAll(side.leaves)
		}
	}
	if !mayFail && (op.kind == plan.Left || op.kind == plan.Full) {
		rejects := func(side part) bool { return analyze.RejectsNulls(analyze.All(conditions), plan.Produces(side.node)) }
		op.rejectsLeft, op.rejectsRight = rejects(left), rejects(right)
	}
	op.addConflicts(beneath)
}

// addConflicts adds to what op needs all that is needed by each lower operator that it cannot pass on the way
// to its leaves. That can only add leaves further down, so one pass from the top is enough.
func (op *operator) addConflicts(beneath []*operator) {
	for _, lower := range slices.Backward(beneath) {
		reachesLeft, reachesRight := swapOnLeft(lower, op), associates(lower, op)
		if op.right != nil && op.right.overlaps(lower.left) {
			reachesLeft, reachesRight = associates(op, lower), swapOnRight(op, lower)
		}
		if !reachesLeft && op.needs.overlaps(lower.left) || !reachesRight && op.needs.overlaps(lower.right) {
			op.needs.addAll(lower.needs)
		}
	}
}

// guard is a condition, or a Semi or an Anti join, which may be there to keep a later condition from failing.
type guard struct {
	reads plan.ColumnSet
	needs set
}

// needsOfCondition returns the leaves that a condition on the rows of whole needs: those that it reads, those of
// the joins that pad them, and those of the earlier guards on its columns.
func needsOfCondition(c condition, whole part, beneath []*operator, earlier []guard) set {
	filter := operator{kind: plan.Inner, needs: slices.Clone(c.reads)}
	if c.reads.first() < 0 {
		filter.needs.addAll(whole.core)
	}
	if analyze.MayFail(c.expr) {
		columns := plan.Reads(c.expr)
		for _, g := range earlier {
			if g.reads.Within(columns) {
				filter.needs.addAll(g.needs)
			}
		}
	}
	filter.addConflicts(beneath)
	return filter.needs
}
