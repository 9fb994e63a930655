package types

import "fmt"

// MaxPrecision is the places to which seconds are held.
const MaxPrecision = 6

// WithPrecision returns the time, timestamp or interval type that rounds seconds to some places.
func (id ID) WithPrecision(places int32) Type {
	if places >= MaxPrecision {
		return id.Type()
	}
	return Type{ID: id, Size: places + 1}
}

// IntervalOf returns the interval type with a range of fields, such as DAY TO SECOND, and a precision.
func IntervalOf(first, last Unit, places int32) Type {
	return Type{ID: Interval, Size: min(places, MaxPrecision) + 1, Scale: int32(first)<<8 | int32(last)}
}

// fields returns the range of an interval type, or NoUnit twice.
func (t Type) fields() (first, last Unit) { return Unit(t.Scale >> 8), Unit(t.Scale) }

func (t Type) timeString() string {
	precision := ""
	if t.Size <= MaxPrecision {
		precision = fmt.Sprintf("(%d)", t.Size-1)
	}
	switch first, last := t.fields(); {
	case t.ID == Time:
		return "time" + precision + " without time zone"
	case t.ID == Timestamp:
		return "timestamp" + precision + " without time zone"
	case t.ID == TimestampTZ:
		return "timestamp" + precision + " with time zone"
	case last == NoUnit:
		return "interval" + precision
	case first == last:
		return "interval " + unitNames[last][0] + precision
	default:
		return "interval " + unitNames[first][0] + " to " + unitNames[last][0] + precision
	}
}

// rounded rounds microseconds to t's precision, with halves away from an origin.
func (t Type) rounded(micros, origin int64) Int128 {
	step := PowerOfTen(MaxPrecision + 1 - t.Size)
	_, excess := FloorDivide(micros, step)
	if 2*excess > step || 2*excess == step && micros >= origin {
		excess -= step
	}
	return NewInt128(micros).Sub(NewInt128(excess))
}

// FitMicros rounds a time or a timestamp to t's precision.
func (t Type) FitMicros(micros int64) (int64, error) {
	switch {
	case t.Size == 0 || !t.ID.Holds(micros):
		return micros, nil
	case t.ID == Time:
		return t.ID.Narrow(t.rounded(micros, 0))
	}
	return t.ID.Narrow(t.rounded(micros, Year2000))
}

// Fit drops what is smaller than the last field of an interval type, and rounds to its precision.
func (d Duration) Fit(t Type) (Duration, error) {
	if t.Size == 0 {
		return d, nil
	}
	if _, last := t.fields(); last > Second {
		return d.Truncate(last), nil
	}
	return NewDuration(int64(d.Months), int64(d.Days), t.rounded(d.Micros, 0))
}

// Truncate drops what is smaller than a unit, which is any length of time but a week.
func (d Duration) Truncate(unit Unit) Duration {
	switch length := unit.Length(); {
	case unit < Day:
		d.Micros -= d.Micros % length.Micros
	case unit == Day:
		d.Micros = 0
	default:
		d = Duration{Months: d.Months - d.Months%length.Months}
	}
	return d
}
