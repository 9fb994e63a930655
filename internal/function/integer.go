package function

import (
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

var integerTypes = []types.ID{types.SmallInt, types.Int, types.BigInt}

func (r registry) addIntegers() {
	for _, id := range integerTypes {
		for _, other := range integerTypes {
			result := max(id, other)
			r.add("+", result, addition.overIntegers(result), id, other)
			r.add("-", result, subtraction.overIntegers(result), id, other)
			r.add("*", result, multiplication.overIntegers(result), id, other)
			r.add("/", result, integerQuotient(result), id, other)
		}
		r.add("%", id, integerRemainder(), id, id)
		r.add("mod", id, integerRemainder(), id, id)
		r.add("+", id, unchanged, id)
		r.add("-", id, negation(limitsOf(id)).or(perRow(func(r row) (int64, error) {
			return id.Narrow(types.NewInt128(r.int(0)).Neg())
		})), id)
		r.add("abs", id, perRow(func(r row) (int64, error) { return id.Narrow(types.NewInt128(r.int(0)).Abs()) }), id)
		r.addBitOperators(id)
	}
	r.markInfallibleWith(func(divisor types.Value) bool { return divisor.Int > 0 }, "/", "%", "mod")
}

func (op exactOperator) overIntegers(result types.ID) Kernel {
	limits := limitsOf(result)
	return shortcut(func(a *vector.Arena, args []*vector.Vector) *vector.Vector {
		return op.apply(a, args[0], args[1], limits)
	}).or(perRow(func(r row) (int64, error) { return result.Narrow(op.wide(r.int(0), r.int(1))) }))
}

func integerQuotient(result types.ID) Kernel {
	return shortcut(quotientByConstant).or(perRow(func(r row) (int64, error) {
		switch r.int(1) {
		case 0:
			return 0, types.ErrDivisionByZero
		case -1:
			return result.Narrow(types.NewInt128(r.int(0)).Neg())
		}
		return r.int(0) / r.int(1), nil
	}))
}

func integerRemainder() Kernel {
	return shortcut(func(a *vector.Arena, args []*vector.Vector) *vector.Vector {
		return remainderByConstant(a, args[0], args[1])
	}).or(perRow(func(r row) (int64, error) {
		if r.int(1) == 0 {
			return 0, types.ErrDivisionByZero
		}
		return r.int(0) % r.int(1), nil
	}))
}

func (r registry) addBitOperators(id types.ID) {
	r.add("&", id, perRow(func(r row) (int64, error) { return r.int(0) & r.int(1), nil }), id, id)
	r.add("|", id, perRow(func(r row) (int64, error) { return r.int(0) | r.int(1), nil }), id, id)
	r.add("#", id, perRow(func(r row) (int64, error) { return r.int(0) ^ r.int(1), nil }), id, id)
	r.add("~", id, perRow(func(r row) (int64, error) { return ^r.int(0), nil }), id)

	// Shifts follow the processor, as PostgreSQL's do: the count wraps at the register's width, and bits fall off the top.
	width := int64(16) << (id - types.SmallInt)
	countMask, unused := max(width, 32)-1, 64-width
	r.add("<<", id, perRow(func(r row) (int64, error) { return r.int(0) << (r.int(1) & countMask) << unused >> unused, nil }), id, types.Int)
	r.add(">>", id, perRow(func(r row) (int64, error) { return r.int(0) >> (r.int(1) & countMask), nil }), id, types.Int)
}
