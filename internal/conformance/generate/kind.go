package generate

import "github.com/tenondb/tenon/internal/conformance/syntax"

// kind is a set of types that compare with one another and take the same operators.
// A decimal may be an integer too, and a number any of the three.
type kind uint8

const (
	unsettled kind = iota
	integer
	decimal
	number
	text
	moment
	boolean
)

// within reports whether a value of kind k will do where other is wanted.
func (k kind) within(other kind) bool { return k == other || k < other && other <= number }

// family returns the widest kind with which k compares.
func (k kind) family() kind { return max(k, number) }

var kinds = [...]struct {
	// widest is a type that holds any value of the kind.
	widest   string
	literals []string
	role     syntax.Role
}{
	integer: {"bigint", []string{"0", "1", "1", "2", "2", "3", "4", "(-1)"}, syntax.Role{Simplest: []string{"1", "0"}}},
	decimal: {"numeric", []string{"1", "2", "1.0", "1.5", "2.00", "0.1"}, syntax.Role{Simplest: []string{"1", "0"}}},
	number:  {"float8", []string{"0", "1", "2", "1.5", "2::float8", "'NaN'::float8", "'-0'::real"}, syntax.Role{Simplest: []string{"1", "0"}}},
	text:    {"text", []string{"'a'", "'b'", "'a '", "''", "'ab'"}, syntax.Role{Simplest: []string{"'a'"}}},
	moment: {"timestamp", []string{"date '2024-02-29'", "date '2024-03-01'", "timestamp '2024-02-29 12:00'"},
		syntax.Role{Simplest: []string{"date '2024-02-29'"}}},
	boolean: {"bool", []string{"true", "false"}, syntax.Role{Simplest: []string{"true", "false"}}},
}

// new returns an expression of the kind.
func (k kind) new(text string, parts ...node) node { return kinds[k].role.New(text, parts...) }

// columnType is a type for a stored column. Its rare values are those that equal another type's only in part: in the
// low bits, after rounding, or without blanks.
type columnType struct {
	name         string
	kind         kind
	common, rare []string
}

var (
	smallIntegers = []string{"0", "1", "2", "3", "4"}
	shortTexts    = []string{"'a'", "'b'", "'ab'", "'a '"}
	dates         = []string{"'2024-02-28'", "'2024-02-29'", "'2024-03-01'"}

	integerTypes = []columnType{
		{"smallint", integer, smallIntegers, []string{"-1", "257"}},
		{"int", integer, smallIntegers, []string{"-1", "65537", "16777217"}},
		{"bigint", integer, smallIntegers, []string{"-1", "4294967297", "9007199254740992", "9007199254740993"}},
	}
	fractionTypes = []columnType{
		{"numeric", decimal, []string{"0", "1", "1.0", "1.50", "2.000", "3"}, []string{"0.1", "-1", "9007199254740993", "10000000000000000000.5"}},
		{"numeric(12,0)", decimal, smallIntegers, []string{"-1", "4294967297"}},
		{"numeric(6,1)", decimal, []string{"0", "1", "1.5", "2", "3"}, []string{"0.1", "-1"}},
		{"numeric(24,4)", decimal, []string{"0", "1", "1.5", "2", "3"}, []string{"0.1", "1.0001", "9007199254740993"}},
		{"real", number, []string{"0", "'-0'", "1", "1.5", "2", "'NaN'"}, []string{"0.1", "16777216", "'Infinity'"}},
		{"float8", number, []string{"0", "'-0'", "1", "1.5", "2", "'NaN'"}, []string{"0.1", "9007199254740992", "'Infinity'", "'-Infinity'"}},
	}
	textTypes = []columnType{
		{"text", text, shortTexts, []string{"''", "'A'", "'é'", "'a text of more than sixteen bytes'"}},
		{"varchar(5)", text, shortTexts, []string{"''", "' '", "'b  '", "'é'"}},
		{"char(2)", text, shortTexts, []string{"''", "' a'"}},
		{"char(4)", text, shortTexts, []string{"''", "'é'"}},
	}
	momentTypes = []columnType{
		{"date", moment, dates, []string{"'1969-12-31'", "'2024-03-02'"}},
		{"timestamp", moment, dates, []string{"'2024-02-29 12:00'", "'2024-02-29 00:00:00.000001'", "'1969-12-31'"}},
	}
	booleanTypes = []columnType{{"bool", boolean, []string{"true", "false"}, []string{"true"}}}
)
