package types

import (
	"math"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// ParseInterval reads an interval: quantities with units, Y-M, H:M:S and "ago", or ISO 8601's form with designators.
func ParseInterval(text []byte) (Duration, error) { return parseIntervalAs(text, Interval.Type()) }

// parseIntervalAs reads a final bare number as the last of the type's fields.
func parseIntervalAs(text []byte, t Type) (Duration, error) {
	p := intervalParser{scanner: scanner{trimSpace(text)}}
	p.first, p.last = t.fields()
	if p.accept('P') {
		p.parseISO()
	} else {
		p.parseWords()
	}
	switch {
	case p.fault == badSyntax, p.fault == noFault && p.seen == 0:
		return Duration{}, invalidSyntax(sqlerr.InvalidDatetimeFormat, "interval", text)
	case p.fault == badField:
		return Duration{}, sqlerr.New(sqlerr.IntervalFieldOverflow, `interval field value out of range: "%s"`, string(text))
	}
	d, err := NewDuration(p.months, p.days, p.micros)
	if err != nil {
		return d, err
	}
	return d.Fit(t)
}

// intervalParser sums the fields of an interval, and stops at the first fault.
type intervalParser struct {
	scanner
	first, last  Unit // the fields of the type
	months, days int64
	micros       Int128
	seen         uint32 // a bit for each Unit
	fault        fault
}

// quantity is a number whose two parts have the same sign.
type quantity struct {
	whole    int64
	fraction float64
}

func (p *intervalParser) require(condition bool, otherwise fault) {
	if !condition && p.fault == noFault {
		p.fault = otherwise
	}
}

func (p *intervalParser) more() bool { return !p.done() && p.fault == noFault }

func (p *intervalParser) quantity(sign int64) quantity {
	p.require(isDigit(p.peek(0)) || p.peek(0) == '.' && isDigit(p.peek(1)), badSyntax)
	whole := valueOf(p.digits())
	p.require(whole < math.MaxInt64, badField)
	return quantity{sign * whole, float64(sign) * p.fraction()}
}

func (p *intervalParser) skipBlanks() {
	p.while(func(c byte) bool { return isSpace(c) || c == ',' || c == '@' })
}

func (p *intervalParser) parseWords() {
	for p.skipBlanks(); p.more(); p.skipBlanks() {
		if isAnyOf(p.rest, "ago") {
			p.months, p.days, p.micros = -p.months, -p.days, p.micros.Neg()
			return
		}
		sign := signOf(p.sign())
		p.while(isSpace)
		n := p.quantity(sign)
		switch {
		case n.fraction == 0 && p.accept(':'):
			p.clock(n, sign)
		case n.fraction == 0 && p.accept('-'):
			months := p.quantity(sign)
			p.require(p.peek(0) != '-', badSyntax)
			p.require(sign*months.whole < 12, badField)
			p.add(n, Year)
			p.add(months, Month)
		default:
			p.add(n, p.unit())
		}
	}
}

// unit reads the unit of a quantity. One with none counts days before a clock time, and the last field at the end.
func (p *intervalParser) unit() Unit {
	p.skipBlanks()
	if p.done() {
		return max(p.last, Second)
	}
	if word := p.while(isLetter); len(word) > 0 {
		return UnitNamed(word)
	}
	ahead := p.scanner
	ahead.sign()
	ahead.digits()
	ahead.while(isSpace)
	if ahead.accept(':') || ahead.done() && p.last == Hour || UnitNamed(ahead.while(isLetter)) == Hour {
		return Day
	}
	return NoUnit
}

// clock reads the rest of H:M, H:M:S or M:S.fraction.
func (p *intervalParser) clock(first quantity, sign int64) {
	hours, minutes, seconds := first, p.quantity(sign), quantity{}
	if minutes.fraction != 0 || p.first == Minute && p.last == Second && p.peek(0) != ':' {
		hours, minutes, seconds = quantity{}, first, minutes
	} else if p.accept(':') {
		seconds = p.quantity(sign)
	}
	p.require(sign*minutes.whole < 60 && sign*seconds.whole <= 60, badField)
	p.add(hours, Hour)
	p.add(minutes, Minute)
	p.add(seconds, Second)
}

var (
	dateDesignators = map[byte]Unit{'Y': Year, 'M': Month, 'W': Week, 'D': Day}
	timeDesignators = map[byte]Unit{'H': Hour, 'M': Minute, 'S': Second}
)

func (p *intervalParser) parseISO() {
	designators := dateDesignators
	for p.more() {
		if p.accept('T') {
			designators = timeDesignators
			continue
		}
		n := p.quantity(signOf(p.accept('-')))
		p.add(n, designators[p.peek(0)])
		p.accept(p.peek(0))
	}
}

// add counts a quantity of a unit. A fraction of a year or more is rounded to months; smaller ones spill downward.
func (p *intervalParser) add(n quantity, unit Unit) {
	length := unit.Length()
	p.require(length != Duration{} && unit != Quarter && p.seen&(1<<unit) == 0, badSyntax)
	p.require(length.Micros != 0 || Int.Holds(n.whole), badField)
	p.seen |= 1 << unit
	p.months += n.whole * int64(length.Months)
	spilledDays := n.fraction * float64(length.Days)
	if unit == Month {
		spilledDays = n.fraction * DaysPerMonth
	} else {
		p.months += int64(math.RoundToEven(n.fraction * float64(length.Months)))
	}
	wholeDays, dayFraction := math.Modf(spilledDays)
	p.days += n.whole*int64(length.Days) + int64(wholeDays)
	spilledMicros, rest := math.Modf(n.fraction*float64(length.Micros) + dayFraction*MicrosPerDay)
	p.micros = p.micros.Add(Product(n.whole, length.Micros)).Add(NewInt128(int64(spilledMicros + math.RoundToEven(rest))))
	_, fits := p.micros.Int64()
	p.require(fits && Int.Holds(p.days), badField)
}
