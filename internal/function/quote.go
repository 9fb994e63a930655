package function

import (
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

func (r registry) addQuotes() {
	const text = types.Text
	r.add("quote_ident", text, writing(func(out []byte, r row) ([]byte, error) { return types.AppendIdentifier(out, r.text(0)), nil }), text)
	literal := func(out []byte, r row) ([]byte, error) {
		if r.isNull(0) {
			return append(out, "NULL"...), nil
		}
		return types.AppendLiteral(out, r.text(0)), nil
	}
	nullable := func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		args, _ = flatten(a, args)
		return writeRows(a, rows, args, nil, literal)
	}
	for name, quote := range map[string]Kernel{"quote_literal": writing(literal), "quote_nullable": nullable} {
		r.addTyped(name, text, func(args []types.Type) Kernel { return quote.after(0, spelling(args[0])) }, anyType)
	}
	r.markReadsNulls("quote_nullable")
	r.markInfallible("quote_ident", "quote_literal", "quote_nullable")
}
