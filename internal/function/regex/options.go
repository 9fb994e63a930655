package regex

import "github.com/tenondb/tenon/internal/sqlerr"

// Options change how a pattern is read.
type Options uint8

// IgnoreCase and the rest are set by the letters of With.
const (
	IgnoreCase Options = 1 << iota
	// newlineStops keeps . and [^...] from matching a newline.
	newlineStops
	// newlineAnchors lets ^ and $ match beside one.
	newlineAnchors
	expanded
	literal
	// posix is the basic or the extended syntax.
	posix
)

// With returns the options that a flag's letter makes of o, and false if there is no such flag.
func (o Options) With(letter rune) (Options, bool) {
	const newlines = newlineStops | newlineAnchors
	switch letter {
	case 'b', 'e':
		return o&^literal | posix, true
	case 'c':
		return o &^ IgnoreCase, true
	case 'i':
		return o | IgnoreCase, true
	case 'm', 'n':
		return o | newlines, true
	case 'p':
		return o&^newlines | newlineStops, true
	case 'w':
		return o&^newlines | newlineAnchors, true
	case 's':
		return o &^ newlines, true
	case 'q':
		return o&^posix | literal, true
	case 't':
		return o &^ expanded, true
	case 'x':
		return o | expanded, true
	}
	return o, false
}

var (
	errParentheses   = invalid("parentheses () not balanced")
	errBrackets      = invalid("brackets [] not balanced")
	errBraces        = invalid("braces {} not balanced")
	errQuantifier    = invalid("quantifier operand invalid")
	errCount         = invalid("invalid repetition count(s)")
	errEscape        = invalid(`invalid escape \ sequence`)
	errClass         = invalid("invalid character class")
	errRange         = invalid("invalid character range")
	errElement       = invalid("invalid collating element")
	errOption        = invalid("invalid embedded option")
	errBackReference = invalid("invalid backreference number")
	errTooComplex    = invalid("regular expression is too complex")
)

func invalid(reason string) error {
	return sqlerr.New(sqlerr.InvalidRegularExpression, "invalid regular expression: %s", reason)
}

func unsupported(feature string) error {
	return sqlerr.Unsupported(feature + " in a regular expression")
}
