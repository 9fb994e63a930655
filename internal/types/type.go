// Package types defines SQL's types and their single values: arithmetic, order, and text as PostgreSQL reads and writes it.
//
// Dates count days and timestamps count microseconds, both from 1970-01-01, and a time counts microseconds from
// midnight. A session's zone is always UTC, so a timestamptz and the timestamp that it converts to are the same integer.
// A uuid and a bytea are held as their bytes, like a text, and an array and a record as their Items.
// A real is held as the float64 of equal value.
//
// A char(n) is held without its trailing blanks, which only its text output restores, so that it
// compares and hashes as plain bytes. A char with no length has nothing to restore them from, so it is held as it
// is written, and is cast to text, which drops them, wherever it is compared.
package types

import "fmt"

// ID names a type without its modifiers.
type ID uint8

// Unknown is the type of a quoted literal or a bare NULL until its context decides.
const (
	Unknown ID = iota
	Bool
	SmallInt
	Int
	BigInt
	Numeric
	Real
	Double
	Text
	Varchar
	Char
	Date
	Timestamp
	TimestampTZ
	Time
	Interval
	UUID
	Bytea
	// Record is a row as a value.
	Record
	// Regtype is the name of a type, held as a text.
	Regtype
)

var names = [...]string{
	Unknown: "unknown", Bool: "boolean", SmallInt: "smallint", Int: "integer", BigInt: "bigint", Numeric: "numeric",
	Real: "real", Double: "double precision", Text: "text", Varchar: "character varying", Char: "character",
	Date: "date", Timestamp: "timestamp without time zone", TimestampTZ: "timestamp with time zone",
	Time: "time without time zone", Interval: "interval", UUID: "uuid", Bytea: "bytea", Record: "record",
	Regtype: "regtype",
}

func (id ID) String() string {
	if id.IsArray() {
		return names[id.Element()] + "[]"
	}
	return names[id]
}

// Type returns the type with no modifiers.
func (id ID) Type() Type { return Type{ID: id} }

// IsInteger reports whether id is smallint, integer or bigint.
func (id ID) IsInteger() bool { return id >= SmallInt && id <= BigInt }

// IsFloat reports whether id is real or double precision.
func (id ID) IsFloat() bool { return id == Real || id == Double }

// IsNumber reports whether id is an integer, numeric or float type.
func (id ID) IsNumber() bool { return id >= SmallInt && id <= Double }

// IsText reports whether id is text, varchar or char.
func (id ID) IsText() bool { return id >= Text && id <= Char }

// IsBinary reports whether id is uuid or bytea, which are held and compared as bytes but are not text.
func (id ID) IsBinary() bool { return id == UUID || id == Bytea }

// IsBytes reports whether values of id are held as bytes, in Value.Text.
func (id ID) IsBytes() bool {
	return id.IsText() || id.IsBinary() || id.IsComposite() || id == Regtype || id == Unknown
}

// IsTimestamp reports whether id is timestamp or timestamptz. The two compare and hash alike, with no cast.
func (id ID) IsTimestamp() bool { return id == Timestamp || id == TimestampTZ }

// Type is a type with its modifiers.
type Type struct {
	ID ID
	// Size is numeric's precision, or the length of varchar and char, or one more than the places to which a time,
	// timestamp or interval keeps its seconds. Zero means unconstrained.
	Size int32
	// Scale is that of a constrained numeric, or an interval's range of fields.
	Scale int32
	// Members are those of a record, or of the records in an array.
	Members Members
}

// HoldsPadding reports whether t is the char with no length, whose values hold trailing blanks that no comparison may see.
func (t Type) HoldsPadding() bool { return t == Char.Type() }

func (t Type) String() string {
	switch {
	case t.Size == 0:
		return t.ID.String()
	case t.ID.IsArray():
		return t.Element().String() + "[]"
	case t.ID == Numeric:
		return fmt.Sprintf("numeric(%d,%d)", t.Size, t.Scale)
	case !t.ID.IsText():
		return t.timeString()
	}
	return fmt.Sprintf("%s(%d)", t.ID, t.Size)
}

// Field is a column of a table, a file or a result.
type Field struct {
	Name string
	Type Type
}
