package estimate

import (
	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// The shares of rows that are taken to pass where nothing better is known.
const (
	rangeShare   = 1.0 / 3
	patternShare = 0.1
	nullShare    = 0.05
	unknownShare = 0.5
)

// selectivity estimates the share of n's rows that pass all the conditions.
func (e *Estimator) selectivity(n plan.Node, conditions []plan.Expr) float64 {
	if len(conditions) == 0 {
		return 1
	}
	volatile, stable := analyze.Partition(conditions, plan.IsVolatile)
	hits, tried := e.trySample(n, stable)
	switch {
	case tried == 0:
		return e.guessAll(n, conditions)
	case hits == 0:
		return min(e.guessAll(n, conditions), 1/float64(tried))
	}
	return float64(hits) / float64(tried) * e.guessAll(n, volatile)
}

// trySample counts the sampled rows that pass. It tries none unless n is a table's scan and no condition fails.
func (e *Estimator) trySample(n plan.Node, conditions []plan.Expr) (hits, tried int) {
	scan := scanBeneath(n)
	if scan == nil || e.filled(scan) == nil {
		return 0, 0
	}
	read := plan.Reads(conditions...)
	if read.IsEmpty() || !read.Within(e.produces(scan)) {
		return 0, 0
	}
	columns := read.Pick(scan.Columns)
	filter, err := eval.CompileFilter(conditions, columns)
	if err != nil {
		return 0, 0
	}
	a := vector.NewArena()
	defer a.Close()
	sample := plan.Map(columns, func(column plan.Column) *vector.Vector {
		table, field := e.stored(columnOf{scan, column})
		return table.Sample(field)
	})
	passed, err := filter.Select(a, &vector.Batch{Rows: sample[0].Len(), Columns: sample})
	if err != nil {
		return 0, 0
	}
	return len(passed), sample[0].Len()
}

// scanBeneath returns the scan whose rows n outputs, or nil.
func scanBeneath(n plan.Node) *plan.Scan {
	switch n := n.(type) {
	case *plan.Scan:
		return n
	case *plan.Project, *plan.RuntimeFilter, *plan.HashShare, *plan.Stream:
		return scanBeneath(n.Inputs()[0])
	}
	return nil
}

func (e *Estimator) guessAll(n plan.Node, conditions []plan.Expr) float64 {
	return guessAll(conditions, func(x plan.Expr) float64 { return e.Distinct(n, x) })
}

func guessAll(conditions []plan.Expr, distinct func(plan.Expr) float64) float64 {
	share := 1.0
	for _, condition := range conditions {
		share *= guess(condition, distinct)
	}
	return share
}

// guess estimates the share of rows that pass a condition from its form and its operands' distinct values.
func guess(condition plan.Expr, distinct func(plan.Expr) float64) float64 {
	switch c := condition.(type) {
	case *plan.Const:
		return float64(c.Value.Int)
	case *plan.And:
		return guessAll(c.Args, distinct)
	case *plan.Or:
		missed := 1.0
		for _, arg := range c.Args {
			missed *= 1 - guess(arg, distinct)
		}
		return 1 - missed
	case *plan.Not:
		return 1 - guess(c.Arg, distinct)
	case *plan.IsNull:
		return nullShare
	case *plan.InList:
		return min(float64(len(c.Values))/distinct(c.Arg), 1)
	case *plan.Compare:
		switch c.Op {
		case types.Equal, types.NotDistinct:
			return 1 / max(distinct(c.Left), distinct(c.Right))
		case types.NotEqual, types.Distinct:
			return 1 - 1/max(distinct(c.Left), distinct(c.Right), 2)
		}
		return rangeShare
	case *plan.Call:
		switch c.Name {
		case "~~", "~~*":
			return patternShare
		case "!~~", "!~~*":
			return 1 - patternShare
		}
	}
	return unknownShare
}
