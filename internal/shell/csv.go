package shell

import (
	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// csvEncoder writes what PostgreSQL's COPY does with FORMAT csv and HEADER.
type csvEncoder []types.Field

func (fields csvEncoder) begin(out []byte) []byte {
	for i, field := range fields {
		if i > 0 {
			out = append(out, ',')
		}
		out = fields.quote(append(out, field.Name...), len(out))
	}
	return append(out, '\n')
}

func (fields csvEncoder) row(out []byte, columns []*vector.Vector, row int) []byte {
	for i, column := range columns {
		if i > 0 {
			out = append(out, ',')
		}
		if column.IsNull(row) {
			continue
		}
		start := len(out)
		if out = function.AppendText(out, fields[i].Type, column, row); column.Kind == vector.Text {
			out = fields.quote(out, start)
		}
	}
	return append(out, '\n')
}

func (csvEncoder) end(out []byte) []byte { return out }

var csvSpecial = [256]bool{',': true, '"': true, '\n': true, '\r': true}

// quote quotes out[start:] in place if it needs that: an empty field would read as NULL, and a line of \. as the end.
func (fields csvEncoder) quote(out []byte, start int) []byte {
	field := out[start:]
	plain := len(field) > 0 && (len(fields) > 1 || string(field) != `\.`)
	for i := 0; plain && i < len(field); i++ {
		plain = !csvSpecial[field[i]]
	}
	if plain {
		return out
	}
	end := len(out)
	out = append(out, '"')
	for _, c := range field {
		if out = append(out, c); c == '"' {
			out = append(out, c)
		}
	}
	out = append(out, '"')
	return append(out[:start], out[end:]...)
}
