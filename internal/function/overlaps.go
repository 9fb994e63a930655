package function

import (
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

func (r registry) addOverlaps() {
	for _, t := range []types.ID{types.Date, types.Time, types.Timestamp, types.TimestampTZ} {
		r["overlaps"] = append(r["overlaps"], overload{parameters: []types.ID{t, t, t, t}, readsNulls: true,
			bind: returning(types.Bool, func([]types.Type) Kernel { return overlaps })})
	}
}

// overlaps is (s1, e1) OVERLAPS (s2, e2). The ends of a period come in either order. It holds its start and not
// its end, unless the two are equal, when it is that instant.
func overlaps(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
	args, nulls := flatten(a, args)
	if nulls != nil {
		return eachRow(a, rows, args, nil, overlapsWithNulls)
	}
	result := a.New(vector.Bool, rows)
	out, s1, e1, s2, e2 := result.Bools(), args[0].Ints(), args[1].Ints(), args[2].Ints(), args[3].Ints()
	for i := range out {
		start1, end1, start2, end2 := min(s1[i], e1[i]), max(s1[i], e1[i]), min(s2[i], e2[i]), max(s2[i], e2[i])
		out[i] = kernel.Bit(start1 == start2)|kernel.Bit(start1 < end2)&kernel.Bit(start2 < end1) != 0
	}
	return result, nil
}

// period is a pair of arguments. With one NULL among them, the other is the start and the end is unknown.
type period struct {
	start, end       int64
	hasStart, hasEnd bool
}

func (r row) period(i int) period {
	switch firstNull, secondNull := r.args[i].IsNull(r.at), r.args[i+1].IsNull(r.at); {
	case firstNull:
		return period{start: r.int(i + 1), hasStart: !secondNull}
	case secondNull:
		return period{start: r.int(i), hasStart: true}
	}
	return period{min(r.int(i), r.int(i+1)), max(r.int(i), r.int(i+1)), true, true}
}

func overlapsWithNulls(r row) (bool, error) {
	earlier, later := r.period(0), r.period(2)
	if later.start < earlier.start {
		earlier, later = later, earlier
	}
	switch {
	case !later.hasStart || !earlier.hasEnd:
		return false, errNullResult
	case earlier.start < later.start && later.start < earlier.end:
		return true, nil
	case !later.hasEnd:
		return false, errNullResult
	}
	return earlier.start == later.start, nil
}
