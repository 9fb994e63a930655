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
		agree(t, "Shift", func() []uint32 {
			out := make([]uint32, n)
			Shift(out, converted[uint32](values), uint32(low))
			return out
		})
		agree(t, "arithmetic", func() []int64 {
			results, reversed := make([]int64, 4*n), slices.Clone(values)
			slices.Reverse(reversed)
			Add(results, values, reversed)
			Subtract(results[n:], values, reversed)
			Affine(results[3*n:], values, low, int64(stride))
			Multiply(results[2*n:], values, reversed)
			return append(results, Sum(values))
		})
		agree(t, "LookUpBloom", func() []uint32 {
			bloom, found := make([]uint32, 1<<(count%6)), make([]uint32, n)
			for _, value := range values[:n/2] {
				block, bits := BloomBits(uint64(value), len(bloom))
				bloom[block] |= bits
			}
			if LookUpBloom(found, bloom, converted[uint64](values)); slices.Contains(found[:n/2], 0) {
				t.Fatal("the filter lost a word")
			}
			return found
		})
		agree(t, "LookUpBuckets", func() []uint32 {
			words, table := converted[uint64](values), make([]Bucket, 3)
			homes, found := make([]uint32, n+LookAhead), make([]uint32, n)
			Homes(homes, words, len(table))
			table[0].Positions[5] = Overflowed
			for i, word := range words {
				table[homes[i]].Words[i%5], table[homes[i]].Positions[i%5] = word, uint32(i)
			}
			LookUpBuckets(found, table, homes, words)
			return found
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

func TestEqualTexts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// A heap of nearly one letter, with a page boundary in it, makes long equal texts likely.
		heap := make([]byte, 4500)
		for _, at := range rapid.SliceOfN(rapid.IntRange(0, len(heap)-1), 30, 30).Draw(t, "marks") {
			heap[at] = 1
		}
		var left, right []Span
		var want []bool
		for range rapid.IntRange(1, 60).Draw(t, "rows") {
			length, offset := rapid.IntRange(0, 100).Draw(t, "length"), rapid.IntRange(0, len(heap)-101)
			l, r := NewSpan(offset.Draw(t, "left"), length), NewSpan(offset.Draw(t, "right"), length+rapid.IntRange(0, 5).Draw(t, "longer")/5)
			left, right, want = append(left, l), append(right, r), append(want, slices.Equal(l.In(heap), r.In(heap)))
		}
		agree(t, "EqualTexts", func() []bool {
			got := make([]bool, len(want))
			if EqualTexts(got, left, heap, right, heap); !slices.Equal(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
			return got
		})
	})
}

func TestSearchesAgreeWithBinarySearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := rapid.OneOf(rapid.Int64Range(-40, 40), rapid.SampledFrom([]int64{math.MinInt64, math.MaxInt64}))
		n := rapid.IntRange(0, 150).Draw(t, "length")
		keys := rapid.SliceOfN(number, n+Window, n+Window).Draw(t, "keys")
		slices.Sort(keys[:n])
		cuts := rapid.SliceOfN(number, 1, 70).Draw(t, "cuts")
		var from, to, want []uint32
		for _, cut := range cuts {
			low := rapid.IntRange(0, n).Draw(t, "from")
			high := rapid.IntRange(low, n).Draw(t, "to")
			place, _ := slices.BinarySearch(keys[low:high], cut)
			from, to, want = append(from, uint32(low)), append(to, uint32(high)), append(want, uint32(low+place))
		}
		got := make([]uint32, len(cuts))
		if SearchInStep(got, keys, from, to, cuts); !slices.Equal(got, want) {
			t.Fatalf("in step got %v, want %v", got, want)
		}
		agree(t, "AtLeast", func() []uint8 { return []uint8{AtLeast(keys[from[0]:], cuts[0])} })
		agree(t, "SearchWindow", func() []uint32 {
			SearchWindow(got, keys, from, to, cuts)
			for i, place := range got {
				if place != min(want[i], from[i]+Window) {
					t.Fatalf("a window from %d gave %d for place %d", from[i], place, want[i])
				}
			}
			return slices.Clone(got)
		})
		directory := NewDirectory(make([]uint32, DirectoryEntries(n)), keys[:n])
		for i := range cuts {
			middle := from[i] + (to[i]-from[i])/3
			directory.Fill(keys, from[i], to[i], middle, to[i])
			directory.Fill(keys, from[i], to[i], from[i], middle)
			if directory.Skip(got, from[i:], to[i:], cuts[i:i+1]); got[0] > want[i] || got[0] < from[i] {
				t.Fatalf("the directory skipped to %d for place %d", got[0], want[i])
			}
		}
		if SearchByWalking(got, keys, from, to, cuts); !slices.Equal(got, want) {
			t.Fatalf("walking got %v, want %v", got, want)
		}
	})
}
