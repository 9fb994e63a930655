package types

// Unit is a field of a date, timestamp or interval.
type Unit uint8

// The units up to Millennium are lengths of time, in ascending order. The rest can only be extracted.
const (
	NoUnit Unit = iota
	Microsecond
	Millisecond
	Second
	Minute
	Hour
	Day
	Week
	Month
	Quarter
	Year
	Decade
	Century
	Millennium
	Epoch
	DayOfWeek
	ISODayOfWeek
	DayOfYear
	ISOYear
)

var unitNames = [...][]string{
	Microsecond:  {"microsecond", "microseconds", "us", "usec", "usecs", "usecond", "useconds"},
	Millisecond:  {"millisecond", "milliseconds", "ms", "msec", "msecs", "msecond", "mseconds"},
	Second:       {"second", "seconds", "s", "sec", "secs"},
	Minute:       {"minute", "minutes", "m", "min", "mins"},
	Hour:         {"hour", "hours", "h", "hr", "hrs"},
	Day:          {"day", "days", "d"},
	Week:         {"week", "weeks", "w"},
	Month:        {"month", "months", "mon", "mons"},
	Quarter:      {"quarter", "qtr"},
	Year:         {"year", "years", "y", "yr", "yrs"},
	Decade:       {"decade", "decades", "dec", "decs"},
	Century:      {"century", "centuries", "c", "cent"},
	Millennium:   {"millennium", "millennia", "millenniums", "mil", "mils"},
	Epoch:        {"epoch"},
	DayOfWeek:    {"dow"},
	ISODayOfWeek: {"isodow"},
	DayOfYear:    {"doy"},
	ISOYear:      {"isoyear"},
}

// UnitNamed returns the unit that a word names, in any case, or NoUnit.
func UnitNamed(word []byte) Unit {
	for unit, names := range unitNames {
		if isAnyOf(word, names...) {
			return Unit(unit)
		}
	}
	return NoUnit
}

var unitLengths = [len(unitNames)]Duration{
	Microsecond: {Micros: 1}, Millisecond: {Micros: 1000}, Second: {Micros: MicrosPerSecond},
	Minute: {Micros: MicrosPerMinute}, Hour: {Micros: MicrosPerHour}, Day: {Days: 1}, Week: {Days: 7},
	Month: {Months: 1}, Quarter: {Months: 3}, Year: {Months: 12}, Decade: {Months: 120}, Century: {Months: 1200}, Millennium: {Months: 12000},
}

// Length returns one of the unit, in which a single field is set; or zero if the unit is not a length of time.
func (u Unit) Length() Duration { return unitLengths[u] }
