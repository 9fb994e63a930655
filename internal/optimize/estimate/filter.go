package estimate

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// The shares of rows that are taken to pass where nothing better is known.
const (
	rangeShare   = 1.0 / 3
	patternShare = 0.1
	nullShare    = 0.05
	unknownShare = 0.5
)

// selectivity estimates the share of rows that pass some of the conditions of n, which is a filter or a join.
// Those over one scan are tried on its data together, wherever they stand in the plan.
func (e *Estimator) selectivity(n plan.Node, conditions []plan.Expr) float64 {
	share := 1.0
	var scans []scanFilter
	for _, condition := range conditions {
		o, translated, ok := overOneScan(condition, func(column plan.Column) origin { return e.inputOrigin(n, column) })
		if !ok {
			share *= e.guess(n, condition)
			continue
		}
		i := slices.IndexFunc(scans, func(f scanFilter) bool { return f.relation() == o.relation() })
		if i < 0 {
			i, scans = len(scans), append(scans, scanFilter{origin: o})
		}
		scans[i].written, scans[i].translated = append(scans[i].written, condition), append(scans[i].translated, translated)
	}
	for _, f := range scans {
		share *= e.scanShare(n, f)
	}
	return share
}

// scanFilter is conditions that read only one scan, as a node has them and in terms of the scan's columns.
type scanFilter struct {
	origin
	written, translated []plan.Expr
}

// scanShare judges the conditions among the rows that pass the scan's own filter.
func (e *Estimator) scanShare(n plan.Node, f scanFilter) float64 {
	share := 1.0
	both := e.extractOf(f.node, slices.Concat(f.conditions, f.translated))
	if both == nil {
		for _, condition := range f.written {
			share *= e.guess(n, condition)
		}
		return share
	}
	if own := e.extractOf(f.node, f.conditions); own != nil {
		share /= own.share
	}
	share = min(share*both.share, 1) * (1 - f.padded)
	if all := analyze.All(f.written); f.padded > 0 && !analyze.RejectsNulls(all, plan.Reads(all)) {
		share += f.padded
	}
	return share
}

// overOneScan returns x in terms of a scan's columns, if it reads only that scan and is not volatile.
func overOneScan(x plan.Expr, originOf func(plan.Column) origin) (origin, plan.Expr, bool) {
	columns := columnsOf(x)
	if len(columns) == 0 || plan.IsVolatile(x) {
		return origin{}, nil, false
	}
	first, renamed := originOf(columns[0]), false
	for _, column := range columns {
		o := originOf(column)
		if o.relation() != first.relation() || scanBeneath(o.node) != o.node || plan.IndexOf(o.node.Output(), o.column) < 0 {
			return origin{}, nil, false
		}
		renamed = renamed || o.column.ID != column.ID
	}
	if !renamed {
		return first, x, true
	}
	return first, plan.Rewrite(x, func(x plan.Expr) plan.Expr {
		if column, ok := x.(plan.Column); ok {
			return originOf(column).column
		}
		return x
	}), true
}

// scanBeneath returns the scan of a table or of files of which n outputs some rows, or nil.
func scanBeneath(n plan.Node) plan.Node {
	switch n.(type) {
	case *plan.Scan, *plan.FileScan:
		return n
	case *plan.Filter, *plan.Project, *plan.RuntimeFilter, *plan.HashShare, *plan.Stream:
		return scanBeneath(n.Inputs()[0])
	}
	return nil
}

// guess estimates a condition of n that cannot be tried on data as a whole, though its parts may be.
func (e *Estimator) guess(n plan.Node, condition plan.Expr) float64 {
	switch c := condition.(type) {
	case *plan.IsNull:
		if column, ok := c.Arg.(plan.Column); ok {
			return max(e.inputOrigin(n, column).padded, nullShare)
		}
	case *plan.Compare:
		if share, known := e.computedShare(n, c); known {
			return share
		}
	}
	part := func(x plan.Expr) float64 { return e.selectivity(n, plan.Conjuncts(x)) }
	return guessByForm(condition, part, func(x plan.Expr) float64 {
		inputs := n.Inputs()
		if last := inputs[len(inputs)-1]; plan.Reads(x).Within(e.produces(last)) {
			return e.Distinct(last, x)
		}
		return e.Distinct(inputs[0], x)
	})
}

// guessAll estimates conditions with no help from data.
func guessAll(conditions []plan.Expr, distinct func(plan.Expr) float64) float64 {
	share := 1.0
	for _, condition := range conditions {
		share *= guessByForm(condition, func(part plan.Expr) float64 { return guessAll([]plan.Expr{part}, distinct) }, distinct)
	}
	return share
}

// guessByForm estimates the share of rows that pass a condition from its parts, or its operands' distinct values.
func guessByForm(condition plan.Expr, part, distinct func(plan.Expr) float64) float64 {
	switch c := condition.(type) {
	case *plan.Const:
		return float64(c.Value.Int)
	case *plan.And:
		share := 1.0
		for _, arg := range c.Args {
			share *= part(arg)
		}
		return share
	case *plan.Or:
		missed := 1.0
		for _, arg := range c.Args {
			missed *= 1 - part(arg)
		}
		return 1 - missed
	case *plan.Not:
		return 1 - part(c.Arg)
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
