package types

import (
	"bytes"
	"errors"
	"math"
	"math/bits"
	"strconv"
	"unsafe"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// floatFormat describes real or double precision.
type floatFormat struct {
	bits, mantissaBits int
	// digits is how many decimal digits always survive a round trip.
	digits int
	// Magnitudes from plainFrom up to plainBelow are written without an exponent.
	plainFrom, plainBelow float64
}

var (
	realFormat   = floatFormat{32, 24, 6, float64(float32(1e-4)), 1e6}
	doubleFormat = floatFormat{64, 53, 15, 1e-4, 1e15}
)

func floatFormatOf(id ID) *floatFormat {
	if id == Real {
		return &realFormat
	}
	return &doubleFormat
}

// ParseFloat reads a value of a float type.
func ParseFloat(text []byte, id ID) (float64, error) {
	trimmed := trimSpace(text)
	f, err := parseGoFloat(trimmed, floatFormatOf(id).bits)
	switch {
	case err != nil && errors.Is(err, strconv.ErrSyntax), bytes.IndexByte(trimmed, '_') >= 0:
		return 0, invalidSyntax(sqlerr.InvalidTextRepresentation, id.String(), text)
	case err != nil, f == 0 && !spellsZero(trimmed):
		return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, string(text), id)
	}
	return f, nil
}

// parseGoFloat spares a copy of the text, which strconv does not keep.
func parseGoFloat(text []byte, bits int) (float64, error) {
	return strconv.ParseFloat(unsafe.String(unsafe.SliceData(text), len(text)), bits)
}

func spellsZero(text []byte) bool {
	rest := bytes.TrimLeft(text, "+-0.")
	return len(rest) == 0 || !isDigit(rest[0])
}

// AppendFloat writes the shortest text that reads back as the same value of a float type.
func AppendFloat(out []byte, f float64, id ID) []byte {
	format, magnitude := floatFormatOf(id), math.Abs(f)
	switch {
	case math.IsInf(f, 1):
		return append(out, "Infinity"...)
	case math.IsInf(f, -1):
		return append(out, "-Infinity"...)
	case math.IsNaN(f), f == 0, format.plainFrom <= magnitude && magnitude < format.plainBelow:
		return strconv.AppendFloat(out, f, 'f', -1, format.bits)
	}
	if f < 0 {
		out = append(out, '-')
	}
	start := len(out)
	out = strconv.AppendFloat(out, magnitude, 'e', -1, format.bits)
	// Unlike Go, PostgreSQL never counts on the reader to break a tie: 1e23 is 9.999999999999999e+22.
	for places := bytes.IndexByte(out[start:], 'e') - 1; format.isHalfway(out[start:]); places++ {
		out = strconv.AppendFloat(out[:start], magnitude, 'e', places, format.bits)
	}
	return out
}

// isHalfway reports whether an unsigned number with an exponent lies exactly between two floats,
// which it does if its odd part has one bit more than a mantissa.
func (format *floatFormat) isHalfway(text []byte) bool {
	s := scanner{text}
	whole := s.digits()
	s.accept('.')
	fraction := s.digits()
	s.accept('e')
	tens := signOf(s.sign())*valueOf(s.digits()) - int64(len(fraction))
	odd := uint64(valueOf(whole)*PowerOfTen(int32(len(fraction))) + valueOf(fraction))
	odd >>= bits.TrailingZeros64(odd)
	for ; tens > 0 && bits.Len64(odd) <= format.mantissaBits; tens-- {
		odd *= 5
	}
	return tens == 0 && bits.Len64(odd) == format.mantissaBits+1
}
