package function

import (
	"bytes"
	"errors"
	"math"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

func (r registry) addFields() {
	const text, date, timestamp, interval = types.Text, types.Date, types.Timestamp, types.Interval
	r.add("extract", types.Numeric, shortcut(calendarFields).or(byUnit(dateField)), text, date)
	r.add("extract", types.Numeric, byUnit(timestampField), text, timestamp)
	r.add("extract", types.Numeric, byUnit(intervalField), text, interval)
	r.add("date_part", types.Double, byUnit(floatField(timestampField)), text, timestamp)
	r.add("date_part", types.Double, byUnit(floatField(intervalField)), text, interval)
	r.add("date_trunc", timestamp, byUnit(truncateTimestamp), text, timestamp)
	r.add("date_trunc", interval, byUnit(truncateInterval), text, interval)
}

// byUnit is perRow for a function whose first argument names a unit. A constant name is looked up once.
func byUnit[T vector.Element](define func(types.Unit, row) (T, error)) Kernel {
	return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		constant := constantUnit(a, args[0])
		args, nulls := flatten(a, args)
		return eachRow(a, rows, args, nulls, func(r row) (T, error) {
			if constant != types.NoUnit {
				return define(constant, r)
			}
			return define(types.UnitNamed(r.text(0)), r)
		})
	}
}

func constantUnit(a *vector.Arena, names *vector.Vector) types.Unit {
	if name := constantOf(a, names); name != nil {
		return types.UnitNamed(name.Text(0))
	}
	return types.NoUnit
}

func refuseUnit(unit types.Unit, r row, id types.ID) error {
	name := bytes.ToLower(r.text(0))
	if unit == types.NoUnit {
		return sqlerr.New(sqlerr.InvalidParameterValue, `unit "%s" not recognized for type %s`, name, id)
	}
	return sqlerr.New(sqlerr.FeatureNotSupported, `unit "%s" not supported for type %s`, name, id)
}

// errInfiniteField is the error for a field that grows with time, of an infinite date or timestamp.
var errInfiniteField = sqlerr.Unsupported("infinity of type numeric")

// fieldReader reads a field of a row's second argument.
type fieldReader func(types.Unit, row) (types.Decimal, error)

func floatField(read fieldReader) func(types.Unit, row) (float64, error) {
	return func(unit types.Unit, r row) (float64, error) {
		field, err := read(unit, r)
		switch {
		case errors.Is(err, errInfiniteField):
			return math.Copysign(math.Inf(1), float64(r.int(1))), nil
		case err != nil:
			return 0, err
		}
		return field.Float(types.Double)
	}
}

// calendarFields is the shortcut for the year or the month of dates in our era.
func calendarFields(a *vector.Arena, args []*vector.Vector) *vector.Vector {
	unit := constantUnit(a, args[0])
	if unit != types.Year && unit != types.Month {
		return nil
	}
	dates := within(a, args[1], vector.Bounds{Min: types.Civil{Year: 1, Month: 1, Day: 1}.Date(), Max: limitsOf(types.Date).Max})
	if dates == nil {
		return nil
	}
	if unit == types.Month {
		return mapInts(a, dates, vector.Bounds{Min: 1, Max: 12}, func(out, dates []int64) {
			for i, date := range dates {
				out[i] = types.CivilOf(date).Month
			}
		})
	}
	years := vector.Bounds{Min: types.CivilOf(dates.Bounds.Min).Year, Max: types.CivilOf(dates.Bounds.Max).Year}
	return mapInts(a, dates, years, func(out, dates []int64) {
		for i, date := range dates {
			out[i] = types.CivilOf(date).Year
		}
	})
}

func dateField(unit types.Unit, r row) (types.Decimal, error) {
	switch date := r.int(1); {
	case unit < types.Day:
		return types.Decimal{}, refuseUnit(unit, r, types.Date)
	case !types.Date.Holds(date):
		return types.Decimal{}, fieldOfInfinity(unit)
	default:
		return types.NewDecimal(dayField(unit, date), 0), nil
	}
}

func timestampField(unit types.Unit, r row) (types.Decimal, error) {
	date, micros := types.FloorDivide(r.int(1), types.MicrosPerDay)
	switch {
	case unit == types.NoUnit:
		return types.Decimal{}, refuseUnit(unit, r, types.Timestamp)
	case !types.Timestamp.Holds(r.int(1)):
		return types.Decimal{}, fieldOfInfinity(unit)
	case unit == types.Epoch:
		return types.NewDecimal(r.int(1), 6), nil
	case unit < types.Day:
		return clockField(unit, micros), nil
	}
	return types.NewDecimal(dayField(unit, date), 0), nil
}

// fieldOfInfinity says that a field is infinite if it only grows, and NULL if it repeats.
func fieldOfInfinity(unit types.Unit) error {
	if types.Year <= unit && unit <= types.Epoch || unit == types.ISOYear {
		return errInfiniteField
	}
	return errNullResult
}

func clockField(unit types.Unit, micros int64) types.Decimal {
	switch unit {
	case types.Hour:
		return types.NewDecimal(micros/types.MicrosPerHour, 0)
	case types.Minute:
		return types.NewDecimal(micros/types.MicrosPerMinute%60, 0)
	}
	return types.NewDecimal(micros%types.MicrosPerMinute, 3*int32(unit-types.Microsecond))
}

func dayField(unit types.Unit, date int64) int64 {
	c := types.CivilOf(date)
	switch unit {
	case types.Epoch:
		return date * (types.MicrosPerDay / types.MicrosPerSecond)
	case types.Day:
		return c.Day
	case types.DayOfWeek:
		return (daysSinceMonday(date) + 1) % 7
	case types.ISODayOfWeek:
		return daysSinceMonday(date) + 1
	case types.DayOfYear:
		return date - types.Civil{Year: c.Year, Month: 1, Day: 1}.Date() + 1
	case types.Week: // an ISO week belongs to the year of its Thursday
		return (dayField(types.DayOfYear, date-daysSinceMonday(date)+3) + 6) / 7
	case types.ISOYear:
		return dayField(types.Year, date-daysSinceMonday(date)+3)
	case types.Month:
		return c.Month
	case types.Quarter:
		return (c.Month + 2) / 3
	case types.Decade:
		decade, _ := types.FloorDivide(c.Year, 10)
		return decade
	}
	// Years, centuries and millennia count from 1 in both directions.
	n, _ := types.FloorDivide(c.Year-1, int64(unit.Length().Months/12))
	if n >= 0 {
		n++
	}
	return n
}

func daysSinceMonday(date int64) int64 {
	_, days := types.FloorDivide(date+3, 7)
	return days
}

func intervalField(unit types.Unit, r row) (types.Decimal, error) {
	interval := r.interval(1)
	months := int64(interval.Months)
	switch {
	case unit == types.NoUnit, unit == types.Week, unit > types.Epoch:
		return types.Decimal{}, refuseUnit(unit, r, types.Interval)
	case unit == types.Epoch:
		// A whole year counts as 365.25 days, where Span gives it 360.
		extra := types.Product(months/12, 21*types.MicrosPerDay/4)
		return types.Decimal{Coefficient: interval.Span().Add(extra), Scale: 6}, nil
	case unit < types.Day:
		return clockField(unit, interval.Micros), nil
	case unit == types.Day:
		return types.NewDecimal(int64(interval.Days), 0), nil
	case unit == types.Month:
		return types.NewDecimal(months%12, 0), nil
	case unit == types.Quarter:
		return types.NewDecimal(months%12/3+1, 0), nil
	}
	return types.NewDecimal(months/int64(unit.Length().Months), 0), nil
}

func truncateTimestamp(unit types.Unit, r row) (int64, error) {
	timestamp, length := r.int(1), unit.Length()
	if !types.Timestamp.Holds(timestamp) {
		return timestamp, nil
	}
	date, micros := types.FloorDivide(timestamp, types.MicrosPerDay)
	switch {
	case length == types.Duration{}:
		return 0, refuseUnit(truncatable(unit), r, types.Timestamp)
	case unit < types.Day:
		return timestamp - micros%length.Micros, nil
	case unit == types.Week:
		date -= daysSinceMonday(date)
	case unit > types.Week:
		c := types.CivilOf(date)
		months, first := 12*c.Year+c.Month-1, int64(0)
		if unit > types.Decade {
			first = 12 // centuries and millennia start with the year 1
		}
		_, excess := types.FloorDivide(months-first, int64(length.Months))
		year, month := types.FloorDivide(months-excess, 12)
		date = types.Civil{Year: year, Month: month + 1, Day: 1}.Date()
	}
	return types.TimestampAt(date, 0)
}

func truncateInterval(unit types.Unit, r row) (types.Duration, error) {
	interval, length := r.interval(1), unit.Length()
	switch {
	case length == types.Duration{}, unit == types.Week:
		return interval, refuseUnit(truncatable(unit), r, types.Interval)
	case unit < types.Day:
		interval.Micros -= interval.Micros % length.Micros
	case unit == types.Day:
		interval.Micros = 0
	default:
		interval = types.Duration{Months: interval.Months - interval.Months%length.Months}
	}
	return interval, nil
}

// truncatable returns a unit as date_trunc knows it, which is only if it is a length of time.
func truncatable(unit types.Unit) types.Unit {
	if unit > types.Millennium {
		return types.NoUnit
	}
	return unit
}
