// Package explain shows plans as text, in the layout of GaussDB(DWS): a table of operations, numbered from
// the top down, and then the conditions and keys of each.
//
// An operation is a plan node together with the projections and filters directly above it, which run in its
// pipeline. A join lists the input that streams and then the one that it holds.
package explain

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/tenondb/tenon/internal/optimize/estimate"
	"github.com/tenondb/tenon/internal/plan"
)

// Options says how to show a plan.
type Options struct {
	// Nodes is the number of data nodes, which share an operation's memory.
	Nodes int
	// Costs adds the estimates.
	Costs bool
}

// Text returns the lines of EXPLAIN. None holds a control character.
func Text(root plan.Node, e *estimate.Estimator, o Options) []string {
	operations := list(root)
	columns := []column{
		{"id", true, plan.Map(operations, func(op *operation) string { return strconv.Itoa(op.id) })},
		{"operation", false, plan.Map(operations, func(op *operation) string {
			return strings.Repeat("   ", op.depth) + "->  " + printable(op.title)
		})},
	}
	if o.Costs {
		f := forecast(operations, e, max(o.Nodes, 1))
		columns = append(columns,
			column{"E-rows", true, plan.Map(f, func(f figures) string { return number(f.rows, 0) })},
			column{"E-memory", false, plan.Map(f, func(f figures) string { return megabytes(f.memory) })},
			column{"E-width", true, plan.Map(f, func(f figures) string { return number(f.width, 0) })},
			column{"E-costs", false, plan.Map(f, func(f figures) string { return number(f.cost, 2) })},
		)
	}
	return append(table(columns), predicates(operations)...)
}

func number(x float64, decimals int) string {
	if x >= 1e18 {
		return strconv.FormatFloat(x, 'e', 2, 64)
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

func megabytes(bytes float64) string {
	if bytes == 0 {
		return ""
	}
	return number(math.Ceil(bytes/(1<<20)), 0) + "MB"
}

type column struct {
	heading    string
	alignRight bool
	cells      []string
}

func table(columns []column) []string {
	rows := make([][]string, 2+len(columns[0].cells))
	for _, c := range columns {
		width := len(c.heading)
		for _, cell := range c.cells {
			width = max(width, uniseg.StringWidth(cell))
		}
		pad := func(text string, before int) string {
			return strings.Repeat(" ", before+1) + text + strings.Repeat(" ", width-uniseg.StringWidth(text)-before+1)
		}
		rows[0] = append(rows[0], pad(c.heading, (width-len(c.heading))/2))
		rows[1] = append(rows[1], strings.Repeat("-", width+2))
		for i, cell := range c.cells {
			before := 0
			if c.alignRight {
				before = width - len(cell)
			}
			rows[2+i] = append(rows[2+i], pad(cell, before))
		}
	}
	lines := plan.Map(rows, func(cells []string) string { return strings.TrimRight(" "+strings.Join(cells, "|"), " ") })
	lines[1] = strings.ReplaceAll(lines[1], "|", "+")
	return lines
}

func predicates(operations []*operation) []string {
	const heading = "Predicate Information (identified by plan id)"
	var lines []string
	for _, op := range operations {
		if len(op.details) > 0 {
			lines = append(lines, fmt.Sprintf(" %3d --%s", op.id, printable(op.title)))
		}
		for _, detail := range op.details {
			lines = append(lines, "         "+printable(detail))
		}
	}
	if lines == nil {
		return nil
	}
	return append([]string{"", " " + heading, " " + strings.Repeat("-", len(heading))}, lines...)
}

// printable escapes whatever in a name or a value could break a line or command a terminal.
func printable(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if unicode.IsGraphic(r) && r != utf8.RuneError {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.Quote(text[:size]), `"`))
		}
		text = text[size:]
	}
	return out.String()
}
