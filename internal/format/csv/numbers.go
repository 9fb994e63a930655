package csv

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"
	"unsafe"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/types"
)

const (
	everyByte = 0x0101010101010101
	// wordDigits is how many decimal digits an int64 always holds.
	wordDigits = 18
)

// digitsAt returns eight bytes, the first lowest, with each digit replaced by its value.
func digitsAt(heap []byte, at int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Pointer(kernel.At(heap, at)))[:]) ^ '0'*everyByte
}

// leading returns the first 1 to 8 bytes of a word, after as many zeros as make eight.
func leading(word uint64, n int) uint64 { return word << (uint(64-8*n) & 63) }

// notDigits is zero if each byte is less than ten.
func notDigits(word uint64) uint64 { return (word + 0x76*everyByte | word) & (0x80 * everyByte) }

// combine returns the number whose eight digits are in word.
func combine(word uint64) int64 {
	word = word * (10<<8 + 1) >> 8 & 0x00FF00FF00FF00FF
	word = word * (100<<16 + 1) >> 16 & 0x0000FFFF0000FFFF
	return int64(word * (10000<<32 + 1) >> 32)
}

// unsigned returns where a number's digits start, their length, and all ones if a minus precedes them.
func unsigned(span kernel.Span, heap []byte) (at, n int, sign int64) {
	minus := kernel.Bit(*kernel.At(heap, span.Offset()) == '-')
	return span.Offset() + minus, span.Len() - minus, -int64(minus)
}

// zeroPadded is not zero if n digits start with a needless zero.
func zeroPadded(word uint64, n int) uint64 {
	return uint64(kernel.Bit(byte(word) == 0) & kernel.Bit(n > 1))
}

// shortIntegers is the fast loop for integers of up to 16 digits.
func shortIntegers(out []int64, spans []kernel.Span, heap []byte) int {
	out = out[:len(spans)]
	for i, span := range spans {
		at, n, sign := unsigned(span, heap)
		first := digitsAt(heap, at)
		var value int64
		var wrong uint64
		switch {
		case uint(n-1) < 8:
			low := leading(first, n)
			value, wrong = combine(low), notDigits(low)
		case uint(n-1) < 16:
			high, low := leading(first, n-8), digitsAt(heap, at+n-8)
			value, wrong = combine(high)*1e8+combine(low), notDigits(high)|notDigits(low)
		default:
			return i
		}
		if wrong|zeroPadded(first, n) != 0 {
			return i
		}
		out[i] = value ^ sign - sign
	}
	return len(spans)
}

func parseInteger(text []byte) (int64, bool) {
	if bytes.ContainsAny(text, ".eE") {
		return 0, false
	}
	return fixedPoint(0).parse(text)
}

// fixedPoint is numerics that all have this scale, as their coefficients.
type fixedPoint int

// short is the fast loop for up to eight digits on each side of the point.
func (scale fixedPoint) short(out []int64, spans []kernel.Span, heap []byte) int {
	places := int(scale)
	if places == 0 {
		return shortIntegers(out, spans, heap)
	}
	if places > 8 {
		return 0
	}
	out = out[:len(spans)]
	unit := [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}[places]
	for i, span := range spans {
		at, n, sign := unsigned(span, heap)
		if n -= places + 1; uint(n-1) >= 8 {
			return i
		}
		first := digitsAt(heap, at)
		whole, fraction := leading(first, n), leading(digitsAt(heap, at+n+1), places)
		if notDigits(whole)|notDigits(fraction)|zeroPadded(first, n)|uint64(*kernel.At(heap, at+n)^'.') != 0 {
			return i
		}
		out[i] = (combine(whole)*unit + combine(fraction)) ^ sign - sign
	}
	return len(spans)
}

func (scale fixedPoint) parse(text []byte) (int64, bool) {
	d, ok := parseNumeric(text)
	coefficient, fits := d.Coefficient.Int64()
	return coefficient, ok && fits && d.Scale == int32(scale)
}

// numeral is a number as it was written: -? digits . digits e exponent.
type numeral struct {
	// coefficient is the digits as one integer, if there are at most wordDigits of them.
	coefficient int64
	// digits leaves out the zeros before the first other digit.
	digits, places  int
	point, exponent bool
}

// scanNumeral refuses a plus sign and needless leading zeros, which mark a code or a telephone number.
func scanNumeral(text []byte) (n numeral, ok bool) {
	text, negative := bytes.CutPrefix(text, []byte("-"))
	if len(text) > 1 && text[0] == '0' && isDigit(text[1]) {
		return n, false
	}
	at := 0
	for ; at < len(text); at++ {
		if b := text[at]; isDigit(b) {
			n.coefficient = 10*n.coefficient + int64(b-'0')
			n.digits += kernel.Bit(n.digits > 0) | kernel.Bit(b != '0')
			n.places += kernel.Bit(n.point)
		} else if b == '.' && !n.point {
			n.point = true
		} else {
			break
		}
	}
	if negative {
		n.coefficient = -n.coefficient
	}
	if at == kernel.Bit(n.point) {
		return n, false
	}
	if n.exponent = at < len(text); !n.exponent {
		return n, true
	}
	exponent := text[at+1:]
	if len(exponent) > 0 && (exponent[0] == '-' || exponent[0] == '+') {
		exponent = exponent[1:]
	}
	_, ok = parseDigits(exponent)
	return n, ok && len(exponent) <= 3 && text[at]|0x20 == 'e'
}

func isDigit(b byte) bool { return b-'0' <= 9 }

// parseDigits reads a few digits and nothing else.
func parseDigits(text []byte) (value int, ok bool) {
	for _, b := range text {
		if !isDigit(b) {
			return 0, false
		}
		value = 10*value + int(b-'0')
	}
	return value, len(text) > 0
}

// parseNumeric refuses what a numeric would have to round.
func parseNumeric(text []byte) (types.Decimal, bool) {
	n, ok := scanNumeral(text)
	if ok && n.exponent {
		exponent, _ := strconv.Atoi(borrow(text[bytes.IndexAny(text, "eE")+1:]))
		n.digits += max(exponent-n.places, 0)
		n.places -= exponent
	}
	switch {
	case !ok || n.digits > types.MaxDigits || n.places > types.MaxDigits:
		return types.Decimal{}, false
	case n.digits <= wordDigits && !n.exponent:
		return types.NewDecimal(n.coefficient, int32(n.places)), true
	}
	d, err := types.ParseDecimal(text)
	return d, err == nil
}

// parseDouble refuses a plain integer too long for a numeric: that is an identifier, and must keep its digits.
func parseDouble(text []byte) (float64, bool) {
	n, ok := scanNumeral(text)
	if !ok {
		switch string(text) {
		case "NaN", "nan":
			return math.NaN(), true
		case "Infinity", "Inf", "inf":
			return math.Inf(1), true
		case "-Infinity", "-Inf", "-inf":
			return math.Inf(-1), true
		}
		return 0, false
	}
	value, err := strconv.ParseFloat(borrow(text), 64)
	underflows := value == 0 && n.digits > 0
	return value, err == nil && !underflows && (n.point || n.exponent || n.digits <= types.MaxDigits)
}

func parseBool(text []byte) (value, ok bool) {
	switch string(text) {
	case "true", "True", "TRUE":
		return true, true
	case "false", "False", "FALSE":
		return false, true
	}
	return false, false
}

// borrow returns a string that is valid only as long as text is.
func borrow(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }
