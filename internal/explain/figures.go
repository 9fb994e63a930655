package explain

import (
	"math"
	"slices"

	"github.com/tenondb/tenon/internal/optimize/access"
	"github.com/tenondb/tenon/internal/optimize/estimate"
	"github.com/tenondb/tenon/internal/optimize/order"
	"github.com/tenondb/tenon/internal/plan"
)

// Costs have no unit. They show a reader where the work lies, and no choice of plan rests on them.
const (
	rowCost    = 0.0025 // reading, probing or outputting a row
	insertCost = 0.005  // putting a row in a hash table
	byteCost   = 0.0004 // sending a byte to another node
)

// The bytes that an operation needs for batches in flight.
const (
	batchMemory  = 1 << 20
	streamMemory = 2 << 20
)

// figures are the estimates for one operation.
type figures struct {
	rows, width float64
	// memory is in bytes on one data node, and zero for an operation of the coordinator.
	memory float64
	// cost includes that of the inputs.
	cost float64
}

// forecast returns the figures of each operation.
func forecast(operations []*operation, e *estimate.Estimator, nodes int) []figures {
	all := make([]figures, len(operations))
	for i, op := range slices.Backward(operations) {
		f := figures{rows: e.Rows(op.output), width: e.Width(op.output), cost: ownCost(op, e, nodes)}
		for _, input := range op.inputs {
			f.cost += all[input.id-1].cost
		}
		if op.site != plan.Coordinator {
			f.memory = memory(op, e, nodes)
		}
		all[i] = f
	}
	return all
}

func ownCost(op *operation, e *estimate.Estimator, nodes int) float64 {
	switch n := op.node.(type) {
	case nil:
		return e.Rows(op.output) * insertCost
	case *plan.Join:
		probe, build := n.Sides()
		tried := e.Rows(probe)
		switch {
		case len(n.Paths) > 0:
			tried *= float64(len(n.Paths)) * math.Log2(access.RowsPerKey(n, n.BuildLeft, e)+1)
		case !n.IsHash():
			tried *= e.Rows(build)
		}
		return (tried + e.Rows(n)) * rowCost
	case *plan.Aggregate:
		return e.Rows(n.Input)*rowCost + e.Rows(n)*insertCost
	case *plan.Sort, *plan.Window:
		return e.Rows(n.Inputs()[0]) * math.Log2(e.Rows(n)+1) * rowCost
	case *plan.Stream:
		cost := e.Rows(n) * e.Width(n) * byteCost
		if n.Kind == plan.Broadcast {
			cost *= float64(nodes)
		}
		return cost
	}
	return e.Rows(op.node) * rowCost
}

func memory(op *operation, e *estimate.Estimator, nodes int) float64 {
	held := op.node
	switch op.node.(type) {
	case nil:
		held = op.output
	case *plan.Aggregate, *plan.Sort, *plan.Window, *plan.Materialize:
	case *plan.With:
		held = op.inputs[0].output
	case *plan.Stream:
		return streamMemory
	default:
		return batchMemory
	}
	bytes := order.BuildBytes(held, e)
	if op.site == plan.AllNodes && !isReplicated(held) {
		bytes /= float64(nodes)
	}
	return max(bytes, batchMemory)
}

// isReplicated reports whether each data node has all of n's rows.
func isReplicated(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Scan:
		return n.Table.Layout == plan.ByReplication
	case *plan.Stream:
		return n.Kind == plan.Broadcast
	case *plan.HashShare, *plan.FileScan, *plan.Series, *plan.SharedScan:
		return false
	}
	return !slices.ContainsFunc(n.Inputs(), func(input plan.Node) bool { return !isReplicated(input) })
}
