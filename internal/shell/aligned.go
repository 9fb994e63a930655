package shell

import (
	"fmt"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

const (
	// pageSize bounds the rows that are held back to be measured, by the bytes that they take once padded.
	pageSize = 1 << 20
	// maxColumnWidth keeps one huge value from padding every other row. A wider one just pushes its own line out.
	maxColumnWidth = 1000
)

// alignedEncoder writes psql's table. It measures a page of rows at a time, so a long result's columns may widen
// on the way down.
type alignedEncoder struct {
	fields []types.Field
	widths []int
	rows   int64

	headed bool   // false while the page starts with the column names
	text   []byte // the page's cells, end to end
	cells  []cell
	value  []byte
}

type cell struct{ start, end, width int }

func newAlignedEncoder(fields []types.Field) *alignedEncoder {
	return &alignedEncoder{fields: fields, widths: make([]int, len(fields))}
}

func (e *alignedEncoder) begin(out []byte) []byte {
	for i, field := range e.fields {
		e.hold(i, []byte(field.Name))
	}
	return out
}

func (e *alignedEncoder) row(out []byte, columns []*vector.Vector, row int) []byte {
	widest := 0
	for i, column := range columns {
		if e.value = e.value[:0]; !column.IsNull(row) {
			e.value = function.AppendText(e.value, e.fields[i].Type, column, row)
		}
		e.hold(i, e.value)
		widest = max(widest, e.widths[i])
	}
	e.rows++
	if len(e.text) >= pageSize || len(e.cells)*(widest+len(" | ")) >= pageSize {
		return e.page(out)
	}
	return out
}

func (e *alignedEncoder) end(out []byte) []byte {
	if out = e.page(out); e.rows == 1 {
		return append(out, "(1 row)\n\n"...)
	}
	return fmt.Appendf(out, "(%d rows)\n\n", e.rows)
}

func (e *alignedEncoder) hold(column int, value []byte) {
	held := cell{start: len(e.text)}
	e.text, held.width = appendVisible(e.text, value)
	held.end = len(e.text)
	e.cells = append(e.cells, held)
	e.widths[column] = max(e.widths[column], min(held.width, maxColumnWidth))
}

// page writes out the rows that are held.
func (e *alignedEncoder) page(out []byte) []byte {
	columns := len(e.fields)
	if columns == 0 {
		return append(out, "--\n"...)
	}
	for rest := e.cells; len(rest) > 0; rest = rest[columns:] {
		if out = e.line(out, rest[:columns]); !e.headed {
			out, e.headed = e.rule(out), true
		}
	}
	e.text, e.cells = e.text[:0], e.cells[:0]
	return out
}

// line centres names, sets numbers to the right and the rest to the left.
func (e *alignedEncoder) line(out []byte, cells []cell) []byte {
	for i, c := range cells {
		spare, before := max(e.widths[i]-c.width, 0), 0
		if !e.headed {
			before = spare / 2
		} else if e.fields[i].Type.ID.IsNumber() {
			before = spare
		}
		out = append(repeat(out, ' ', 1+before), e.text[c.start:c.end]...)
		if i < len(cells)-1 {
			out = append(repeat(out, ' ', spare-before+1), '|')
		} else if !e.headed {
			out = repeat(out, ' ', spare-before+1)
		}
	}
	return append(out, '\n')
}

func (e *alignedEncoder) rule(out []byte) []byte {
	for _, width := range e.widths {
		out = append(repeat(out, '-', width+2), '+')
	}
	out[len(out)-1] = '\n'
	return out
}

func repeat(out []byte, c byte, count int) []byte {
	for range count {
		out = append(out, c)
	}
	return out
}
