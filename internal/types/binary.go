package types

import (
	"bytes"
	"encoding/hex"
	"unicode/utf8"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// UUIDBytes is the length of a uuid as it is held.
const UUIDBytes = 16

// ParseUUID appends the bytes of a uuid: 32 hexadecimal digits, perhaps in braces, with a hyphen allowed after any four.
func ParseUUID(out, text []byte) ([]byte, error) {
	s := scanner{text}
	braced, valid := s.accept('{'), true
	for i := 0; i < UUIDBytes && valid; i++ {
		if i > 0 && i%2 == 0 {
			s.accept('-')
		}
		high, low := hexValue(s.peek(0)), hexValue(s.peek(1))
		if valid = high|low < 16; valid {
			out, s.rest = append(out, high<<4|low), s.rest[2:]
		}
	}
	if !valid || braced != s.accept('}') || !s.done() {
		return out, invalidSyntax(sqlerr.InvalidTextRepresentation, "uuid", text)
	}
	return out, nil
}

// AppendUUID writes a uuid in its standard form.
func AppendUUID(out, uuid []byte) []byte {
	for _, length := range [...]int{4, 2, 2, 2} {
		out, uuid = append(hex.AppendEncode(out, uuid[:length]), '-'), uuid[length:]
	}
	return hex.AppendEncode(out, uuid)
}

// hexValue returns 16 for anything but a hexadecimal digit.
func hexValue(c byte) byte {
	switch {
	case isDigit(c):
		return c - '0'
	case c|0x20-'a' < 6:
		return c | 0x20 - 'a' + 10
	}
	return 16
}

// ParseBytea appends the bytes that text spells, in hexadecimal after \x, or else with escapes.
func ParseBytea(out, text []byte) ([]byte, error) {
	if digits, ok := bytes.CutPrefix(text, []byte(`\x`)); ok {
		return DecodeHex(out, digits)
	}
	return DecodeEscapes(out, text)
}

// AppendBytea writes a bytea in hexadecimal.
func AppendBytea(out, data []byte) []byte { return hex.AppendEncode(append(out, `\x`...), data) }

// DecodeHex appends the bytes that pairs of hexadecimal digits spell. White space may lie between pairs.
func DecodeHex(out, text []byte) ([]byte, error) {
	for len(text) > 0 {
		if c := text[0]; c == ' ' || c == '\t' || c == '\n' || c == '\r' {
			text = text[1:]
			continue
		}
		var value byte
		for range 2 {
			if len(text) == 0 {
				return out, sqlerr.New(sqlerr.InvalidParameterValue, "invalid hexadecimal data: odd number of digits")
			}
			digit := hexValue(text[0])
			if digit >= 16 {
				character, _ := utf8.DecodeRune(text)
				return out, sqlerr.New(sqlerr.InvalidParameterValue, `invalid hexadecimal digit: "%c"`, character)
			}
			value, text = value<<4|digit, text[1:]
		}
		out = append(out, value)
	}
	return out, nil
}

// DecodeEscapes appends text, in which a backslash comes before another or before three octal digits.
func DecodeEscapes(out, text []byte) ([]byte, error) {
	for {
		plain, rest, found := bytes.Cut(text, []byte{'\\'})
		switch out = append(out, plain...); {
		case !found:
			return out, nil
		case len(rest) > 0 && rest[0] == '\\':
			out, text = append(out, '\\'), rest[1:]
		case len(rest) > 2 && rest[0]-'0' < 4 && rest[1]-'0' < 8 && rest[2]-'0' < 8:
			out, text = append(out, (rest[0]-'0')<<6|(rest[1]-'0')<<3|(rest[2]-'0')), rest[3:]
		default:
			return out, sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type bytea")
		}
	}
}
