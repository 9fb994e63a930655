package types

import "math"

// The lengths of time, as intervals count them.
const (
	MicrosPerSecond = 1_000_000
	MicrosPerMinute = 60 * MicrosPerSecond
	MicrosPerHour   = 60 * MicrosPerMinute
	MicrosPerDay    = 24 * MicrosPerHour
	DaysPerMonth    = 30
)

// Duration is a value of the interval type.
type Duration struct {
	Months, Days int32
	Micros       int64
}

// Span returns the microseconds by which intervals compare: a month counts as 30 days, and a day as 24 hours.
func (d Duration) Span() Int128 {
	return Product(int64(d.Months)*DaysPerMonth+int64(d.Days), MicrosPerDay).Add(NewInt128(d.Micros))
}

// NewDuration checks that each field fits.
func NewDuration(months, days int64, micros Int128) (Duration, error) {
	small, ok := micros.Int64()
	if !ok || !Int.Holds(months) || !Int.Holds(days) {
		return Duration{}, Interval.OutOfRange()
	}
	return Duration{int32(months), int32(days), small}, nil
}

// Add returns d + e, field by field.
func (d Duration) Add(e Duration) (Duration, error) {
	return NewDuration(int64(d.Months)+int64(e.Months), int64(d.Days)+int64(e.Days), NewInt128(d.Micros).Add(NewInt128(e.Micros)))
}

// Sub returns d - e, field by field.
func (d Duration) Sub(e Duration) (Duration, error) {
	return NewDuration(int64(d.Months)-int64(e.Months), int64(d.Days)-int64(e.Days), NewInt128(d.Micros).Sub(NewInt128(e.Micros)))
}

// Neg returns -d.
func (d Duration) Neg() (Duration, error) { return Duration{}.Sub(d) }

// Mul returns d × factor. Fractions of a month become days, and fractions of a day become time.
func (d Duration) Mul(factor float64) (Duration, error) {
	return spill(float64(d.Months)*factor, float64(d.Days)*factor, float64(d.Micros)*factor)
}

// Div returns d / divisor, with fractions as in Mul.
func (d Duration) Div(divisor float64) (Duration, error) {
	if divisor == 0 {
		return Duration{}, ErrDivisionByZero
	}
	return spill(float64(d.Months)/divisor, float64(d.Days)/divisor, float64(d.Micros)/divisor)
}

// spill moves each field's fraction down to the next, rounding as PostgreSQL does to hide the error of floats.
func spill(months, days, micros float64) (Duration, error) {
	sixPlaces := func(f float64) float64 { return math.RoundToEven(f*1e6) / 1e6 }
	months, monthFraction := math.Modf(months)
	days, dayFraction := math.Modf(days)
	monthDays := sixPlaces(monthFraction * DaysPerMonth)
	seconds := sixPlaces((dayFraction + monthDays - math.Trunc(monthDays)) * secondsPerDay)
	carried := math.Trunc(seconds / secondsPerDay)
	days += math.Trunc(monthDays) + carried
	micros = math.RoundToEven(micros + float64((seconds-carried*secondsPerDay)*MicrosPerSecond))
	if fits := math.Abs(months)+math.Abs(days) < 1<<62 && math.Abs(micros) < 1<<63; !fits {
		return Duration{}, Interval.OutOfRange()
	}
	return NewDuration(int64(months), int64(days), NewInt128(int64(micros)))
}

// JustifyHours turns each 24 hours into a day, and gives the days and the time the same sign.
func (d Duration) JustifyHours() (Duration, error) {
	total := Duration{Days: d.Days, Micros: d.Micros}.Span()
	days, micros := total.Abs().divide(MicrosPerDay)
	sign := int64(total.Sign())
	return NewDuration(int64(d.Months), sign*int64(days.Lo), NewInt128(sign*int64(micros)))
}

// JustifyDays turns each 30 days into a month, and gives the months and the days the same sign.
func (d Duration) JustifyDays() (Duration, error) {
	days := int64(d.Months)*DaysPerMonth + int64(d.Days)
	return NewDuration(days/DaysPerMonth, days%DaysPerMonth, NewInt128(d.Micros))
}

// Justify does both, and gives all three fields the same sign.
func (d Duration) Justify() (Duration, error) {
	days, micros := d.Span().Abs().divide(MicrosPerDay)
	sign := int64(d.Span().Sign())
	return NewDuration(sign*int64(days.Lo/DaysPerMonth), sign*int64(days.Lo%DaysPerMonth), NewInt128(sign*int64(micros)))
}

// After returns the timestamp that lies d after another. A day past the end of a month becomes its last.
func (d Duration) After(timestamp int64) (int64, error) {
	if !Timestamp.Holds(timestamp) {
		return timestamp, nil
	}
	date, micros := FloorDivide(timestamp, MicrosPerDay)
	if d.Months != 0 {
		c := CivilOf(date)
		years, month := FloorDivide(c.Month-1+int64(d.Months), 12)
		c.Year, c.Month = c.Year+years, month+1
		c.Day = min(c.Day, c.DaysInMonth())
		date = c.Date()
	}
	shifted, err := TimestampAt(date+int64(d.Days), micros)
	if err != nil {
		return 0, err
	}
	return Timestamp.Narrow(NewInt128(shifted).Add(NewInt128(d.Micros)))
}

// AppendInterval writes an interval in PostgreSQL's own style, such as "1 year 2 mons -3 days +04:05:06".
func AppendInterval(out []byte, d Duration) []byte {
	start, afterNegative := len(out), false
	separate := func(n int64) {
		if len(out) > start {
			out = append(out, ' ')
		}
		if afterNegative && n > 0 {
			out = append(out, '+')
		}
		afterNegative = n < 0
	}
	for i, n := range [...]int32{d.Months / 12, d.Months % 12, d.Days} {
		if n == 0 {
			continue
		}
		separate(int64(n))
		out = append(AppendInt(out, int64(n)), [...]string{" year", " mon", " day"}[i]...)
		if n != 1 {
			out = append(out, 's')
		}
	}
	if d.Micros == 0 && len(out) > start {
		return out
	}
	if separate(d.Micros); d.Micros < 0 {
		out = append(out, '-')
	}
	return appendClock(out, NewInt128(d.Micros).Abs().Lo)
}
