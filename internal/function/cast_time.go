package function

import (
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// castAmongTimes converts between dates, times, timestamps and intervals, modifiers aside.
func castAmongTimes(from, to types.ID) Kernel {
	switch {
	case from == to, from.IsTimestamp() && to.IsTimestamp():
		return unchanged
	case from == types.Date:
		return dateToTimestamp()
	case to == types.Date:
		return shortcut(finiteDates).or(perRow(func(r row) (int64, error) { return types.TimestampToDate(r.int(0)), nil }))
	case to == types.Interval:
		return perRow(func(r row) (types.Duration, error) { return types.Duration{Micros: r.int(0)}, nil })
	case from == types.Interval:
		return perRow(func(r row) (int64, error) { return timeOfDay(r.interval(0).Micros), nil })
	}
	return perRow(func(r row) (int64, error) {
		if !from.Holds(r.int(0)) {
			return 0, errNullResult
		}
		return timeOfDay(r.int(0)), nil
	})
}

func timeOfDay(micros int64) int64 {
	_, micros = types.FloorDivide(micros, types.MicrosPerDay)
	return micros
}

// finiteDates is the shortcut from timestamps to their dates.
func finiteDates(a *vector.Arena, args []*vector.Vector) *vector.Vector {
	timestamps := finite(a, args[0], types.Timestamp)
	if timestamps == nil {
		return nil
	}
	bounds := vector.Bounds{Min: types.TimestampToDate(timestamps.Bounds.Min), Max: types.TimestampToDate(timestamps.Bounds.Max)}
	return mapInts(a, timestamps, bounds, func(out, timestamps []int64) {
		for i, timestamp := range timestamps {
			out[i], _ = types.FloorDivide(timestamp, types.MicrosPerDay)
		}
	})
}

func dateToTimestamp() Kernel {
	return shortcut(func(a *vector.Arena, args []*vector.Vector) *vector.Vector {
		return multiplication.withConstant(a, args[0], types.MicrosPerDay, false, limitsOf(types.Timestamp))
	}).or(perRow(func(r row) (int64, error) { return types.DateToTimestamp(r.int(0)) }))
}

// roundingSeconds follows a conversion with what the modifiers of a time, timestamp or interval type ask for.
func roundingSeconds(to types.Type, convert Kernel) Kernel {
	switch {
	case to.Size == 0 || to.ID == types.Numeric:
		return convert
	case to.ID == types.Interval:
		return perRow(func(r row) (types.Duration, error) { return r.interval(0).Fit(to) }).after(0, convert)
	}
	return perRow(func(r row) (int64, error) { return to.FitMicros(r.int(0)) }).after(0, convert)
}
