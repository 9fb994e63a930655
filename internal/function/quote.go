package function

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

func (r registry) addQuotes() {
	const text = types.Text
	r.add("quote_ident", text, writing(func(out []byte, r row) ([]byte, error) { return appendIdentifier(out, r.text(0)), nil }), text)
	literal := func(out []byte, r row) ([]byte, error) {
		if r.isNull(0) {
			return append(out, "NULL"...), nil
		}
		return appendLiteral(out, r.text(0)), nil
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

// keywords holds, in order, the words that cannot be used as every kind of name.
var keywords = strings.Fields(`
	all analyse analyze and any array as asc asymmetric authorization between bigint binary bit boolean both case cast
	char character check coalesce collate collation column concurrently constraint create cross current_catalog
	current_date current_role current_schema current_time current_timestamp current_user dec decimal default deferrable
	desc distinct do else end except exists extract false fetch float for foreign freeze from full grant greatest group
	grouping having ilike in initially inner inout int integer intersect interval into is isnull join lateral leading
	least left like limit localtime localtimestamp national natural nchar none normalize not notnull null nullif numeric
	offset on only or order out outer overlaps overlay placing position precision primary real references returning
	right row select session_user setof similar smallint some substring symmetric table tablesample then time timestamp
	to trailing treat trim true union unique user using values varchar variadic verbose when where window with
	xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize xmltable`)

// appendIdentifier quotes a name if it would not otherwise be read as itself.
func appendIdentifier(out, name []byte) []byte {
	_, isKeyword := slices.BinarySearch(keywords, string(name))
	isOdd := func(c byte) bool { return c-'a' >= 26 && c-'0' >= 10 && c != '_' }
	if len(name) > 0 && name[0]-'0' >= 10 && !isKeyword && !slices.ContainsFunc(name, isOdd) {
		return append(out, name...)
	}
	return appendQuoted(out, name, '"', '"')
}

func appendLiteral(out, text []byte) []byte {
	if bytes.Contains(text, backslash) {
		out = append(out, 'E')
	}
	return appendQuoted(out, text, '\'', '\\')
}

// appendQuoted writes text between quotes, and doubles both those and an escape character.
func appendQuoted(out, text []byte, quote, escape byte) []byte {
	out = append(out, quote)
	for _, c := range text {
		if out = append(out, c); c == quote || c == escape {
			out = append(out, c)
		}
	}
	return append(out, quote)
}
