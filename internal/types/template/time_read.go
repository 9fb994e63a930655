package template

import (
	"bytes"
	"cmp"
	"math"
	"strings"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// timeReader collects the fields that a text spells.
type timeReader struct {
	input
	// values is zero for a field that has not been seen. Fields that say the same thing share the first's place.
	values [fieldCount]int64
	// spare counts the blanks and separators that were skipped since the last field, less those that the format asked for.
	spare int
	// yearDigits and places are the widths of the patterns for the year and for FF.
	yearDigits, places int

	isFixed, hasMeridiem, isGregorian, isISO, isWest bool
}

// read stops at the end of the text or of the format, whichever comes first.
func (t *Time) read(r *timeReader) error {
	for i := 0; i < len(t.steps) && !r.done(); i++ {
		s := &t.steps[i]
		r.isFixed = r.isFixed || s.field == fixedFormat
		if !r.isFixed && (i == 0 || s.field != literal) {
			r.spare += r.skipSpaces()
		}
		if s.field == literal {
			r.skipLiteral(s)
			continue
		}
		if err := r.field(s); err != nil {
			return err
		}
		if !r.isFixed {
			r.spare = r.skipSpaces()
		}
	}
	return nil
}

func isSeparator(c byte) bool {
	return isSpace(c) || c > ' ' && c < 0x7f && !isLetter(c) && !isDigit(c)
}

// skipLiteral lets a separator match any other or none, and other characters match anything.
func (r *timeReader) skipLiteral(s *step) {
	switch wantsSeparator := !s.quoted && isSeparator(s.name[0]); {
	case r.isFixed, wantsSeparator && isSeparator(r.peek()), !wantsSeparator && r.spare <= 0:
		r.skipCharacter()
	default:
		r.spare--
	}
}

func (r *timeReader) field(s *step) error {
	switch s.field {
	case year, yearWithComma, monthName, romanMonth, month, weekOfYear, weekOfMonth, dayOfYear, dayOfMonth, dayOfWeek:
		r.isGregorian = true
	case isoYear, isoWeek, isoDayOfYear, isoDayOfWeek:
		r.isISO = true
	}
	if r.isGregorian && r.isISO {
		return sqlerr.New(sqlerr.InvalidDatetimeFormat, "invalid combination of date conventions").
			WithHint("Do not mix Gregorian and ISO week date conventions in a formatting template.")
	}
	r.hasMeridiem = r.hasMeridiem || s.field == meridiem || s.field == hour12
	switch s.field {
	case fixedFormat:
		return nil
	case zoneName, zoneOffset:
		return sqlerr.New(sqlerr.FeatureNotSupported, `formatting field "%s" is only supported in to_char`, s.name)
	case meridiem, era, monthName, romanMonth, dayName:
		return r.word(s)
	case zoneHour:
		// The sign may have been taken for a separator.
		if r.isWest = r.accept('-'); !r.isWest && !r.accept('+') && !r.accept(' ') {
			r.isWest = r.spare > 0 && r.text[r.at-1] == '-'
		}
	}
	err := r.number(s)
	for i := 0; s.ordinal && i < len("th"); i++ {
		r.skipCharacter()
	}
	return err
}

// word reads the longest of the field's words that comes next.
func (r *timeReader) word(s *step) error {
	rest, found, length := r.text[r.at:], int64(0), 0
	for i, word := range s.words() {
		word = word[:min(len(word), s.width)]
		if len(word) > length && len(word) <= len(rest) && strings.EqualFold(string(rest[:len(word)]), word) {
			found, length = int64(i), len(word)
		}
	}
	if length == 0 {
		word, _, _ := bytes.Cut(rest, []byte{' '})
		return invalidValue(word, s)
	}
	r.at += length
	switch s.field {
	case dayName:
		return r.set(s, dayOfWeek, found+1)
	case monthName, romanMonth:
		return r.set(s, month, found+1)
	}
	return r.set(s, s.field, found)
}

func invalidValue(text []byte, s *step) error {
	return sqlerr.New(sqlerr.InvalidDatetimeFormat, `invalid value "%s" for "%s"`, strings.ToValidUTF8(string(text), ""), s.name)
}

func (r *timeReader) set(s *step, f field, n int64) error {
	if r.values[f] != 0 && r.values[f] != n {
		return sqlerr.New(sqlerr.InvalidDatetimeFormat, `conflicting values for "%s" field in formatting string`, s.name)
	}
	r.values[f] = n
	return nil
}

// signedInteger reads at most some bytes, and reports whether there was a digit among them. It stops counting past an int's range.
func (in *input) signedInteger(most int) (n int64, ok bool) {
	end := in.at + most
	negative := !in.accept('+') && in.accept('-')
	for ; in.at < end && isDigit(in.peek()); in.at++ {
		n, ok = min(10*n+int64(in.peek()-'0'), math.MaxUint32), true
	}
	if negative {
		return -n, ok
	}
	return n, ok
}

// integer reads as many digits as the pattern is wide, or all that there are if something else comes next.
func (r *timeReader) integer(s *step) (int64, error) {
	r.skipSpaces()
	start, most := r.at, len(r.text)
	isExact := !s.delimited && !s.unpadded && s.field != yearWithComma
	if isExact {
		if most = s.width; len(r.text)-start < most {
			return 0, sqlerr.New(sqlerr.InvalidDatetimeFormat, `source string too short for "%s" formatting field`, s.name)
		}
	}
	n, ok := r.signedInteger(most)
	if ok && s.field == yearWithComma {
		var units int64
		if ok = r.accept(','); ok {
			units, ok = r.signedInteger(len("YYY"))
		}
		n = 1000*n + units
	}
	switch {
	case !ok || isExact && r.at-start < s.width:
		return 0, invalidValue(r.text[start:min(start+s.width, len(r.text))], s)
	case !types.Int.Holds(n):
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, `value for "%s" in source string is out of range`, s.name)
	}
	return n, nil
}

func (r *timeReader) number(s *step) error {
	start := r.at
	n, err := r.integer(s)
	if err != nil {
		return err
	}
	f, length := s.field, r.at-start
	switch f {
	case quarter: // which does not say what day is meant
		return nil
	case hour12:
		f = hour24
	case millisecond:
		n *= types.PowerOfTen(int32(max(s.width-length, 0)))
	case fraction:
		r.places = s.width
		fallthrough
	case microsecond:
		f, n = microsecond, n*types.PowerOfTen(int32(max(types.MaxPrecision-length, 0)))
	case isoDayOfWeek:
		if f, n = dayOfWeek, n+1; n > 7 {
			n = 1
		}
	case year, yearWithComma, isoYear:
		if f, r.yearDigits = year, s.width; s.width < len("YYYY") && length < len("YYYY") {
			n = nearestYear(n)
		}
	}
	return r.set(s, f, n)
}

// nearestYear completes the last digits of a year to the one nearest 2020.
func nearestYear(n int64) int64 {
	switch {
	case n >= 520:
		return 1000 + n
	case n >= 70 && n < 100:
		return 1900 + n
	}
	return 2000 + n
}

// ParseDate reads a date. Any time of day is checked and then ignored.
func (t *Time) ParseDate(text []byte) (int64, error) {
	r := timeReader{input: input{text: text}}
	date, _, err := t.parse(&r)
	if err == nil && !types.Date.Holds(date) {
		return 0, r.outOfRange("date")
	}
	return date, err
}

// ParseTimestamp reads a timestamptz.
func (t *Time) ParseTimestamp(text []byte) (int64, error) {
	r := timeReader{input: input{text: text}}
	date, micros, err := t.parse(&r)
	if err != nil {
		return 0, err
	}
	timestamp, err := types.TimestampAt(date, micros)
	if err != nil || r.places == 0 {
		return timestamp, err
	}
	return types.TimestampTZ.WithPrecision(int32(r.places)).FitMicros(timestamp)
}

// parse returns a date, and the microseconds from its start in UTC.
func (t *Time) parse(r *timeReader) (date, micros int64, err error) {
	if err := t.read(r); err != nil {
		return 0, 0, err
	}
	micros, clockErr := r.clock()
	date, err = r.date()
	return date, micros, cmp.Or(clockErr, err)
}

func (r *timeReader) outOfRange(what string) error {
	return sqlerr.New(sqlerr.DatetimeFieldOverflow, `%s out of range: "%s"`, what, string(r.text))
}

func (r *timeReader) clock() (int64, error) {
	v := &r.values
	hours, minutes, seconds := cmp.Or(v[hour24], v[secondOfDay]/3600), cmp.Or(v[minute], v[secondOfDay]/60%60), cmp.Or(v[second], v[secondOfDay]%60)
	if r.hasMeridiem {
		if hours < 1 || hours > 12 {
			return 0, sqlerr.New(sqlerr.InvalidDatetimeFormat, `hour "%d" is invalid for the 12-hour clock`, hours).
				WithHint("Use the 24-hour clock, or give an hour between 1 and 12.")
		}
		hours = hours%12 + 12*v[meridiem]
	}
	micros := 1000*v[millisecond] + v[microsecond]
	switch {
	case hours|minutes|seconds|micros < 0 || hours > 23 || minutes > 59 || seconds > 59 || micros >= types.MicrosPerSecond:
		return 0, r.outOfRange("date/time field value")
	case v[zoneHour]|v[zoneMinute] < 0 || v[zoneHour] > 15 || v[zoneMinute] > 59:
		return 0, sqlerr.New(sqlerr.InvalidTimeZoneDisplacement, `time zone displacement out of range: "%s"`, string(r.text))
	}
	east := 60*v[zoneHour] + v[zoneMinute]
	if r.isWest {
		east = -east
	}
	return (60*(60*hours+minutes-east)+seconds)*types.MicrosPerSecond + micros, nil
}

// year returns the year as types.Civil counts it, which is 1 BC if none was given.
func (r *timeReader) year() int64 {
	n, hundreds := r.values[year], r.values[century]
	if r.values[era] != 0 {
		n, hundreds = -n, -hundreds
	}
	switch within := cmp.Or(r.values[year]%100, 100); {
	case hundreds == 0 || n != 0 && r.yearDigits > len("YY"):
	case n == 0:
		return 100*(hundreds-min(max(hundreds, 0), 1)) + 1
	case hundreds > 0:
		n = 100*(hundreds-1) + within
	default:
		n = 100*(hundreds+1) - within
	}
	if n < 0 {
		return n + 1
	}
	return n
}

func (r *timeReader) date() (int64, error) {
	v := &r.values
	c := types.Civil{Year: r.year(), Month: 1, Day: 1}
	switch {
	case v[isoWeek] != 0:
		c = types.CivilOf(firstISOMonday(c.Year) + 7*(v[isoWeek]-1) + (cmp.Or(v[dayOfWeek], 2)+5)%7)
	case v[julianDay] != 0:
		c = types.CivilOf(v[julianDay] + types.JulianEpoch)
	}
	c.Month, c.Day = cmp.Or(v[month], c.Month), cmp.Or(firstDayOfWeek(v[weekOfMonth]), v[dayOfMonth], c.Day)
	if day := cmp.Or(firstDayOfWeek(v[weekOfYear]), v[dayOfYear], v[isoDayOfYear]); day != 0 && (c.Month <= 1 || c.Day <= 1) {
		if c.Year == 0 && v[era] == 0 {
			return 0, sqlerr.New(sqlerr.InvalidDatetimeFormat, "cannot calculate day of year without year information")
		}
		if r.isISO {
			return firstISOMonday(c.Year) + day - 1, nil
		}
		counted := types.CivilOf(types.Civil{Year: c.Year, Month: 1, Day: day}.Date())
		if counted.Year != c.Year {
			return 0, r.outOfRange("date/time field value")
		}
		if c.Month <= 1 {
			c.Month = counted.Month
		}
		if c.Day <= 1 {
			c.Day = counted.Day
		}
	}
	if !c.IsValid() {
		return 0, r.outOfRange("date/time field value")
	}
	return c.Date(), nil
}

// firstDayOfWeek returns the day of a month or a year on which a week starts, or zero for no week.
func firstDayOfWeek(week int64) int64 {
	if week == 0 {
		return 0
	}
	return 7*(week-1) + 1
}

// firstISOMonday returns the start of the week that holds 4 January.
func firstISOMonday(year int64) int64 {
	return types.Week.Start(types.Civil{Year: year, Month: 1, Day: 4}.Date())
}
