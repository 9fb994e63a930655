package template

import (
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// moment is a timestamp or an interval, taken apart.
type moment struct {
	types.Civil
	date, micros int64
	isInterval   bool
	zone         string
}

// AppendTimestamp writes a finite timestamp. zone is the name that TZ gives.
func (t *Time) AppendTimestamp(out []byte, timestamp int64, zone string) []byte {
	m := moment{zone: zone}
	m.date, m.micros = types.FloorDivide(timestamp, types.MicrosPerDay)
	m.Civil = types.CivilOf(m.date)
	for i := range t.steps {
		out = t.steps[i].append(out, &m)
	}
	return out
}

// AppendInterval writes an interval, which has none of the fields that belong to a calendar.
func (t *Time) AppendInterval(out []byte, d types.Duration) ([]byte, error) {
	m := moment{Civil: types.Civil{Year: int64(d.Months / 12), Month: int64(d.Months % 12), Day: int64(d.Days)}, micros: d.Micros, isInterval: true}
	for i := range t.steps {
		switch s := &t.steps[i]; s.field {
		case era, monthName, dayName, dayOfWeek, isoDayOfWeek, zoneName, zoneOffset, zoneHour, zoneMinute:
			return out, sqlerr.New(sqlerr.InvalidDatetimeFormat, "invalid format specification for an interval value").
				WithHint("Intervals are not tied to specific calendar dates.")
		case julianDay, isoYear, isoWeek, isoDayOfYear:
			return out, sqlerr.Unsupported(`the pattern "` + s.name + `" for an interval`)
		default:
			out = s.append(out, &m)
		}
	}
	return out, nil
}

func (s *step) append(out []byte, m *moment) []byte {
	switch s.field {
	case literal:
		return append(out, s.name...)
	case fixedFormat:
		return out
	case meridiem:
		return s.appendWord(out, max(m.micros%types.MicrosPerDay/(types.MicrosPerDay/2), 0))
	case era:
		return s.appendWord(out, 1-min(max(m.Year, 0), 1))
	case monthName:
		return s.appendWord(out, m.Month-1)
	case dayName:
		return s.appendWord(out, types.DayOfWeek.Of(m.date))
	case romanMonth:
		return s.appendRomanMonth(out, m)
	case zoneName:
		return s.letters.append(out, m.zone)
	case zoneOffset:
		return appendZeroPadded(append(out, '+'), 0, s.digits(0))
	case zoneHour:
		return append(out, "+00"...)
	case zoneMinute:
		return append(out, "00"...)
	case quarter:
		if m.Month == 0 {
			return out
		}
	}
	n := s.value(m)
	start := len(out)
	if s.field == yearWithComma {
		out = appendZeroPadded(append(types.AppendInt(out, n/1000), ','), n%1000, s.digits(n))
	} else {
		out = appendZeroPadded(out, n, s.digits(n))
	}
	if s.ordinal {
		out = s.ordinalLetters.append(out, ordinalSuffix(out[start:]))
	}
	return out
}

func (s *step) appendWord(out []byte, index int64) []byte {
	word := s.words()[index]
	word = word[:min(len(word), s.width)]
	if out = s.letters.append(out, word); s.unpadded || s.translated && s.field != romanMonth {
		return out
	}
	return appendRepeated(out, ' ', s.width-len(word))
}

// appendRomanMonth counts a negative interval's months back from the end of a year.
func (s *step) appendRomanMonth(out []byte, m *moment) []byte {
	switch {
	case m.Month > 0:
		return s.appendWord(out, m.Month-1)
	case m.Month < 0:
		return s.appendWord(out, 12+m.Month)
	case m.Year > 0:
		return s.appendWord(out, 11)
	case m.Year < 0:
		return s.appendWord(out, 0)
	}
	return out
}

// digits returns how many a value is padded to. In some fields a minus sign takes the place of one.
func (s *step) digits(n int64) int {
	isFraction := s.field == millisecond || s.field == microsecond || s.field == fraction
	switch {
	case s.field == yearWithComma && n < 0:
		return len("YY")
	case s.field == yearWithComma:
		return len("YYY")
	case s.field == secondOfDay, s.unpadded && !isFraction:
		return 0
	case n < 0 && (isFraction || s.field == dayOfMonth || s.field == dayOfYear || s.field == weekOfYear):
		return s.width - 1
	}
	return s.width
}

func (s *step) value(m *moment) int64 {
	switch s.field {
	case hour24:
		return m.micros / types.MicrosPerHour
	case hour12:
		if hour := m.micros / types.MicrosPerHour % 12; hour != 0 {
			return hour
		}
		return 12
	case minute:
		return m.micros / types.MicrosPerMinute % 60
	case second:
		return m.micros / types.MicrosPerSecond % 60
	case secondOfDay:
		return m.micros / types.MicrosPerSecond
	case millisecond, microsecond, fraction:
		return m.micros % types.MicrosPerSecond / types.PowerOfTen(int32(types.MaxPrecision-s.width))
	case century:
		if m.isInterval {
			return m.Year / 100
		}
		return types.Century.Of(m.date)
	case year, yearWithComma, isoYear:
		return s.year(m)
	case quarter:
		return (m.Month-1)/3 + 1
	case month:
		return m.Month
	case weekOfYear:
		return (m.dayOfYear()-1)/7 + 1
	case weekOfMonth:
		return (m.Day-1)/7 + 1
	case dayOfYear:
		return m.dayOfYear()
	case dayOfMonth:
		return m.Day
	case dayOfWeek:
		return types.DayOfWeek.Of(m.date) + 1
	case julianDay:
		return types.Julian.Of(m.date)
	case isoWeek:
		return types.Week.Of(m.date)
	case isoDayOfYear:
		return 7*(types.Week.Of(m.date)-1) + types.ISODayOfWeek.Of(m.date)
	}
	return types.ISODayOfWeek.Of(m.date)
}

// year returns the last digits of a year, or all of them. One BC has no sign.
func (s *step) year(m *moment) int64 {
	n := m.Year
	switch {
	case s.field == isoYear:
		n = types.ISOYear.Of(m.date)
		n = max(n, -n)
	case !m.isInterval:
		n = max(n, 1-n)
	}
	if s.width < len("YYYY") {
		return n % types.PowerOfTen(int32(s.width))
	}
	return n
}

func (m *moment) dayOfYear() int64 {
	if m.isInterval {
		return (12*m.Year+m.Month)*types.DaysPerMonth + m.Day
	}
	return types.DayOfYear.Of(m.date)
}
