// Package template writes and reads dates, intervals and numbers by the formats of to_char, to_date, to_timestamp
// and to_number.
//
// A format is compiled once, to patterns with literal characters between them. What is compiled is immutable, and
// using it allocates nothing. Names and symbols are those of the C locale.
package template

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// cutLiteral takes one character, or a string in double quotes, off the front of a format.
func cutLiteral(format string) (literal, rest string, quoted bool) {
	if format[0] != '"' {
		if strings.HasPrefix(format, `\"`) {
			format = format[1:]
		}
		_, size := utf8.DecodeRuneInString(format)
		return format[:size], format[size:], false
	}
	var text []byte
	for format = format[1:]; format != "" && format[0] != '"'; format = format[1:] {
		if format[0] == '\\' && len(format) > 1 {
			format = format[1:]
		}
		text = append(text, format[0])
	}
	return string(text), strings.TrimPrefix(format, `"`), true
}

// cutWord takes an upper-case word, or its lower-case form, off the front of a format.
func cutWord(format, word string) (rest string, found bool) {
	if len(format) < len(word) || format[0]|0x20 != word[0]|0x20 {
		return format, false
	}
	if front := format[:len(word)]; front == word || front == strings.ToLower(word) {
		return format[len(word):], true
	}
	return format, false
}

// letterCase is how a pattern was written, which is how it writes words.
type letterCase uint8

const (
	upper letterCase = iota
	lower
	capitalized
)

func caseOf(written string) letterCase {
	switch {
	case written[0] >= 'a':
		return lower
	case len(written) > 1 && written[1] >= 'a':
		return capitalized
	}
	return upper
}

// append writes a word of ASCII characters in the case.
func (c letterCase) append(out []byte, word string) []byte {
	for i := range len(word) {
		char := word[i]
		if isLetter(char) {
			if char |= 0x20; c == upper || c == capitalized && i == 0 {
				char &^= 0x20
			}
		}
		out = append(out, char)
	}
	return out
}

// ordinalSuffix returns st, nd, rd or th for a number's digits.
func ordinalSuffix(digits []byte) string {
	last := digits[len(digits)-1]
	if last < '1' || last > '3' || len(digits) > 1 && digits[len(digits)-2] == '1' {
		return "th"
	}
	return [...]string{"st", "nd", "rd"}[last-'1']
}

// appendZeroPadded writes n with at least so many digits.
func appendZeroPadded(out []byte, n int64, digits int) []byte {
	if n < 0 {
		out, n = append(out, '-'), -n
	}
	for limit := int64(10); digits > 1; digits, limit = digits-1, limit*10 {
		if n < limit {
			out = append(out, '0')
		}
	}
	return strconv.AppendInt(out, n, 10)
}

func appendRepeated(out []byte, c byte, count int) []byte {
	for range count {
		out = append(out, c)
	}
	return out
}

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return c|0x20-'a' < 26 }
func isSpace(c byte) bool  { return c == ' ' || c-'\t' <= '\r'-'\t' }

// input is text that is being read, and how far.
type input struct {
	text []byte
	at   int
}

func (in *input) done() bool { return in.at >= len(in.text) }

// peek returns zero at the end.
func (in *input) peek() byte {
	if in.done() {
		return 0
	}
	return in.text[in.at]
}

func (in *input) accept(c byte) bool {
	if in.peek() != c {
		return false
	}
	in.at++
	return true
}

func (in *input) skipCharacter() {
	_, size := utf8.DecodeRune(in.text[in.at:])
	in.at += size
}

// skipSpaces returns how many there were.
func (in *input) skipSpaces() int {
	start := in.at
	for isSpace(in.peek()) {
		in.at++
	}
	return in.at - start
}
