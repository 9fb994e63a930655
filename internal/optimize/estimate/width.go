package estimate

import (
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/storage"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// unknownTextWidth is the guess for a text that no sample shows.
const unknownTextWidth = 32

// Width estimates the bytes in a row of n's output.
func (e *Estimator) Width(n plan.Node) float64 {
	var width float64
	for _, column := range n.Output() {
		width += remember(e.widths, column.ID, func() float64 { return e.columnWidth(n, column) })
	}
	return width
}

func (e *Estimator) columnWidth(n plan.Node, column plan.Column) float64 {
	switch t := column.T; t.ID {
	case types.Bool:
		return 1
	case types.SmallInt:
		return 2
	case types.Int, types.Real, types.Date:
		return 4
	case types.BigInt, types.Double, types.Timestamp:
		return 8
	case types.Interval, types.UUID:
		return 16
	case types.Numeric:
		if t.Size > 0 && t.Size <= 18 {
			return 8
		}
		return 16
	}
	if vector.KindOf(column.T) != vector.Text {
		return float64(vector.KindOf(column.T).Width())
	}
	// A file is not read for the sake of a width, which would take a sample of every text that a query passes on.
	source, field := e.stored(e.originOf(n, column).columnOf)
	table, stored := source.(*storage.Table)
	switch {
	case !stored && column.T.Size > 0:
		return min(float64(column.T.Size), unknownTextWidth)
	case !stored:
		return unknownTextWidth
	}
	sample, bytes := table.Sample(field), 0
	for row := range sample.Len() {
		if !sample.IsNull(row) {
			bytes += len(sample.Text(row))
		}
	}
	return max(float64(bytes)/float64(sample.Len()), 1)
}
