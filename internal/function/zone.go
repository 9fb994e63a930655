package function

import (
	"bytes"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// addZones registers timezone(zone, x), which is x AT TIME ZONE zone, and date_trunc with a zone.
func (r registry) addZones() {
	for _, c := range []struct {
		from, to types.ID
		convert  func(*types.Zone, int64) (int64, error)
	}{
		{types.TimestampTZ, types.Timestamp, (*types.Zone).Local},
		{types.Timestamp, types.TimestampTZ, (*types.Zone).Instant},
	} {
		convert := func(zone *types.Zone, r row) (int64, error) { return c.convert(zone, r.int(1)) }
		r.add("timezone", c.to, inZone(0, types.ZoneNamed, convert), types.Text, c.from)
		r.add("timezone", c.to, atOffset(convert), types.Interval, c.from)
	}
	r.refuse("timezone", "the type timetz", types.Text, types.Time)
	r.refuse("timezone", "the type timetz", types.Interval, types.Time)
	r.add("date_trunc", types.TimestampTZ, truncateInZone, types.Text, types.TimestampTZ, types.Text)
}

// zonedFunction defines a function of a row and the zone that it names.
type zonedFunction func(*types.Zone, row) (int64, error)

// inZone is perRow for a function with a zone's name among its arguments. A name is looked up when it changes.
func inZone(argument int, find func(name []byte) (types.Zone, error), define zonedFunction) Kernel {
	return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		var zone types.Zone
		var name []byte
		return perRow(func(r row) (_ int64, err error) {
			if len(name) == 0 || !bytes.Equal(name, r.text(argument)) {
				name = r.text(argument)
				if zone, err = find(name); err != nil {
					return 0, err
				}
			}
			return define(&zone, r)
		})(a, rows, args)
	}
}

// atOffset is perRow for a function whose first argument is a zone's distance east of Greenwich.
func atOffset(define zonedFunction) Kernel {
	return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		var zone types.Zone
		return perRow(func(r row) (int64, error) {
			offset := r.interval(0)
			if offset.Months != 0 || offset.Days != 0 {
				return 0, sqlerr.New(sqlerr.InvalidParameterValue, `interval time zone "%s" must not include months or days`, types.AppendInterval(nil, offset))
			}
			zone = types.FixedZone(offset.Micros / types.MicrosPerSecond)
			return define(&zone, r)
		})(a, rows, args)
	}
}

// truncateInZone is date_trunc(unit, instant, zone). Within a day the instant keeps its offset from UTC.
func truncateInZone(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
	constant := constantUnit(a, args[0])
	return inZone(2, types.ZoneNamed, func(zone *types.Zone, r row) (int64, error) {
		unit := r.unit(constant)
		local, err := zone.Local(r.int(1))
		if err != nil {
			return 0, err
		}
		truncated, err := truncateTimestamp(types.TimestampTZ, unit, r, local)
		switch {
		case err != nil:
			return 0, err
		case unit < types.Day:
			return r.int(1) - (local - truncated), nil
		}
		return zone.Instant(truncated)
	})(a, rows, args)
}
