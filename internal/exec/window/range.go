package window

import (
	"math"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// point is a sort key, or the limit that a RANGE offset puts on keys, in a form wide enough for both.
type point[T any] interface{ Compare(T) int }

// axis is how the values of one type become points. Its vectors are flat, and its rows are not NULL.
type axis[T point[T]] struct {
	at func(keys *vector.Vector, row int) T
	// limit returns the key plus or minus the offset.
	limit func(keys, offsets *vector.Vector, row int, subtract bool) (T, error)
}

var errNegativeOffset = sqlerr.New(sqlerr.InvalidPrecedingOrFollowing, "invalid preceding or following size in window function")

// search returns the place of a RANGE offset's edge for each group of peers.
func (e *edge) search(l *layout) ([]uint32, error) {
	key := l.order.keys[l.order.partitionKeys]
	switch id := key.Column.T.ID; {
	case id == types.Numeric:
		return searchAxis(l, e, axis[types.Decimal]{(*vector.Vector).DecimalAt, decimalLimit})
	case id.IsFloat():
		return searchAxis(l, e, floatAxis(e.isEnd != key.Descending))
	case id == types.Interval:
		return searchAxis(l, e, exactAxis(intervalAt, intervalAt))
	case id == types.Time:
		return searchAxis(l, e, exactAxis(integerAt, clockPartAt))
	case id == types.Date || id.IsTimestamp():
		return searchAxis(l, e, calendarAxis(id))
	}
	return searchAxis(l, e, exactAxis(integerAt, integerAt))
}

func searchAxis[T point[T]](l *layout, e *edge, x axis[T]) ([]uint32, error) {
	groups := len(l.peers) - 1
	s := searcher[T]{layout: l, edge: e, axis: x, key: l.order.keysOf(l.rows)[l.order.partitionKeys]}
	s.direction = 1 - 2*kernel.Bit(l.order.keys[l.order.partitionKeys].Descending)
	var err error
	if s.points, err = memory.Make[T](l.region, groups); err != nil {
		return nil, err
	}
	defer memory.Free(l.region, s.points)
	err = l.query.EachBatch(groups, func(w *exec.Worker, from, to int) {
		keys := s.keys(w.Arena, from, to)
		for i := range to - from {
			if !keys.IsNull(i) {
				s.points[from+i] = x.at(keys, i)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	places, err := memory.Make[uint32](l.region, groups)
	if err != nil {
		return nil, err
	}
	err = l.query.Parallel(exec.Morsels(groups), func(w *exec.Worker, morsel int) error {
		return w.EmitMorsel(morsel, groups, nil, func(from, to int) (*vector.Batch, error) {
			return nil, s.find(w.Arena, places[from:to], from)
		})
	})
	// A month before the 31st can be earlier in the day than a month before the 30th. As in PostgreSQL,
	// the edge then stays where it was.
	if e.Offset.Type().ID == types.Interval {
		for i := 1; i < groups; i++ {
			places[i] = max(places[i], places[i-1])
		}
	}
	return places, err
}

// searcher finds one edge among the keys of the groups of peers.
type searcher[T point[T]] struct {
	*layout
	edge *edge
	axis axis[T]
	key  *vector.Vector
	// direction is -1 if the keys descend, and otherwise 1.
	direction int
	points    []T // by group
}

func (s *searcher[T]) keys(a *vector.Arena, from, to int) *vector.Vector {
	return a.Flat(a.View(s.key, pick(a, s.positions, s.peers[from:to])))
}

// find fills places for the groups that begin with the given one. NULL is in range of itself alone.
func (s *searcher[T]) find(a *vector.Arena, places []uint32, from int) error {
	to, past := from+len(places), kernel.Bit(s.edge.isEnd)
	offsets, err := s.edge.offsets(a, s.rowsAt(a, s.peers[from:to]))
	if err != nil {
		return err
	}
	keys, subtract := s.keys(a, from, to), (s.edge.Kind == plan.Preceding) == (s.direction > 0)
	partitions := runs(s.firstPeers).locate(a, from, to)
	var found, end int
	for i, p := range partitions {
		if i == 0 || p != partitions[i-1] {
			found, end = s.withoutNulls(int(s.firstPeers[p]), int(s.firstPeers[p+1]))
		}
		if keys.IsNull(i) {
			places[i] = s.peers[from+i+past]
			continue
		}
		limit, err := s.axis.limit(keys, offsets, i, subtract)
		if err != nil {
			return err
		}
		found = s.gallop(found, end, limit, past)
		places[i] = s.peers[found]
	}
	return nil
}

// withoutNulls narrows a partition's groups to those that have a key.
func (s *searcher[T]) withoutNulls(from, to int) (int, int) {
	isNull := func(group int) int { return kernel.Bit(s.key.IsNull(int(s.positions[s.peers[group]]))) }
	return from + isNull(from), to - isNull(to-1)
}

// gallop returns the first group in a range that has reached the limit or, if past is 1, gone beyond it.
// Its cost is the logarithm of the distance that it covers.
func (s *searcher[T]) gallop(from, to int, limit T, past int) int {
	for stride := 1; from < to; {
		probe := from + min(stride-1, (to-from)/2)
		if s.points[probe].Compare(limit)*s.direction >= past {
			to = probe
		} else {
			from, stride = probe+1, 2*stride
		}
	}
	return from
}

func integerAt(v *vector.Vector, row int) types.Int128 { return types.NewInt128(v.Ints()[row]) }

func intervalAt(v *vector.Vector, row int) types.Int128 { return v.Intervals()[row].Span() }

// clockPartAt is an interval without its months and days, which mean nothing to a time.
func clockPartAt(v *vector.Vector, row int) types.Int128 {
	return types.NewInt128(v.Intervals()[row].Micros)
}

// exactAxis serves keys and offsets that are integers underneath. Their limits cannot overflow.
func exactAxis(keyAt, offsetAt func(*vector.Vector, int) types.Int128) axis[types.Int128] {
	return axis[types.Int128]{keyAt, func(keys, offsets *vector.Vector, row int, subtract bool) (types.Int128, error) {
		offset := offsetAt(offsets, row)
		if offset.Sign() < 0 {
			return offset, errNegativeOffset
		}
		if subtract {
			offset = offset.Neg()
		}
		return keyAt(keys, row).Add(offset), nil
	}}
}

// floatAxis is for a limit from above if isUpper, and otherwise from below. Infinity less infinity is no limit at all.
func floatAxis(isUpper bool) axis[types.Int128] {
	pointOf := func(f float64) types.Int128 { return types.NewInt128(kernel.OrderedFloat(f)) }
	return axis[types.Int128]{
		at: func(keys *vector.Vector, row int) types.Int128 { return pointOf(keys.Floats()[row]) },
		limit: func(keys, offsets *vector.Vector, row int, subtract bool) (types.Int128, error) {
			key, offset := keys.Floats()[row], offsets.Floats()[row]
			if offset < 0 || math.IsNaN(offset) {
				return types.Int128{}, errNegativeOffset
			}
			if subtract {
				offset = -offset
			}
			if math.IsInf(key, 0) && offset == -key {
				return pointOf(math.Inf(kernel.Bit(isUpper) - 1)), nil
			}
			return pointOf(key + offset), nil
		},
	}
}

// calendarAxis serves dates and timestamps, both as microseconds. An infinite key is its own limit.
func calendarAxis(id types.ID) axis[types.Int128] {
	at := integerAt
	if id == types.Date {
		at = func(keys *vector.Vector, row int) types.Int128 {
			return types.Product(keys.Ints()[row], types.MicrosPerDay)
		}
	}
	return axis[types.Int128]{at, func(keys, offsets *vector.Vector, row int, subtract bool) (_ types.Int128, err error) {
		key, offset := keys.Ints()[row], offsets.Intervals()[row]
		if offset.Span().Sign() < 0 {
			return types.Int128{}, errNegativeOffset
		}
		if !id.Holds(key) {
			return at(keys, row), nil
		}
		if id == types.Date {
			key, err = types.DateToTimestamp(key)
		}
		if subtract && err == nil {
			offset, err = offset.Neg()
		}
		if err == nil {
			key, err = offset.After(key)
		}
		return types.NewInt128(key), err
	}}
}

func decimalLimit(keys, offsets *vector.Vector, row int, subtract bool) (types.Decimal, error) {
	switch offset := offsets.DecimalAt(row); {
	case offset.Sign() < 0:
		return offset, errNegativeOffset
	case subtract:
		return keys.DecimalAt(row).Sub(offset)
	default:
		return keys.DecimalAt(row).Add(offset)
	}
}
