package template

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// symbol is what a piece of a number's format stands for.
type symbol uint8

const (
	plainText symbol = iota
	nine
	zero
	point
	comma
	currency
	minus
	plus
	eitherSign
	anchoredSign
	brackets
	roman
	ordinal
	shift
	exponent
	fillMode
	noEffect
)

// symbols has each keyword before any that is a prefix of it.
var symbols = []struct {
	name   string
	symbol symbol
}{
	{"9", nine}, {"0", zero}, {".", point}, {"D", point}, {",", comma}, {"G", comma}, {"L", currency},
	{"MI", minus}, {"PL", plus}, {"SG", eitherSign}, {"SP", noEffect}, {"S", anchoredSign}, {"PR", brackets},
	{"RN", roman}, {"TH", ordinal}, {"V", shift}, {"EEEE", exponent}, {"FM", fillMode}, {"B", noEffect}, {"C", noEffect},
}

// piece is a symbol as it was written.
type piece struct {
	symbol symbol
	text   string
}

// Number is the format of a number.
type Number struct {
	pieces []piece
	// used has a bit for each symbol among the pieces.
	used uint32
	// whole and places count the digits before and after the point, and shifted those after V.
	whole, places, shifted int
	// Zeros are written from the digit firstZero on, if one comes before the point, and up to lastZero.
	// Both count digits from 1.
	firstZero, lastZero int
	// beforeSign counts the digits before S.
	beforeSign int
}

func (n *Number) has(oneOf ...symbol) bool {
	return slices.ContainsFunc(oneOf, func(s symbol) bool { return n.used&(1<<s) != 0 })
}

// signLeads reports whether S comes before the digits, and not after them.
func (n *Number) signLeads() bool { return n.has(anchoredSign) && n.beforeSign < n.whole+n.shifted }

// CompileNumber fails on patterns that contradict each other. Whatever is not a pattern stands for itself.
func CompileNumber(format string) (*Number, error) {
	n := &Number{}
	for format != "" {
		var p piece
		p, format = cutPiece(format)
		if conflict := n.conflictWith(p.symbol); conflict != "" {
			return nil, sqlerr.New(sqlerr.SyntaxError, "%s", conflict)
		}
		n.add(p)
	}
	return n, nil
}

func cutPiece(format string) (piece, string) {
	for _, s := range symbols {
		if rest, found := cutWord(format, s.name); found {
			return piece{s.symbol, format[:len(s.name)]}, rest
		}
	}
	text, rest, _ := cutLiteral(format)
	return piece{plainText, text}, rest
}

func (n *Number) add(p piece) {
	switch isDigit := p.symbol == nine || p.symbol == zero; {
	case p.symbol == nine && n.has(shift):
		n.shifted++
	case isDigit && n.has(point):
		n.places++
	case isDigit:
		n.whole++
	case p.symbol == anchoredSign:
		n.beforeSign = n.whole
	}
	if p.symbol == zero {
		if n.lastZero = n.whole + n.places; n.firstZero == 0 && !n.has(point) {
			n.firstZero = n.whole
		}
	}
	n.pieces, n.used = append(n.pieces, p), n.used|1<<p.symbol
}

// conflictWith says why a symbol cannot come next, if it cannot.
func (n *Number) conflictWith(s symbol) string {
	name := map[symbol]string{nine: "9", zero: "0", minus: "MI", plus: "PL", eitherSign: "SG"}[s]
	switch {
	case s == plainText:
	case n.has(exponent):
		return `"EEEE" must be the last pattern used`
	case (s == nine || s == zero) && n.has(brackets):
		return `"` + name + `" must be ahead of "PR"`
	case s == point && n.has(point):
		return "multiple decimal points"
	case s == point && n.has(shift), s == shift && n.has(point):
		return `cannot use "V" and decimal point together`
	case s == anchoredSign && n.has(anchoredSign):
		return `cannot use "S" twice`
	case s == anchoredSign && n.has(minus, plus, eitherSign, brackets):
		return `cannot use "S" and "PL"/"MI"/"SG"/"PR" together`
	case (s == minus || s == plus || s == eitherSign) && n.has(anchoredSign):
		return `cannot use "S" and "` + name + `" together`
	case s == brackets && n.has(minus, plus, eitherSign, anchoredSign):
		return `cannot use "PR" and "S"/"PL"/"MI"/"SG" together`
	case s == exponent && n.has(fillMode, anchoredSign, brackets, minus, plus, eitherSign, roman, shift):
		return `"EEEE" is incompatible with other formats`
	}
	return ""
}

// numberReader copies the digits of a number out of a text.
type numberReader struct {
	input
	*Number
	sign byte
	// count is the digits that have been read, and fraction those of them after the point.
	count, fraction int
	hasPoint        bool
}

// Extract appends the plain spelling of the number that a text holds. Each pattern for a digit takes one character.
func (n *Number) Extract(out, text []byte) ([]byte, error) {
	if n.has(roman, exponent, shift) {
		return out, sqlerr.Unsupported(`to_number with "RN", "EEEE" or "V"`)
	}
	r := numberReader{input: input{text: text}, Number: n, sign: ' '}
	start := len(out)
	out = append(out, ' ')
	for _, p := range n.pieces {
		switch c := r.peek(); {
		case r.done():
		case p.symbol == nine, p.symbol == zero, p.symbol == point:
			out = r.digit(out, p.symbol)
		case p.symbol == plainText:
			for range p.text {
				r.skipCharacter()
			}
		case p.symbol == comma && !n.has(fillMode):
			r.accept(',')
		case c == '-' && (p.symbol == minus || p.symbol == eitherSign), c == '+' && (p.symbol == plus || p.symbol == eitherSign):
			r.sign, r.at = c, r.at+1
		case p.symbol == currency, p.symbol == minus, p.symbol == plus, p.symbol == eitherSign:
			r.skipDecoration(1)
		case p.symbol == ordinal && !n.has(point) && r.sign != '-':
			r.skipDecoration(len("th"))
		}
	}
	if whole, _, _ := bytes.Cut(out[start+1:], []byte{'.'}); len(bytes.TrimLeft(whole, "0")) > n.whole {
		return out, sqlerr.New(sqlerr.NumericValueOutOfRange, "numeric field overflow")
	}
	out[start] = r.sign
	return out, nil
}

// skipDecoration skips up to some characters that cannot be part of a number.
func (r *numberReader) skipDecoration(count int) {
	for ; count > 0 && strings.IndexByte("0123456789.,+-", r.peek()) < 0; count-- {
		r.skipCharacter()
	}
}

// acceptSign takes a sign if there has been none.
func (r *numberReader) acceptSign() {
	if c := r.peek(); r.sign == ' ' && (c == '-' || c == '+') {
		r.sign, r.at = c, r.at+1
	}
}

func (r *numberReader) digit(out []byte, s symbol) []byte {
	r.accept(' ')
	if s != point && r.count == 0 {
		if r.sign == ' ' && r.has(brackets) && r.accept('<') {
			r.sign = '-'
		}
		r.acceptSign()
	}
	switch c := r.peek(); {
	case isDigit(c) && r.hasPoint && r.fraction == r.places:
		r.at++
		return out
	case isDigit(c):
		if r.count++; r.hasPoint {
			r.fraction++
		}
	case c == '.' && r.has(point) && !r.hasPoint:
		r.hasPoint = true
	default:
		if r.sign == ' ' && r.count > 0 && r.has(minus, plus, eitherSign) && (c == '-' || c == '+') {
			r.sign = c
		}
		r.at = min(r.at+1, len(r.text))
		return out
	}
	out = append(out, r.peek())
	if r.at++; r.count > 0 && r.has(anchoredSign) {
		r.acceptSign()
	}
	return out
}
