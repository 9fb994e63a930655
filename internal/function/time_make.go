package function

import (
	"math"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

func (r registry) addConstructors() {
	const integer, double = types.Int, types.Double
	r.add("make_time", types.Time, perRow(func(r row) (int64, error) { return r.clock(0) }), integer, integer, double)
	fields := []types.ID{integer, integer, integer, integer, integer, double}
	r.add("make_timestamp", types.Timestamp, perRow(makeTimestamp), fields...)
	r.add("make_timestamptz", types.TimestampTZ, perRow(makeTimestamp), fields...)
	r.add("make_timestamptz", types.TimestampTZ, inZone(len(fields), types.ZoneOrOffset, func(zone *types.Zone, r row) (int64, error) {
		local, err := makeTimestamp(r)
		if err != nil {
			return 0, err
		}
		return zone.Instant(local)
	}), append(fields, types.Text)...)
	r.add("make_interval", types.Interval, perRow(makeInterval), append([]types.ID{integer}, fields...)...)
	r.add("to_timestamp", types.TimestampTZ, perRow(fromUnixTime), double)
}

// clock reads hours, minutes and seconds from three arguments.
func (r row) clock(first int) (int64, error) {
	hour, minute, second := r.int(first), r.int(first+1), math.RoundToEven(r.float(first+2)*types.MicrosPerSecond)
	if hour >= 0 && hour <= 24 && minute >= 0 && minute < 60 && second >= 0 && second <= types.MicrosPerMinute {
		if micros := hour*types.MicrosPerHour + minute*types.MicrosPerMinute + int64(second); types.Time.Holds(micros) {
			return micros, nil
		}
	}
	return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "time field value out of range: %d:%02d:%02g", hour, minute, r.float(first+2))
}

func makeTimestamp(r row) (int64, error) {
	date, err := makeDate(r)
	if err != nil {
		return 0, err
	}
	micros, err := r.clock(3)
	if err != nil {
		return 0, err
	}
	return types.TimestampAt(date, micros)
}

// makeInterval takes years, months, weeks, days, hours, minutes and seconds.
func makeInterval(r row) (types.Duration, error) {
	seconds := math.RoundToEven(r.float(6) * types.MicrosPerSecond)
	if !(math.Abs(seconds) < 1<<63) {
		return types.Duration{}, types.Interval.OutOfRange()
	}
	micros := types.Product(60*r.int(4)+r.int(5), types.MicrosPerMinute).Add(types.NewInt128(int64(seconds)))
	return types.NewDuration(12*r.int(0)+r.int(1), 7*r.int(2)+r.int(3), micros)
}

func fromUnixTime(r row) (int64, error) {
	seconds := r.float(0)
	// PostgreSQL rounds from the year 2000, where a double has more places to spare.
	micros := math.RoundToEven((seconds - types.Year2000/types.MicrosPerSecond) * types.MicrosPerSecond)
	switch {
	case math.IsNaN(seconds):
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "timestamp cannot be NaN")
	case math.IsInf(seconds, 1):
		return types.TimestampInfinity, nil
	case math.IsInf(seconds, -1):
		return types.TimestampNegativeInfinity, nil
	case math.Abs(micros) >= 1<<63:
		return 0, types.Timestamp.OutOfRange()
	}
	return types.Timestamp.Narrow(addition.wide(int64(micros), types.Year2000))
}
