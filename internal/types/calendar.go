package types

import (
	"math"
	"strings"
)

// The infinite dates and timestamps, which order beyond all others.
const (
	DateInfinity              = math.MaxInt32
	DateNegativeInfinity      = math.MinInt32
	TimestampInfinity         = math.MaxInt64
	TimestampNegativeInfinity = math.MinInt64
)

const (
	minDate      = -2440588   // 4714-11-24 BC
	maxDate      = 2145042905 // 5874897-12-31
	minTimestamp = minDate * MicrosPerDay
	// maxTimestamp ends the year 294246. PostgreSQL counts from 2000, and so reaches 30 years further.
	maxTimestamp = 106751982*MicrosPerDay - 1
)

// JulianEpoch is the date from which Julian days count.
const JulianEpoch = minDate

// Year2000 is the timestamp from which PostgreSQL counts, which shows in how it rounds.
const Year2000 = 10957 * MicrosPerDay

// The English names, in lower case. A week starts on Sunday.
var (
	MonthNames = strings.Fields("january february march april may june july august september october november december")
	DayNames   = strings.Fields("sunday monday tuesday wednesday thursday friday saturday")
)

// Civil is a day of the proleptic Gregorian calendar. Year 0 is 1 BC.
type Civil struct{ Year, Month, Day int64 }

// Conversions count from a 1 March so long ago that no date is negative, which puts each leap day at a year's end.
const (
	daysPerEra  = 146097 // 400 years
	originEras  = 1 << 14
	originYears = 400 * originEras
	originDays  = daysPerEra*originEras + 719468
)

// CivilOf returns the day that a date counts to.
func CivilOf(date int64) Civil {
	quarters := 4*uint64(date+originDays) + 3
	century, inCentury := quarters/daysPerEra, quarters%daysPerEra|3
	year, inYear := 100*century+inCentury/1461, inCentury%1461/4
	month := (5*inYear + 2) / 153
	c := Civil{int64(year) - originYears, int64(month) + 3, int64(inYear-(153*month+2)/5) + 1}
	if c.Month > 12 {
		c.Year, c.Month = c.Year+1, c.Month-12
	}
	return c
}

// Date counts the days to c. The result is outside Date's range if the year is.
func (c Civil) Date() int64 {
	year, month := min(max(c.Year, 1-originYears), math.MaxInt32)+originYears, c.Month-3
	if month < 0 {
		year, month = year-1, month+12
	}
	return 365*year + year/4 - year/100 + year/400 + (153*month+2)/5 + c.Day - 1 - originDays
}

// IsValid reports whether the month and the day exist.
func (c Civil) IsValid() bool {
	return c.Month >= 1 && c.Month <= 12 && c.Day >= 1 && (c.Day <= 28 || c.Day <= c.DaysInMonth())
}

// DaysInMonth returns the length of c's month.
func (c Civil) DaysInMonth() int64 {
	if c.Month == 2 && c.Year%4 == 0 && (c.Year%100 != 0 || c.Year%400 == 0) {
		return 29
	}
	return [...]int64{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[c.Month-1]
}

// FloorDivide divides by a positive number, rounding down, so that the remainder is never negative.
func FloorDivide(n, divisor int64) (quotient, remainder int64) {
	quotient, remainder = n/divisor, n%divisor
	if remainder < 0 {
		return quotient - 1, remainder + divisor
	}
	return quotient, remainder
}

// TimestampAt returns the timestamp that lies some microseconds after the start of a finite date.
func TimestampAt(date, micros int64) (int64, error) {
	return Timestamp.Narrow(Product(date, MicrosPerDay).Add(NewInt128(micros)))
}

// DateToTimestamp returns the midnight that starts a date.
func DateToTimestamp(date int64) (int64, error) {
	switch date {
	case DateInfinity:
		return TimestampInfinity, nil
	case DateNegativeInfinity:
		return TimestampNegativeInfinity, nil
	}
	return TimestampAt(date, 0)
}

// TimestampToDate returns the date on which a timestamp falls.
func TimestampToDate(timestamp int64) int64 {
	switch timestamp {
	case TimestampInfinity:
		return DateInfinity
	case TimestampNegativeInfinity:
		return DateNegativeInfinity
	}
	date, _ := FloorDivide(timestamp, MicrosPerDay)
	return date
}

// AppendDate writes a date in ISO style.
func AppendDate(out []byte, date int64) []byte {
	if date == DateInfinity || date == DateNegativeInfinity {
		return appendInfinity(out, date)
	}
	c := CivilOf(date)
	return c.appendEra(c.appendDay(out))
}

// AppendTimestamp writes a timestamp in ISO style.
func AppendTimestamp(out []byte, timestamp int64) []byte { return appendMoment(out, timestamp, "") }

// AppendTimestampTZ writes a timestamptz in ISO style, in UTC.
func AppendTimestampTZ(out []byte, timestamp int64) []byte {
	return appendMoment(out, timestamp, "+00")
}

// AppendTime writes a time of day.
func AppendTime(out []byte, micros int64) []byte { return appendClock(out, uint64(micros)) }

func appendMoment(out []byte, timestamp int64, zone string) []byte {
	if timestamp == TimestampInfinity || timestamp == TimestampNegativeInfinity {
		return appendInfinity(out, timestamp)
	}
	date, micros := FloorDivide(timestamp, MicrosPerDay)
	c := CivilOf(date)
	return c.appendEra(append(AppendTime(append(c.appendDay(out), ' '), micros), zone...))
}

func appendInfinity(out []byte, sign int64) []byte {
	if sign < 0 {
		out = append(out, '-')
	}
	return append(out, "infinity"...)
}

func (c Civil) appendDay(out []byte) []byte {
	year := uint64(max(c.Year, 1-c.Year))
	out = appendPadded(appendPadded(out, year/100, 2), year%100, 2)
	out = appendPadded(append(out, '-'), uint64(c.Month), 2)
	return appendPadded(append(out, '-'), uint64(c.Day), 2)
}

func (c Civil) appendEra(out []byte) []byte {
	if c.Year <= 0 {
		return append(out, " BC"...)
	}
	return out
}

func appendClock(out []byte, micros uint64) []byte {
	out = appendPadded(out, micros/MicrosPerHour, 2)
	out = appendPadded(append(out, ':'), micros/MicrosPerMinute%60, 2)
	out = appendPadded(append(out, ':'), micros/MicrosPerSecond%60, 2)
	fraction, places := micros%MicrosPerSecond, 6
	if fraction == 0 {
		return out
	}
	for ; fraction%10 == 0; places-- {
		fraction /= 10
	}
	return appendPadded(append(out, '.'), fraction, places)
}
