package template

import (
	"bytes"
	"math"
	"strconv"

	"github.com/tenondb/tenon/internal/types"
)

// numeralBytes is room for the digits of most numbers.
const numeralBytes = 64

// AppendDecimal writes an integer or a numeric.
func (n *Number) AppendDecimal(out []byte, d types.Decimal) ([]byte, error) {
	var buffer [numeralBytes]byte
	if n.has(exponent) {
		return n.appendScientific(out, d)
	}
	places := n.places
	if n.has(roman) {
		places = 0
	}
	// Shifting is moving the point, so rounding comes first and nothing overflows.
	var err error
	if d.Scale > int32(places+n.shifted) {
		if d, err = d.Round(int32(places + n.shifted)); err != nil {
			return out, err
		}
	}
	digits := types.AppendDecimal(buffer[:0], types.Decimal{Coefficient: d.Coefficient.Abs()})
	digits = appendRepeated(digits, '0', places+n.shifted-int(d.Scale))
	digits = digits[len(digits)-len(bytes.TrimLeft(digits, "0")):]
	var pointed [numeralBytes]byte
	numeral := append(appendRepeated(pointed[:0], '0', places+1-len(digits)), digits...)
	if places > 0 {
		at := len(numeral) - places
		numeral = append(numeral[:at+1], numeral[at:]...)
		numeral[at] = '.'
	}
	return n.append(out, numeral, places, d.Sign() < 0), nil
}

// AppendFloat writes a real or a double, with no more digits than the type is sure of.
func (n *Number) AppendFloat(out []byte, f float64, id types.ID) []byte {
	var buffer [numeralBytes]byte
	switch isFinite := !math.IsNaN(f) && !math.IsInf(f, 0); {
	case n.has(exponent) && isFinite:
		return strconv.AppendFloat(appendBlankSign(out, !math.Signbit(f)), f, 'e', n.places, 64)
	case n.has(exponent):
		return n.appendOverflow(append(out, ' '), n.places+len("e+00"))
	case !isFinite:
		return n.append(out, types.AppendFloat(buffer[:0], math.Abs(f), id), n.places, f < 0)
	}
	sure := 15
	if f *= math.Pow10(n.shifted); id == types.Real {
		f, sure = float64(float32(f)), 6
	}
	numeral := strconv.AppendFloat(buffer[:0], math.Abs(f), 'f', 0, 64)
	places := max(min(n.places, sure-len(numeral)), 0)
	if places > 0 && !n.has(roman) {
		numeral = strconv.AppendFloat(buffer[:0], math.Abs(f), 'f', places, 64)
	}
	return n.append(out, numeral, places, math.Signbit(f))
}

func appendBlankSign(out []byte, isPositive bool) []byte {
	if isPositive {
		return append(out, ' ')
	}
	return out
}

func (n *Number) appendScientific(out []byte, d types.Decimal) ([]byte, error) {
	power := int32(0)
	if d.Sign() != 0 {
		power = d.WholeDigits() - 1
	}
	mantissa, err := types.Decimal{Coefficient: d.Coefficient, Scale: d.Scale + power}.Round(int32(n.places))
	out = append(types.AppendDecimal(appendBlankSign(out, d.Sign() >= 0), mantissa), 'e')
	if power >= 0 {
		out = append(out, '+')
	}
	return appendZeroPadded(out, int64(power), 2), err
}

// appendOverflow writes what stands for a number that has too many digits.
func (n *Number) appendOverflow(out []byte, places int) []byte {
	return appendRepeated(append(appendRepeated(out, '#', n.whole+n.shifted), '.'), '#', places)
}

// numberWriter lays a numeral out in the format's slots, which are its digits and its point.
type numberWriter struct {
	*Number
	// The numeral starts in the slot blanks, and what is written in the slot first.
	blanks, first int
	// last is the index in the numeral of the last character that FM keeps.
	last int
	// hidesZero says that the numeral's whole part is a zero that no pattern asks for.
	hidesZero bool
	negative  bool

	slot                   int
	owesSign, followsDigit bool
}

// append writes a numeral, which is digits with some places after a point.
func (n *Number) append(out, numeral []byte, places int, negative bool) []byte {
	var buffer [numeralBytes]byte
	if n.has(roman) {
		return n.appendRoman(out, numeral, negative)
	}
	whole, _, _ := bytes.Cut(numeral, []byte{'.'})
	w := numberWriter{Number: n, blanks: n.whole + n.shifted - len(whole), negative: negative, owesSign: !n.has(minus, eitherSign)}
	if w.blanks < 0 {
		numeral, w.blanks = n.appendOverflow(buffer[:0], places), 0
	}
	w.first, w.last = w.blanks, len(numeral)
	if n.firstZero > 0 {
		w.first = min(w.first, n.firstZero-1)
	}
	w.hidesZero = n.firstZero == 0 && numeral[0] == '0' && n.places > 0
	if n.has(fillMode) && bytes.IndexByte(numeral, '.') >= 0 {
		w.last = max(len(bytes.TrimRight(numeral, "0"))-1, min(n.lastZero-w.blanks, len(numeral)-1))
	}
	for _, p := range n.pieces {
		out = w.appendPiece(out, p, numeral)
	}
	return out
}

func (w *numberWriter) appendPiece(out []byte, p piece, numeral []byte) []byte {
	switch p.symbol {
	case plainText:
		return append(out, p.text...)
	case nine, zero, point:
		return w.appendSlot(out, p.symbol, numeral)
	case comma:
		return w.appendIf(out, w.followsDigit, ',')
	case currency:
		return append(out, ' ')
	case minus:
		return w.appendIf(out, w.negative, '-')
	case plus:
		return w.appendIf(out, !w.negative, '+')
	case eitherSign:
		return append(out, w.either('+', '-'))
	case ordinal:
		if !w.negative && !w.has(point) && isDigit(numeral[0]) {
			return caseOf(p.text).append(out, ordinalSuffix(numeral))
		}
	}
	return out
}

// appendIf writes a character, or else the blank that keeps its place.
func (w *numberWriter) appendIf(out []byte, wanted bool, c byte) []byte {
	switch {
	case wanted:
		return append(out, c)
	case w.has(fillMode):
		return out
	}
	return append(out, ' ')
}

func (w *numberWriter) either(positive, negative byte) byte {
	if w.negative {
		return negative
	}
	return positive
}

func (w *numberWriter) appendSlot(out []byte, s symbol, numeral []byte) []byte {
	at := w.slot - w.blanks
	// FM writes a zero with no fraction as "0.".
	isHidden := at == 0 && w.hidesZero && (w.last == len(numeral) || numeral[w.last] != '.')
	if w.owesSign && w.slot >= w.first && !isHidden {
		out, w.owesSign = w.appendLeadingSign(out), false
	}
	w.followsDigit = false
	switch {
	case at < 0:
		w.followsDigit = w.slot >= w.first
		out = w.appendIf(out, w.followsDigit, '0')
	case at >= len(numeral), at > w.last && s != zero:
	case at == 0 && w.hidesZero:
		out = w.appendIf(out, !isHidden, '0')
	default:
		out, w.followsDigit = append(out, numeral[at]), numeral[at] != '.'
	}
	slots := w.whole + w.shifted + w.places
	if w.has(point) {
		slots++
	}
	switch w.slot++; {
	case w.slot != slots:
	case w.has(brackets):
		out = w.appendIf(out, w.negative, '>')
	case w.has(anchoredSign) && !w.signLeads():
		out = append(out, w.either('+', '-'))
	}
	return out
}

func (w *numberWriter) appendLeadingSign(out []byte) []byte {
	switch {
	case w.signLeads():
		return append(out, w.either('+', '-'))
	case w.has(anchoredSign):
		return out
	case w.has(brackets):
		return w.appendIf(out, w.negative, '<')
	}
	return w.appendIf(out, w.negative, '-')
}

// romanDigits spells 0 to 9, with a, b and c for the letters of one, five and ten.
var romanDigits = [...]string{"", "a", "aa", "aaa", "ab", "b", "ba", "baa", "baaa", "ac"}

func (n *Number) appendRoman(out, numeral []byte, negative bool) []byte {
	const width, letters = len("MMMDCCCLXXXVIII"), "IVXLCDM"
	var buffer [width]byte
	spelled := buffer[:0]
	if negative || numeral[0] == '0' || !isDigit(numeral[0]) || len(numeral) > 4 || len(numeral) == 4 && numeral[0] > '3' {
		spelled, numeral = appendRepeated(spelled, '#', width), nil
	}
	for i, digit := range numeral {
		for _, letter := range romanDigits[digit-'0'] {
			spelled = append(spelled, letters[2*(len(numeral)-1-i)+int(letter-'a')])
		}
	}
	for _, p := range n.pieces {
		switch p.symbol {
		case plainText:
			out = append(out, p.text...)
		case roman:
			if !n.has(fillMode) {
				out = appendRepeated(out, ' ', width-len(spelled))
			}
			out = caseOf(p.text).append(out, string(spelled))
		}
	}
	return out
}
