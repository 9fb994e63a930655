package types

import (
	"math"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // zones work on machines with no database of them

	"github.com/tenondb/tenon/internal/sqlerr"
)

// Zone is a time zone. The zero Zone is UTC. It remembers the last rule that it looked up, so each goroutine needs a copy.
type Zone struct {
	// rules is nil if the offset never changes.
	rules *time.Location
	// offset is the seconds east of Greenwich, which hold between two Unix times.
	offset, from, until int64
}

const secondsPerDay = MicrosPerDay / MicrosPerSecond

// FixedZone returns the zone that is always some seconds east of Greenwich.
func FixedZone(seconds int64) Zone { return Zone{offset: seconds} }

// ZoneNamed returns the zone of an abbreviation, a name in the IANA database, or a POSIX offset such as UTC+3,
// which counts westward. Case does not matter.
func ZoneNamed(name []byte) (Zone, error) {
	if zone, ok := findZone(name); ok {
		return zone, nil
	}
	return Zone{}, unknownZone(name)
}

// ZoneOrOffset is ZoneNamed, but reads a bare offset such as +05:30 as ISO 8601 does, eastward.
func ZoneOrOffset(name []byte) (Zone, error) {
	p := momentParser{scanner: scanner{name}}
	if isDigit(p.peek(0)) {
		return Zone{}, sqlerr.New(sqlerr.InvalidParameterValue, `invalid input syntax for type numeric time zone: "%s"`, string(name))
	}
	if c := p.peek(0); c != '+' && c != '-' {
		return ZoneNamed(name)
	}
	if p.offset() != noFault || !p.done() {
		return Zone{}, sqlerr.New(sqlerr.InvalidParameterValue, `numeric time zone "%s" out of range`, string(name))
	}
	return p.zone, nil
}

func unknownZone(name []byte) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, `time zone "%s" not recognized`, string(name))
}

func (z *Zone) offsetAt(second int64) int64 {
	if z.rules == nil || z.from <= second && second < z.until {
		return z.offset
	}
	at := time.Unix(second, 0).In(z.rules)
	_, offset := at.Zone()
	z.offset, z.from, z.until = int64(offset), math.MinInt64, math.MaxInt64
	from, until := at.ZoneBounds()
	if !from.IsZero() {
		z.from = from.Unix()
	}
	if !until.IsZero() {
		z.until = until.Unix()
	}
	return z.offset
}

// Local returns what the zone's clocks show at an instant.
func (z *Zone) Local(instant int64) (int64, error) {
	if !Timestamp.Holds(instant) {
		return instant, nil
	}
	second, _ := FloorDivide(instant, MicrosPerSecond)
	return Timestamp.Narrow(NewInt128(instant).Add(Product(z.offsetAt(second), MicrosPerSecond)))
}

// Instant returns when the zone's clocks show a timestamp. One that they skip is read with the offset from before
// the change, and one that they show twice with the offset from after it.
func (z *Zone) Instant(local int64) (int64, error) {
	if !Timestamp.Holds(local) {
		return local, nil
	}
	return z.InstantAt(FloorDivide(local, MicrosPerDay))
}

// InstantAt is Instant for a finite date and a time of day, which together may lie just outside a timestamp's range.
func (z *Zone) InstantAt(date, micros int64) (int64, error) {
	second := date*secondsPerDay + micros/MicrosPerSecond
	offset := z.offsetAt(second - secondsPerDay)
	if after := z.offsetAt(second + secondsPerDay); after != offset && z.offsetAt(second-after) == after {
		offset = after
	}
	return Timestamp.Narrow(Product(date*secondsPerDay-offset, MicrosPerSecond).Add(NewInt128(micros)))
}

func findZone(name []byte) (Zone, bool) {
	var buffer [40]byte
	if len(name) > len(buffer) {
		return Zone{}, false
	}
	lower := buffer[:len(name)]
	for i, c := range name {
		if lower[i] = c; isLetter(c) {
			lower[i] |= 0x20
		}
	}
	if minutes, ok := zoneAbbreviations[string(lower)]; ok {
		return FixedZone(60 * minutes), true
	}
	if zone, ok := posixZone(lower); ok {
		return zone, true
	}
	rules := zoneRules(lower)
	return Zone{rules: rules}, rules != nil
}

// posixZone reads any letters, and then hours[:minutes[:seconds]] west of Greenwich.
func posixZone(name []byte) (Zone, bool) {
	const hoursPerWeek = 7 * 24
	s := scanner{name}
	s.while(isLetter)
	east := signOf(!s.sign())
	digits := s.digits()
	minute, second := s.minutesAndSeconds()
	hour := valueOf(digits)
	return FixedZone(east * (3600*hour + 60*minute + second)), s.done() && len(digits) > 0 && hour < hoursPerWeek && minute < 60 && second <= 60
}

// minutesAndSeconds takes an optional :MM or :MM:SS.
func (s *scanner) minutesAndSeconds() (minute, second int64) {
	if s.accept(':') {
		if minute = valueOf(s.digits()); s.accept(':') {
			second = valueOf(s.digits())
		}
	}
	return minute, second
}

// loadedZones holds the rules that have been read, by their names in lower case.
var loadedZones = struct {
	sync.RWMutex
	rules map[string]*time.Location
}{rules: map[string]*time.Location{}}

// zoneRules returns nil if the database has no zone of that name, which is in lower case.
func zoneRules(name []byte) *time.Location {
	loadedZones.RLock()
	rules := loadedZones.rules[string(name)]
	loadedZones.RUnlock()
	// To package time, "Local" is the machine's own zone.
	if rules != nil || len(name) == 0 || isAnyOf(name, "local") {
		return rules
	}
	rules, err := time.LoadLocation(capitalizedZone(name))
	if err != nil {
		return nil
	}
	loadedZones.Lock()
	defer loadedZones.Unlock()
	loadedZones.rules[string(name)] = rules
	return rules
}

// capitalizedZone spells a name as the database does, or returns one that it lacks.
func capitalizedZone(name []byte) string {
	var spelled []byte
	for s := (scanner{name}); !s.done(); {
		word := s.while(isLetter)
		if len(word) == 0 {
			return "-"
		}
		start := len(spelled)
		spelled = append(spelled, word...)
		spelled[start] &^= 0x20
		for irregular := range strings.FieldsSeq(irregularZoneWords) {
			if strings.EqualFold(irregular, string(word)) {
				copy(spelled[start:], irregular)
			}
		}
		if !s.accept('/') {
			spelled = append(spelled, s.while(func(c byte) bool { return isDigit(c) || c == '_' || c == '-' || c == '+' })...)
		} else {
			spelled = append(spelled, '/')
		}
	}
	return string(spelled)
}

// irregularZoneWords are the words in the database's names that are not simply capitalized.
const irregularZoneWords = `of au es ACT CDT CHAT CST EDT EST GB GMT IN LHI MDT MST NSW NZ PDT PRC PST ROC ROK SU UCT US UTC
	BajaNorte BajaSur ComodRivadavia DeNoronha DumontDUrville EasterIsland McMurdo`

// zoneAbbreviations gives minutes east of Greenwich. Where places share an abbreviation, it means what it does in PostgreSQL.
var zoneAbbreviations = map[string]int64{
	"z": 0, "zulu": 0, "ut": 0, "utc": 0, "uct": 0, "gmt": 0,

	"hst": -600, "akst": -540, "akdt": -480, "pst": -480, "pdt": -420, "mst": -420, "mdt": -360, "cst": -360, "cdt": -300,
	"est": -300, "edt": -240, "ast": -240, "adt": -180, "nst": -210, "ndt": -150,
	"cot": -300, "pet": -300, "bot": -240, "art": -180, "brt": -180, "brst": -120, "uyt": -180,

	"wet": 0, "bst": 60, "cet": 60, "cest": 120, "met": 60, "mest": 120, "mez": 60, "mesz": 120, "eet": 120, "eest": 180,
	"msk": 180, "msd": 240, "wat": 60, "sast": 120, "eat": 180, "ist": 120, "idt": 180,

	"irt": 210, "aft": 270, "pkt": 300, "npt": 345, "bdt": 360, "mmt": 390, "ict": 420, "hkt": 480, "myt": 480, "pht": 480,
	"sgt": 480, "jst": 540, "kst": 540,

	"awst": 480, "acst": 570, "acdt": 630, "aest": 600, "aedt": 660, "nzst": 720, "nzdt": 780, "fjt": 720,
}
