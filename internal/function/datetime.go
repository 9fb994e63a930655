package function

import (
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

var timestamps = []types.ID{types.Timestamp, types.TimestampTZ}

func (r registry) addDatetimes() {
	const date, timestamp, interval = types.Date, types.Timestamp, types.Interval
	r.addCommutative("+", date, shiftDate(addition), date, types.Int)
	r.add("-", date, shiftDate(subtraction), date, types.Int)
	r.add("-", types.Int, shortcut(daysBetweenFinite).or(perRow(daysBetween)), date, date)
	r.add("make_date", date, perRow(makeDate), types.Int, types.Int, types.Int)

	later := shiftTimestamp(addition, types.Duration.Add)
	earlier := shiftTimestamp(subtraction, types.Duration.Sub)
	for _, t := range timestamps {
		r.addCommutative("+", t, later, t, interval)
		r.add("-", t, earlier, t, interval)
		r.add("-", interval, perRow(timeBetween), t, t)
	}
	r.addCommutative("+", timestamp, later.after(0, dateToTimestamp()), date, interval)
	r.add("-", timestamp, earlier.after(0, dateToTimestamp()), date, interval)

	r.add("+", interval, perRow(func(r row) (types.Duration, error) { return r.interval(0).Add(r.interval(1)) }), interval, interval)
	r.add("-", interval, perRow(func(r row) (types.Duration, error) { return r.interval(0).Sub(r.interval(1)) }), interval, interval)
	r.add("-", interval, perRow(func(r row) (types.Duration, error) { return r.interval(0).Neg() }), interval)
	r.addCommutative("*", interval, perRow(func(r row) (types.Duration, error) { return r.interval(0).Mul(r.float(1)) }), interval, types.Double)
	r.add("/", interval, perRow(func(r row) (types.Duration, error) { return r.interval(0).Div(r.float(1)) }), interval, types.Double)
}

func (r registry) addCommutative(name string, result types.ID, kernel Kernel, left, right types.ID) {
	r.add(name, result, kernel, left, right)
	r.add(name, result, kernel.swapped(), right, left)
}

// finite returns a vector of dates or timestamps, or nil if any is infinite.
func finite(a *vector.Arena, v *vector.Vector, id types.ID) *vector.Vector {
	return within(a, v, limitsOf(id))
}

func shiftDate(op exactOperator) Kernel {
	return shortcut(func(a *vector.Arena, args []*vector.Vector) *vector.Vector {
		return op.apply(a, finite(a, args[0], types.Date), args[1], limitsOf(types.Date))
	}).or(perRow(func(r row) (int64, error) {
		if !types.Date.Holds(r.int(0)) {
			return r.int(0), nil
		}
		return types.Date.Narrow(op.wide(r.int(0), r.int(1)))
	}))
}

func daysBetweenFinite(a *vector.Arena, args []*vector.Vector) *vector.Vector {
	return subtraction.apply(a, finite(a, args[0], types.Date), finite(a, args[1], types.Date), limitsOf(types.Int))
}

func daysBetween(r row) (int64, error) {
	if !types.Date.Holds(r.int(0)) || !types.Date.Holds(r.int(1)) {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "cannot subtract infinite dates")
	}
	return r.int(0) - r.int(1), nil
}

// shiftTimestamp adds or subtracts an interval. A constant one without months is a fixed number of microseconds.
func shiftTimestamp(op exactOperator, combine func(x, y types.Duration) (types.Duration, error)) Kernel {
	return shortcut(func(a *vector.Arena, args []*vector.Vector) *vector.Vector {
		constant := constantOf(a, args[1])
		if constant == nil {
			return nil
		}
		interval := constant.Intervals()[0]
		micros, fits := interval.Span().Int64()
		if !fits || interval.Months != 0 {
			return nil
		}
		return op.withConstant(a, finite(a, args[0], types.Timestamp), micros, false, limitsOf(types.Timestamp))
	}).or(perRow(func(r row) (int64, error) {
		signed, err := combine(types.Duration{}, r.interval(1))
		if err != nil {
			return 0, err
		}
		return signed.After(r.int(0))
	}))
}

func timeBetween(r row) (types.Duration, error) {
	if !types.Timestamp.Holds(r.int(0)) || !types.Timestamp.Holds(r.int(1)) {
		return types.Duration{}, sqlerr.New(sqlerr.DatetimeFieldOverflow, "cannot subtract infinite timestamps")
	}
	micros, fits := subtraction.wide(r.int(0), r.int(1)).Int64()
	if !fits {
		return types.Duration{}, types.Interval.OutOfRange()
	}
	return types.Duration{Days: int32(micros / types.MicrosPerDay), Micros: micros % types.MicrosPerDay}, nil
}

func makeDate(r row) (int64, error) {
	year, month, day := r.int(0), r.int(1), r.int(2)
	c := types.Civil{Year: year, Month: month, Day: day}
	if year < 0 {
		c.Year++
	}
	switch {
	case year == 0 || !c.IsValid():
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "date field value out of range: %d-%02d-%02d", c.Year, month, day)
	case !types.Date.Holds(c.Date()):
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "date out of range: %d-%02d-%02d", c.Year, month, day)
	}
	return c.Date(), nil
}
