package types

// Value is one value of any type, for constants and other paths that do not grow with the data.
// Only the field that its type uses is set.
type Value struct {
	Type Type
	Null bool
	// Int holds integers, dates, times, timestamps, and booleans as 0 or 1.
	// A literal of unknown type has here the time of its statement, which is what 'now' means.
	Int   int64
	Float float64
	// Text also holds a literal of unknown type, and the bytes of a uuid, a bytea, an array or a record.
	Text     string
	Decimal  Decimal
	Interval Duration
}

// Null returns the NULL of a type.
func Null(t Type) Value { return Value{Type: t, Null: true} }

// NewBool returns a boolean.
func NewBool(b bool) Value {
	v := Value{Type: Bool.Type()}
	if b {
		v.Int = 1
	}
	return v
}

// NewInt returns a value of a type that is held in Value.Int.
func NewInt(id ID, n int64) Value { return Value{Type: id.Type(), Int: n} }

// NewText returns a text.
func NewText(s string) Value { return Value{Type: Text.Type(), Text: s} }
