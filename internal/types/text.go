package types

import (
	"bytes"
	"unicode/utf8"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// Parse reads text as a value of type t.
func Parse(t Type, text string) (Value, error) { return ParseAt(t, text, NoClock) }

// ParseAt is Parse for a literal, which may be 'now', 'today', 'tomorrow' or 'yesterday'.
func ParseAt(t Type, text string, now int64) (Value, error) {
	v, raw := Value{Type: t}, []byte(text)
	var err error
	switch t.ID {
	case Bool:
		var b bool
		b, err = ParseBool(raw)
		v = NewBool(b)
	case SmallInt, Int, BigInt:
		v.Int, err = ParseInt(raw, t.ID)
	case Numeric:
		v.Decimal, err = ParseDecimalAs(raw, t)
	case Real, Double:
		v.Float, err = ParseFloat(raw, t.ID)
	case Date, Timestamp, TimestampTZ, Time:
		if v.Int, err = parseMoment(raw, t.ID, now); err == nil {
			v.Int, err = t.FitMicros(v.Int)
		}
	case Interval:
		v.Interval, err = parseIntervalAs(raw, t)
	case UUID:
		raw, err = ParseUUID(nil, raw)
		v.Text = string(raw)
	case Bytea:
		raw, err = ParseBytea(nil, raw)
		v.Text = string(raw)
	case Regtype:
		var id ID
		id, err = ParseRegtype(raw)
		v.Text = id.String()
	case Record:
		err = sqlerr.Unsupported("input of a record from text")
	default:
		if t.ID.IsArray() {
			raw, err = ParseArray(nil, t.Element(), text, now)
			v.Text = string(raw)
			break
		}
		raw, err = FitText(raw, t)
		v.Text = text[:len(raw)]
	}
	return v, err
}

// String returns the value's text output, or NULL.
func (v Value) String() string { return string(v.AppendText(nil)) }

// AppendText writes the value's text output, or NULL.
func (v Value) AppendText(out []byte) []byte {
	if v.Null {
		return append(out, "NULL"...)
	}
	switch v.Type.ID {
	case Bool:
		return AppendBool(out, v.Int != 0)
	case SmallInt, Int, BigInt:
		return AppendInt(out, v.Int)
	case Numeric:
		return AppendDecimal(out, v.Decimal)
	case Real, Double:
		return AppendFloat(out, v.Float, v.Type.ID)
	case Date:
		return AppendDate(out, v.Int)
	case Timestamp:
		return AppendTimestamp(out, v.Int)
	case TimestampTZ:
		return AppendTimestampTZ(out, v.Int)
	case Time:
		return AppendTime(out, v.Int)
	case Interval:
		return AppendInterval(out, v.Interval)
	}
	return AppendBytesText(out, []byte(v.Text), v.Type)
}

// AppendBytesText writes the text output of a value that is held as bytes.
func AppendBytesText(out, data []byte, t Type) []byte {
	switch {
	case t.ID == UUID:
		return AppendUUID(out, data)
	case t.ID == Bytea:
		return AppendBytea(out, data)
	case t.ID.IsComposite():
		return Items(data).AppendText(out, t.ID)
	}
	return AppendPaddedText(out, data, t)
}

// ParseBool reads true, yes, on or 1 and their opposites, or any unambiguous prefix of one.
func ParseBool(text []byte) (bool, error) {
	switch word := trimSpace(text); {
	case abbreviates(word, "true", 1), abbreviates(word, "yes", 1), isAnyOf(word, "on", "1"):
		return true, nil
	case abbreviates(word, "false", 1), abbreviates(word, "no", 1), isAnyOf(word, "off", "of", "0"):
		return false, nil
	}
	return false, invalidSyntax(sqlerr.InvalidTextRepresentation, "boolean", text)
}

// AppendBool writes t or f.
func AppendBool(out []byte, b bool) []byte {
	if b {
		return append(out, 't')
	}
	return append(out, 'f')
}

// FitText returns the prefix of text that a text type holds. Only blanks may be lost.
func FitText(text []byte, t Type) ([]byte, error) {
	kept := CutText(text, t)
	if len(bytes.TrimLeft(text[len(kept):], " ")) > 0 {
		return nil, sqlerr.New(sqlerr.StringDataRightTruncation, "value too long for type %s", t)
	}
	return kept, nil
}

// CutText is FitText for an explicit cast, which may lose any characters.
func CutText(text []byte, t Type) []byte {
	if t.Size == 0 {
		return text
	}
	text = text[:CharacterOffset(text, int64(t.Size))]
	if t.ID == Char {
		return bytes.TrimRight(text, " ")
	}
	return text
}

// CharacterOffset returns the bytes that the first n characters of text take, or all of them if it has fewer.
func CharacterOffset(text []byte, n int64) int {
	if n >= int64(len(text)) {
		return len(text)
	}
	for i, c := range text {
		if utf8.RuneStart(c) {
			if n <= 0 {
				return i
			}
			n--
		}
	}
	return len(text)
}

// CharacterCount returns the length of text in characters.
func CharacterCount(text []byte) (n int64) {
	for _, c := range text {
		if utf8.RuneStart(c) {
			n++
		}
	}
	return n
}

// AppendPaddedText writes a value of a text type, restoring the blanks of a char(n).
func AppendPaddedText(out, text []byte, t Type) []byte {
	out = append(out, text...)
	if t.ID != Char {
		return out
	}
	return appendRepeated(out, ' ', int(int64(t.Size)-CharacterCount(text)))
}
