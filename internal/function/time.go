package function

import (
	"time"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

func (r registry) addTimes() {
	r.addTimesOfDay()
	r.addConstructors()
	r.addZones()
	r.addTemplates()
	r.addBinaries()
	r.addEncodings()

	const interval = types.Interval
	for _, t := range timestamps {
		r.add("age", interval, perRow(age), t, t)
		r.add("date_bin", t, shortcut(finiteBins).or(perRow(bin)), interval, t, t)
	}
	for _, t := range []types.ID{types.Date, types.Timestamp, types.TimestampTZ} {
		r.add("isfinite", types.Bool, perRow(func(r row) (bool, error) { return t.Holds(r.int(0)), nil }), t)
	}
	r.add("isfinite", types.Bool, perRow(func(row) (bool, error) { return true, nil }), interval)
	r.markInfallible("isfinite")
	for name, justify := range map[string]func(types.Duration) (types.Duration, error){
		"justify_hours": types.Duration.JustifyHours, "justify_days": types.Duration.JustifyDays, "justify_interval": types.Duration.Justify,
	} {
		r.add(name, interval, perRow(func(r row) (types.Duration, error) { return justify(r.interval(0)) }), interval)
	}
	r.add("clock_timestamp", types.TimestampTZ, perRow(func(row) (int64, error) { return time.Now().UnixMicro(), nil }))
	r.markVolatile("clock_timestamp")
}

// addTimesOfDay registers the arithmetic of times, which goes round the clock.
func (r registry) addTimesOfDay() {
	shift := func(sign int64) Kernel {
		return perRow(func(r row) (int64, error) {
			return timeOfDay(r.int(0) + sign*timeOfDay(r.interval(1).Micros)), nil
		})
	}
	r.addCommutative("+", types.Time, shift(1), types.Time, types.Interval)
	r.add("-", types.Time, shift(-1), types.Time, types.Interval)
	r.add("-", types.Interval, perRow(func(r row) (types.Duration, error) {
		return types.Duration{Micros: r.int(0) - r.int(1)}, nil
	}), types.Time, types.Time)
	r.addCommutative("+", types.Timestamp, perRow(func(r row) (int64, error) {
		if !types.Date.Holds(r.int(0)) {
			return types.DateToTimestamp(r.int(0))
		}
		return types.TimestampAt(r.int(0), r.int(1))
	}), types.Date, types.Time)
}

// age subtracts field by field, and borrows the days of the earlier timestamp's month.
func age(r row) (types.Duration, error) {
	later, earlier := max(r.int(0), r.int(1)), min(r.int(0), r.int(1))
	if !types.Timestamp.Holds(later) || !types.Timestamp.Holds(earlier) {
		return types.Duration{}, types.Timestamp.OutOfRange()
	}
	from, to := types.CivilOf(types.TimestampToDate(earlier)), types.CivilOf(types.TimestampToDate(later))
	borrowed, micros := types.FloorDivide(timeOfDay(later)-timeOfDay(earlier), types.MicrosPerDay)
	months, days := 12*(to.Year-from.Year)+to.Month-from.Month, to.Day-from.Day+borrowed
	if days < 0 {
		months, days = months-1, days+from.DaysInMonth()
	}
	d := types.Duration{Months: int32(months), Days: int32(days), Micros: micros}
	if r.int(0) < r.int(1) {
		return d.Neg()
	}
	return d, nil
}

func strideOf(d types.Duration) (int64, error) {
	switch stride, fits := d.Span().Int64(); {
	case d.Months != 0:
		return 0, sqlerr.New(sqlerr.FeatureNotSupported, "timestamps cannot be binned into intervals containing months or years")
	case !fits:
		return 0, types.Interval.OutOfRange()
	case stride <= 0:
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "stride must be greater than zero")
	default:
		return stride, nil
	}
}

// bin is date_bin(stride, timestamp, origin).
func bin(r row) (int64, error) {
	timestamp, origin := r.int(1), r.int(2)
	switch {
	case !types.Timestamp.Holds(timestamp):
		return timestamp, nil
	case !types.Timestamp.Holds(origin):
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "origin out of range")
	}
	stride, err := strideOf(r.interval(0))
	if err != nil {
		return 0, err
	}
	distance, fits := subtraction.wide(timestamp, origin).Int64()
	if !fits {
		return 0, types.Interval.OutOfRange()
	}
	_, excess := types.FloorDivide(distance, stride)
	return types.Timestamp.Narrow(subtraction.wide(timestamp, excess))
}

// finiteBins is the shortcut for a constant stride and origin.
func finiteBins(a *vector.Arena, args []*vector.Vector) *vector.Vector {
	length, origin := constantOf(a, args[0]), constantOf(a, args[2])
	if length == nil || within(a, origin, commonEra) == nil {
		return nil
	}
	stride, err := strideOf(length.Intervals()[0])
	if err != nil {
		return nil
	}
	return binned(a, args[1], stride, origin.Ints()[0])
}

// commonEra holds the timestamps of the years 1 to 9999, far enough from the type's limits that rounding cannot pass them.
var commonEra = vector.Bounds{
	Min: types.Civil{Year: 1, Month: 1, Day: 1}.Date() * types.MicrosPerDay,
	Max: types.Civil{Year: 10000, Month: 1, Day: 1}.Date() * types.MicrosPerDay,
}

// binned rounds timestamps down to a whole number of strides from an origin within commonEra.
func binned(a *vector.Arena, timestamps *vector.Vector, stride, origin int64) *vector.Vector {
	if timestamps = within(a, timestamps, commonEra); timestamps == nil || stride > -commonEra.Min {
		return nil
	}
	// From a base below every value, division rounds down.
	_, excess := types.FloorDivide(timestamps.Bounds.Min-origin, stride)
	base := timestamps.Bounds.Min - excess
	return mapInts(a, timestamps, vector.Bounds{Min: base, Max: timestamps.Bounds.Max}, func(out, values []int64) {
		for i, timestamp := range values {
			out[i] = timestamp - (timestamp-base)%stride
		}
	})
}
