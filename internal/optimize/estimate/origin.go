package estimate

import (
	"cmp"
	"slices"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/storage"
)

func (e *Estimator) produces(n plan.Node) plan.ColumnSet {
	return remember(e.produced, n, func() plan.ColumnSet { return plan.Produces(n) })
}

// inputWith returns the input of n that outputs the column, or nil.
func (e *Estimator) inputWith(n plan.Node, column plan.Column) plan.Node {
	inputs := n.Inputs()
	if with, ok := n.(*plan.With); ok {
		inputs = []plan.Node{e.body(with)}
	}
	for _, input := range inputs {
		if e.produces(input).Has(column) {
			return input
		}
	}
	return nil
}

// origin is where a column gets its values.
type origin struct {
	columnOf
	// via is the outermost SharedScan or Append on the way, if any. It tells apart two readers of one definition.
	via plan.Node
}

// columnOf is a column of a node's output.
type columnOf struct {
	node   plan.Node
	column plan.Column
}

// relation identifies the rows that an origin's column belongs to.
type relation struct{ node, via plan.Node }

func (o origin) relation() relation { return relation{o.node, o.via} }

// size estimates the rows of a relation before any filter.
func (e *Estimator) size(r relation) float64 {
	if _, ok := r.via.(*plan.Append); ok {
		return max(e.Rows(r.node), e.Rows(r.via))
	}
	return e.Rows(r.node)
}

// originOf follows a column that n outputs or reads down to the node that makes it, through any renaming.
// The largest branch of an Append stands for them all.
func (e *Estimator) originOf(n plan.Node, column plan.Column) origin {
	return remember(e.origins, columnAt{n, column.ID}, func() origin {
		if sources := e.sourcesOf(n, column); len(sources) > 0 {
			largest := slices.MaxFunc(sources, func(a, b columnOf) int { return cmp.Compare(e.Rows(a.node), e.Rows(b.node)) })
			return origin{e.originOf(largest.node, largest.column).columnOf, n}
		}
		if input := e.inputWith(n, column); input != nil {
			return e.originOf(input, column)
		}
		if renamed, ok := definition(n, column).(plan.Column); ok && renamed.ID != column.ID {
			return e.originOf(n.Inputs()[0], renamed)
		}
		return origin{columnOf: columnOf{n, column}}
	})
}

// sourcesOf returns the columns whose values make up a column of an Append, or of a SharedScan that is defined.
func (e *Estimator) sourcesOf(n plan.Node, column plan.Column) []columnOf {
	switch n := n.(type) {
	case *plan.Append:
		if i := plan.IndexOf(n.Columns, column); i >= 0 {
			return plan.Map(n.Branches, func(b plan.Branch) columnOf { return columnOf{b.Input, b.Sources[i]} })
		}
	case *plan.SharedScan:
		if i, shared := plan.IndexOf(n.Columns, column), e.sharedRows(n); i >= 0 && shared != nil {
			return []columnOf{{shared, n.Sources[i]}}
		}
	}
	return nil
}

// definition returns the value that n gives to a column if n is a projection, and otherwise nil.
func definition(n plan.Node, column plan.Column) plan.Expr {
	if project, ok := n.(*plan.Project); ok {
		if i := plan.IndexOf(project.Columns, column); i >= 0 {
			return project.Values[i]
		}
	}
	return nil
}

// stored returns the table and the field that hold the column, or nil if no table with rows does.
func (e *Estimator) stored(o columnOf) (*storage.Table, int) {
	if scan, ok := o.node.(*plan.Scan); ok {
		if i := plan.IndexOf(scan.Columns, o.column); i >= 0 {
			return e.filled(scan), scan.Fields[i]
		}
	}
	return nil, 0
}

// columnsOf lists the columns that x reads, once each.
func columnsOf(x plan.Expr) []plan.Column {
	var columns []plan.Column
	plan.Contains(x, func(x plan.Expr) bool {
		if column, ok := x.(plan.Column); ok && plan.IndexOf(columns, column) < 0 {
			columns = append(columns, column)
		}
		return false
	})
	return columns
}
