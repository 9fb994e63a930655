package types

import (
	"encoding/binary"
	"slices"
)

// arrayBit is set in the ID of an array, whose other bits are the ID of its elements.
const arrayBit ID = 1 << 6

// Array returns the ID of a one-dimensional array of id, which is not an array.
func (id ID) Array() ID { return id | arrayBit }

// IsArray reports whether id is an array's.
func (id ID) IsArray() bool { return id&arrayBit != 0 && id.Element() <= Regtype }

// Element returns the ID of an array's elements, and any other as it is.
func (id ID) Element() ID { return id &^ arrayBit }

// IsComposite reports whether id is an array or a record, whose values are held as Items.
func (id ID) IsComposite() bool { return id == Record || id.IsArray() }

// Plain returns the type without its modifiers. A record keeps its members.
func (t Type) Plain() Type { return Type{ID: t.ID, Members: t.Members} }

// Array returns the type of an array of t, whose modifiers are those of its elements.
func (t Type) Array() Type {
	t.ID = t.ID.Array()
	return t
}

// Element returns the type of an array's elements.
func (t Type) Element() Type {
	t.ID = t.ID.Element()
	return t
}

// Members is the names and plain types of a record's fields, packed so that a Type can be compared with ==.
// It is empty where they are not known: where records of unlike types have met in one column.
type Members string

// RecordOf returns the type of a record with the given fields.
func RecordOf(fields []Field) Type {
	packed := []byte{'('}
	for _, f := range fields {
		packed = append(packed, byte(f.Type.ID))
		for _, part := range []string{f.Name, string(f.Type.Members)} {
			packed = append(binary.BigEndian.AppendUint32(packed, uint32(len(part))), part...)
		}
	}
	return Type{ID: Record, Members: Members(packed)}
}

// Fields unpacks the members.
func (m Members) Fields() (fields []Field) {
	take := func() (part Members) {
		end := 4 + binary.BigEndian.Uint32([]byte(m[:4]))
		part, m = m[4:end], m[end:]
		return part
	}
	for m = m[min(len(m), 1):]; m != ""; {
		id := ID(m[0])
		m = m[1:]
		name := string(take())
		fields = append(fields, Field{name, Type{ID: id, Members: take()}})
	}
	return fields
}

// IsAlike reports whether two types differ at most in their modifiers and in the names of their fields.
func (t Type) IsAlike(other Type) bool {
	return t.ID == other.ID && (t.Members == "") == (other.Members == "") &&
		slices.EqualFunc(t.Members.Fields(), other.Members.Fields(), func(a, b Field) bool { return a.Type.IsAlike(b.Type) })
}

// holds reports whether t, or any type within it, passes a test.
func (t Type) holds(test func(Type) bool) bool {
	return test(t.Element()) || slices.ContainsFunc(t.Members.Fields(), func(f Field) bool { return f.Type.holds(test) })
}

// IsMixed reports whether t is or holds a record whose members are not known.
func (t Type) IsMixed() bool {
	return t.holds(func(t Type) bool { return t == Record.Type() })
}

// NeedsKey reports whether t is a composite whose bytes do not compare as its values do, where those of Items.AppendKey will.
func (t Type) NeedsKey() bool {
	return t.ID.IsComposite() && (t.IsMixed() || t.holds(func(t Type) bool {
		return t.ID.IsFloat() || t.ID == Numeric || t.ID == Interval || t.ID == Char || t.ID == Bytea
	}))
}
