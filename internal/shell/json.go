package shell

import (
	"strconv"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// jsonEncoder writes an array of objects, one to a line.
type jsonEncoder struct {
	fields  []types.Field
	keys    [][]byte // each with the punctuation around it
	text    []byte
	started bool
}

func newJSONEncoder(fields []types.Field) *jsonEncoder {
	e := &jsonEncoder{fields: fields}
	var separator []byte
	for _, name := range distinctNames(fields) {
		e.keys = append(e.keys, append(appendJSONString(separator, []byte(name)), ':'))
		separator = []byte{','}
	}
	return e
}

// distinctNames suffixes the repeats of a name with _1, _2 and so on, passing over names that other fields have.
func distinctNames(fields []types.Field) []string {
	first := make(map[string]int, len(fields))
	for i := len(fields) - 1; i >= 0; i-- {
		first[fields[i].Name] = i
	}
	names := make([]string, len(fields))
	for i, field := range fields {
		name := field.Name
		for suffix := 1; ; suffix++ {
			if owner, taken := first[name]; !taken || owner == i {
				break
			}
			name = field.Name + "_" + strconv.Itoa(suffix)
		}
		first[name], names[i] = i, name
	}
	return names
}

func (*jsonEncoder) begin(out []byte) []byte { return append(out, '[') }

func (e *jsonEncoder) row(out []byte, columns []*vector.Vector, row int) []byte {
	if e.started {
		out = append(out, ",\n"...)
	}
	e.started = true
	out = append(out, '{')
	for i, column := range columns {
		out = e.value(append(out, e.keys[i]...), e.fields[i].Type, column, row)
	}
	return append(out, '}')
}

func (*jsonEncoder) end(out []byte) []byte { return append(out, "]\n"...) }

func (e *jsonEncoder) value(out []byte, t types.Type, column *vector.Vector, row int) []byte {
	switch {
	case column.IsNull(row):
		return append(out, "null"...)
	case t.ID == types.Bool:
		return strconv.AppendBool(out, column.Bools()[row])
	case t.ID.IsNumber():
		// NaN and the infinities, which JSON has no numbers for, end in a letter.
		if bare := function.AppendText(out, t, column, row); bare[len(bare)-1] <= '9' {
			return bare
		}
	}
	e.text = function.AppendText(e.text[:0], t, column, row)
	return appendJSONString(out, e.text)
}

func appendJSONString(out, text []byte) []byte {
	const hex = "0123456789abcdef"
	out = append(out, '"')
	copied := 0
	for i, c := range text {
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		out, copied = append(out, text[copied:i]...), i+1
		switch c {
		case '"', '\\':
			out = append(out, '\\', c)
		case '\n':
			out = append(out, `\n`...)
		case '\r':
			out = append(out, `\r`...)
		case '\t':
			out = append(out, `\t`...)
		default:
			out = append(out, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
	return append(append(out, text[copied:]...), '"')
}
