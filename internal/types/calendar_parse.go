package types

import (
	"math"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// ParseDate reads a date. A time of day and a zone are checked and then ignored.
func ParseDate(text []byte) (int64, error) {
	date, _, err := parseMoment(text, "date")
	return date, err
}

// ParseTimestamp reads a timestamp. As in PostgreSQL, a zone is checked and then ignored.
func ParseTimestamp(text []byte) (int64, error) {
	date, micros, err := parseMoment(text, "timestamp")
	switch {
	case err != nil:
		return 0, err
	case !Date.Holds(date):
		return DateToTimestamp(date)
	}
	timestamp, err := TimestampAt(date, micros)
	if err != nil {
		return 0, momentOutOfRange("timestamp", text)
	}
	return timestamp, nil
}

// parseMoment returns a date, which may be infinite, and a time of day.
func parseMoment(text []byte, typeName string) (date, micros int64, err error) {
	if date, micros, ok := parsePlainMoment(text); ok {
		return date, micros, nil
	}
	p := momentParser{scanner: scanner{trimSpace(text)}}
	switch {
	case isAnyOf(p.rest, "infinity", "+infinity"):
		return DateInfinity, 0, nil
	case isAnyOf(p.rest, "-infinity"):
		return DateNegativeInfinity, 0, nil
	case isAnyOf(p.rest, "epoch"):
		return 0, 0, nil
	case isAnyOf(p.rest, "now", "today", "tomorrow", "yesterday"):
		return 0, 0, sqlerr.Unsupported(`the ` + typeName + ` "` + string(p.rest) + `"`)
	}
	day, fault := p.parse()
	switch {
	case fault == badSyntax:
		return 0, 0, invalidSyntax(sqlerr.InvalidDatetimeFormat, typeName, text)
	case fault == badField:
		return 0, 0, momentOutOfRange("date/time field value", text)
	case fault == badZone:
		return 0, 0, sqlerr.New(sqlerr.InvalidTimeZoneDisplacement, `time zone displacement out of range: "%s"`, string(text))
	case !Date.Holds(day.Date()):
		return 0, 0, momentOutOfRange(typeName, text)
	}
	return day.Date(), p.micros, nil
}

func momentOutOfRange(what string, text []byte) error {
	return sqlerr.New(sqlerr.DatetimeFieldOverflow, `%s out of range: "%s"`, what, string(text))
}

// parsePlainMoment reads a valid YYYY-MM-DD, with or without HH:MM:SS and up to six places.
func parsePlainMoment(text []byte) (date, micros int64, ok bool) {
	const dateEnd, clockEnd = len("YYYY-MM-DD"), len("YYYY-MM-DD HH:MM:SS")
	if len(text) < dateEnd || text[4] != '-' || text[7] != '-' {
		return 0, 0, false
	}
	day := Civil{100*twoDigits(text) + twoDigits(text[2:]), twoDigits(text[5:]), twoDigits(text[8:])}
	if day.Year < 1 || !day.IsValid() {
		return 0, 0, false
	}
	if len(text) == dateEnd {
		return day.Date(), 0, true
	}
	if len(text) < clockEnd || text[dateEnd] != ' ' && text[dateEnd] != 'T' || text[13] != ':' || text[16] != ':' {
		return 0, 0, false
	}
	hour, minute, second := twoDigits(text[11:]), twoDigits(text[14:]), twoDigits(text[17:])
	s := scanner{text[clockEnd:]}
	micros = clockMicros(hour, minute, second, s.fraction())
	return day.Date(), micros, s.done() && hour|minute|second >= 0 && hour < 24 && minute < 60 && second < 60
}

// twoDigits returns a large negative number for anything else.
func twoDigits(text []byte) int64 {
	if !isDigit(text[0]) || !isDigit(text[1]) {
		return math.MinInt32
	}
	return int64(text[0]-'0')*10 + int64(text[1]-'0')
}

func clockMicros(hour, minute, second int64, fraction float64) int64 {
	return hour*MicrosPerHour + minute*MicrosPerMinute + second*MicrosPerSecond + int64(math.RoundToEven(fraction*MicrosPerSecond))
}

// fault is why the text of a date, timestamp or interval was refused.
type fault uint8

const (
	noFault fault = iota
	badSyntax
	badField
	badZone
)

// momentParser collects the fields of a date and time, which may come in many orders.
type momentParser struct {
	scanner
	numbers     [3]dateNumber // the numbers of the date, as written
	numberCount int
	namedMonth  int64
	separator   byte
	micros      int64

	hasClock, hasZone, hasEra, hasMeridiem bool
	isBC, isPM, yearFirst                  bool
}

type dateNumber struct {
	value  int64
	digits int
}

func (p *momentParser) parse() (Civil, fault) {
	for !p.done() {
		fault := noFault
		switch c := p.peek(0); {
		case isSpace(c) || c == ',':
			p.accept(c)
		case isDigit(c):
			fault = p.number()
		case isLetter(c):
			fault = p.word()
		case c == '+' || c == '-':
			fault = p.offset()
		default:
			fault = badSyntax
		}
		if fault != noFault {
			return Civil{}, fault
		}
	}
	if p.hasMeridiem {
		if p.micros >= 13*MicrosPerHour {
			return Civil{}, badField
		}
		if p.micros %= 12 * MicrosPerHour; p.isPM {
			p.micros += 12 * MicrosPerHour
		}
	}
	return p.day()
}

func (p *momentParser) hasDate() bool {
	return p.numberCount == len(p.numbers) || p.numberCount == 2 && p.namedMonth != 0
}

// endDateField takes the punctuation between two fields of a date, which must be the same throughout.
func (p *momentParser) endDateField() fault {
	c := p.peek(0)
	switch {
	case c != '-' && c != '/' && c != '.':
		return noFault
	case p.hasDate(), p.separator != 0 && p.separator != c:
		return badSyntax
	}
	p.separator = c
	p.accept(c)
	return noFault
}

func (p *momentParser) number() fault {
	digits := p.digits()
	n := valueOf(digits)
	switch {
	case p.accept(':'):
		minute, second := p.digits(), int64(0)
		if p.accept(':') {
			second = valueOf(p.digits())
		} else if p.peek(0) == '.' {
			return p.clock(0, n, valueOf(minute))
		}
		return p.clock(n, valueOf(minute), second)
	case p.hasDate() && len(digits) == len("HHMMSS"):
		return p.clock(n/10000, n/100%100, n%100)
	case p.hasDate() && len(digits) == len("HHMM"):
		return p.clock(n/100, n%100, 0)
	case p.hasDate():
		return badSyntax
	case p.numberCount == 0 && p.namedMonth == 0 && len(digits) >= len("YYMMDD") && p.peek(0) != '-':
		p.numbers, p.numberCount = [3]dateNumber{{n / 10000, len(digits) - 4}, {n / 100 % 100, 2}, {n % 100, 2}}, 3
		p.yearFirst = true
	default:
		p.numbers[p.numberCount] = dateNumber{n, len(digits)}
		p.numberCount++
		return p.endDateField()
	}
	return noFault
}

func (p *momentParser) clock(hour, minute, second int64) fault {
	p.micros = clockMicros(hour, minute, second, p.fraction())
	if hour > 24 || minute > 59 || second > 60 || p.micros > MicrosPerDay {
		return badField
	}
	return once(&p.hasClock)
}

// once notes that a field was seen, and refuses a second one.
func once(seen *bool) fault {
	if *seen {
		return badSyntax
	}
	*seen = true
	return noFault
}

var (
	monthNames = []string{"january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december"}
	dayNames   = []string{
		"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday",
		"sun", "mon", "tue", "tues", "wed", "weds", "thu", "thur", "thurs", "fri", "sat",
	}
	zoneNames = []string{
		"z", "zulu", "ut", "utc", "gmt", "est", "edt", "cst", "cdt", "mst", "mdt", "pst", "pdt", "akst", "akdt", "hst", "ast", "adt",
		"nst", "ndt", "brt", "art", "wet", "bst", "cet", "cest", "met", "mest", "eet", "eest", "msk", "wat", "eat", "sast", "ist",
		"pkt", "sgt", "hkt", "jst", "kst", "awst", "acst", "acdt", "aest", "aedt", "nzst", "nzdt",
	}
	zoneAreas = []string{"africa", "america", "antarctica", "arctic", "asia", "atlantic", "australia", "canada", "etc", "europe", "indian", "pacific", "us"}
)

func (p *momentParser) word() fault {
	word := p.while(isLetter)
	switch {
	case isAnyOf(word, "t") && p.hasDate() && isDigit(p.peek(0)), isAnyOf(word, "at", "on"), isAnyOf(word, dayNames...):
		return noFault
	case isAnyOf(word, "am", "pm"):
		p.isPM = isAnyOf(word, "pm")
		return once(&p.hasMeridiem)
	case isAnyOf(word, "ad", "bc"):
		p.isBC = isAnyOf(word, "bc")
		return once(&p.hasEra)
	case isAnyOf(word, zoneAreas...) && p.accept('/'):
		p.while(func(c byte) bool { return !isSpace(c) })
		return once(&p.hasZone)
	case isAnyOf(word, zoneNames...):
		if p.peek(0) == '+' || p.peek(0) == '-' {
			return p.offset()
		}
		return once(&p.hasZone)
	}
	for i, name := range monthNames {
		if p.namedMonth == 0 && !p.hasDate() && (isAnyOf(word, name, name[:3]) || name == "september" && isAnyOf(word, "sept")) {
			p.namedMonth = int64(i + 1)
			return p.endDateField()
		}
	}
	return badSyntax
}

// offset reads a zone's distance from UTC: ±HH, ±HHMM, ±HH:MM or ±HH:MM:SS.
func (p *momentParser) offset() fault {
	p.sign()
	p.while(isSpace)
	digits := p.digits()
	hour, minute, second := valueOf(digits), int64(0), int64(0)
	if p.accept(':') {
		if minute = valueOf(p.digits()); p.accept(':') {
			second = valueOf(p.digits())
		}
	} else if len(digits) > 2 {
		hour, minute = hour/100, hour%100
	}
	switch {
	case len(digits) == 0:
		return badSyntax
	case hour > 15 || minute > 59 || second > 59:
		return badZone
	}
	return once(&p.hasZone)
}

// day puts the date's fields in order. Unless a long year leads, that is month, day, year.
func (p *momentParser) day() (Civil, fault) {
	if !p.hasDate() {
		return Civil{}, badSyntax
	}
	year, month, day := p.numbers[2], p.numbers[0].value, p.numbers[1].value
	switch yearFirst := p.yearFirst || p.numbers[0].digits > 2; {
	case p.namedMonth != 0 && yearFirst:
		year, month = p.numbers[0], p.namedMonth
	case p.namedMonth != 0:
		year, month, day = p.numbers[1], p.namedMonth, p.numbers[0].value
	case yearFirst && p.numbers[1].digits > 2:
		return Civil{}, badSyntax
	case yearFirst:
		year, month, day = p.numbers[0], p.numbers[1].value, p.numbers[2].value
	}
	c := Civil{year.value, month, day}
	switch {
	case year.digits <= 2 && !p.isBC:
		c.Year = 1970 + (c.Year+30)%100
	case c.Year == 0 || c.Year > math.MaxInt32:
		return c, badField
	case p.isBC:
		c.Year = 1 - c.Year
	}
	if !c.IsValid() {
		return c, badField
	}
	return c, noFault
}
