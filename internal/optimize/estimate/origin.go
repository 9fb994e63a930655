package estimate

import (
	"cmp"
	"slices"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/statistics"
)

func (e *Estimator) produces(n plan.Node) plan.ColumnSet {
	return remember(e.produced, n, func() plan.ColumnSet {
		if join, ok := n.(*plan.Join); ok && join.Kind.OutputsRight() {
			return e.produces(join.Left).Union(e.produces(join.Right))
		}
		return plan.Produces(n)
	})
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
	// union is the outermost Append on the way, if any. The node then gives only some of the values.
	union plan.Node
	// conditions are those of the filters directly over the node, if that is a scan, which can be tried on its data.
	conditions []plan.Expr
	// padded is the share of rows in which an outer join has put NULL in the column's place.
	padded float64
	// reshaped says that the values are no longer spread as they are in the scan: they were joined on, or grouped.
	reshaped bool
	// larger and smaller are nil, or the columns of the largest and the smallest relation to which joins have equated it.
	larger, smaller *origin
}

func (o origin) largest() *origin  { return cmp.Or(o.larger, &o) }
func (o origin) smallest() *origin { return cmp.Or(o.smaller, &o) }

// columnOf is a column of a node's output.
type columnOf struct {
	node   plan.Node
	column plan.Column
}

// relation identifies the rows that an origin's column belongs to.
type relation struct{ node, via, union plan.Node }

func (o origin) relation() relation { return relation{o.node, o.via, o.union} }

// size estimates the rows of a relation before any filter.
func (e *Estimator) size(r relation) float64 {
	if r.union != nil {
		return max(e.Rows(r.node), e.Rows(r.union))
	}
	return e.Rows(r.node)
}

// originOf follows a column that n outputs or reads down to the node that makes it, through any renaming.
// The largest branch of an Append stands for them all.
func (e *Estimator) originOf(n plan.Node, column plan.Column) origin {
	return remember(e.origins, columnAt{n, column.ID}, func() origin {
		if sources := e.sourcesOf(n, column); len(sources) > 0 {
			largest := slices.MaxFunc(sources, func(a, b columnOf) int { return cmp.Compare(e.Rows(a.node), e.Rows(b.node)) })
			o := e.originOf(largest.node, largest.column)
			if o.via, o.larger, o.smaller = n, nil, nil; len(sources) > 1 {
				o.union = n
			}
			return o
		}
		if input := e.inputWith(n, column); input != nil {
			return e.passThrough(n, input, column)
		}
		if renamed, ok := definition(n, column).(plan.Column); ok && renamed.ID != column.ID {
			return e.originOf(n.Inputs()[0], renamed)
		}
		return origin{columnOf: columnOf{n, column}}
	})
}

// passThrough returns the origin of a column that n takes from an input, with what n does to it.
func (e *Estimator) passThrough(n, input plan.Node, column plan.Column) origin {
	o := e.originOf(input, column)
	switch n := n.(type) {
	case *plan.Filter:
		if scanBeneath(n) != o.node {
			break
		}
		for _, condition := range n.Conditions {
			if reads := plan.Reads(condition); !reads.IsEmpty() && reads.Within(e.produces(o.node)) && !plan.IsVolatile(condition) {
				o.conditions = append(slices.Clip(o.conditions), condition)
			}
		}
	case *plan.Aggregate:
		o.reshaped = true
	case *plan.Join:
		o.padded += (1 - o.padded) * e.paddedShare(n, input)
		other, partner := e.partnerOf(n, column)
		o.reshaped = o.reshaped || partner != nil
		if equal, ok := partner.(plan.Column); ok && n.Kind == plan.Inner {
			p := e.originOf(other, equal)
			if e.size(p.largest().relation()) > e.size(o.largest().relation()) {
				o.larger = p.largest()
			}
			if e.size(p.smallest().relation()) < e.size(o.smallest().relation()) {
				o.smaller = p.smallest()
			}
		}
	}
	return o
}

// inputOrigin is originOf for a column that n reads, as it is before n.
func (e *Estimator) inputOrigin(n plan.Node, column plan.Column) origin {
	if input := e.inputWith(n, column); input != nil {
		return e.originOf(input, column)
	}
	return origin{columnOf: columnOf{n.Inputs()[0], column}}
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

// stored returns the table or the files that hold a column and its field there, or nil.
func (e *Estimator) stored(c columnOf) (statistics.Source, int) {
	var columns []plan.Column
	var fields []int
	var source statistics.Source
	switch scan := c.node.(type) {
	case *plan.Scan:
		if table := e.filled(scan); table != nil {
			source, columns, fields = table, scan.Columns, scan.Fields
		}
	case *plan.FileScan:
		if e.files != nil {
			source = remember(e.sampled, scan.Files, func() statistics.Source { return e.files(scan.Files) })
			columns, fields = scan.Columns, scan.Fields
		}
	}
	if i := plan.IndexOf(columns, c.column); i >= 0 {
		return source, fields[i]
	}
	return nil, 0
}

// fieldsOf is stored for several columns of one node.
func (e *Estimator) fieldsOf(n plan.Node, columns []plan.Column) (source statistics.Source, fields []int) {
	fields = make([]int, len(columns))
	for i, column := range columns {
		if source, fields[i] = e.stored(columnOf{n, column}); source == nil {
			break
		}
	}
	return source, fields
}

// columnsOf lists the columns that the expressions read, once each.
func columnsOf(exprs ...plan.Expr) []plan.Column {
	var columns []plan.Column
	plan.Contains(&plan.And{Args: exprs}, func(x plan.Expr) bool {
		if column, ok := x.(plan.Column); ok && plan.IndexOf(columns, column) < 0 {
			columns = append(columns, column)
		}
		return false
	})
	return columns
}
