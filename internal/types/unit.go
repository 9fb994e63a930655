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
	Julian
	// ZoneOffset is the seconds, the hours or the minutes by which a zone is ahead of UTC, all of which are zero in a session.
	ZoneOffset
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
	Julian:       {"julian", "j"},
	ZoneOffset:   {"timezone", "timezone_hour", "timezone_minute"},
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

// Of returns a field of a finite date. The unit is a day or more, or one that can only be extracted.
func (u Unit) Of(date int64) int64 {
	c := CivilOf(date)
	switch u {
	case Epoch:
		return date * secondsPerDay
	case Julian:
		return date - JulianEpoch
	case Day:
		return c.Day
	case DayOfWeek:
		return (daysSinceMonday(date) + 1) % 7
	case ISODayOfWeek:
		return daysSinceMonday(date) + 1
	case DayOfYear:
		return date - Civil{Year: c.Year, Month: 1, Day: 1}.Date() + 1
	case Week: // an ISO week belongs to the year of its Thursday
		return (DayOfYear.Of(date-daysSinceMonday(date)+3) + 6) / 7
	case ISOYear:
		return Year.Of(date - daysSinceMonday(date) + 3)
	case Month:
		return c.Month
	case Quarter:
		return (c.Month + 2) / 3
	case Decade:
		decade, _ := FloorDivide(c.Year, 10)
		return decade
	}
	// Years, centuries and millennia count from 1 in both directions.
	n, _ := FloorDivide(c.Year-1, int64(u.Length().Months/12))
	if n >= 0 {
		n++
	}
	return n
}

func daysSinceMonday(date int64) int64 {
	_, days := FloorDivide(date+3, 7)
	return days
}

// Start returns the first day of the day, week, month or longer unit in which a finite date lies.
func (u Unit) Start(date int64) int64 {
	switch u {
	case Day:
		return date
	case Week:
		return date - daysSinceMonday(date)
	case Month:
		return date - CivilOf(date).Day + 1
	}
	c := CivilOf(date)
	months, first := 12*c.Year+c.Month-1, int64(0)
	if u > Decade {
		first = 12 // centuries and millennia start with the year 1
	}
	_, excess := FloorDivide(months-first, int64(u.Length().Months))
	year, month := FloorDivide(months-excess, 12)
	return Civil{Year: year, Month: month + 1, Day: 1}.Date()
}
