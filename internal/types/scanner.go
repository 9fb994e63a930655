package types

import (
	"math"
	"strconv"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// scanner takes pieces off the front of a value's text.
type scanner struct{ rest []byte }

func (s *scanner) done() bool { return len(s.rest) == 0 }

// peek returns the byte i places ahead, or zero past the end.
func (s *scanner) peek(i int) byte {
	if i >= len(s.rest) {
		return 0
	}
	return s.rest[i]
}

func (s *scanner) accept(c byte) bool {
	if s.done() || s.rest[0] != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

// sign takes an optional sign and reports whether it was a minus.
func (s *scanner) sign() bool { return !s.accept('+') && s.accept('-') }

func (s *scanner) while(belongs func(byte) bool) []byte {
	n := 0
	for n < len(s.rest) && belongs(s.rest[n]) {
		n++
	}
	taken := s.rest[:n]
	s.rest = s.rest[n:]
	return taken
}

func (s *scanner) digits() []byte { return s.while(isDigit) }

// fraction takes an optional point with its digits, and returns their value.
func (s *scanner) fraction() float64 {
	if !s.accept('.') {
		return 0
	}
	digits := s.digits()
	digits = digits[:min(len(digits), wordDigits-1)]
	return float64(valueOf(digits)) / math.Pow10(len(digits))
}

// valueOf returns the number that digits spell, or the greatest int64 if it is more.
func valueOf(digits []byte) (n int64) {
	for _, c := range digits {
		if n > (math.MaxInt64-int64(c-'0'))/10 {
			return math.MaxInt64
		}
		n = n*10 + int64(c-'0')
	}
	return n
}

func signOf(negative bool) int64 {
	if negative {
		return -1
	}
	return 1
}

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return c|0x20-'a' < 26 }
func isSpace(c byte) bool  { return c == ' ' || c-'\t' <= '\r'-'\t' }

func trimSpace(text []byte) []byte {
	for len(text) > 0 && isSpace(text[0]) {
		text = text[1:]
	}
	for len(text) > 0 && isSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

// abbreviates reports whether text, in any case, is a prefix of a lower-case word with at least so many letters.
func abbreviates(text []byte, word string, least int) bool {
	if len(text) < least || len(text) > len(word) {
		return false
	}
	for i, c := range text {
		if c != word[i] && (!isLetter(c) || c|0x20 != word[i]) {
			return false
		}
	}
	return true
}

// isAnyOf reports whether text, in any case, is one of the lower-case words.
func isAnyOf(text []byte, words ...string) bool {
	for _, word := range words {
		if abbreviates(text, word, len(word)) {
			return true
		}
	}
	return false
}

func invalidSyntax(code sqlerr.Code, typeName string, text []byte) error {
	return sqlerr.New(code, `invalid input syntax for type %s: "%s"`, typeName, string(text))
}

func appendRepeated(out []byte, c byte, count int) []byte {
	for range count {
		out = append(out, c)
	}
	return out
}

// appendPadded writes n with leading zeros up to a width.
func appendPadded(out []byte, n uint64, width int) []byte {
	if width == 2 && n < 100 {
		return append(out, '0'+byte(n/10), '0'+byte(n%10))
	}
	var buffer [wordDigits + 1]byte
	digits := strconv.AppendUint(buffer[:0], n, 10)
	return append(appendRepeated(out, '0', width-len(digits)), digits...)
}
