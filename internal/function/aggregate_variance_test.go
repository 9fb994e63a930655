package function

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// aggregateInPieces folds each piece of some values apart, as both arguments if there are two, and merges the states.
func aggregateInPieces(t *rapid.T, name string, arguments int, values []types.Value) types.Value {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	aggregate, err := ResolveAggregate(name, slices.Repeat([]types.Type{values[0].Type}, arguments))
	check(err)
	a, region := vector.NewArena(), memory.NewBudget(1<<24).NewRegion()
	defer region.Release()
	whole := aggregate.Folds[0].NewAccumulator(region)
	check(whole.Grow(1))
	for piece := range slices.Chunk(values, rapid.IntRange(1, len(values)).Draw(t, "piece")) {
		part, v := aggregate.Folds[0].NewAccumulator(region), vector.FromValues(values[0].Type, piece...)
		check(part.Grow(2))
		check(part.Update(a, FoldInput{Rows: len(piece), Values: v, Second: v}))
		state, err := part.State(a, 0, 2) // the second group is empty
		check(err)
		check(whole.Merge(a, FoldInput{Rows: 2, Values: state}))
	}
	state, err := whole.State(a, 0, 1)
	check(err)
	result, err := aggregate.Finish(a, []*vector.Vector{state})
	check(err)
	return result.Value(aggregate.Result, 0)
}

func rationalVariance(values []*big.Rat) *big.Rat {
	mean, total, count := new(big.Rat), new(big.Rat), big.NewRat(int64(len(values)), 1)
	for _, v := range values {
		mean.Add(mean, new(big.Rat).Quo(v, count))
	}
	for _, v := range values {
		deviation := new(big.Rat).Sub(v, mean)
		total.Add(total, deviation.Mul(deviation, deviation))
	}
	return total.Quo(total, count)
}

// rationalOf returns d plus some halves of a unit in its last place.
func rationalOf(d types.Decimal, halves int64) *big.Rat {
	twice := new(big.Int).Lsh(d.Coefficient.Big(), 1)
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(d.Scale)), nil)
	return new(big.Rat).SetFrac(twice.Add(twice, big.NewInt(halves)), unit.Lsh(unit, 1))
}

func TestExactSpreadsAreCorrectlyRounded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var values []types.Value
		var rationals []*big.Rat
		widest, mostPlaces := rapid.SampledFrom([]int64{1, 1e9}).Draw(t, "widest"), rapid.Int32Range(0, 6).Draw(t, "most places")
		for range rapid.IntRange(1, 20).Draw(t, "count") {
			d := types.Decimal{Coefficient: types.Product(rapid.Int64().Draw(t, "value"), widest), Scale: rapid.Int32Range(0, mostPlaces).Draw(t, "scale")}
			if widest > 1 {
				d.Scale += 9
			}
			values, rationals = append(values, types.Value{Type: types.Numeric.Type(), Decimal: d}), append(rationals, rationalOf(d, 0))
		}
		want, variance := rationalVariance(rationals), aggregateInPieces(t, "var_pop", 1, values).Decimal
		// A variance of more than 38 digits is rounded a second time.
		if want.Cmp(rationalOf(variance, -2)) < 0 || want.Cmp(rationalOf(variance, 2)) > 0 {
			t.Fatalf("variance %s, want %s", variance, want.FloatString(40))
		}
		root := aggregateInPieces(t, "stddev_pop", 1, values).Decimal
		if root.Scale != variance.Scale || root.Sign() == 0 {
			return
		}
		low, high, square := rationalOf(root, -1), rationalOf(root, 1), rationalOf(variance, 0)
		if square.Cmp(low.Mul(low, low)) < 0 || square.Cmp(high.Mul(high, high)) > 0 {
			t.Fatalf("%s is not the root of %s", root, variance)
		}
	})
}

func TestFloatSpreadsSurviveALargeMean(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var values []types.Value
		var rationals []*big.Rat
		for _, offset := range rapid.SliceOfN(rapid.IntRange(-100, 100), 1, 50).Draw(t, "offsets") {
			value := 1e9 + float64(offset)
			values, rationals = append(values, types.Value{Type: types.Double.Type(), Float: value}), append(rationals, new(big.Rat).SetFloat64(value))
		}
		want, _ := rationalVariance(rationals).Float64()
		for i, name := range []string{"var_pop", "covar_pop"} {
			if got := aggregateInPieces(t, name, i+1, values).Float; !(math.Abs(got-want) <= 1e-5*want) {
				t.Fatalf("%s: got %v, want %v", name, got, want)
			}
		}
	})
}
