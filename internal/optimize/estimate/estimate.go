// Package estimate predicts how many rows a plan node outputs, how wide they are and how many values they hold.
//
// A figure is for the whole statement and not for one data node, so streams change none, and it is never below one.
//
// Where it can, it asks the data, which tables and files offer alike as a statistics.Source. Conditions over one scan
// are tried on its sample, or on all of a small one (extract.go). The keys that pass are then matched with the sample
// of what they are joined to (match.go), and a join's inequalities are tried on pairs of samples (ranges.go).
// Everything else takes values to be spread evenly and independently, and the smaller domain of a join's keys to lie
// within the larger. A source measures a column when first asked, so only filters, keys and groups are asked about.
package estimate

import (
	"math"

	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/statistics"
	"github.com/tenondb/tenon/internal/storage"
	"github.com/tenondb/tenon/internal/types"
)

const (
	// nominalRows stands in for the size of an empty table, whose plans should look like those it will have when filled.
	nominalRows = 10
	// unknownRows is the guess for a source that tells nothing.
	unknownRows = 1000
	// resultsPerCall is the guess for a set-returning function.
	resultsPerCall = 10
	// mostRows keeps the product of many cross joins finite.
	mostRows = 1e100
)

// Estimator remembers its answers for the nodes of one statement. It is not safe for concurrent use.
type Estimator struct {
	tables func(plan.TableID) *storage.Table
	files  func(*plan.FileSet) statistics.Source
	// shared has the rows behind each SharedScan.
	shared     map[plan.SharedID]plan.Node
	produced   map[plan.Node]plan.ColumnSet
	conditions map[*plan.Join]joinConditions
	answers
	findings
}

// answers are forgotten when shared rows on which they may rest are defined anew.
type answers struct {
	consulted map[plan.SharedID]bool
	rows      map[plan.Node]float64
	joins     map[*plan.Join]joinFigures
	values    map[columnAt]values
	origins   map[columnAt]origin
	widths    map[plan.ColumnID]float64
}

func newAnswers() answers {
	return answers{
		map[plan.SharedID]bool{}, map[plan.Node]float64{}, map[*plan.Join]joinFigures{},
		map[columnAt]values{}, map[columnAt]origin{}, map[plan.ColumnID]float64{},
	}
}

// findings come from the data, and hold however the plan is rearranged.
type findings struct {
	sampled   map[*plan.FileSet]statistics.Source
	counts    map[plan.ColumnID]float64
	extracts  map[plan.ColumnID][]*extract
	extracted int
	tallies   map[extractField]*statistics.Tally
	matches   map[matchKey]matches
	results   map[resultsKey]float64
}

type columnAt struct {
	node   plan.Node
	column plan.ColumnID
}

// New returns an estimator over the table versions that the statement reads.
func New(tables func(plan.TableID) *storage.Table) *Estimator {
	return &Estimator{
		tables: tables, shared: map[plan.SharedID]plan.Node{},
		produced: map[plan.Node]plan.ColumnSet{}, conditions: map[*plan.Join]joinConditions{},
		answers: newAnswers(),
		findings: findings{
			sampled: map[*plan.FileSet]statistics.Source{}, counts: map[plan.ColumnID]float64{},
			extracts: map[plan.ColumnID][]*extract{}, tallies: map[extractField]*statistics.Tally{},
			matches: map[matchKey]matches{}, results: map[resultsKey]float64{},
		},
	}
}

// SampleFiles says how to learn what files hold. Without it only their size is known.
func (e *Estimator) SampleFiles(open func(*plan.FileSet) statistics.Source) { e.files = open }

func remember[K comparable, V any](known map[K]V, key K, compute func() V) V {
	value, ok := known[key]
	if !ok {
		value = compute()
		known[key] = value
	}
	return value
}

// Rows estimates the rows that n outputs. A Partial aggregate counts each group once, and a RuntimeFilter counts
// as dropping nothing, since the join that it serves accounts for those rows.
func (e *Estimator) Rows(n plan.Node) float64 {
	return remember(e.rows, n, func() float64 { return min(max(e.countRows(n), 1), mostRows) })
}

func (e *Estimator) countRows(n plan.Node) float64 {
	switch n := n.(type) {
	case *plan.Scan:
		if table := e.filled(n); table != nil {
			return float64(table.Rows())
		}
		return nominalRows
	case *plan.FileScan:
		return float64(n.Files.Rows)
	case *plan.Values:
		return float64(len(n.Rows))
	case *plan.Series:
		return seriesRows(n.Exprs(), unknownRows)
	case *plan.Filter:
		return e.Rows(n.Input) * e.selectivity(n, n.Conditions)
	case *plan.Join:
		return e.joinRows(n)
	case *plan.Aggregate:
		return e.groups(n.Input, n.GroupBy)
	case *plan.Sort:
		if n.Top > 0 {
			return min(e.Rows(n.Input), float64(n.Top))
		}
	case *plan.Limit:
		rows := e.Rows(n.Input) - float64(n.Offset)
		if n.Count == plan.NoLimit {
			return rows
		}
		return min(rows, float64(n.Count))
	case *plan.Append:
		rows := 0.0
		for _, branch := range n.Branches {
			rows += e.Rows(branch.Input)
		}
		return rows
	case *plan.Generate:
		return e.Rows(n.Input) * generatedRows(n)
	case *plan.With:
		return e.Rows(e.body(n))
	case *plan.Recursive:
		return e.recursiveRows(n)
	case *plan.SharedScan:
		if shared := e.sharedRows(n); shared != nil {
			return e.Rows(shared)
		}
		return unknownRows
	case *plan.Receive:
		return unknownRows
	}
	return e.Rows(n.Inputs()[0])
}

// filled returns the table that n reads, or nil if that has no rows to learn from.
func (e *Estimator) filled(n *plan.Scan) *storage.Table {
	if table := e.tables(n.Table.ID); table != nil && table.Rows() > 0 {
		return table
	}
	return nil
}

// generatedRows estimates the results for each input row.
func generatedRows(n *plan.Generate) (rows float64) {
	for _, call := range n.Calls {
		if call.Name == "generate_series" {
			rows = max(rows, seriesRows(call.Args, resultsPerCall))
		} else {
			rows = max(rows, resultsPerCall)
		}
	}
	return rows
}

// seriesRows counts the values of a series whose arguments are constant, and otherwise returns the guess.
func seriesRows(args []plan.Expr, guess float64) float64 {
	bounds := [3]float64{2: 1}
	for i, bound := range args[:min(len(args), len(bounds))] {
		if plan.IsVolatile(bound) || !plan.Reads(bound).IsEmpty() {
			return guess
		}
		value, err := eval.Constant(bound)
		if err != nil || value.Null {
			return 0
		}
		bounds[i] = magnitude(value)
	}
	if bounds[2] == 0 {
		return 0
	}
	return math.Floor((bounds[1]-bounds[0])/bounds[2]) + 1
}

// magnitude returns a number as a float, and a timestamp or an interval in microseconds.
func magnitude(v types.Value) float64 {
	wide := func(n types.Int128) float64 {
		// A low word read as signed keeps small negative numbers exact.
		return math.Ldexp(float64(n.Hi)+float64(n.Lo>>63), 64) + float64(int64(n.Lo))
	}
	switch v.Type.ID {
	case types.Numeric:
		return wide(v.Decimal.Coefficient) / math.Pow10(int(v.Decimal.Scale))
	case types.Real, types.Double:
		return v.Float
	case types.Interval:
		return wide(v.Interval.Span())
	}
	return float64(v.Int)
}
