package template

import (
	"strings"

	"github.com/tenondb/tenon/internal/types"
)

// field is the part of a date or a time that a pattern stands for.
type field uint8

const (
	literal field = iota
	fixedFormat
	meridiem
	era
	monthName
	romanMonth
	dayName
	zoneName
	zoneOffset
	zoneHour

	// The rest are written as digits alone.
	zoneMinute
	hour12
	hour24
	minute
	second
	secondOfDay
	millisecond
	microsecond
	fraction
	century
	year
	yearWithComma
	quarter
	month
	weekOfYear
	weekOfMonth
	dayOfYear
	dayOfMonth
	dayOfWeek
	julianDay
	isoYear
	isoWeek
	isoDayOfYear
	isoDayOfWeek
	fieldCount
)

// pattern is a keyword of a format. Its width is in digits, or for a name in letters.
type pattern struct {
	name  string
	field field
	width int
}

// patterns has each keyword before any that is a prefix of it.
var patterns = []pattern{
	{"HH24", hour24, 2}, {"HH12", hour12, 2}, {"HH", hour12, 2}, {"MI", minute, 2},
	{"SSSSS", secondOfDay, 5}, {"SSSS", secondOfDay, 4}, {"SS", second, 2}, {"MS", millisecond, 3}, {"US", microsecond, 6},
	{"FF1", fraction, 1}, {"FF2", fraction, 2}, {"FF3", fraction, 3}, {"FF4", fraction, 4}, {"FF5", fraction, 5}, {"FF6", fraction, 6},
	{"AM", meridiem, 2}, {"PM", meridiem, 2}, {"A.M.", meridiem, 4}, {"P.M.", meridiem, 4},
	{"AD", era, 2}, {"BC", era, 2}, {"A.D.", era, 4}, {"B.C.", era, 4},
	{"CC", century, 2}, {"Y,YYY", yearWithComma, 5}, {"YYYY", year, 4}, {"YYY", year, 3}, {"YY", year, 2}, {"Y", year, 1},
	{"Q", quarter, 1}, {"MONTH", monthName, 9}, {"MON", monthName, 3}, {"MM", month, 2}, {"RM", romanMonth, 4},
	{"WW", weekOfYear, 2}, {"W", weekOfMonth, 1},
	{"DAY", dayName, 9}, {"DY", dayName, 3}, {"DDD", dayOfYear, 3}, {"DD", dayOfMonth, 2}, {"D", dayOfWeek, 1}, {"J", julianDay, 1},
	{"IDDD", isoDayOfYear, 3}, {"ID", isoDayOfWeek, 1}, {"IW", isoWeek, 2},
	{"IYYY", isoYear, 4}, {"IYY", isoYear, 3}, {"IY", isoYear, 2}, {"I", isoYear, 1},
	{"TZH", zoneHour, 2}, {"TZM", zoneMinute, 2}, {"TZ", zoneName, 0}, {"OF", zoneOffset, 2}, {"FX", fixedFormat, 0},
}

// step is a pattern as it was written, with its modifiers; or a literal character, which is then its name.
type step struct {
	pattern
	letters letterCase
	// unpadded is the prefix FM, translated is TM, and ordinal is the suffix TH.
	unpadded, translated, ordinal bool
	ordinalLetters                letterCase
	quoted                        bool
	// delimited says that no digit comes next, so that reading may take any number of them.
	delimited bool
}

// Time is the format of a date, a timestamp or an interval.
type Time struct{ steps []step }

// CompileTime never fails: whatever is not a pattern stands for itself.
func CompileTime(format string) *Time {
	var steps []step
	for format != "" {
		var s step
		if format, s.unpadded = cutWord(format, "FM"); !s.unpadded {
			format, s.translated = cutWord(format, "TM")
		}
		if rest, found := s.cutPattern(format); found {
			steps, format = append(steps, s), rest
		} else if format != "" {
			var text string
			text, format, s.quoted = cutLiteral(format)
			for character := range strings.SplitSeq(text, "") {
				steps = append(steps, step{pattern: pattern{name: character}, quoted: s.quoted})
			}
		}
	}
	for i := range steps {
		steps[i].delimited = steps[i].ordinal || i+1 == len(steps) || !steps[i+1].startsWithDigit()
	}
	return &Time{steps}
}

func (s *step) cutPattern(format string) (rest string, found bool) {
	for _, p := range patterns {
		rest, found = cutWord(format, p.name)
		if !found && (p.field == monthName || p.field == dayName) {
			rest, found = strings.CutPrefix(format, string(capitalized.append(nil, p.name)))
		}
		if !found {
			continue
		}
		s.pattern, s.letters = p, caseOf(format[:len(p.name)])
		s.name = format[:len(p.name)]
		if after, ordinal := cutWord(rest, "TH"); ordinal {
			s.ordinal, s.ordinalLetters = true, caseOf(rest[:1])
			return after, true
		}
		return strings.TrimPrefix(rest, "SP"), true
	}
	return format, false
}

func (s *step) startsWithDigit() bool {
	return s.field >= zoneMinute || s.field == literal && isDigit(s.name[0])
}

// words returns what a field that is written in letters can be, in the order of its values.
func (p pattern) words() []string {
	hasPoints := p.width == len("A.M.")
	switch {
	case p.field == meridiem && hasPoints:
		return dottedMeridiems
	case p.field == meridiem:
		return meridiems
	case p.field == era && hasPoints:
		return dottedEras
	case p.field == era:
		return eras
	case p.field == romanMonth:
		return romanMonths
	case p.field == monthName:
		return types.MonthNames
	}
	return types.DayNames
}

var (
	meridiems, dottedMeridiems = []string{"am", "pm"}, []string{"a.m.", "p.m."}
	eras, dottedEras           = []string{"ad", "bc"}, []string{"a.d.", "b.c."}

	romanMonths = strings.Fields("i ii iii iv v vi vii viii ix x xi xii")
)
