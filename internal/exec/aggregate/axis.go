package aggregate

import (
	"slices"
	"unsafe"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/vector"
)

// axis gives each value of one key a place below size. Rows with the same place have the same value.
type axis struct {
	size int
	// A coded axis has the identity of a dictionary, or of a column of a join's build side, and places are positions in that.
	// Several columns read at the same positions need only one axis: the others name it as their leader, and have size 1.
	identity uint64
	leader   int
	// Any other is a range of integers or booleans, after a place for NULL.
	bounds vector.Bounds
	scale  int32
}

func areRanges(axes []axis) bool {
	return !slices.ContainsFunc(axes, func(x axis) bool { return x.identity != 0 })
}

// chooseAxes returns axes that hold the keys, and how many cells they make; or nil if that would be above limit.
// Ranges also hold all of the table's groups.
func chooseAxes(a *vector.Arena, t *table, keys *vector.Batch, previous []axis, preferCodes bool, limit int) ([]axis, int) {
	axes, codes, cells := make([]axis, len(keys.Columns)), make([][]uint32, len(keys.Columns)), 1
	for i, v := range keys.Columns {
		root, positions := a.Resolve(v)
		coded := positions != nil && root.Identity() != 0
		leader := slices.IndexFunc(codes[:i], func(other []uint32) bool { return sameSlice(other, positions) })
		switch {
		case coded && leader >= 0:
			axes[i] = axis{size: 1, identity: root.Identity(), leader: leader}
		case coded && (preferCodes || !hasRange(v)):
			axes[i], codes[i] = axis{size: root.Len(), identity: root.Identity(), leader: i}, positions
		case hasRange(v) && previous != nil:
			axes[i] = t.rangeAxis(a, i, v, previous[i], limit/cells)
		case hasRange(v):
			axes[i] = t.rangeAxis(a, i, v, axis{}, limit/cells)
		}
		if axes[i].size == 0 || axes[i].size > limit/cells {
			return nil, 0
		}
		cells *= axes[i].size
	}
	return axes, cells
}

func sameSlice(a, b []uint32) bool { return unsafe.SliceData(a) == unsafe.SliceData(b) }

// rangeAxis returns an axis for both v and the values that a key has had, or one of size zero if none is within limit.
func (t *table) rangeAxis(a *vector.Arena, key int, v *vector.Vector, previous axis, limit int) axis {
	needed, stored := t.ranges[key], t.keys[key].Vector()
	fits := func(b vector.Bounds) bool { return uint64(b.Max-b.Min) < uint64(max(limit-1, 0)) }
	if stored.Kind != v.Kind || needed != noValues && (stored.Scale != v.Scale || !fits(needed)) {
		return axis{}
	}
	if measured, some := a.Measure(a.Ordered(v)); some {
		needed = needed.Union(measured)
	} else if needed == noValues {
		needed = vector.Bounds{}
	}
	if !fits(needed) {
		return axis{}
	}
	// An end that has moved will move again, as with sorted keys. Growing by half keeps the layouts few.
	if previous.size > 0 && previous.identity == 0 {
		roomy, slack := needed.Union(previous.bounds), (needed.Max-needed.Min)/2
		if needed.Min < previous.bounds.Min {
			roomy.Min = min(needed.Min, needed.Min-slack) // the lesser unless it wrapped around
		}
		if needed.Max > previous.bounds.Max {
			roomy.Max = max(needed.Max, needed.Max+slack)
		}
		if fits(roomy) {
			needed = roomy
		}
	}
	return axis{size: int(needed.Max-needed.Min) + 2, bounds: needed, scale: v.Scale}
}

// placesOf returns each row's cell, whose digits are its places on the axes; or nil if some row has none.
func placesOf(a *vector.Arena, axes []axis, keys *vector.Batch) (places []uint32) {
	for i, x := range axes {
		v := keys.Columns[i]
		if x.identity == 0 {
			values := x.valuesInRange(a, v)
			if values == nil {
				return nil
			}
			places = appendDigit(a, places, values, x.bounds.Min-1, x.size)
			continue
		}
		if v.Root().Identity() != x.identity {
			return nil
		}
		switch _, positions := a.Resolve(v); {
		case positions == nil:
			return nil
		case x.leader != i:
			if _, led := a.Resolve(keys.Columns[x.leader]); !sameSlice(led, positions) {
				return nil
			}
		case places == nil:
			places = positions
		default:
			places = appendDigit(a, places, positions, 0, x.size)
		}
	}
	return places
}

// valuesInRange returns v's values, with NULL as the one just below the axis; or nil if any is not on the axis.
func (x axis) valuesInRange(a *vector.Arena, v *vector.Vector) []int64 {
	if !hasRange(v) {
		return nil
	}
	v = a.Ordered(v)
	holds := func(b vector.Bounds) bool { return v.Scale == x.scale && x.bounds.Union(b) == x.bounds }
	if !holds(v.Bounds) {
		if measured, some := a.Measure(v); some && !holds(measured) {
			return nil
		}
	}
	if v.Nulls == nil {
		return v.Ints()
	}
	values := vector.Scratch[int64](a, v.Len())
	kernel.Replace(values, v.Ints(), v.Nulls, x.bounds.Min-1)
	return values
}

// appendDigit returns places*size + values-zero. Nil places count as zeros.
func appendDigit[T int64 | uint32](a *vector.Arena, places []uint32, values []T, zero T, size int) []uint32 {
	out := vector.Scratch[uint32](a, len(values))[:len(values)]
	if places == nil {
		for i, value := range values {
			out[i] = uint32(value - zero)
		}
		return out
	}
	places = places[:len(values)]
	for i, value := range values {
		out[i] = places[i]*uint32(size) + uint32(value-zero)
	}
	return out
}
