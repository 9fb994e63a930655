package types

import (
	"slices"
	"strings"
)

// MaxNameBytes is the length of the longest name. The scanner cuts a longer one.
const MaxNameBytes = 63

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

// AppendIdentifier quotes a name if it would not otherwise be read as itself.
func AppendIdentifier(out, name []byte) []byte {
	_, isKeyword := slices.BinarySearch(keywords, string(name))
	isOdd := func(c byte) bool { return c-'a' >= 26 && c-'0' >= 10 && c != '_' }
	if len(name) > 0 && name[0]-'0' >= 10 && !isKeyword && !slices.ContainsFunc(name, isOdd) {
		return append(out, name...)
	}
	return appendBetween(out, name, '"', '"')
}

// AppendLiteral writes a text as a string constant.
func AppendLiteral(out, text []byte) []byte {
	if slices.Contains(text, '\\') {
		out = append(out, 'E')
	}
	return appendBetween(out, text, '\'', '\\')
}

// appendBetween writes text between quotes, and doubles both those and an escape character.
func appendBetween(out, text []byte, quote, escape byte) []byte {
	out = append(out, quote)
	for _, c := range text {
		if out = append(out, c); c == quote || c == escape {
			out = append(out, c)
		}
	}
	return append(out, quote)
}
