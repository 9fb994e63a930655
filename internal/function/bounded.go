package function

import (
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// This file holds the shortcuts over Int vectors that integers, numerics, dates and timestamps share.
// Each returns nil if it cannot prove that its results lie within the limits, and passes a nil operand on.

// int64Digits is how many digits always fit an int64.
const int64Digits = 18

func limitsOf(id types.ID) vector.Bounds {
	least, greatest := id.Range()
	return vector.Bounds{Min: least, Max: greatest}
}

func encloses(outer, inner vector.Bounds) bool { return outer.Union(inner) == outer }

// measured returns v flat, with its tightest bounds.
func measured(a *vector.Arena, v *vector.Vector) *vector.Vector {
	return withTightBounds(a, a.Alias(a.Flat(v)))
}

// within returns v, with bounds that show its values to be within the limits.
func within(a *vector.Arena, v *vector.Vector, limits vector.Bounds) *vector.Vector {
	if v == nil || encloses(limits, v.Bounds) {
		return v
	}
	if v = measured(a, v); encloses(limits, v.Bounds) {
		return v
	}
	return nil
}

// exactOperator is +, - or × over int64s.
type exactOperator struct {
	wide func(x, y int64) types.Int128
	loop func(out, left, right []int64)
	// affine gives the operator with one operand fixed as value × factor + offset, modulo 2^64.
	affine func(constant int64, isLeft bool) (factor, offset int64)
}

var (
	addition = exactOperator{
		func(x, y int64) types.Int128 { return types.NewInt128(x).Add(types.NewInt128(y)) },
		kernel.Add[int64],
		func(constant int64, _ bool) (int64, int64) { return 1, constant },
	}
	subtraction = exactOperator{
		func(x, y int64) types.Int128 { return types.NewInt128(x).Sub(types.NewInt128(y)) },
		kernel.Subtract[int64],
		func(constant int64, isLeft bool) (int64, int64) {
			if isLeft {
				return -1, constant
			}
			return 1, -constant
		},
	}
	multiplication = exactOperator{
		types.Product,
		kernel.Multiply[int64],
		func(constant int64, _ bool) (int64, int64) { return constant, 0 },
	}
)

// bounds encloses the results, whose extremes are among those of the operands' extremes.
func (op exactOperator) bounds(left, right, limits vector.Bounds) (vector.Bounds, bool) {
	all := vector.Bounds{Min: limits.Max, Max: limits.Min}
	for _, x := range [...]int64{left.Min, left.Max} {
		for _, y := range [...]int64{right.Min, right.Max} {
			corner, fits := op.wide(x, y).Int64()
			if !fits {
				return all, false
			}
			all = all.Union(vector.Bounds{Min: corner, Max: corner})
		}
	}
	return all, encloses(limits, all)
}

// apply returns a new vector, whose scale is the caller's to set.
func (op exactOperator) apply(a *vector.Arena, left, right *vector.Vector, limits vector.Bounds) *vector.Vector {
	if left == nil || right == nil {
		return nil
	}
	if constant := constantOf(a, right); constant != nil {
		return op.withConstant(a, left, constant.Ints()[0], false, limits)
	}
	if constant := constantOf(a, left); constant != nil {
		return op.withConstant(a, right, constant.Ints()[0], true, limits)
	}
	bounds, proven := op.bounds(left.Bounds, right.Bounds, limits)
	if !proven {
		left, right = measured(a, left), measured(a, right)
		if bounds, proven = op.bounds(left.Bounds, right.Bounds, limits); !proven {
			return nil
		}
	}
	left, right = a.Flat(left), a.Flat(right)
	result := a.New(vector.Int, left.Len())
	result.Bounds, result.Nulls = bounds, a.EitherNull(left.Nulls, right.Nulls)
	op.loop(result.Ints(), left.Ints(), right.Ints())
	return result
}

// withConstant is apply with one operand fixed.
func (op exactOperator) withConstant(a *vector.Arena, v *vector.Vector, constant int64, isLeft bool, limits vector.Bounds) *vector.Vector {
	if v == nil {
		return nil
	}
	prove := func() (vector.Bounds, bool) {
		fixed := vector.Bounds{Min: constant, Max: constant}
		if isLeft {
			return op.bounds(fixed, v.Bounds, limits)
		}
		return op.bounds(v.Bounds, fixed, limits)
	}
	bounds, proven := prove()
	if !proven {
		v = measured(a, v)
		if bounds, proven = prove(); !proven {
			return nil
		}
	}
	factor, offset := op.affine(constant, isLeft)
	return mapInts(a, v, bounds, func(out, values []int64) { kernel.Affine(out, values, factor, offset) })
}

// mapInts runs a loop that cannot fail over every row of v, or once for a constant.
func mapInts(a *vector.Arena, v *vector.Vector, bounds vector.Bounds, loop func(out, values []int64)) *vector.Vector {
	source := constantOf(a, v)
	if source == nil {
		source = a.Flat(v)
	}
	result := a.New(vector.Int, source.Len())
	result.Bounds, result.Nulls = bounds, source.Nulls
	loop(result.Ints(), source.Ints())
	if source.Len() < v.Len() {
		return a.Repeat(result, v.Len())
	}
	return result
}

// negation is the shortcut for the unary minus of an integer or a numeric.
func negation(limits vector.Bounds) shortcut {
	return func(a *vector.Arena, args []*vector.Vector) *vector.Vector {
		return withScale(subtraction.withConstant(a, asInts(args[0]), 0, true, limits), args[0].Scale)
	}
}

// asInts returns v if it is of kind Int.
func asInts(v *vector.Vector) *vector.Vector {
	if v.Kind != vector.Int {
		return nil
	}
	return v
}

// withScale sets the scale of a vector that the caller made.
func withScale(v *vector.Vector, scale int32) *vector.Vector {
	if v != nil {
		v.Scale, v.Root().Scale = scale, scale
	}
	return v
}

// rescaled returns an integer or a numeric at another scale, rounding halves away from zero.
func rescaled(a *vector.Arena, v *vector.Vector, scale int32) *vector.Vector {
	switch shift := scale - v.Scale; {
	case v.Kind != vector.Int || scale < 0 || shift > int64Digits || shift < -int64Digits:
		return nil
	case shift == 0:
		return v
	case shift > 0:
		return withScale(multiplication.withConstant(a, v, types.PowerOfTen(shift), false, vector.Unbounded), scale)
	}
	power := types.PowerOfTen(v.Scale - scale)
	bounds := vector.Bounds{Min: v.Bounds.Min/power - 1, Max: v.Bounds.Max/power + 1}
	return withScale(mapInts(a, v, bounds, kernel.NewDivisor(power).RoundedQuotients), scale)
}

// constantDivisor returns the value of a constant of 2 or more, by which division cannot fail.
func constantDivisor(a *vector.Arena, v *vector.Vector) (int64, bool) {
	constant := constantOf(a, v)
	if constant == nil {
		return 0, false
	}
	return constant.Ints()[0], constant.Ints()[0] >= 2
}

func quotientByConstant(a *vector.Arena, args []*vector.Vector) *vector.Vector {
	divisor, ok := constantDivisor(a, args[1])
	if !ok {
		return nil
	}
	bounds := vector.Bounds{Min: args[0].Bounds.Min / divisor, Max: args[0].Bounds.Max / divisor}
	return mapInts(a, args[0], bounds, kernel.NewDivisor(divisor).Quotients)
}

func remainderByConstant(a *vector.Arena, dividend, by *vector.Vector) *vector.Vector {
	if dividend == nil || by == nil {
		return nil
	}
	divisor, ok := constantDivisor(a, by)
	if !ok {
		return nil
	}
	bounds := vector.Bounds{Min: max(min(dividend.Bounds.Min, 0), 1-divisor), Max: min(max(dividend.Bounds.Max, 0), divisor-1)}
	return mapInts(a, dividend, bounds, kernel.NewDivisor(divisor).Remainders)
}
