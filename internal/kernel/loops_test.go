package kernel

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// agree runs a loop with and without assembly, and fails if the results differ.
func agree[T comparable](t *rapid.T, name string, loop func() []T) {
	defer func(available bool) { UseAVX2 = available }(UseAVX2)
	fast := loop()
	UseAVX2 = false
	if plain := loop(); !slices.Equal(fast, plain) {
		t.Fatalf("%s: assembly gave %v, and Go %v", name, fast, plain)
	}
}

func converted[To, From Integer](values []From) []To {
	out := make([]To, len(values))
	Convert(out, values)
	return out
}

func agreeAtWidth[T int8 | int16 | int32 | int64](t *rapid.T, wide []int64) {
	values := converted[T](wide)
	low, high := min(values[0], values[len(values)/2]), max(values[0], values[len(values)/2])
	agree(t, "Convert", func() []int64 { return converted[int64](values) })
	agree(t, "InRange", func() []bool {
		out := make([]bool, len(values))
		InRange(out, values, low, high)
		return out
	})
}

func TestAssemblyLoopsAgreeWithGo(t *testing.T) {
	if !UseAVX2 {
		t.Skip("no assembly runs on this processor")
	}
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 200).Draw(t, "length")
		number := rapid.OneOf(rapid.Int64(), rapid.Int64Range(-3, 3), rapid.SampledFrom([]int64{math.MinInt64, math.MaxInt64}))
		values := rapid.SliceOfN(number, n, n).Draw(t, "values")
		mask, want := rapid.SliceOfN(rapid.Bool(), n, n).Draw(t, "mask"), rapid.Bool().Draw(t, "want")
		low, count, stride := number.Draw(t, "low"), rapid.Uint64().Draw(t, "count"), rapid.Uint64().Draw(t, "stride")

		agreeAtWidth[int8](t, values)
		agreeAtWidth[int16](t, values)
		agreeAtWidth[int32](t, values)
		agreeAtWidth[int64](t, values)
		agree(t, "Convert of bytes", func() []uint32 { return converted[uint32](converted[uint8](values)) })
		agree(t, "Convert of shorts", func() []uint32 { return converted[uint32](converted[uint16](values)) })
		agree(t, "Positions", func() []uint32 { return Positions(make([]uint32, n), mask, want) })
		agree(t, "MinMax", func() []int64 {
			least, greatest := MinMax(values)
			return []int64{least, greatest}
		})
		agree(t, "NonZero", func() []uint32 {
			indexes, kept := make([]uint32, n), make([]uint32, n)
			found := NonZero(indexes, kept, converted[uint32](values))
			return slices.Concat(indexes[:found], kept[:found])
		})
		agree(t, "FirstDigit", func() []uint64 {
			words := make([]uint64, n)
			FirstDigit(words, values, low, count)
			return words
		})
		agree(t, "NextDigit", func() []uint64 {
			words := converted[uint64](values)
			slices.Reverse(words)
			NextDigit(words, values, low, count, stride)
			return words
		})
	})
}
