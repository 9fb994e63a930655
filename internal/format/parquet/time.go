package parquet

import (
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

const (
	// julianEpoch is the Julian day of 1970-01-01.
	julianEpoch = 2_440_588
)

var (
	dateRange      = vector.Bounds{Min: -julianEpoch, Max: 2_145_042_905}
	timestampRange = vector.Bounds{Min: -julianEpoch * types.MicrosPerDay, Max: 106_751_991*types.MicrosPerDay - 1}

	convertDates        = checking(types.Date, widening[int32](vector.Unbounded), dateRange)
	convertMicroseconds = checking(types.Timestamp, convertInt64s, timestampRange)
	convertInt96s       = checking(types.Timestamp, julianTimestamps, timestampRange)
	checkMilliseconds   = checking(types.Timestamp, convertInt64s, vector.Bounds{Min: timestampRange.Min / 1000, Max: timestampRange.Max / 1000})
)

func convertMilliseconds(a *vector.Arena, in values) (*vector.Vector, error) {
	millis, err := checkMilliseconds(a, in)
	if err != nil {
		return nil, err
	}
	v := a.New(vector.Int, in.count)
	v.Bounds = vector.Bounds{Min: millis.Bounds.Min * 1000, Max: millis.Bounds.Max * 1000}
	out := v.Ints()
	for i, value := range millis.Ints() {
		out[i] = value * 1000
	}
	return v, nil
}

// convertNanoseconds drops the last three digits of the time of day. The result is always in range.
func convertNanoseconds(a *vector.Arena, in values) (*vector.Vector, error) {
	v := a.New(vector.Int, in.count)
	out := v.Ints()
	for i, nanos := range kernel.Cast[int64](in.data) {
		out[i] = floorMicros(nanos)
	}
	return v, nil
}

func floorMicros(nanos int64) int64 { return nanos/1000 + nanos%1000>>63 }

// julianTimestamps reads INT96: eight bytes of nanoseconds within the day, then four of the Julian day.
func julianTimestamps(a *vector.Arena, in values) (*vector.Vector, error) {
	v := a.New(vector.Int, in.count)
	out := v.Ints()
	for i, words := range kernel.Cast[[3]uint32](in.data) {
		days, nanos := int64(int32(words[2]))-julianEpoch, int64(words[1])<<32|int64(words[0])
		micros, fits := types.Product(days, types.MicrosPerDay).Add(types.NewInt128(floorMicros(nanos))).Int64()
		if !fits {
			return nil, outOfRange(types.Timestamp)
		}
		out[i] = micros
	}
	return v, nil
}

// convertIntervals reads months, days and milliseconds. The format has no negative ones,
// but DuckDB stores negative months and days in two's complement.
func convertIntervals(a *vector.Arena, in values) (*vector.Vector, error) {
	v := a.New(vector.Interval, in.count)
	out := v.Intervals()
	for i, words := range kernel.Cast[[3]uint32](in.data) {
		out[i] = types.Duration{Months: int32(words[0]), Days: int32(words[1]), Micros: int64(words[2]) * 1000}
	}
	return v, nil
}
