package csv

import (
	"bytes"
	"strings"
	"time"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

const isoDateBytes = len("2006-01-02")

// The days in each month and before it, in a common year and in a leap year. A month that does not exist has none.
var monthDays, daysBeforeMonth = func() (days, before [2][128]uint16) {
	for leap, year := range []int{2001, 2000} {
		for month := time.January; month <= time.December; month++ {
			first := time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
			days[leap][month], before[leap][month] = uint16(first.AddDate(0, 1, -1).Day()), uint16(first.YearDay()-1)
		}
	}
	return days, before
}()

// isoDates is the fast loop for YYYY-MM-DD.
func isoDates(out []int64, spans []kernel.Span, heap []byte) int {
	const (
		dashes     = ('-' ^ '0') * (1<<32 | 1<<56)
		dashBytes  = 0xFF * (1<<32 | 1<<56)
		daysTo1970 = 719162 // from 0001-01-01
	)
	out = out[:len(spans)]
	for i, span := range spans {
		if span.Len() != isoDateBytes {
			return i
		}
		head, tail := digitsAt(heap, span.Offset())^dashes, digitsAt(heap, span.Offset()+2)>>48
		pairs := head*10 + head>>8
		century, yearOfCentury := pairs&0xFF, pairs>>16&0xFF
		year, month, day := 100*century+yearOfCentury, pairs>>40&127, tail&0xFF*10+tail>>8
		leap := kernel.Bit(yearOfCentury%4 == 0) & (kernel.Bit(yearOfCentury != 0) | kernel.Bit(century%4 == 0)) & 1
		if notDigits(head)|notDigits(tail)|head&dashBytes != 0 || year == 0 || day-1 >= uint64(monthDays[leap][month]) {
			return i
		}
		past := uint32(year - 1)
		out[i] = int64(365*past+past/4-past/100+past/400) + int64(daysBeforeMonth[leap][month]) + int64(day-1) - daysTo1970
	}
	return len(spans)
}

func parseDate(text []byte) (int64, bool) {
	var days [1]int64
	ok := isoDates(days[:], []kernel.Span{kernel.NewSpan(0, len(text))}, text) == 1
	return days[0], ok
}

// parseTimestamp reads a date with an optional HH:MM[:SS[.ffffff]] after a space or a T. It takes a zone only if
// that is UTC, and a finer fraction only if it is zeros, since a timestamp would lose either.
func parseTimestamp(text []byte) (int64, bool) {
	days, ok := parseDate(text[:min(len(text), isoDateBytes)])
	if !ok || len(text) == isoDateBytes {
		return days * types.MicrosPerDay, ok
	}
	clock := text[isoDateBytes:]
	if len(clock) < len(" 15:04") || clock[0] != ' ' && clock[0] != 'T' || clock[3] != ':' {
		return 0, false
	}
	hour, hourOK := parseDigits(clock[1:3])
	minute, minuteOK := parseDigits(clock[4:6])
	micros := days*types.MicrosPerDay + int64(hour)*types.MicrosPerHour + int64(minute)*types.MicrosPerMinute
	ok, clock = hourOK && minuteOK && hour < 24 && minute < 60, clock[6:]
	if len(clock) >= len(":05") && clock[0] == ':' {
		second, secondOK := parseDigits(clock[1:3])
		micros += int64(second) * types.MicrosPerSecond
		ok, clock = ok && secondOK && second < 60, clock[3:]
		if len(clock) > 1 && clock[0] == '.' && isDigit(clock[1]) {
			clock = clock[1:]
			for unit := int64(types.MicrosPerSecond / 10); unit > 0 && len(clock) > 0 && isDigit(clock[0]); unit /= 10 {
				micros += int64(clock[0]-'0') * unit
				clock = clock[1:]
			}
			clock = bytes.TrimLeft(clock, "0")
		}
	}
	switch string(clock) {
	case "", "Z", "+00", "+0000", "+00:00", " UTC":
		return micros, ok
	}
	return 0, false
}

// dateLayout is the option dateformat in the notation of package time. It may be empty.
type dateLayout string

// dateParts gives the spellings of each part, strftime's and PostgreSQL's, and its layout. A part with no other
// beside it need not be padded.
var dateParts = []struct{ strftime, postgres, padded, alone string }{
	{"%Y", "YYYY", "2006", "2006"}, {"%y", "YY", "06", "06"},
	{"%B", "MONTH", "January", "January"}, {"%b", "MON", "Jan", "Jan"}, {"%m", "MM", "01", "1"},
	{"%d", "DD", "02", "2"}, {"%H", "HH24", "15", "15"}, {"%I", "HH12", "03", "3"},
	{"%M", "MI", "04", "04"}, {"%S", "SS", "05", "05"}, {"%p", "AM", "PM", "PM"},
}

const dateSeparators = " -/.:,T"

func parseDateFormat(format string) (dateLayout, error) {
	var layout strings.Builder
	for rest, separated := format, true; rest != ""; {
		if strings.Contains(dateSeparators, rest[:1]) {
			layout.WriteByte(rest[0])
			rest, separated = rest[1:], true
			continue
		}
		length := 0
		for _, part := range dateParts {
			if strings.HasPrefix(rest, part.strftime) {
				length = len(part.strftime)
			} else if strings.EqualFold(rest[:min(len(rest), len(part.postgres))], part.postgres) {
				length = len(part.postgres)
			} else {
				continue
			}
			if rest = rest[length:]; separated && (rest == "" || strings.Contains(dateSeparators, rest[:1])) {
				layout.WriteString(part.alone)
			} else {
				layout.WriteString(part.padded)
			}
			break
		}
		if separated = false; length == 0 {
			return "", sqlerr.New(sqlerr.InvalidParameterValue, "invalid dateformat %q at %q", format, rest).
				WithHint("Its parts are %%Y, %%y, %%m, %%b, %%B, %%d, %%H, %%I, %%p, %%M and %%S, as in '%%d/%%m/%%Y'.")
		}
	}
	probe := time.Date(2011, 12, 13, 0, 0, 0, 0, time.UTC)
	if back, err := time.Parse(layout.String(), probe.Format(layout.String())); err != nil || !back.Equal(probe) {
		return "", sqlerr.New(sqlerr.InvalidParameterValue, "dateformat %q must have a year, a month and a day", format)
	}
	return dateLayout(layout.String()), nil
}

func (l dateLayout) parse(text []byte) (int64, bool) {
	t, err := time.Parse(string(l), borrow(text))
	return t.UnixMicro(), err == nil && t.Year() > 0 && t.Nanosecond()%1000 == 0
}

// allowsISO is false for the layouts that would read an ISO date as another day.
func (l dateLayout) allowsISO() bool { return !strings.HasPrefix(string(l), "2006-2-") }

func (l dateLayout) parseDate(text []byte) (int64, bool) {
	if days, ok := parseDate(text); ok && l.allowsISO() {
		return days, true
	}
	micros, ok := l.parse(text)
	hasClock := strings.Contains(string(l), "15") || strings.Contains(string(l), "3")
	return micros / types.MicrosPerDay, ok && !hasClock
}

func (l dateLayout) parseTimestamp(text []byte) (int64, bool) {
	micros, ok := parseTimestamp(text)
	if l == "" || ok && l.allowsISO() {
		return micros, ok
	}
	return l.parse(text)
}
