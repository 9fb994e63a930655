package function

import (
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// averageAggregate counts its values as rows less NULLs: the first count is shared with count(*) and other averages,
// and the second costs nothing where there are no NULLs.
func averageAggregate(arg types.ID) *Aggregate {
	sum := sumAggregate(arg)
	if sum == nil {
		return nil
	}
	total, result := sum.Folds[0], types.Numeric
	switch {
	case arg.IsFloat():
		total.result, result = types.Double, types.Double
	case isDuration(arg):
		result = types.Interval
	}
	average := aggregateOf(sum.Args[0].ID, total, Fold{countRows, types.BigInt}, Fold{countNulls, types.BigInt})
	average.Result, average.Finish, average.Order = result.Type(), finishAverage, sum.Order
	return average
}

func finishAverage(a *vector.Arena, state []*vector.Vector) (*vector.Vector, error) {
	switch state[0].Kind {
	case vector.Float:
		return divideSums(a, state[0], state[1:], func(sum float64, n int64) (float64, error) {
			if sum == 0 {
				return 0, nil // not -0, which a sum can be
			}
			return sum / float64(n), nil
		})
	case vector.Interval:
		return divideSums(a, state[0], state[1:], func(sum types.Duration, n int64) (types.Duration, error) {
			return sum.Div(float64(n))
		})
	}
	averages, err := divideSums(a, a.AsDecimals(state[0]), state[1:], func(sum types.Decimal, n int64) (types.Decimal, error) {
		return sum.Div(types.NewDecimal(n, 0))
	})
	if err != nil {
		return nil, err
	}
	return asIntsIfUniform(a, averages), nil
}

// divideSums divides each sum by its count of rows less its count of NULLs.
func divideSums[T vector.Element](a *vector.Arena, sums *vector.Vector, counts []*vector.Vector, divide func(T, int64) (T, error)) (_ *vector.Vector, err error) {
	quotients := a.New(sums.Kind, sums.Len())
	quotients.Nulls = sums.Nulls
	out, rows, nulls := vector.Values[T](quotients), counts[0].Ints(), counts[1].Ints()
	clear(out)
	for i, sum := range vector.Values[T](sums) {
		if sums.IsNull(i) {
			continue
		}
		if out[i], err = divide(sum, rows[i]-nulls[i]); err != nil {
			return nil, err
		}
	}
	return quotients, nil
}
