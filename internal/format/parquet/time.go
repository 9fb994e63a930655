package parquet

import (
	"math"
	"time"

	"github.com/parquet-go/parquet-go/format"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// calendar says how stored integers count days or time.
type calendar struct {
	id     types.ID
	stored converter
	// scale is the number of the type's units in a stored one. Zero stands for nanoseconds, which are finer.
	scale int64
	// infinity is the greatest stored value. DuckDB writes it for infinity, and its negation for -infinity.
	infinity int64
}

var (
	convertDates        = calendar{types.Date, widening[int32](vector.Unbounded), 1, math.MaxInt32}.convert
	convertMilliseconds = calendar{types.Timestamp, convertInt64s, 1000, math.MaxInt64}.convert
	convertMicroseconds = calendar{types.Timestamp, convertInt64s, 1, math.MaxInt64}.convert
	convertNanoseconds  = calendar{types.Timestamp, convertInt64s, 0, math.MaxInt64}.convert
)

const nanosPerMicro = 1000

func (c calendar) convert(a *vector.Arena, in values) (*vector.Vector, error) {
	stored, err := c.stored(a, in)
	if err != nil {
		return nil, err
	}
	// Order is kept, so if the extremes are in range, every value is.
	least, greatest := kernel.MinMax(stored.Ints())
	var bounds vector.Bounds
	if bounds.Min, err = c.moment(least); err != nil {
		return nil, err
	}
	if bounds.Max, err = c.moment(greatest); err != nil {
		return nil, err
	}
	finite := least > -c.infinity && greatest < c.infinity
	if finite && c.scale == 1 {
		stored.Bounds = bounds
		return stored, nil
	}
	v := a.New(vector.Int, in.count)
	v.Bounds = bounds
	out := v.Ints()
	for i, n := range stored.Ints() {
		switch {
		case !finite:
			if out[i], err = c.moment(n); err != nil {
				return nil, err
			}
		case c.scale > 0:
			out[i] = n * c.scale
		default:
			out[i], _ = types.FloorDivide(n, nanosPerMicro)
		}
	}
	return v, nil
}

// moment converts one value. A part of a microsecond is dropped.
func (c calendar) moment(n int64) (int64, error) {
	switch {
	case n >= c.infinity:
		return c.infinity, nil
	case n <= -c.infinity:
		return -c.infinity - 1, nil
	case c.scale == 0:
		micros, _ := types.FloorDivide(n, nanosPerMicro)
		return micros, nil
	}
	return c.id.Narrow(types.Product(n, c.scale))
}

// timesOfDay returns nil unless the physical type is the one that the unit is stored in.
func timesOfDay(physical format.Type, unit time.Duration) converter {
	var convert converter
	switch {
	case physical == format.Int32 && unit == time.Millisecond:
		convert = calendar{types.Timestamp, widening[int32](vector.Unbounded), 1000, math.MaxInt64}.convert
	case physical == format.Int64 && unit != time.Millisecond:
		convert = timestampConverters[unit]
	default:
		return nil
	}
	return checking(types.Time, convert, vector.Bounds{Max: types.MicrosPerDay})
}

// convertInt96s reads eight bytes of nanoseconds within the day, then four of the Julian day.
func convertInt96s(a *vector.Arena, in values) (_ *vector.Vector, err error) {
	v := a.New(vector.Int, in.count)
	out := v.Ints()
	for i, words := range kernel.Cast[[3]uint32](in.data) {
		micros, _ := types.FloorDivide(int64(words[1])<<32|int64(words[0]), nanosPerMicro)
		if out[i], err = types.TimestampAt(int64(int32(words[2]))+types.JulianEpoch, micros); err != nil {
			return nil, err
		}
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
