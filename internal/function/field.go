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
	const text, date, interval = types.Text, types.Date, types.Interval
	r.add("extract", types.Numeric, shortcut(calendarFields).or(byUnit(dateField)), text, date)
	for _, t := range timestamps {
		r.add("extract", types.Numeric, shortcut(wholeFields).or(byUnit(timestampField(t))), text, t)
		r.add("date_part", types.Double, datePart(t), text, t)
	}
	for t, read := range map[types.ID]fieldReader{types.Time: timeField, interval: intervalField} {
		r.add("extract", types.Numeric, byUnit(read), text, t)
		r.add("date_part", types.Double, byUnit(floatField(read)), text, t)
	}
	r.add("date_part", types.Double, datePart(types.Timestamp).after(1, dateToTimestamp()), text, date)
	r.addTruncation()
}

func datePart(t types.ID) Kernel {
	return shortcut(func(a *vector.Arena, args []*vector.Vector) *vector.Vector {
		whole := wholeFields(a, args)
		if whole == nil {
			return nil
		}
		return intsToFloats(types.Double)(a, append(a.Vectors(1)[:0], whole))
	}).or(byUnit(floatField(timestampField(t))))
}

// byUnit is perRow for a function whose first argument names a unit. A constant name is looked up once.
func byUnit[T vector.Element](define func(types.Unit, row) (T, error)) Kernel {
	return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		constant := constantUnit(a, args[0])
		args, nulls := flatten(a, args)
		return eachRow(a, rows, args, nulls, func(r row) (T, error) { return define(r.unit(constant), r) })
	}
}

// unit returns the unit that the first argument names, unless that is a known constant.
func (r row) unit(constant types.Unit) types.Unit {
	if constant != types.NoUnit {
		return constant
	}
	return types.UnitNamed(r.text(0))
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

// calendarFields is the shortcut for a constant field of dates in our era.
func calendarFields(a *vector.Arena, args []*vector.Vector) *vector.Vector {
	return fieldsOfDates(a, constantUnit(a, args[0]), args[1])
}

func fieldsOfDates(a *vector.Arena, unit types.Unit, dates *vector.Vector) *vector.Vector {
	if unit < types.Day || unit == types.ZoneOffset {
		return nil
	}
	if dates = within(a, dates, vector.Bounds{Min: commonEra.Min / types.MicrosPerDay, Max: limitsOf(types.Date).Max}); dates == nil {
		return nil
	}
	bounds := vector.Bounds{Max: greatestFields[unit]}
	if bounds.Max == 0 {
		bounds = vector.Bounds{Min: unit.Of(dates.Bounds.Min), Max: unit.Of(dates.Bounds.Max)}
	}
	return mapInts(a, dates, bounds, func(out, dates []int64) {
		switch unit {
		case types.Year:
			for i, date := range dates {
				out[i] = types.CivilOf(date).Year
			}
		case types.Month:
			for i, date := range dates {
				out[i] = types.CivilOf(date).Month
			}
		default:
			for i, date := range dates {
				out[i] = unit.Of(date)
			}
		}
	})
}

// greatestFields has the limit of each field that repeats. The others only grow with time.
var greatestFields = map[types.Unit]int64{
	types.Minute: 59, types.Hour: 23, types.Day: 31, types.Week: 53, types.Month: 12, types.Quarter: 4,
	types.DayOfWeek: 6, types.ISODayOfWeek: 7, types.DayOfYear: 366,
}

// wholeFields is the shortcut for a constant field of timestamps in our era, if it has no fraction.
func wholeFields(a *vector.Arena, args []*vector.Vector) *vector.Vector {
	switch unit := constantUnit(a, args[0]); {
	case unit < types.Minute, unit == types.Epoch, unit == types.Julian:
		return nil
	case unit >= types.Day:
		return fieldsOfDates(a, unit, finiteDates(a, args[1:]))
	default:
		timestamps := finite(a, args[1], types.Timestamp)
		if timestamps == nil {
			return nil
		}
		return mapInts(a, timestamps, vector.Bounds{Max: greatestFields[unit]}, func(out, timestamps []int64) {
			for i, timestamp := range timestamps {
				out[i] = hourOrMinute(unit, timeOfDay(timestamp))
			}
		})
	}
}

func dateField(unit types.Unit, r row) (types.Decimal, error) {
	switch date := r.int(1); {
	case unit < types.Day, unit == types.ZoneOffset:
		return types.Decimal{}, refuseUnit(unit, r, types.Date)
	case !types.Date.Holds(date):
		return types.Decimal{}, fieldOfInfinity(unit)
	default:
		return types.NewDecimal(unit.Of(date), 0), nil
	}
}

func timeField(unit types.Unit, r row) (types.Decimal, error) {
	switch {
	case unit == types.Epoch:
		return types.NewDecimal(r.int(1), types.MaxPrecision), nil
	case unit == types.NoUnit, unit >= types.Day:
		return types.Decimal{}, refuseUnit(unit, r, types.Time)
	}
	return clockField(unit, r.int(1)), nil
}

func timestampField(t types.ID) fieldReader {
	return func(unit types.Unit, r row) (types.Decimal, error) {
		date, micros := types.FloorDivide(r.int(1), types.MicrosPerDay)
		switch {
		case unit == types.NoUnit:
			return types.Decimal{}, refuseUnit(unit, r, t)
		case !t.Holds(r.int(1)):
			return types.Decimal{}, fieldOfInfinity(unit)
		case unit == types.ZoneOffset && t == types.Timestamp:
			return types.Decimal{}, refuseUnit(unit, r, t)
		case unit == types.ZoneOffset:
			return types.Decimal{}, nil
		case unit == types.Epoch:
			return types.NewDecimal(r.int(1), types.MaxPrecision), nil
		case unit == types.Julian:
			fraction, _ := types.NewDecimal(micros, 0).Div(types.NewDecimal(types.MicrosPerDay, 0)) // less than 1, so it cannot overflow
			return fraction.Add(types.NewDecimal(unit.Of(date), 0))
		case unit < types.Day:
			return clockField(unit, micros), nil
		}
		return types.NewDecimal(unit.Of(date), 0), nil
	}
}

// fieldOfInfinity says that a field is infinite if it only grows, and NULL if it repeats.
func fieldOfInfinity(unit types.Unit) error {
	if types.Year <= unit && unit <= types.Epoch || unit == types.ISOYear || unit == types.Julian {
		return errInfiniteField
	}
	return errNullResult
}

func clockField(unit types.Unit, micros int64) types.Decimal {
	if unit > types.Second {
		return types.NewDecimal(hourOrMinute(unit, micros), 0)
	}
	return types.NewDecimal(micros%types.MicrosPerMinute, 3*int32(unit-types.Microsecond))
}

func hourOrMinute(unit types.Unit, micros int64) int64 {
	if unit == types.Hour {
		return micros / types.MicrosPerHour
	}
	return micros / types.MicrosPerMinute % 60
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
