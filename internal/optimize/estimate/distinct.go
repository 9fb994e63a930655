package estimate

import (
	"math"
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// A file's column is taken to repeat each value fileRepeats times, once it has fileValues of them.
const (
	fileValues  = 200
	fileRepeats = 10
)

// Distinct estimates how many values x takes over the output of n.
func (e *Estimator) Distinct(n plan.Node, x plan.Expr) float64 {
	if column, ok := x.(plan.Column); ok {
		return remember(e.distinct, columnAt{n, column.ID}, func() float64 {
			return bounded(e.countDistinct(n, column), e.Rows(n), column.T)
		})
	}
	if plan.IsVolatile(x) {
		return bounded(mostRows, e.Rows(n), x.Type())
	}
	distinct := e.groups(n, columnsOf(x))
	if call, ok := x.(*plan.Call); ok && call.Name == "%" && call.T.ID.IsInteger() {
		if modulus, ok := call.Args[1].(*plan.Const); ok {
			distinct = min(distinct, math.Abs(float64(modulus.Value.Int)))
		}
	}
	return bounded(distinct, e.Rows(n), x.Type())
}

func bounded(distinct, rows float64, t types.Type) float64 {
	if t.ID == types.Bool {
		distinct = min(distinct, 2)
	}
	return max(min(distinct, rows), 1)
}

func (e *Estimator) countDistinct(n plan.Node, column plan.Column) float64 {
	switch n := n.(type) {
	case *plan.Scan:
		if table, field := e.stored(columnOf{n, column}); table != nil {
			return table.Column(field).Distinct
		}
	case *plan.FileScan:
		return max(fileValues, e.Rows(n)/fileRepeats)
	case *plan.Project:
		if value := definition(n, column); value != nil {
			return e.Distinct(n.Input, value)
		}
	case *plan.Filter:
		return e.distinctAfterFilter(n, column)
	case *plan.Join:
		return e.distinctAfterJoin(n, column)
	}
	if sources := e.sourcesOf(n, column); len(sources) > 0 {
		// The branches of an Append are taken to share the values that they repeat, unless each has a constant of its own.
		most, unrepeated := float64(len(sources)), 0.0
		for _, source := range sources {
			distinct := e.Distinct(source.node, source.column)
			most, unrepeated = max(most, distinct), unrepeated+distinct*distinct/e.Rows(source.node)
		}
		return max(most, unrepeated)
	}
	if input := e.inputWith(n, column); input != nil {
		return e.Distinct(input, column)
	}
	return e.Rows(n)
}

// distinctAfterFilter lets conditions on the column itself remove whole values, and the others remove rows at random.
func (e *Estimator) distinctAfterFilter(n *plan.Filter, column plan.Column) float64 {
	self := plan.SetOf(column)
	own, _ := analyze.Partition(n.Conditions, func(condition plan.Expr) bool {
		return plan.Reads(condition).Within(self) && !plan.IsVolatile(condition)
	})
	share := e.selectivity(n.Input, own)
	distinct := e.Distinct(n.Input, column) * share
	for _, condition := range own {
		switch condition := condition.(type) {
		case *plan.Compare:
			if _, ok := condition.Right.(*plan.Const); ok && condition.Op == types.Equal && analyze.Is(condition.Left, column) {
				return 1
			}
		case *plan.InList:
			if analyze.Is(condition.Arg, column) {
				distinct = float64(len(condition.Values))
			}
		}
	}
	return thinned(distinct, e.Rows(n.Input)*share, e.Rows(n))
}

func (e *Estimator) distinctAfterJoin(n *plan.Join, column plan.Column) float64 {
	input := e.inputWith(n, column)
	if input == nil {
		return e.Rows(n)
	}
	distinct := e.Distinct(input, column)
	if n.Kind == plan.Inner || n.Kind == plan.Semi {
		keys, _ := e.splitConditions(n)
		if i := slices.IndexFunc(keys, func(key plan.JoinKey) bool {
			return analyze.Is(key.Left, column) || analyze.Is(key.Right, column)
		}); i >= 0 {
			return min(e.Distinct(n.Left, keys[i].Left), e.Distinct(n.Right, keys[i].Right))
		}
	}
	return thinned(distinct, e.Rows(input), e.Rows(n))
}

// thinned returns how many of the distinct values among some rows are left when only kept rows, picked at random, are.
func thinned(distinct, rows, kept float64) float64 {
	if kept >= rows {
		return distinct
	}
	return distinct * atLeastOnce(kept/rows, rows/max(distinct, 1))
}

// atLeastOnce returns the chance of a success in so many tries.
func atLeastOnce(chance, tries float64) float64 {
	if chance >= 1 {
		return 1
	}
	return -math.Expm1(tries * math.Log1p(-chance))
}

// groups estimates the combinations that the columns take. Those of one source have no more than it has rows.
func (e *Estimator) groups(n plan.Node, columns []plan.Column) float64 {
	var sources []relation
	combinations := map[relation]float64{}
	for _, column := range columns {
		source := e.originOf(n, column).relation()
		if combinations[source] == 0 {
			sources, combinations[source] = append(sources, source), 1
		}
		combinations[source] = min(combinations[source]*e.Distinct(n, column), e.size(source))
	}
	groups := 1.0
	for _, source := range sources {
		groups = min(groups*combinations[source], e.Rows(n))
	}
	return groups
}
