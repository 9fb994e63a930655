package function

import (
	"cmp"
	"math"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// Series is the name of the function that counts from a start to a stop.
const Series = "generate_series"

var errZeroStep = sqlerr.New(sqlerr.InvalidParameterValue, "step size cannot equal zero")

func (r registry) addSeries() {
	for id, open := range map[types.ID]func() resultSet{
		types.Int:     func() resultSet { return new(integerSeries) },
		types.BigInt:  func() resultSet { return new(integerSeries) },
		types.Numeric: func() resultSet { return new(numericSeries) },
	} {
		r.addSet(Series, id, open, id, id)
		r.addSet(Series, id, open, id, id, id)
	}
	for _, id := range []types.ID{types.Timestamp, types.TimestampTZ} {
		r.addSet(Series, id, func() resultSet { return new(timeSeries) }, id, id, types.Interval)
	}
}

// Progression is a series whose every member follows from its index.
type Progression struct {
	first, step int64
	Rows        int
}

// ProgressionOf returns the series with these arguments, and false unless it is evenly stepped and cannot fail.
func ProgressionOf(start, stop, step types.Value) (Progression, bool) {
	stride, even := step.Int, start.Type.ID.IsInteger()
	if step.Type.ID == types.Interval {
		stride, even = step.Interval.Span().Int64()
		even = even && step.Interval.Months == 0 && types.Timestamp.Holds(start.Int) && types.Timestamp.Holds(stop.Int)
	}
	if !even || stride == 0 || start.Null || stop.Null || step.Null {
		return Progression{}, false
	}
	return newProgression(start.Int, stop.Int, stride), true
}

func newProgression(start, stop, step int64) Progression {
	low, high, stride := start, stop, uint64(step)
	if step < 0 {
		low, high, stride = stop, start, -stride
	}
	if low > high {
		return Progression{}
	}
	const endless = math.MaxInt / 2
	return Progression{start, step, int(min(uint64(high-low)/stride, endless)) + 1}
}

// Fill writes the members from an index on.
func (p Progression) Fill(out []int64, from int) {
	for i := range out {
		out[i] = p.first + int64(from+i)*p.step
	}
}

type integerSeries struct {
	Progression
	given int
}

func (s *integerSeries) start(r row) error {
	step := r.intOr(2, 1)
	if step == 0 {
		return errZeroStep
	}
	*s = integerSeries{Progression: newProgression(r.int(0), r.int(1), step)}
	return nil
}

func (s *integerSeries) fill(_ row, out *vector.Vector, from int) (int, error) {
	end := from + min(out.Len()-from, s.Rows-s.given)
	s.Fill(out.Ints()[from:end], s.given)
	s.given += end - from
	return end, nil
}

type numericSeries struct{ next, step types.Decimal }

func (s *numericSeries) start(r row) error {
	s.next, s.step = r.decimal(0), types.NewDecimal(1, 0)
	if r.has(2) {
		s.step = r.decimal(2)
	}
	if s.step.Sign() == 0 {
		return errZeroStep
	}
	return nil
}

func (s *numericSeries) fill(r row, out *vector.Vector, at int) (int, error) {
	members, stop, beyond := out.Decimals(), r.decimal(1), s.step.Sign()
	for ; at < len(members) && s.next.Compare(stop) != beyond; at++ {
		following, err := s.next.Add(s.step)
		// A sum that was rounded might never reach the stop.
		if err != nil || following.Scale < max(s.next.Scale, s.step.Scale) {
			return at, types.ErrNumericOverflow
		}
		members[at], s.next = s.next, following
	}
	return at, nil
}

// timeSeries adds its step again and again, so a day that a short month cut stays cut.
type timeSeries struct {
	next      int64
	direction int
}

func (s *timeSeries) start(r row) error {
	if s.next, s.direction = r.int(0), r.interval(2).Span().Sign(); s.direction == 0 {
		return errZeroStep
	}
	return nil
}

func (s *timeSeries) fill(r row, out *vector.Vector, at int) (_ int, err error) {
	members, stop, step := out.Ints(), r.int(1), r.interval(2)
	for ; err == nil && at < len(members) && cmp.Compare(s.next, stop) != s.direction; at++ {
		members[at] = s.next
		s.next, err = step.After(s.next)
	}
	return at, err
}
