// Package exectest makes random input for the tests of operators, in every form that a vector can take,
// and holds the plain definitions that their answers are checked against.
package exectest

import (
	"cmp"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"

	"github.com/tenondb/tenon/internal/types"
)

// Types has a type for each way in which values are held or added.
var Types = []types.ID{types.Bool, types.Int, types.BigInt, types.Numeric, types.Real, types.Double, types.Text, types.Date, types.Interval}

// Order compares two values of one type that are not NULL, as PostgreSQL does.
func Order(a, b types.Value) int {
	switch id := a.Type.ID; {
	case id.IsText():
		return strings.Compare(a.Text, b.Text)
	case id.IsFloat():
		return -cmp.Compare(-a.Float, -b.Float) // which puts NaN last
	case id == types.Numeric || id == types.Interval:
		return exact(a).Cmp(exact(b))
	}
	return cmp.Compare(a.Int, b.Int)
}

// Class returns a text that is the same for values that are not distinct, and only for them.
func Class(v types.Value) string {
	switch id := v.Type.ID; {
	case v.Null:
		return "NULL"
	case id == types.Numeric || id == types.Interval:
		return exact(v).String()
	case id.IsFloat() && v.Float == 0:
		return "0"
	}
	return Spelling(v)
}

// Spelling returns a text that tells apart all that a user could.
func Spelling(v types.Value) string {
	if v.Null {
		return "NULL"
	}
	return "'" + v.String() + "'"
}

func exact(v types.Value) *big.Rat {
	if v.Type.ID == types.Numeric {
		return new(big.Rat).SetFrac(v.Decimal.Coefficient.Big(), new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(v.Decimal.Scale)), nil))
	}
	days := big.NewRat(30*int64(v.Interval.Months)+int64(v.Interval.Days), 1)
	return days.Add(days, big.NewRat(v.Interval.Micros, microsPerDay))
}

const microsPerDay = 24 * 60 * 60 * 1e6

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// maker returns a generator of values with a character of their own: dense or sparse, uniform or mixed.
// Unless they are wild, their sums are exact and in range, in any order.
func maker(r *rand.Rand, id types.ID, wild bool) func() types.Value {
	spread, odd := oneOf[int64](r, 2, 10, 300, 1<<20), r.IntN(3) == 0
	small := func() int64 { return r.Int64N(2*spread) - spread }
	sometimes := func() bool { return odd && r.IntN(4) == 0 }
	scale, prefix := r.Int32N(3), oneOf(r, "", "", "abcdef", "a long prefix, shared")
	base := oneOf(r, 0, 0, math.MinInt64+spread, math.MaxInt64-spread+1)
	return func() types.Value {
		v := types.Value{Type: id.Type()}
		switch id {
		case types.Bool:
			v.Int = r.Int64N(2)
		case types.BigInt:
			if v.Int = base + small(); sometimes() {
				v.Int = oneOf(r, r.Int64(), -r.Int64(), math.MinInt64, math.MaxInt64)
			}
		case types.Numeric:
			if v.Decimal = types.NewDecimal(base+small(), scale); sometimes() {
				v.Decimal = oddDecimal(r, wild)
			}
		case types.Real, types.Double:
			if v.Float = float64(small()%256) / 4; sometimes() {
				v.Float = oneOf(r, 0, math.Copysign(0, -1), math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1))
			} else if wild && odd && id == types.Double {
				v.Float = math.Float64frombits(r.Uint64())
			}
		case types.Text:
			v.Text = prefix[:oneOf(r, len(prefix), len(prefix), r.IntN(len(prefix)+1))]
			for range r.IntN(oneOf(r, 3, 12)) {
				v.Text += oneOf(r, "\x00", "a", "b", "\xff")
			}
		case types.Interval:
			v.Interval = types.Duration{Months: r.Int32N(3) - 1, Days: oneOf[int32](r, -30, 0, 1, 30), Micros: oneOf(r, 0, microsPerDay, small())}
			if wild && sometimes() {
				v.Interval.Months = int32(r.Uint32())
			}
		default:
			v.Int = small()
		}
		return v
	}
}

func oddDecimal(r *rand.Rand, wild bool) types.Decimal {
	scale := r.Int32N(5)
	switch n := r.Int64N(7) - 3; {
	case r.IntN(4) > 0:
		return types.NewDecimal(n*types.PowerOfTen(scale), scale)
	case wild:
		return types.Decimal{Coefficient: types.Product(r.Int64()>>r.IntN(63)*n, r.Int64()), Scale: r.Int32N(60)}
	default:
		return types.Decimal{Coefficient: types.Product(r.Int64(), 1000*n), Scale: scale}
	}
}
