// Package optimize turns a bound plan into the one that runs, as if on a single node. Package distribute then
// places the streams, and package access chooses how each join finds its matches.
//
//	rewrite   subqueries move above limits, and expressions are simplified
//	unnest    correlated subqueries become joins
//	rewrite   shared rows move to the top, and conditions down to the scans
//	order     joins are ordered by their estimated cost
//	early     work that joins would multiply moves beneath them
//	rewrite   an uncorrelated EXISTS gets a limit, equalities become keys, and unread columns are dropped
//	order     each join builds its smaller side, or the one that is better to search
//	rewrite   what is the same in every round of a recursion is marked to run once
//
// No pass changes a result. Only order and early consult statistics, so a plan without joins costs none.
package optimize

import (
	"github.com/tenondb/tenon/internal/invariants"
	"github.com/tenondb/tenon/internal/optimize/early"
	"github.com/tenondb/tenon/internal/optimize/estimate"
	"github.com/tenondb/tenon/internal/optimize/order"
	"github.com/tenondb/tenon/internal/optimize/rewrite"
	"github.com/tenondb/tenon/internal/optimize/unnest"
	"github.com/tenondb/tenon/internal/plan"
)

// Options describes the cluster, and turns parts of the optimizer off.
type Options struct {
	// Nodes is the number of data nodes. With several, joins are ordered to move few bytes too.
	Nodes int
	// KeepJoinOrder joins tables as they are written. Build sides are still chosen.
	KeepJoinOrder bool
	// NoHashJoin leaves equalities among a join's conditions, for a nested loop. A null-aware IN still hashes.
	NoHashJoin bool
	// NoRewrites does only what execution needs: it unnests subqueries, limits EXISTS and finds keys.
	NoRewrites bool
	// EarlyWork is for tests: work moves beneath joins whatever that costs.
	EarlyWork bool
}

// Plan returns a plan with the rows of root, and with its columns in their order.
func Plan(root plan.Node, columns *plan.Columns, e *estimate.Estimator, o Options) (plan.Node, error) {
	n := rewrite.PlaceSubqueries(root)
	if !o.NoRewrites {
		n = rewrite.Simplify(n)
	}
	n = rewrite.HoistShared(unnest.Subqueries(n, columns))
	if !o.NoRewrites {
		n = rewrite.Normalize(n)
		if !o.KeepJoinOrder {
			n = order.Joins(defined(n, e), e, o.Nodes)
		}
		n = early.Work(defined(n, e), columns, e, o.EarlyWork)
	}
	n = rewrite.LimitExists(rewrite.DropFences(n))
	if !o.NoHashJoin {
		n = rewrite.FindKeys(n)
	}
	if !o.NoRewrites {
		n = order.BuildSides(defined(rewrite.Narrow(n, root.Output()), e), e)
	}
	n = defined(rewrite.PrepareRecursions(n), e)
	if invariants.Enabled {
		return n, plan.Validate(n)
	}
	return n, nil
}

// defined tells the estimator what n's shared rows are now, and returns n.
func defined(n plan.Node, e *estimate.Estimator) plan.Node {
	plan.Walk(n, func(n plan.Node) {
		if with, ok := n.(*plan.With); ok {
			e.Define(with)
		}
	})
	return n
}
