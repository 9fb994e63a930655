// Package distribute places the streams that let a plan run on several data nodes.
//
// One pass, from the leaves up, works out how each node's output lies (placement.go) and adds the cheapest streams
// that make the operator above correct. Costs are bytes over a network, even when the nodes share a process.
package distribute

import (
	"math"

	"github.com/tenondb/tenon/internal/optimize/estimate"
	"github.com/tenondb/tenon/internal/plan"
)

// Options are the settings that shape streams. None can change a result.
type Options struct {
	Nodes int
	Joins Preference
	// MaxBroadcastBytes is the most that Automatic broadcasts when it could partition.
	MaxBroadcastBytes int64
	Shipping          bool
}

// Preference is join_distribution_type.
type Preference uint8

// The preferences.
const (
	Automatic Preference = iota
	Partitioned
	Broadcast
)

// Planner places the streams of one statement.
type Planner struct {
	Options
	Columns   *plan.Columns
	Estimator *estimate.Estimator

	// shared says how the rows behind each SharedScan lie.
	shared map[plan.SharedID]placed
	// inRound is set within a recursive step, all of which runs on the coordinator.
	inRound bool
}

// ForClient returns the plan that brings root's rows to the coordinator.
func (p *Planner) ForClient(root plan.Node) plan.Node {
	rows, site := p.Anywhere(root)
	if site == plan.Coordinator {
		return rows
	}
	alone := true
	plan.Walk(rows, func(n plan.Node) {
		_, isStream := n.(*plan.Stream)
		alone = alone && !isStream
	})
	return &plan.Stream{Input: rows, Kind: plan.Gather, From: site, Shipped: p.Shipping && alone}
}

// Anywhere returns the plan that produces each of root's rows once, and where it does so.
func (p *Planner) Anywhere(root plan.Node) (plan.Node, plan.Site) {
	if p.Nodes == 1 {
		return root, plan.Coordinator
	}
	if site, ok := p.onlySite(root); ok && p.Shipping {
		return root, site
	}
	p.shared = map[plan.SharedID]placed{}
	rows := p.place(root).once()
	return rows.node, rows.site
}

func (p *Planner) place(n plan.Node) placed {
	switch n := n.(type) {
	case *plan.Scan:
		return scanned(n)
	case *plan.FileScan:
		return placed{node: n, site: plan.AllNodes}
	case *plan.Values, *plan.Series:
		return placed{node: n, site: plan.AllNodes, replicated: true, computed: true}.runOnceIf(plan.Draws(n))
	case *plan.Join:
		return p.join(n)
	case *plan.Aggregate:
		return p.aggregate(n)
	case *plan.Window:
		// Nodes could number tied rows differently.
		return p.place(n.Input).once().groupedOn(n.PartitionBy).under(n)
	case *plan.Append:
		return p.append(n)
	case *plan.With:
		return p.with(n)
	case *plan.SharedScan:
		return p.shared[n.ID].renamed(n, n.Sources, n.Columns)
	case *plan.Recursive:
		return p.recursive(n)
	case *plan.Materialize:
		return p.materialize(n)
	case *plan.Sort:
		input := p.place(n.Input)
		if n.Top > 0 && input.isSpread() {
			input = input.under(n)
		}
		return input.together().under(n)
	case *plan.Limit:
		input := p.place(n.Input)
		if n.Count != plan.NoLimit && n.Count < math.MaxInt64-n.Offset && input.isSpread() {
			input = input.under(&plan.Limit{Count: n.Count + n.Offset})
		}
		return input.together().under(n)
	case *plan.Project:
		return p.place(n.Input).runOnceIf(plan.Draws(n)).projected(n)
	}
	return p.place(n.Inputs()[0]).runOnceIf(plan.Draws(n)).under(n)
}
