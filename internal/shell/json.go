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
	records map[types.Members][]types.Field
	text    []byte
	started bool
}

func newJSONEncoder(fields []types.Field) *jsonEncoder {
	e := &jsonEncoder{fields: fields, records: map[types.Members][]types.Field{}}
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
	case t.ID.IsComposite():
		return e.composite(out, t, column.Text(row))
	}
	e.text = function.AppendText(e.text[:0], t, column, row)
	return appendJSONScalar(out, t.ID, e.text)
}

// composite writes an array as an array, and a record as an object.
func (e *jsonEncoder) composite(out []byte, t types.Type, items types.Items) []byte {
	brackets := "{}"
	if t.ID.IsArray() {
		brackets = "[]"
	}
	out = append(out, brackets[0])
	for i := 0; len(items) > 0; i++ {
		if i > 0 {
			out = append(out, ',')
		}
		var item types.Item
		item, items = items.Next()
		within := types.Type{ID: item.ID(), Members: t.Members}
		if t.ID == types.Record {
			f := e.member(t.Members, i)
			out, within.Members = append(appendJSONString(out, []byte(f.Name)), ':'), f.Type.Members
		}
		switch {
		case item.IsNull():
			out = append(out, "null"...)
		case within.ID == types.Bool:
			out = strconv.AppendBool(out, item.Int() != 0)
		case within.ID.IsComposite():
			out = e.composite(out, within, item.Bytes())
		default:
			e.text = item.AppendText(e.text[:0])
			out = appendJSONScalar(out, within.ID, e.text)
		}
	}
	return append(out, brackets[1])
}

// member returns a field of a record, under a name of its own.
func (e *jsonEncoder) member(members types.Members, i int) types.Field {
	fields, seen := e.records[members]
	if !seen {
		fields = members.Fields()
		for i, name := range distinctNames(fields) {
			fields[i].Name = name
		}
		e.records[members] = fields
	}
	if i >= len(fields) {
		return types.Field{Name: "f" + strconv.Itoa(i+1)}
	}
	return fields[i]
}

// appendJSONScalar writes a value's text output.
func appendJSONScalar(out []byte, id types.ID, text []byte) []byte {
	// NaN and the infinities, which JSON has no numbers for, end in a letter.
	if id.IsNumber() && text[len(text)-1] <= '9' {
		return append(out, text...)
	}
	return appendJSONString(out, text)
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
