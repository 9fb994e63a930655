package function

import (
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

func (r registry) addNumerics() {
	const numeric = types.Numeric
	r.add("+", numeric, aligned(addition).or(decimalOperator(types.Decimal.Add)), numeric, numeric)
	r.add("-", numeric, aligned(subtraction).or(decimalOperator(types.Decimal.Sub)), numeric, numeric)
	r.add("*", numeric, shortcut(scaledProduct).or(decimalOperator(types.Decimal.Mul)), numeric, numeric)
	r.add("/", numeric, decimalOperator(types.Decimal.Div), numeric, numeric)
	remainder := shortcut(scaledRemainder).or(decimalOperator(types.Decimal.Mod))
	r.add("%", numeric, remainder, numeric, numeric)
	r.add("mod", numeric, remainder, numeric, numeric)
	r.add("+", numeric, unchanged, numeric)
	r.add("-", numeric, negation(vector.Unbounded).or(perRow(func(r row) (types.Decimal, error) { return r.decimal(0).Neg(), nil })), numeric)
	r.add("abs", numeric, perRow(func(r row) (types.Decimal, error) { return r.decimal(0).Abs(), nil }), numeric)
	r.add("sign", numeric, perRow(func(r row) (int64, error) { return int64(r.decimal(0).Sign()), nil }), numeric)
	r.add("floor", numeric, wholeToward(-1), numeric)
	r.add("ceil", numeric, wholeToward(1), numeric)

	round := shortcut(scaledRound).or(perRow(func(r row) (types.Decimal, error) { return r.decimal(0).Round(placesOf(r)) }))
	truncate := perRow(func(r row) (types.Decimal, error) { return r.decimal(0).Truncate(placesOf(r)), nil })
	r.add("round", numeric, round, numeric)
	r.add("round", numeric, round, numeric, types.Int)
	r.add("trunc", numeric, truncate, numeric)
	r.add("trunc", numeric, truncate, numeric, types.Int)

	r.add("scale", types.Int, perRow(func(r row) (int64, error) { return int64(r.decimal(0).Scale), nil }), numeric)
	r.add("min_scale", types.Int, perRow(func(r row) (int64, error) { return int64(r.decimal(0).Normalize().Scale), nil }), numeric)
	r.add("trim_scale", numeric, perRow(func(r row) (types.Decimal, error) { return r.decimal(0).Normalize(), nil }), numeric)

	r.alias("ceil", "ceiling")
	r.alias("abs", "@")
}

func decimalOperator(operate func(x, y types.Decimal) (types.Decimal, error)) Kernel {
	return perRow(func(r row) (types.Decimal, error) { return operate(r.decimal(0), r.decimal(1)) })
}

// aligned is the shortcut for an operator whose operands must share a scale.
func aligned(op exactOperator) shortcut {
	return func(a *vector.Arena, args []*vector.Vector) *vector.Vector {
		scale := max(args[0].Scale, args[1].Scale)
		return withScale(op.apply(a, rescaled(a, args[0], scale), rescaled(a, args[1], scale), vector.Unbounded), scale)
	}
}

func scaledProduct(a *vector.Arena, args []*vector.Vector) *vector.Vector {
	scale := args[0].Scale + args[1].Scale
	if scale > types.MaxScale {
		return nil
	}
	return withScale(multiplication.apply(a, asInts(args[0]), asInts(args[1]), vector.Unbounded), scale)
}

func scaledRemainder(a *vector.Arena, args []*vector.Vector) *vector.Vector {
	scale := max(args[0].Scale, args[1].Scale)
	return withScale(remainderByConstant(a, rescaled(a, args[0], scale), rescaled(a, args[1], scale)), scale)
}

func scaledRound(a *vector.Arena, args []*vector.Vector) *vector.Vector {
	if len(args) == 1 {
		return rescaled(a, args[0], 0)
	}
	if places := constantOf(a, args[1]); places != nil {
		return rescaled(a, args[0], clampPlaces(places.Ints()[0]))
	}
	return nil
}

// placesOf reads the optional second argument of round and trunc.
func placesOf(r row) int32 {
	if !r.has(1) {
		return 0
	}
	return clampPlaces(r.int(1))
}

func clampPlaces(places int64) int32 { return int32(min(max(places, -types.MaxScale), types.MaxScale)) }

// wholeToward is floor for a direction of -1, and ceil for 1.
func wholeToward(direction int) Kernel {
	return perRow(func(r row) (types.Decimal, error) {
		whole := r.decimal(0).Truncate(0)
		if r.decimal(0).Compare(whole) != direction {
			return whole, nil
		}
		return whole.Add(types.NewDecimal(int64(direction), 0))
	})
}
