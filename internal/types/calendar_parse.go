package types

import (
	"bytes"
	"math"
	"strings"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// ParseDate reads a date. A time of day and a zone are checked and then ignored.
func ParseDate(text []byte) (int64, error) { return ParseMoment(text, Date) }

// ParseTimestamp reads a timestamp. As in PostgreSQL, a zone is checked and then ignored.
func ParseTimestamp(text []byte) (int64, error) { return ParseMoment(text, Timestamp) }

// ParseMoment reads a date, time, timestamp or timestamptz. What the type does not hold is checked and then ignored.
func ParseMoment(text []byte, id ID) (int64, error) { return parseMoment(text, id, NoClock) }

// NoClock stands for the current time where text has no statement to take it from.
const NoClock = TimestampNegativeInfinity

var momentNames = map[ID]string{Date: "date", Time: "time", Timestamp: "timestamp", TimestampTZ: "timestamp with time zone"}

func parseMoment(text []byte, id ID, now int64) (int64, error) {
	if date, micros, ok := parsePlainMoment(text); ok && id != Time {
		if id == Date {
			return date, nil
		}
		return date*MicrosPerDay + micros, nil
	}
	p := momentParser{scanner: scanner{trimSpace(text)}, id: id, now: now}
	if date, ok := namedDate(p.rest); ok && id != Time {
		if id == Date {
			return date, nil
		}
		return DateToTimestamp(date)
	}
	date, fault := p.parse()
	switch {
	case fault != noFault:
		return 0, p.failure(fault, text)
	case id == Time:
		return p.micros, nil
	case !Date.Holds(date):
		return 0, momentOutOfRange(strings.Fields(momentNames[id])[0], text)
	case id == Date:
		return date, nil
	case id == Timestamp:
		p.zone = Zone{}
	}
	timestamp, err := p.zone.InstantAt(date, p.micros)
	if err != nil {
		return 0, momentOutOfRange("timestamp", text)
	}
	return timestamp, nil
}

func namedDate(text []byte) (date int64, ok bool) {
	switch {
	case isAnyOf(text, "infinity", "+infinity"):
		return DateInfinity, true
	case isAnyOf(text, "-infinity"):
		return DateNegativeInfinity, true
	}
	return 0, isAnyOf(text, "epoch")
}

func (p *momentParser) failure(fault fault, text []byte) error {
	switch fault {
	case badField:
		return momentOutOfRange("date/time field value", text)
	case badZone:
		return sqlerr.New(sqlerr.InvalidTimeZoneDisplacement, `time zone displacement out of range: "%s"`, string(text))
	case badZoneName:
		return unknownZone(bytes.ToLower(p.zoneName))
	case needsClock:
		return sqlerr.Unsupported(`the ` + momentNames[p.id] + ` "` + string(text) + `" other than as a literal`)
	}
	return invalidSyntax(sqlerr.InvalidDatetimeFormat, momentNames[p.id], text)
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
	badZoneName
	needsClock
)
