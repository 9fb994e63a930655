package vector

import (
	"bytes"
	"math"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/types"
)

// Compare applies op to each pair of rows and returns a flat Bool vector. The vectors hold one type,
// or any two of the integers and numeric.
func (a *Arena) Compare(op types.Comparison, left, right *Vector) *Vector {
	if left.Constant && !right.Constant {
		op, left, right = op.Flipped(), right, left
	}
	result := a.New(Bool, left.rows)
	out := result.Bools()
	if left.rows == 0 {
		return result
	}
	if !right.Constant || !a.compareWithConstant(out, op, left, a.Flat(a.Slice(right, 0, 1))) {
		a.compareRows(out, op, a.Flat(left), a.flatten(right))
	}
	leftNulls, rightNulls := a.Nulls(left), a.Nulls(right)
	nulls := a.EitherNull(leftNulls, rightNulls)
	if !op.IsNullSafe() {
		result.Nulls = nulls
		return result
	}
	for i, null := range nulls {
		if null {
			both := leftNulls != nil && rightNulls != nil && leftNulls[i] == rightNulls[i]
			out[i] = both == (op == types.NotDistinct)
		}
	}
	return result
}

// compareWithConstant compares integers at their stored width, and reports whether it applied.
func (a *Arena) compareWithConstant(out []bool, op types.Comparison, v, constant *Vector) bool {
	if v.Kind != Int || constant.Kind != Int || constant.Scale > v.Scale {
		return false
	}
	if constant = a.AtScale(constant, v.Scale); constant.IsNull(0) {
		return false
	}
	value := constant.Ints()[0]
	accepted, negate := Bounds{value, value}, false
	switch op {
	case types.NotEqual, types.Distinct:
		negate = true
	case types.LessEqual, types.Greater:
		accepted.Min, negate = math.MinInt64, op == types.Greater
	case types.GreaterEqual, types.Less:
		accepted.Max, negate = math.MaxInt64, op == types.Less
	}
	a.InRange(out, v, accepted)
	if negate {
		kernel.Not(out, out)
	}
	return true
}

// InRange sets out[i] to whether row i of an Int vector lies within accepted. NULL rows get either answer.
func (a *Arena) InRange(out []bool, v *Vector, accepted Bounds) {
	if v.base != nil {
		v = a.Flat(v)
	}
	unused := 64 - 8*v.width
	low := max(accepted.Min, v.Bounds.Min, math.MinInt64>>unused)
	high := min(accepted.Max, v.Bounds.Max, math.MaxInt64>>unused)
	switch {
	case low > high:
		clear(out)
	case low == v.Bounds.Min && high == v.Bounds.Max:
		kernel.Fill(out, true)
	case v.width == 1:
		kernel.InRange(out, stored[int8](v), int8(low), int8(high))
	case v.width == 2:
		kernel.InRange(out, stored[int16](v), int16(low), int16(high))
	case v.width == 4:
		kernel.InRange(out, stored[int32](v), int32(low), int32(high))
	default:
		kernel.InRange(out, stored[int64](v), low, high)
	}
}

func (a *Arena) compareRows(out []bool, op types.Comparison, left, right *Vector) {
	switch {
	case left.Kind == Text && (op <= types.NotEqual || op.IsNullSafe()):
		kernel.EqualTexts(out, left.Spans(), left.Heap, right.Spans(), right.Heap)
		if !op.Holds(0) {
			kernel.Not(out, out)
		}
	case left.Kind == Text:
		for i := range out {
			out[i] = op.Holds(bytes.Compare(left.Text(i), right.Text(i)))
		}
	case left.Kind == Interval:
		for i, interval := range left.Intervals() {
			out[i] = op.Holds(interval.Span().Compare(right.Intervals()[i].Span()))
		}
	case left.Kind == Decimal || right.Kind == Decimal || left.Scale != right.Scale:
		lefts, rights := a.AsDecimals(left).Decimals(), a.AsDecimals(right).Decimals()
		for i := range out {
			out[i] = !left.IsNull(i) && !right.IsNull(i) && op.Holds(lefts[i].Compare(rights[i]))
		}
	default:
		compareInts(out, op, a.Ordered(left).Ints(), a.Ordered(right).Ints())
	}
}

func compareInts(out []bool, op types.Comparison, left, right []int64) {
	switch op {
	case types.Equal, types.NotDistinct:
		kernel.Equal(out, left, right)
	case types.Less:
		kernel.Less(out, left, right)
	case types.Greater:
		kernel.Less(out, right, left)
	default:
		compareInts(out, op.Negated(), left, right)
		kernel.Not(out, out)
	}
}

// Ordered returns a Bool, Int or Float vector as a flat Int one with the same order and equality.
func (a *Arena) Ordered(v *Vector) *Vector {
	v = a.Flat(v)
	if v.Kind == Int {
		return v
	}
	ordered := a.New(Int, v.rows)
	ordered.Nulls = v.Nulls
	if v.Kind == Float {
		kernel.OrderFloats(ordered.Ints(), v.Floats())
		ordered.Bounds.Min = kernel.OrderedFloat(math.Inf(-1))
	} else {
		kernel.Convert(ordered.Ints(), stored[uint8](v))
		ordered.Bounds = Bounds{0, 1}
	}
	return ordered
}

// AtScale returns a numeric or integer vector as an Int one of the given scale,
// with NULL for each value that this form cannot hold exactly.
func (a *Arena) AtScale(v *Vector, scale int32) *Vector {
	if v.Kind == Int && v.Scale == scale {
		return v
	}
	v = a.AsDecimals(v)
	scaled := a.New(Int, v.rows)
	scaled.Scale, scaled.Nulls = scale, Scratch[bool](a, v.rows)
	for i, decimal := range v.Decimals() {
		exact := false
		if !v.IsNull(i) {
			scaled.Ints()[i], exact = decimal.Scaled(scale)
		}
		scaled.Nulls[i] = !exact
	}
	return scaled
}

// True returns the rows in which a Bool vector is true: neither false nor NULL.
func (a *Arena) True(v *Vector) []uint32 {
	v = a.Flat(v)
	mask := v.Bools()
	if v.Nulls != nil {
		mask = Scratch[bool](a, v.rows)
		kernel.AndNot(mask, v.Bools(), v.Nulls)
	}
	return kernel.Positions(Scratch[uint32](a, v.rows), mask, true)
}
