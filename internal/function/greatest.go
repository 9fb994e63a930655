package function

import (
	"slices"
	"strings"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

func (r registry) addExtremes() {
	for name, beats := range map[string]types.Comparison{"greatest": types.Greater, "least": types.Less} {
		r[name] = []overload{{parameters: []types.ID{anyType}, variadic: true, readsNulls: true, bind: func(args []types.Type) (*Scalar, error) {
			common := args[0]
			for _, arg := range args[1:] {
				wider, ok := CommonType(common, arg)
				if !ok {
					return nil, sqlerr.New(sqlerr.DatatypeMismatch, "%s types %s and %s cannot be matched", strings.ToUpper(name), common.ID, arg.ID)
				}
				common = wider
			}
			if common.ID == types.Unknown {
				common = types.Text.Type()
			}
			key, err := comparisonKey(common)
			return &Scalar{slices.Repeat([]types.Type{common}, len(args)), common, extremeOf(beats, key)}, err
		}}}
	}
}

// extremeOf gives the first argument whose key no other's beats, ignoring NULLs.
func extremeOf(beats types.Comparison, key Kernel) Kernel {
	return func(a *vector.Arena, rows int, args []*vector.Vector) (best *vector.Vector, err error) {
		best = args[0]
		for _, challenger := range args[1:] {
			pair, _ := flatten(a, append(a.Vectors(2)[:0], best, challenger))
			var keys [2]*vector.Vector
			for i := range keys {
				if keys[i], err = key(a, rows, pair[i:i+1]); err != nil {
					return nil, err
				}
			}
			wins, bothNull := a.Compare(beats, keys[1], keys[0]).Bools(), []bool(nil)
			if pair[0].Nulls != nil {
				kernel.Or(wins, wins, pair[0].Nulls)
			}
			if pair[1].Nulls != nil {
				kernel.AndNot(wins, wins, pair[1].Nulls)
			}
			if pair[0].Nulls != nil && pair[1].Nulls != nil {
				bothNull = vector.Scratch[bool](a, rows)
				kernel.And(bothNull, pair[0].Nulls, pair[1].Nulls)
			}
			if best, err = pick(a, pair, wins, bothNull); err != nil {
				return nil, err
			}
		}
		return best, nil
	}
}

// pick takes each row from one of a pair of flat vectors: the second where useSecond is true.
func pick(a *vector.Arena, pair []*vector.Vector, useSecond, nulls []bool) (*vector.Vector, error) {
	side := func(r row) int { return kernel.Bit(useSecond[r.at]) }
	switch first, second := pair[0], pair[1]; {
	case first.Kind == vector.Text:
		return writeRows(a, len(useSecond), pair, nulls, func(out []byte, r row) ([]byte, error) { return append(out, r.text(side(r))...), nil })
	case first.Kind == vector.Decimal || first.Kind != second.Kind || first.Scale != second.Scale:
		return eachRow(a, len(useSecond), pair, nulls, func(r row) (types.Decimal, error) { return r.decimal(side(r)), nil })
	}
	result := a.New(pair[0].Kind, len(useSecond))
	result.Nulls, result.Scale, result.Bounds = nulls, pair[0].Scale, pair[0].Bounds.Union(pair[1].Bounds)
	switch result.Kind {
	case vector.Bool:
		blend[bool](result, pair, useSecond)
	case vector.Int:
		blend[int64](result, pair, useSecond)
	case vector.Float:
		blend[float64](result, pair, useSecond)
	default:
		blend[types.Duration](result, pair, useSecond)
	}
	return result, nil
}

func blend[T vector.Element](result *vector.Vector, pair []*vector.Vector, useSecond []bool) {
	out, sides := vector.Values[T](result), [2][]T{vector.Values[T](pair[0]), vector.Values[T](pair[1])}
	for i, second := range useSecond {
		out[i] = sides[kernel.Bit(second)&1][i]
	}
}
