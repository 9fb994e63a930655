package estimate

import (
	"math"
	"slices"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// leastTail is the share of groups that are taken to lie beyond any bound, since real ones vary more than chance has it.
const leastTail = 0.002

// computedShare estimates a comparison of a constant with a rank, a count or a sum, if that is what it is.
func (e *Estimator) computedShare(n plan.Node, c *plan.Compare) (share float64, known bool) {
	column, isColumn := uncast(c.Left).(plan.Column)
	bound, isConstant := c.Right.(*plan.Const)
	if !isColumn || !isConstant || !bound.Type().ID.IsNumber() || bound.Value.Null {
		return 0, false
	}
	below, whole := e.distribution(e.inputOrigin(n, column).columnOf)
	if below == nil {
		return 0, false
	}
	value := magnitude(bound.Value)
	less, atMost := below(value), below(value)
	if whole {
		less, atMost = below(math.Ceil(value)-0.5), below(math.Floor(value)+0.5)
	}
	switch {
	case math.IsNaN(less + atMost):
		return 0, false
	case c.Op == types.Less:
		return less, true
	case c.Op == types.LessEqual:
		return atMost, true
	case c.Op == types.Greater:
		return 1 - atMost, true
	case c.Op == types.GreaterEqual:
		return 1 - less, true
	}
	return atMost - less, c.Op == types.Equal && atMost > less
}

// distribution returns the share of a computed column's values that lie below any number, or nil,
// and whether they are whole numbers.
func (e *Estimator) distribution(o columnOf) (below func(float64) float64, whole bool) {
	switch n := o.node.(type) {
	case *plan.Window:
		if slices.ContainsFunc(n.Calls, func(call plan.WindowCall) bool {
			return call.Result.ID == o.column.ID && slices.Contains([]string{"row_number", "rank", "dense_rank"}, call.Name)
		}) {
			size := e.Rows(n) / e.groups(n.Input, n.PartitionBy)
			return func(x float64) float64 { return min(max((x-0.5)/size, 0), 1) }, true
		}
	case *plan.Aggregate:
		i := slices.IndexFunc(n.Calls, func(call plan.AggregateCall) bool { return call.Result.ID == o.column.ID })
		if i < 0 || n.Calls[i].Distinct || n.Calls[i].Filter != nil {
			return nil, false
		}
		rows := n.Input
		for n.Phase == plan.Final && !isPartial(rows) && len(rows.Inputs()) == 1 {
			rows = rows.Inputs()[0]
		}
		if isPartial(rows) {
			rows = rows.Inputs()[0]
		}
		// A group has one row, and others by chance.
		size := max(e.Rows(rows)/e.Rows(n), 1)
		switch call := n.Calls[i]; call.Name {
		case "count":
			return normal(size, size-1), true
		case "sum":
			if mean, variance, ok := e.moments(rows, call.Args[0]); ok {
				return normal(size*mean, size*variance+(size-1)*mean*mean), false
			}
		}
	}
	return nil, false
}

func isPartial(n plan.Node) bool {
	aggregate, ok := n.(*plan.Aggregate)
	return ok && aggregate.Phase == plan.Partial
}

func normal(mean, variance float64) func(float64) float64 {
	return func(x float64) float64 {
		return min(max(math.Erfc((mean-x)/math.Sqrt(2*variance))/2, leastTail), 1-leastTail)
	}
}

// moments returns the mean and the variance in the sample of x, if that is a column of numbers that has one.
func (e *Estimator) moments(n plan.Node, x plan.Expr) (mean, variance float64, ok bool) {
	column, isColumn := uncast(x).(plan.Column)
	if !isColumn || !column.T.ID.IsNumber() {
		return 0, 0, false
	}
	sample := fairSample(e.stored(e.originOf(n, column).columnOf))
	if sample == nil {
		return 0, 0, false
	}
	var sum, squares float64
	for row := range sample.Rows {
		value := magnitude(sample.Columns[0].Value(column.T, row))
		sum, squares = sum+value, squares+value*value
	}
	mean = sum / float64(sample.Rows)
	return mean, max(squares/float64(sample.Rows)-mean*mean, 0), true
}

// uncast returns what x converts, which has about as many values.
func uncast(x plan.Expr) plan.Expr {
	if cast, ok := x.(*plan.Cast); ok && (cast.T.ID.IsText() || cast.T.ID.IsNumber() && cast.Arg.Type().ID.IsInteger()) {
		return uncast(cast.Arg)
	}
	return x
}
