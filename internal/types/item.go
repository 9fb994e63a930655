package types

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// Items is an array's elements or a record's fields, end to end. Each Item is a tag, its type's ID, and a payload:
//
//	boolean, integers, times   big-endian with the sign flipped, in 1, 4 or 8 bytes
//	floats, numeric, interval  their fields, in 8, 18 and 16 bytes
//	uuid                       its 16 bytes
//	texts                      the text and a zero; a char has its padding
//	bytea                      its length in 4 bytes, and the bytes
//	array, record              their items and a zero
//
// A NULL has nullBit in its tag, and zeros for a payload of fixed width, so that an array of those can be indexed.
// A value can be read without its type, and arrays are joined and sliced as bytes. Unless Type.NeedsKey, they also
// compare as bytes: item by item, with NULLs last and equal to each other.
type Items []byte

// Item is one element or field.
type Item []byte

const nullBit = 1 << 7

// payloadWidths is zero for the types whose payloads vary in length.
var payloadWidths = [nullBit]uint8{
	Bool: 1, SmallInt: 4, Int: 4, BigInt: 8, Numeric: 18, Real: 8, Double: 8,
	Date: 8, Timestamp: 8, TimestampTZ: 8, Time: 8, Interval: 16, UUID: UUIDBytes,
}

var bigEndian = binary.BigEndian

// Next splits off the first item, which must exist.
func (s Items) Next() (Item, Items) {
	id := Item(s).ID()
	end := 1 + int(payloadWidths[id])
	switch {
	case end > 1 || Item(s).IsNull():
	case id == Bytea:
		end += 4 + int(bigEndian.Uint32(s[1:]))
	case id.IsComposite():
		rest := s[1:]
		for rest[0] != 0 {
			_, rest = rest.Next()
		}
		end += len(s) - len(rest)
	default:
		end += bytes.IndexByte(s, 0)
	}
	return Item(s[:end]), s[end:]
}

// All yields each item.
func (s Items) All(yield func(Item) bool) {
	for len(s) > 0 {
		var item Item
		if item, s = s.Next(); !yield(item) {
			return
		}
	}
}

// stride returns the size of every element of an array, or zero if they vary or there are none.
func (s Items) stride() int {
	if len(s) == 0 || payloadWidths[Item(s).ID()] == 0 {
		return 0
	}
	return 1 + int(payloadWidths[Item(s).ID()])
}

// Cardinality counts an array's elements.
func (s Items) Cardinality() (count int64) {
	if stride := s.stride(); stride > 0 {
		return int64(len(s) / stride)
	}
	for range s.All {
		count++
	}
	return count
}

// Skip returns what follows the first n items.
func (s Items) Skip(n int64) Items {
	for ; n > 0 && len(s) > 0; n-- {
		_, s = s.Next()
	}
	return s
}

// SkipElements is Skip for an array, where it may take constant time.
func (s Items) SkipElements(n int64) Items {
	if stride := int64(s.stride()); stride > 0 {
		return s[min(max(n, 0)*stride, int64(len(s))):]
	}
	return s.Skip(n)
}

// ID returns the item's type.
func (x Item) ID() ID { return ID(x[0] &^ nullBit) }

// IsNull reports whether the item is NULL, which the methods that read a payload do not allow.
func (x Item) IsNull() bool { return x[0]&nullBit != 0 }

// Int reads a type that is held in Value.Int.
func (x Item) Int() int64 {
	switch len(x) - 1 {
	case 1:
		return int64(x[1])
	case 4:
		return int64(bigEndian.Uint32(x[1:])) + math.MinInt32
	}
	return int64(bigEndian.Uint64(x[1:])) ^ math.MinInt64
}

// Float reads a real or a double precision.
func (x Item) Float() float64 { return math.Float64frombits(bigEndian.Uint64(x[1:])) }

// Decimal reads a numeric.
func (x Item) Decimal() Decimal {
	return Decimal{Int128{Hi: int64(bigEndian.Uint64(x[1:])), Lo: bigEndian.Uint64(x[9:])}, int32(bigEndian.Uint16(x[17:]))}
}

// Interval reads an interval.
func (x Item) Interval() Duration {
	return Duration{int32(bigEndian.Uint32(x[1:])), int32(bigEndian.Uint32(x[5:])), int64(bigEndian.Uint64(x[9:]))}
}

// Bytes reads a type that is held in Value.Text. The result is a slice of x, and keeps its capacity.
func (x Item) Bytes() []byte {
	switch x.ID() {
	case UUID:
		return x[1:]
	case Bytea:
		return x[5:]
	}
	return x[1 : len(x)-1]
}

// Value copies the item out.
func (x Item) Value() Value {
	v := Value{Type: x.ID().Type(), Null: x.IsNull()}
	switch id := x.ID(); {
	case v.Null:
	case id.IsFloat():
		v.Float = x.Float()
	case id == Numeric:
		v.Decimal = x.Decimal()
	case id == Interval:
		v.Interval = x.Interval()
	case id.IsBytes():
		v.Text = string(x.Bytes())
	default:
		v.Int = x.Int()
	}
	return v
}

// AppendNullItem appends a NULL.
func AppendNullItem(out []byte, id ID) []byte {
	return appendRepeated(append(out, byte(id)|nullBit), 0, int(payloadWidths[id]))
}

// AppendIntItem appends a value of a type that is held in Value.Int.
func AppendIntItem(out []byte, id ID, n int64) []byte {
	switch out = append(out, byte(id)); payloadWidths[id] {
	case 1:
		return append(out, byte(n))
	case 4:
		return bigEndian.AppendUint32(out, uint32(n-math.MinInt32))
	}
	return bigEndian.AppendUint64(out, uint64(n^math.MinInt64))
}

// AppendFloatItem appends a real or a double precision.
func AppendFloatItem(out []byte, id ID, f float64) []byte {
	return bigEndian.AppendUint64(append(out, byte(id)), math.Float64bits(f))
}

// AppendDecimalItem appends a numeric.
func AppendDecimalItem(out []byte, d Decimal) []byte {
	return bigEndian.AppendUint16(appendInt128(append(out, byte(Numeric)), d.Coefficient), uint16(d.Scale))
}

// AppendIntervalItem appends an interval.
func AppendIntervalItem(out []byte, d Duration) []byte {
	out = bigEndian.AppendUint32(append(out, byte(Interval)), uint32(d.Months))
	return bigEndian.AppendUint64(bigEndian.AppendUint32(out, uint32(d.Days)), uint64(d.Micros))
}

// AppendBytesItem appends a value of a type that is held in Value.Text.
func AppendBytesItem(out []byte, t Type, data []byte) ([]byte, error) {
	switch out = append(out, byte(t.ID)); {
	case t.ID == UUID:
		return append(out, data...), nil
	case t.ID == Bytea:
		return append(bigEndian.AppendUint32(out, uint32(len(data))), data...), nil
	case !t.ID.IsComposite() && bytes.IndexByte(data, 0) >= 0: // as only a Parquet file can have it
		return out, sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": 0x00`)
	}
	return append(AppendPaddedText(out, data, t), 0), nil
}

// AppendItem appends the value.
func (v Value) AppendItem(out []byte) ([]byte, error) {
	switch id := v.Type.ID; {
	case v.Null:
		return AppendNullItem(out, id), nil
	case id.IsFloat():
		return AppendFloatItem(out, id, v.Float), nil
	case id == Numeric:
		return AppendDecimalItem(out, v.Decimal), nil
	case id == Interval:
		return AppendIntervalItem(out, v.Interval), nil
	case id.IsBytes():
		return AppendBytesItem(out, v.Type, []byte(v.Text))
	}
	return AppendIntItem(out, v.Type.ID, v.Int), nil
}

func appendInt128(out []byte, x Int128) []byte {
	return bigEndian.AppendUint64(bigEndian.AppendUint64(out, uint64(x.Hi)), x.Lo)
}
