package types

import (
	"math"
	"strconv"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// Range returns the least and greatest values of an integer type, or the finite ones of a date, time or timestamp.
func (id ID) Range() (least, greatest int64) {
	switch id {
	case SmallInt:
		return math.MinInt16, math.MaxInt16
	case Int:
		return math.MinInt32, math.MaxInt32
	case Date:
		return minDate, maxDate
	case Timestamp, TimestampTZ:
		return minTimestamp, maxTimestamp
	case Time:
		return 0, MicrosPerDay
	}
	return math.MinInt64, math.MaxInt64
}

// Holds reports whether n is within id's Range.
func (id ID) Holds(n int64) bool {
	least, greatest := id.Range()
	return least <= n && n <= greatest
}

// OutOfRange returns the error for a computed value that an integer, date, timestamp or interval type cannot hold.
func (id ID) OutOfRange() error {
	switch id {
	case Timestamp, TimestampTZ:
		return sqlerr.New(sqlerr.DatetimeFieldOverflow, "timestamp out of range")
	case Date, Time, Interval:
		return sqlerr.New(sqlerr.DatetimeFieldOverflow, "%s out of range", id)
	}
	return sqlerr.New(sqlerr.NumericValueOutOfRange, "%s out of range", id)
}

// Narrow returns n, or an error if it is outside id's Range.
func (id ID) Narrow(n Int128) (int64, error) {
	if small, ok := n.Int64(); ok && id.Holds(small) {
		return small, nil
	}
	return 0, id.OutOfRange()
}

// ParseInt reads a value of an integer type.
func ParseInt(text []byte, id ID) (int64, error) {
	s := scanner{trimSpace(text)}
	negative := s.sign()
	for len(s.rest) > wordDigits && s.accept('0') {
	}
	var magnitude uint64
	valid := !s.done()
	for _, c := range s.rest {
		valid = valid && isDigit(c)
		magnitude = magnitude*10 + uint64(c-'0')
	}
	if !valid {
		return 0, invalidSyntax(sqlerr.InvalidTextRepresentation, id.String(), text)
	}
	n, fits := Int128{Lo: magnitude}.negatedIf(negative).Int64()
	if !fits || len(s.rest) > wordDigits || !id.Holds(n) {
		return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, `value "%s" is out of range for type %s`, string(text), id)
	}
	return n, nil
}

// AppendInt writes an integer.
func AppendInt(out []byte, n int64) []byte { return strconv.AppendInt(out, n, 10) }
