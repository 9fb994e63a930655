package estimate

import (
	"math"

	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/statistics"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

const (
	// A file's column that has no sample is taken to repeat each value fileRepeats times, once it has fileValues of them.
	fileValues  = 200
	fileRepeats = 10
	// A sample has seen nearly all values if at most one of its rows in unseenShare has a value of its own.
	unseenShare = 20
)

// values counts the values of an expression.
type values struct {
	present float64
	// domain counts those from which they were drawn. Rows that are dropped at random leave it as it is.
	domain float64
}

func allPresent(count float64) values { return values{count, count} }

// Distinct estimates how many values x takes over the output of n.
func (e *Estimator) Distinct(n plan.Node, x plan.Expr) float64 { return e.valuesOf(n, x).present }

func (e *Estimator) valuesOf(n plan.Node, x plan.Expr) values {
	if column, ok := uncast(x).(plan.Column); ok {
		return remember(e.values, columnAt{n, column.ID}, func() values { return e.countValues(n, column).within(e.Rows(n), column.T) })
	}
	if plan.IsVolatile(x) {
		return allPresent(e.Rows(n)).within(e.Rows(n), x.Type())
	}
	distinct := e.groups(n, columnsOf(x))
	if call, ok := x.(*plan.Call); ok && call.Name == "%" && call.T.ID.IsInteger() {
		if modulus, ok := call.Args[1].(*plan.Const); ok {
			distinct = min(distinct, math.Abs(float64(modulus.Value.Int)))
		}
	}
	return allPresent(min(distinct, e.sampledResults(n, x))).within(e.Rows(n), x.Type())
}

func (v values) within(rows float64, t types.Type) values {
	if t.ID == types.Bool {
		v = values{min(v.present, 2), min(v.domain, 2)}
	}
	v.present = max(min(v.present, rows), 1)
	return values{v.present, max(v.domain, v.present)}
}

// sampledResults counts the results of an expression over one scan, such as a date's year, if its sample shows
// nearly all of them. Otherwise it is infinite.
func (e *Estimator) sampledResults(n plan.Node, x plan.Expr) float64 {
	o, x, ok := overOneScan(x, func(column plan.Column) origin { return e.originOf(n, column) })
	if !ok {
		return math.Inf(1)
	}
	columns := columnsOf(x)
	return remember(e.results, resultsKey{columns[0].ID, plan.Format(x)}, func() float64 {
		source, fields := e.fieldsOf(o.node, columns)
		sample := fairSample(source, fields...)
		compiled, err := eval.Compile(x, columns)
		if sample == nil || err != nil {
			return math.Inf(1)
		}
		a := vector.NewArena()
		defer a.Close()
		results, err := compiled(a, sample)
		if err != nil {
			return math.Inf(1)
		}
		tally := statistics.NewTally(a.Hash(0, sample.Rows, []*vector.Vector{results}))
		if tally.Once > tally.Total/unseenShare {
			return math.Inf(1)
		}
		return tally.DistinctAmong(float64(source.Rows()))
	})
}

type resultsKey struct {
	first plan.ColumnID
	text  string
}

func (e *Estimator) countValues(n plan.Node, column plan.Column) values {
	switch n := n.(type) {
	case *plan.Scan, *plan.FileScan:
		if distinct := e.storedDistinct(columnOf{n, column}); distinct > 0 {
			return allPresent(distinct)
		}
		if _, ok := n.(*plan.FileScan); ok {
			return allPresent(min(max(fileValues, e.Rows(n)/fileRepeats), e.Rows(n)))
		}
	case *plan.Project:
		if value := definition(n, column); value != nil {
			return e.valuesOf(n.Input, value)
		}
	case *plan.Filter:
		return e.valuesAfterFilter(n, column)
	case *plan.Join:
		return e.valuesAfterJoin(n, column)
	}
	if sources := e.sourcesOf(n, column); len(sources) > 0 {
		// The branches of an Append are taken to share the values that they repeat, unless each has a constant of its own.
		most, unrepeated := float64(len(sources)), 0.0
		for _, source := range sources {
			distinct := e.Distinct(source.node, source.column)
			most, unrepeated = max(most, distinct), unrepeated+distinct*distinct/e.Rows(source.node)
		}
		return allPresent(max(most, unrepeated))
	}
	input := e.inputWith(n, column)
	if input == nil {
		return allPresent(e.Rows(n))
	}
	if _, ok := n.(*plan.Aggregate); ok {
		// Groups are mostly joined back to rows like those that they came from.
		return allPresent(e.Distinct(input, column))
	}
	return e.valuesOf(input, column)
}

// storedDistinct counts the values, NULL aside, of a scan's column. Zero means unknown.
func (e *Estimator) storedDistinct(c columnOf) float64 {
	source, field := e.stored(c)
	if source == nil {
		return 0
	}
	return remember(e.counts, c.column.ID, func() float64 {
		distinct := source.Distinct(field)
		if distinct > 1 && e.nullShare(c) > 0 {
			distinct--
		}
		return distinct
	})
}

// nullShare returns the share of NULLs in the sample of a scan's column, if there is one.
func (e *Estimator) nullShare(c columnOf) float64 {
	if source, field := e.stored(c); source != nil {
		if sample := source.Sample(field); sample != nil && sample.Nulls != nil {
			return float64(kernel.Count(sample.Nulls)) / float64(sample.Len())
		}
	}
	return 0
}

// valuesAfterFilter lets conditions on the column itself remove whole values, and the others remove rows at random.
func (e *Estimator) valuesAfterFilter(n *plan.Filter, column plan.Column) values {
	if o := e.originOf(n, column); scanBeneath(n) == o.node {
		if tally := e.tallyOf(o); tally != nil {
			return allPresent(float64(tally.Distinct))
		}
	}
	self := plan.SetOf(column)
	own, _ := analyze.Partition(n.Conditions, func(condition plan.Expr) bool {
		return plan.Reads(condition).Within(self) && !plan.IsVolatile(condition)
	})
	share, v := e.selectivity(n, own), e.valuesOf(n.Input, column)
	v = values{v.present * share, v.domain * share}
	for _, condition := range own {
		switch condition := condition.(type) {
		case *plan.Compare:
			if _, ok := condition.Right.(*plan.Const); ok && condition.Op == types.Equal && analyze.Is(condition.Left, column) {
				return allPresent(1)
			}
		case *plan.InList:
			if analyze.Is(condition.Arg, column) {
				v = allPresent(float64(len(condition.Values)))
			}
		}
	}
	return values{thinned(v.present, e.Rows(n.Input)*share, e.Rows(n)), v.domain}
}

func (e *Estimator) valuesAfterJoin(n *plan.Join, column plan.Column) values {
	input := e.inputWith(n, column)
	if input == nil {
		return allPresent(e.Rows(n))
	}
	v := e.valuesOf(input, column)
	if other, partner := e.partnerOf(n, column); partner != nil {
		w := e.valuesOf(other, partner)
		return values{min(v.present, w.present), min(v.domain, w.domain)}
	}
	// However often the join repeats the rows that it matches, they have only their own values.
	kept := e.Rows(n)
	switch {
	case input == n.Left && !n.Kind.PreservesLeft():
		kept = e.figuresOf(n).matchedLeft
	case input == n.Right && !n.Kind.PreservesRight():
		kept = e.figuresOf(n).matchedRight
	}
	return values{thinned(v.present, e.Rows(input), kept), v.domain}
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
