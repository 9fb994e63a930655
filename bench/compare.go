package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tenondb/tenon/internal/types"
)

// cell is a value without what the engines may disagree on: the width of an integer, the scale of a numeric,
// the kind of text, binary or timestamp, and whether a midnight is a date. Equal cells are equal values.
type cell struct {
	class  types.ID // Unknown for NULL
	number types.Decimal
	float  float64
	text   string
}

func cellOf(v types.Value) cell {
	switch id := v.Type.ID; {
	case v.Null:
		return cell{}
	case id.IsFloat():
		return cell{class: id, float: v.Float}
	case id.IsInteger():
		return cell{class: types.Numeric, number: types.NewDecimal(v.Int, 0)}
	case id == types.Numeric:
		return cell{class: id, number: v.Decimal.Normalize()}
	case id == types.Date:
		return cell{class: types.Timestamp, number: types.Decimal{Coefficient: types.Product(v.Int, types.MicrosPerDay)}}
	case id.IsTimestamp():
		return cell{class: types.Timestamp, number: types.NewDecimal(v.Int, 0)}
	case id.IsBinary():
		return cell{class: types.Bytea, text: v.Text}
	case id == types.Time, id == types.Bool:
		return cell{class: id, number: types.NewDecimal(v.Int, 0)}
	case id == types.Interval:
		return cell{class: id, number: types.Decimal{Coefficient: v.Interval.Span()}}
	}
	return cell{class: types.Text, text: v.Text}
}

// tolerance is the relative error that summing in another order may cause. It is zero for an exact value.
func (c cell) tolerance() float64 {
	switch c.class {
	case types.Real:
		return 1e-5
	case types.Double:
		return 1e-9
	}
	return 0
}

func (c cell) approximately() float64 {
	if c.class != types.Numeric {
		return c.float
	}
	if whole, fits := c.number.Coefficient.Int64(); fits && c.number.Scale == 0 {
		return float64(whole)
	}
	nearest, _ := c.number.Float(types.Double) // 38 digits cannot overflow
	return nearest
}

func (c cell) compare(other cell) int {
	return cmp.Or(cmp.Compare(c.class, other.class), c.number.Compare(other.number), cmp.Compare(c.float, other.float), strings.Compare(c.text, other.text))
}

// near reports whether two floats agree to within a share of magnitude.
func near(a, b, tolerance, magnitude float64) bool {
	return cmp.Compare(a, b) == 0 || !math.IsInf(a-b, 0) && math.Abs(a-b) <= tolerance*magnitude
}

// rows are a whole result.
type rows [][]types.Value

func (r *rows) add(row []types.Value) { *r = append(*r, slices.Clone(row)) }

func texts(row []types.Value, null string) []string {
	fields := make([]string, len(row))
	for i, v := range row {
		if fields[i] = null; !v.Null {
			fields[i] = v.String()
		}
	}
	return fields
}

// splitRow separates what must be equal from what must be near.
type splitRow struct {
	values []types.Value
	exact  []cell
	floats []float64 // zero in the exact columns
}

func compareExact(a, b splitRow) int { return slices.CompareFunc(a.exact, b.exact, cell.compare) }

// compareRows compares two results as multisets. A column is approximate if either engine returns floats in it.
func compareRows(tenon, duckDB rows) error {
	if len(tenon) != len(duckDB) {
		return fmt.Errorf("%d rows in Tenon, %d in DuckDB", len(tenon), len(duckDB))
	}
	if len(tenon) == 0 {
		return nil
	}
	if len(tenon[0]) != len(duckDB[0]) {
		return fmt.Errorf("%d columns in Tenon, %d in DuckDB", len(tenon[0]), len(duckDB[0]))
	}
	tolerances := make([]float64, len(tenon[0]))
	for _, row := range slices.Concat(tenon, duckDB) {
		for i, v := range row {
			tolerances[i] = max(tolerances[i], cellOf(v).tolerance())
		}
	}
	got, want := splitAndSort(tenon, tolerances), splitAndSort(duckDB, tolerances)
	for i, row := range got {
		// Rounding can reorder rows that differ only in floats, so the partner may lie further on.
		partner := i
		for partner < len(want) && compareExact(row, want[partner]) == 0 && !allNear(row.floats, want[partner].floats, tolerances) {
			partner++
		}
		if partner == len(want) || compareExact(row, want[partner]) != 0 {
			return fmt.Errorf("%q in Tenon, %q in DuckDB", texts(row.values, "NULL"), texts(want[i].values, "NULL"))
		}
		want[i], want[partner] = want[partner], want[i]
	}
	return nil
}

func splitAndSort(result rows, tolerances []float64) []splitRow {
	split := make([]splitRow, len(result))
	for r, values := range result {
		row := splitRow{values, make([]cell, len(values)), make([]float64, len(values))}
		for i, v := range values {
			if row.exact[i] = cellOf(v); tolerances[i] > 0 && row.exact[i].class.IsNumber() {
				row.exact[i], row.floats[i] = cell{class: types.Double}, row.exact[i].approximately()
			}
		}
		split[r] = row
	}
	slices.SortFunc(split, func(a, b splitRow) int { return cmp.Or(compareExact(a, b), slices.Compare(a.floats, b.floats)) })
	return split
}

// smallestMagnitude lets a sum that cancels out differ from zero.
const smallestMagnitude = 1e-3

func allNear(a, b, tolerances []float64) bool {
	for i, tolerance := range tolerances {
		if !near(a[i], b[i], tolerance, max(math.Abs(a[i]), math.Abs(b[i]), smallestMagnitude)) {
			return false
		}
	}
	return true
}
