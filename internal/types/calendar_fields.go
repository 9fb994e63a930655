package types

import (
	"bytes"
	"math"
)

// momentParser collects the fields of a date and time, which may come in many orders.
type momentParser struct {
	scanner
	id          ID
	now         int64
	numbers     [3]dateNumber // the numbers of the date, as written
	numberCount int
	namedMonth  int64
	separator   byte
	nextField   int // how much text was left after the latest separator
	micros      int64
	zone        Zone
	zoneName    []byte

	hasClock, hasZone, hasEra, hasMeridiem bool
	isBC, isPM, yearFirst                  bool
}

type dateNumber struct {
	value  int64
	digits int
}

func (p *momentParser) parse() (date int64, _ fault) {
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
			return 0, fault
		}
	}
	if p.hasMeridiem {
		if p.micros >= 13*MicrosPerHour {
			return 0, badField
		}
		if p.micros %= 12 * MicrosPerHour; p.isPM {
			p.micros += 12 * MicrosPerHour
		}
	}
	if p.id == Time && !p.hasClock {
		return 0, badSyntax
	}
	if p.id == Time && p.numberCount == 0 && p.namedMonth == 0 && p.zone.rules == nil {
		return 0, noFault
	}
	day, fault := p.day()
	if fault != noFault {
		return 0, fault
	}
	return day.Date(), noFault
}

// setDate fills the date's fields from something that names a whole day.
func (p *momentParser) setDate(date int64) fault {
	if p.numberCount > 0 || p.namedMonth != 0 {
		return badSyntax
	}
	c := CivilOf(date)
	if c.Year <= 0 {
		c.Year, p.isBC = 1-c.Year, true
	}
	p.numbers, p.numberCount = [3]dateNumber{{c.Year, len("YYYY")}, {c.Month, 2}, {c.Day, 2}}, 3
	return noFault
}

// expectsClock reports whether digits with no punctuation are a time of day.
func (p *momentParser) expectsClock() bool {
	return p.hasDate() || p.id == Time && p.numberCount == 0 && p.peek(0) != '-' && p.peek(0) != '/'
}

func (p *momentParser) hasDate() bool {
	return p.numberCount == len(p.numbers) || p.numberCount == 2 && p.namedMonth != 0
}

func (p *momentParser) hasOnlyYear() bool {
	return p.numberCount == 1 && p.namedMonth == 0 && p.numbers[0].digits > 2
}

// endDateField takes the punctuation between two fields of a date, which must be the same throughout.
func (p *momentParser) endDateField() fault {
	c := p.peek(0)
	switch {
	case c == ':' && p.separator != 0 && p.hasDate(): // as in a web server's log: 10/Oct/2000:13:55:36
		p.accept(c)
		return noFault
	case c != '-' && c != '/' && c != '.':
		return noFault
	case p.hasDate(), p.separator != 0 && p.separator != c:
		return badSyntax
	}
	p.accept(c)
	p.separator, p.nextField = c, len(p.rest)
	return noFault
}

func (p *momentParser) number() fault {
	inDate := len(p.rest) == p.nextField
	digits := p.digits()
	n := valueOf(digits)
	switch {
	case !inDate && p.accept(':'):
		minute, second := p.digits(), int64(0)
		if p.accept(':') {
			second = valueOf(p.digits())
		} else if p.peek(0) == '.' {
			return p.clock(0, n, valueOf(minute))
		}
		return p.clock(n, valueOf(minute), second)
	case p.expectsClock() && len(digits) == len("HHMMSS"):
		return p.clock(n/10000, n/100%100, n%100)
	case p.expectsClock() && len(digits) == len("HHMM"):
		return p.clock(n/100, n%100, 0)
	case p.hasDate():
		return badSyntax
	case p.hasOnlyYear() && len(digits) == len("DDD") && 1 <= n && n <= 366 && p.peek(0) != '-':
		p.numberCount = 0
		return p.setDate(Civil{p.numbers[0].value, 1, n}.Date())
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

var shortDayNames = []string{"sun", "mon", "tue", "tues", "wed", "weds", "thu", "thur", "thurs", "fri", "sat"}

func (p *momentParser) word() fault {
	start := p.rest
	word := p.while(isLetter)
	switch {
	case isAnyOf(word, "t") && (p.hasDate() || p.id == Time) && isDigit(p.peek(0)), isAnyOf(word, "at", "on"), isAnyOf(word, DayNames...), isAnyOf(word, shortDayNames...):
		return noFault
	case isAnyOf(word, "am", "pm"):
		p.isPM = isAnyOf(word, "pm")
		return once(&p.hasMeridiem)
	case isAnyOf(word, "ad", "bc"):
		p.isBC = isAnyOf(word, "bc")
		return once(&p.hasEra)
	case isAnyOf(word, "j") && isDigit(p.peek(0)):
		return p.setDate(min(valueOf(p.digits()), math.MaxInt32) + JulianEpoch)
	case isAnyOf(word, "allballs"):
		return once(&p.hasClock)
	case isAnyOf(word, "now"):
		_, p.micros = FloorDivide(p.now, MicrosPerDay)
		return max(p.relativeDay(0), once(&p.hasClock), once(&p.hasZone))
	case isAnyOf(word, "yesterday"):
		return p.relativeDay(-1)
	case isAnyOf(word, "today"):
		return p.relativeDay(0)
	case isAnyOf(word, "tomorrow"):
		return p.relativeDay(1)
	}
	for i, name := range MonthNames {
		if p.namedMonth == 0 && !p.hasDate() && (isAnyOf(word, name, name[:3]) || name == "september" && isAnyOf(word, "sept")) {
			p.namedMonth = int64(i + 1)
			return p.endDateField()
		}
	}
	if c := p.peek(0); c == '/' || c == '_' || c == '+' || c == '-' || isDigit(c) {
		p.while(func(c byte) bool { return !isSpace(c) })
	}
	return p.namedZone(start[:len(start)-len(p.rest)])
}

func (p *momentParser) namedZone(name []byte) fault {
	var found bool
	switch p.zone, found = findZone(name); {
	case found:
		return once(&p.hasZone)
	case p.hasDate() && bytes.ContainsAny(name, "/_"):
		p.zoneName = name
		return badZoneName
	}
	return badSyntax
}

// relativeDay sets the date to some days from the current one.
func (p *momentParser) relativeDay(days int64) fault {
	if p.now == NoClock {
		return needsClock
	}
	return p.setDate(TimestampToDate(p.now) + days)
}

// offset reads a zone's distance from UTC: ±HH, ±HHMM, ±HH:MM or ±HH:MM:SS.
func (p *momentParser) offset() fault {
	east := signOf(p.sign())
	p.while(isSpace)
	digits := p.digits()
	hour, isRunTogether := valueOf(digits), len(digits) > 2 && p.peek(0) != ':'
	minute, second := p.minutesAndSeconds()
	if isRunTogether {
		hour, minute = hour/100, hour%100
	}
	p.zone = FixedZone(east * (3600*hour + 60*minute + second))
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
