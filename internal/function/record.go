package function

import (
	"bytes"

	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// RecordText writes its arguments as PostgreSQL writes a row: (1,"a b",).
const RecordText = "record_text"

func (r registry) addRecords() {
	r[RecordText] = []overload{{parameters: []types.ID{anyType}, variadic: true, readsNulls: true, bind: returning(types.Text, recordText)}}
}

func recordText(argTypes []types.Type) Kernel {
	return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		args, _ = flatten(a, args)
		var member []byte
		return writeRows(a, rows, args, nil, func(out []byte, r row) ([]byte, error) {
			separator := byte('(')
			for i, arg := range r.args {
				out, separator = append(out, separator), ','
				if !arg.IsNull(r.at) {
					member = AppendText(member[:0], argTypes[i], arg, r.at)
					out = appendMember(out, member)
				}
			}
			return append(out, ')'), nil
		})
	}
}

func appendMember(out, member []byte) []byte {
	if len(member) > 0 && !bytes.ContainsAny(member, "\"\\(), \t\n\r\v\f") {
		return append(out, member...)
	}
	out = append(out, '"')
	for _, b := range member {
		if b == '"' || b == '\\' {
			out = append(out, b)
		}
		out = append(out, b)
	}
	return append(out, '"')
}
