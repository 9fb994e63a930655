package function

import (
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

func (r registry) addTruncation() {
	for _, t := range timestamps {
		r.add("date_trunc", t, shortcut(truncateCommonEra).or(byUnit(func(unit types.Unit, r row) (int64, error) {
			return truncateTimestamp(t, unit, r, r.int(1))
		})), types.Text, t)
	}
	r.add("date_trunc", types.Interval, byUnit(truncateInterval), types.Text, types.Interval)
}

// truncateCommonEra is the shortcut for a constant unit.
func truncateCommonEra(a *vector.Arena, args []*vector.Vector) *vector.Vector {
	unit := truncatable(constantUnit(a, args[0]))
	switch {
	case unit == types.NoUnit:
		return nil
	case unit < types.Day:
		return binned(a, args[1], unit.Length().Micros, 0)
	}
	timestamps := within(a, args[1], commonEra)
	if timestamps == nil {
		return nil
	}
	start := func(timestamp int64) int64 { return unit.Start(types.TimestampToDate(timestamp)) * types.MicrosPerDay }
	return mapInts(a, timestamps, vector.Bounds{Min: start(timestamps.Bounds.Min), Max: start(timestamps.Bounds.Max)}, func(out, values []int64) {
		for i, timestamp := range values {
			out[i] = start(timestamp)
		}
	})
}

func truncateTimestamp(t types.ID, unit types.Unit, r row, timestamp int64) (int64, error) {
	date, micros := types.FloorDivide(timestamp, types.MicrosPerDay)
	switch {
	case !t.Holds(timestamp):
		return timestamp, nil
	case unit == types.ZoneOffset:
		return 0, refuseUnit(unit, r, t)
	case truncatable(unit) == types.NoUnit:
		return 0, refuseUnit(types.NoUnit, r, t)
	case unit < types.Day:
		return timestamp - micros%unit.Length().Micros, nil
	}
	return types.TimestampAt(unit.Start(date), 0)
}

func truncateInterval(unit types.Unit, r row) (types.Duration, error) {
	if unit = truncatable(unit); unit == types.NoUnit || unit == types.Week {
		return types.Duration{}, refuseUnit(unit, r, types.Interval)
	}
	return r.interval(1).Truncate(unit), nil
}

// truncatable returns a unit as date_trunc knows it, which is only if it is a length of time.
func truncatable(unit types.Unit) types.Unit {
	if unit > types.Millennium {
		return types.NoUnit
	}
	return unit
}
