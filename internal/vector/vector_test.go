package vector

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/types"
)

var testedTypes = []types.ID{types.Bool, types.BigInt, types.Double, types.Text, types.Numeric, types.Interval}

// drawValue returns a value and its rank: values compare as their ranks do.
func drawValue(t *rapid.T, id types.ID, spread int64) (types.Value, int64) {
	rank, variant := rapid.Int64Range(-3, 3).Draw(t, "rank"), rapid.IntRange(0, 5).Draw(t, "variant")
	value := types.Value{Type: id.Type()}
	switch {
	case variant == 5:
		value.Null = true
	case id == types.Bool:
		rank &= 1
		value.Int = rank
	case id == types.BigInt:
		value.Int = rank * spread
	case id == types.Double:
		value.Float = []float64{math.Inf(-1), -1, -1e-300, math.Copysign(0, float64(variant-3)), 2, math.Inf(1), math.MaxFloat64}[rank+3]
		if rank == 3 {
			value.Float = math.Copysign(math.NaN(), float64(variant-3))
		}
	case id == types.Text:
		value.Text = strings.Repeat("abcdefg", int(rank+3))
	case id == types.Numeric && variant == 4:
		value.Decimal = types.NewDecimal(rank*500, 3)
	case id == types.Numeric:
		value.Decimal = types.NewDecimal(rank*5, 1)
	default:
		value.Interval = types.Duration{Days: int32(rank) - int32(variant), Micros: int64(variant) * 86_400_000_000}
	}
	return value, rank
}

// drawColumn returns rows values, with a vector that holds them in some form.
func drawColumn(t *rapid.T, a *Arena, region *memory.Region, id types.ID, rows int, spread int64) (v *Vector, values []types.Value, ranks []int64) {
	for range rows {
		value, rank := drawValue(t, id, spread)
		values, ranks = append(values, value), append(ranks, rank)
	}
	v = FromValues(id.Type(), values...)
	for _, step := range rapid.SliceOfN(rapid.IntRange(0, 3), 0, 3).Draw(t, "forms") {
		picks := rapid.SliceOfN(rapid.Uint8Range(0, uint8(rows-1)), rows, rows).Draw(t, "picks")
		switch step {
		case 0:
			var err error
			if v, err = a.Copy(region, v); err != nil {
				t.Fatal(err)
			}
			continue
		case 1:
			v = Coded(a, v, picks)
		case 2:
			positions := make([]uint32, rows)
			for i, pick := range picks {
				positions[i] = uint32(pick)
			}
			v = a.View(v, positions)
		default:
			clear(picks)
			v = a.Repeat(v, rows)
		}
		oldValues, oldRanks := slices.Clone(values), slices.Clone(ranks)
		for i, pick := range picks {
			values[i], ranks[i] = oldValues[pick], oldRanks[pick]
		}
	}
	return v, values, ranks
}

func checkValues(t *rapid.T, a *Arena, what string, v *Vector, want []types.Value) {
	v = a.Flat(v)
	if v.Len() != len(want) {
		t.Fatalf("%s has %d rows, want %d", what, v.Len(), len(want))
	}
	for row, value := range want {
		got := v.Value(value.Type, row)
		if got.Null != value.Null || !got.Null && got.String() != value.String() {
			t.Fatalf("row %d of %s is %+v, want %+v", row, what, got, value)
		}
		if v.Kind == Int && !got.Null && (v.Ints()[row] < v.Bounds.Min || v.Ints()[row] > v.Bounds.Max) {
			t.Fatalf("row %d of %s is outside %v", row, what, v.Bounds)
		}
	}
}

func drawSetting(t *rapid.T) (a *Arena, region *memory.Region, id types.ID, spread int64) {
	a, region = NewArena(), memory.NewBudget(1<<30).NewRegion()
	t.Cleanup(a.Close)
	t.Cleanup(region.Release)
	return a, region, rapid.SampledFrom(testedTypes).Draw(t, "type"), rapid.SampledFrom([]int64{1, 64, 1 << 14, 1 << 30, 1 << 61}).Draw(t, "spread")
}

func TestCopiesKeepValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, region, id, spread := drawSetting(t)
		builder := NewBuilder(region, KindOf(id.Type()))
		var parts []*Vector
		var places [][]uint32
		var all []types.Value
		for range rapid.IntRange(1, 4).Draw(t, "parts") {
			v, values, _ := drawColumn(t, a, region, id, rapid.IntRange(1, 40).Draw(t, "rows"), spread)
			checkValues(t, a, "a part", v, values)
			if err := builder.Append(a, v); err != nil {
				t.Fatal(err)
			}
			place := make([]uint32, len(values))
			for i := range place {
				place[i] = uint32(len(all) + i)
			}
			parts, places, all = append(parts, v), append(places, place), append(all, values...)
		}
		checkValues(t, a, "the builder", builder.Vector(), all)
		checkValues(t, a, "the merge", a.Merge(KindOf(id.Type()), len(all), parts, places), all)
		whole, err := a.NewConcatenation(region, KindOf(id.Type()), parts)
		if err != nil {
			t.Fatal(err)
		}
		for part := range slices.Backward(parts) {
			whole.Fill(a, part)
		}
		checkValues(t, a, "the concatenation", whole.Vector, all)
	})
}

func TestCompareAndHashFollowOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, region, id, spread := drawSetting(t)
		rows := rapid.IntRange(1, 70).Draw(t, "rows")
		left, leftValues, leftRanks := drawColumn(t, a, region, id, rows, spread)
		right, rightValues, rightRanks := drawColumn(t, a, region, id, rows, spread)
		leftHashes, rightHashes := a.Hash(1, rows, []*Vector{left}), a.Hash(1, rows, []*Vector{right})
		for row := range rows {
			order, anyNull := cmp.Compare(leftRanks[row], rightRanks[row]), leftValues[row].Null || rightValues[row].Null
			same := leftValues[row].Null == rightValues[row].Null && (anyNull || order == 0)
			if (leftHashes[row] == rightHashes[row]) != same {
				t.Fatalf("%+v and %+v hash to %x and %x", leftValues[row], rightValues[row], leftHashes[row], rightHashes[row])
			}
			for op, holds := range []bool{order == 0, order != 0, order < 0, order >= 0, order > 0, order <= 0, same, !same} {
				op := types.Comparison(op)
				result := a.Compare(op, left, right)
				if null := anyNull && !op.IsNullSafe(); result.IsNull(row) != null || !null && result.Bools()[row] != holds {
					t.Fatalf("%+v %v %+v gave %+v", leftValues[row], op, rightValues[row], result.Value(types.Bool.Type(), row))
				}
			}
		}
	})
}
