package function

import (
	"math"
	"math/bits"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

func sumAggregate(arg types.ID) *Aggregate {
	switch arg {
	case types.SmallInt, types.Int:
		return aggregateOf(arg, Fold{addUp, types.BigInt})
	case types.BigInt:
		return aggregateOf(arg, Fold{addUp, types.Numeric})
	case types.Numeric:
		return aggregateOf(arg, Fold{addUp, arg})
	case types.Real, types.Double:
		sum := aggregateOf(arg, Fold{addUp, arg})
		sum.Order = VariesWithOrder
		return sum
	}
	if isDuration(arg) {
		return aggregateOf(types.Interval, Fold{addUp, types.Interval})
	}
	return nil
}

func isDuration(arg types.ID) bool {
	return arg != types.Unknown && CanCast(arg, types.Interval, Implicit)
}

func newSumReducer(region *memory.Region, result types.ID) reducer {
	// -0 is the only float that changes no other when added to it.
	zero := math.Copysign(0, -1)
	switch result {
	case types.Real:
		return &floatSum[float32]{newNullableArray(region, zero)}
	case types.Double:
		return &floatSum[float64]{newNullableArray(region, zero)}
	case types.Interval:
		return newPairwiseReducer(region, vector.Interval, types.Duration.Add)
	}
	ints := &integerSum{nullableArray: newNullableArray[int64](region, 0), carries: groupArray[int64]{region: region}, result: result, headroom: math.MaxInt64}
	if result == types.Numeric {
		return newNumericReducer(region, ints, types.Decimal.Add)
	}
	return ints
}

// integerSum adds Int vectors of one scale. It checks nothing while their bounds prove that no sum can overflow.
// From then on a sum is its 64-bit value plus 2^64 for each carry.
type integerSum struct {
	nullableArray[int64]
	carries groupArray[int64] // empty until needed
	result  types.ID
	scale   int32
	// headroom is how much further every sum can move and still fit.
	headroom uint64
}

func (s *integerSum) Update(a *vector.Arena, in FoldInput) error {
	in.Values = a.Flat(in.Values)
	s.fill(in)
	s.scale = in.Values.Scale
	values := replacingNulls(a, in.Values.Ints(), in.Values.Nulls, 0)
	reach := reachOfSum(in.Rows, in.Values.Bounds)
	if in.Groups == nil && reach <= math.MaxInt64 {
		total := kernel.Sum(values)
		values, reach = []int64{total}, reachOfSum(1, vector.Bounds{Min: total, Max: total})
		in.Rows = 1
	}
	if reach <= s.headroom {
		s.headroom -= reach
		kernel.SumByGroup(s.values, in.everyGroup(a), values)
		return nil
	}
	s.headroom = 0
	if err := s.carries.Grow(len(s.values)); err != nil {
		return err
	}
	if in.Groups == nil {
		s.values[0], s.carries.values[0] = sumWithCarries(s.values[0], s.carries.values[0], values)
		return nil
	}
	for i, group := range in.Groups {
		sum := kernel.At(s.values, group)
		if sumWraps(*sum, values[i]) {
			s.carries.values[group] += values[i]>>63 | 1
		}
		*sum += values[i]
	}
	return nil
}

func sumWithCarries(sum, carries int64, values []int64) (int64, int64) {
	for _, value := range values {
		if sumWraps(sum, value) {
			carries += value>>63 | 1
		}
		sum += value
	}
	return sum, carries
}

func sumWraps(x, y int64) bool { return ((x+y)^x)&((x+y)^y) < 0 }

// reachOfSum returns how far from zero so many values within bounds can add up to, or the greatest uint64.
func reachOfSum(rows int, bounds vector.Bounds) uint64 {
	excess, reach := bits.Mul64(uint64(rows), max(-uint64(min(bounds.Min, 0)), uint64(max(bounds.Max, 0))))
	if excess != 0 {
		return math.MaxUint64
	}
	return reach
}

func (s *integerSum) State(a *vector.Arena, from, to int) (*vector.Vector, error) {
	sums := s.state(a, vector.Int, from, to)
	sums.Scale = s.scale
	carries := s.carries.values[min(from, len(s.carries.values)):min(to, len(s.carries.values))]
	var wide *vector.Vector
	for i, carry := range carries {
		if carry == 0 {
			continue
		}
		if s.result == types.BigInt {
			return nil, types.BigInt.OutOfRange()
		}
		if wide == nil {
			wide = a.AsDecimals(sums)
		}
		wide.Decimals()[i].Coefficient.Hi += carry
	}
	if wide != nil {
		return wide, nil
	}
	return withTightBounds(a, sums), nil
}

// floatSum adds in the order of its input and rounds to F at each step, as PostgreSQL does.
type floatSum[F float32 | float64] struct{ nullableArray[float64] }

func (s *floatSum[F]) Update(a *vector.Arena, in FoldInput) error {
	in.Values = a.Flat(in.Values)
	s.fill(in)
	const negativeZero = math.MinInt64
	values := kernel.Cast[float64](replacingNulls(a, kernel.Cast[int64](in.Values.Floats()), in.Values.Nulls, negativeZero))
	if in.Groups == nil {
		sum := F(s.values[0])
		for _, value := range values {
			sum += F(value)
		}
		// If the sum is not finite, the loop below finds out why.
		if math.Abs(float64(sum)) <= math.MaxFloat64 {
			s.values[0] = float64(sum)
			return nil
		}
	}
	for i, group := range in.everyGroup(a) {
		slot := kernel.At(s.values, group)
		sum := float64(F(*slot) + F(values[i]))
		if math.Abs(sum) > math.MaxFloat64 && !math.IsInf(*slot, 0) && !math.IsInf(values[i], 0) {
			return errFloatOverflow
		}
		*slot = sum
	}
	return nil
}

func (s *floatSum[F]) State(a *vector.Arena, from, to int) (*vector.Vector, error) {
	return s.state(a, vector.Float, from, to), nil
}
