package aggregate

import (
	"math"
	"slices"
	"strings"

	"github.com/tenondb/tenon/internal/exec/exectest"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// referenceAggregate computes a Complete aggregation, whose arguments and filters are columns, a row at a time.
func referenceAggregate(n *plan.Aggregate, rows [][]types.Value) (results [][]types.Value) {
	read := func(row []types.Value, e plan.Expr) types.Value {
		return row[plan.IndexOf(n.Input.Output(), e.(plan.Column))]
	}
	keysOf := func(row []types.Value) []types.Value {
		return plan.Map(n.GroupBy, func(c plan.Column) types.Value { return read(row, c) })
	}
	groups := map[string][][]types.Value{}
	if len(n.GroupBy) == 0 {
		groups[""] = nil
	}
	for _, row := range rows {
		name := strings.Join(plan.Map(keysOf(row), exectest.Class), ",")
		groups[name] = append(groups[name], row)
	}
	for _, members := range groups {
		var result []types.Value
		if len(members) > 0 {
			result = keysOf(members[0])
		}
		for _, c := range n.Calls {
			var values []types.Value
			seen := map[string]bool{}
			sorted := slices.Clone(members)
			for _, o := range c.Order {
				slices.SortStableFunc(sorted, func(a, b []types.Value) int { return compareIn(o, read(a, o.Key), read(b, o.Key)) })
			}
			for _, row := range sorted {
				value := types.NewBool(true)
				if len(c.Args) > 0 {
					value = read(row, c.Args[len(c.Args)-1])
				}
				if value.Null || c.Filter != nil && (read(row, c.Filter).Null || read(row, c.Filter).Int == 0) {
					continue
				}
				if c.Distinct {
					if seen[exectest.Class(value)] {
						continue
					}
					seen[exectest.Class(value)] = true
				}
				values = append(values, value)
			}
			if c.Distinct {
				slices.SortFunc(values, exectest.Order)
			}
			result = append(result, referenceCall(c.Name, c.Result.T, values))
		}
		results = append(results, result)
	}
	return results
}

func compareIn(o plan.AggregateOrder, a, b types.Value) int {
	if a.Null || b.Null {
		return (kernel.Bit(a.Null) - kernel.Bit(b.Null)) * (1 - 2*kernel.Bit(o.NullsFirst))
	}
	return exectest.Order(a, b) * (1 - 2*kernel.Bit(o.Descending))
}

var bitOperators = map[string]func(a, b int64) int64{
	"bit_and": func(a, b int64) int64 { return a & b },
	"bit_or":  func(a, b int64) int64 { return a | b },
	"bit_xor": func(a, b int64) int64 { return a ^ b },
}

// referenceCall takes every percentile for the median, and every value of string_agg for its own delimiter.
func referenceCall(name string, t types.Type, values []types.Value) types.Value {
	switch {
	case name == "count":
		return types.NewInt(types.BigInt, int64(len(values)))
	case len(values) == 0:
		return types.Null(t)
	case name == "min" || name == "bool_and":
		return slices.MinFunc(values, exectest.Order)
	case name == "max" || name == "bool_or":
		return slices.MaxFunc(values, exectest.Order)
	case name == "percentile_disc":
		return values[(len(values)-1)/2]
	case name == "mode":
		counts := map[string]int{}
		for _, v := range values {
			counts[exectest.Class(v)]++
		}
		return slices.MaxFunc(values, func(a, b types.Value) int { return counts[exectest.Class(a)] - counts[exectest.Class(b)] })
	case name == "string_agg":
		return types.NewText(strings.Join(plan.Map(values, func(v types.Value) string { return v.Text + v.Text }), "")[len(values[0].Text):])
	case bitOperators[name] != nil:
		result := values[0]
		for _, v := range values[1:] {
			result.Int = bitOperators[name](result.Int, v.Int)
		}
		return result
	}
	result := types.Value{Type: t, Float: math.Copysign(0, float64(-kernel.Bit(name == "sum")))}
	for _, v := range values {
		if v.Type.ID.IsInteger() {
			v.Decimal = types.NewDecimal(v.Int, 0)
		}
		result.Int += v.Int
		result.Float += v.Float
		result.Decimal, result.Interval = must(result.Decimal.Add(v.Decimal)), must(result.Interval.Add(v.Interval))
	}
	if n := len(values); name == "avg" {
		result.Float /= float64(n)
		result.Decimal, result.Interval = must(result.Decimal.Div(types.NewDecimal(int64(n), 0))), must(result.Interval.Div(float64(n)))
	}
	return result
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// describe returns a sorted line for each row. Which of several equal values stands for them is left open.
func describe(n *plan.Aggregate, rows [][]types.Value) []string {
	lines := plan.Map(rows, func(row []types.Value) string {
		words := plan.Map(row, exectest.Class)
		for i, c := range n.Calls {
			if c.Name == "sum" || c.Name == "avg" {
				words[len(n.GroupBy)+i] = exectest.Spelling(row[len(n.GroupBy)+i])
			}
		}
		return strings.Join(words, " ")
	})
	slices.Sort(lines)
	return lines
}
