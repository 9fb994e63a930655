package join

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// top is the greatest number of an ordered domain, whose values ascend with their numbers.
// The first and last few are the type's extremes.
const top = 40

func withExtremes[T any](n int, low, high []T, plain T) T {
	switch {
	case n < len(low):
		return low[n]
	case n > top-len(high):
		return high[n-top+len(high)-1]
	}
	return plain
}

var orderedDomains = []domain{
	domains[0],
	{"extreme", types.BigInt, func(n int, _ bool) types.Value {
		return types.Value{Int: withExtremes(n, []int64{math.MinInt64, math.MinInt64 + 1}, []int64{math.MaxInt64 - 1, math.MaxInt64}, int64(n-20))}
	}},
	{"float", types.Double, func(n int, variant bool) types.Value {
		f := withExtremes(n, []float64{math.Inf(-1)}, []float64{math.Inf(1), math.NaN()}, float64(n-2)/3)
		if variant && (n == 2 || n == top) {
			f = math.Copysign(f, -1)
		}
		return types.Value{Float: f}
	}},
	{"text", types.Text, func(n int, _ bool) types.Value {
		return types.Value{Text: strings.Repeat("a", n/2) + strings.Repeat("\x01", n%2)}
	}},
	// Only odd numbers need the second decimal place, and the extremes need more than 64 bits.
	{"numeric", types.Numeric, func(n int, variant bool) types.Value {
		if n == 0 || n == top {
			return types.Value{Decimal: types.Decimal{Coefficient: types.Int128{Hi: int64(n - 1)}}}
		}
		if n%2 == 0 && !variant {
			return types.Value{Decimal: types.NewDecimal(int64(n-20)/2, 1)}
		}
		return types.Value{Decimal: types.NewDecimal(int64(n-20)*5, 2)}
	}},
	domains[6],
}

// The columns of a side in these tests.
const (
	rowNumber = iota
	residual
	firstKey
	secondKey
	x
	y
)

// term is a condition in two forms: for the plan, and for the reference.
type term struct {
	op          types.Comparison
	left, right int
}

func (c term) holds(l, r []int) bool {
	if l[c.left] == null || r[c.right] == null {
		return c.op == types.NotDistinct && l[c.left] == r[c.right]
	}
	order := cmp.Compare(l[c.left], r[c.right])
	return map[types.Comparison]bool{
		types.Equal: order == 0, types.NotDistinct: order == 0,
		types.Less: order < 0, types.LessEqual: order <= 0, types.Greater: order > 0, types.GreaterEqual: order >= 0,
	}[c.op]
}

func allHold(terms []term, l, r []int) bool {
	return !slices.ContainsFunc(terms, func(c term) bool { return !c.holds(l, r) })
}

// scene is two sides, and a way to write conditions over them.
type scene struct{ left, right side }

func drawScene(t *rapid.T) scene {
	var columns plan.Columns
	pick := func(label string) domain {
		return orderedDomains[rapid.IntRange(0, len(orderedDomains)-1).Draw(t, label)]
	}
	ordered := pick("ordered type")
	kinds := []domain{pick("first key"), pick("second key"), ordered, ordered}
	keyValues := rapid.SampledFrom([]int{1, 3, 30}).Draw(t, "key values")
	draw := func(label string) side {
		// Rapid favours short lists, and the tree needs long runs, so the rows come from a seed.
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		least, step, nulls := random.IntN(2)*2, 1+random.IntN(2), random.IntN(2)
		number := func(values, step int) int {
			if random.IntN(8) < nulls {
				return null
			}
			return least + random.IntN(values)/step*step
		}
		rows := make([][]int, rapid.SampledFrom([]int{0, 1, 5, 30, 30, 150}).Draw(t, label))
		for i := range rows {
			values := top + 1 - 2*least
			rows[i] = []int{i, number(4, 1), number(keyValues, 1), number(2, 1), number(values, step), number(values, step)}
		}
		period := []int{1, 2, 999}[random.IntN(3)]
		return newSide(&columns, kinds, rows, 1+random.IntN(200), func(row int) bool { return (row+1)%period == 0 })
	}
	return scene{draw("left rows"), draw("right rows")}
}

func (s scene) bound(c term) plan.JoinBound {
	return plan.JoinBound{Op: c.op, Left: s.left.node.Columns[c.left], Right: s.right.node.Columns[c.right]}
}

func (s scene) key(c term) plan.JoinKey {
	return plan.JoinKey{Left: s.bound(c).Left, Right: s.bound(c).Right, NullSafe: c.op == types.NotDistinct}
}

func (s scene) conditions(terms []term) []plan.Expr {
	return plan.Map(terms, func(c term) plan.Expr { return s.bound(c).Condition() })
}

// drawBounds returns bounds on the build side's x, and perhaps one on its y.
func drawBounds(t *rapid.T, buildLeft bool, least int) (bounds []term) {
	op := rapid.SampledFrom([]types.Comparison{types.Less, types.LessEqual, types.Greater, types.GreaterEqual})
	builds := slices.Repeat([]int{x}, rapid.IntRange(least, 3).Draw(t, "bounds"))
	if rapid.Bool().Draw(t, "second column") {
		builds = append(builds, y)
	}
	for _, build := range builds {
		c := term{op.Draw(t, "operator"), rapid.IntRange(x, y).Draw(t, "probe column"), build}
		if buildLeft {
			c.left, c.right = c.right, c.left
		}
		bounds = append(bounds, c)
	}
	return bounds
}

func drawSome(t *rapid.T, label string, terms ...term) []term {
	return terms[:rapid.IntRange(0, len(terms)).Draw(t, label)]
}

var (
	equalKeys    = []term{{types.Equal, firstKey, firstKey}, {types.Equal, secondKey, secondKey}}
	laterTerm    = term{types.Less, y, y}
	residualTerm = term{types.LessEqual, residual, residual}
)

// checkKinds checks every kind of join that can have this build side.
func (s scene) checkKinds(t *rapid.T, n *plan.Join, matches func(l, r []int) bool) {
	q := drawQuery(t)
	n.Left, n.Right = s.left.node, s.right.node
	for n.Kind = plan.Inner; n.Kind < plan.Single || n.Kind == plan.Single && !n.BuildLeft; n.Kind++ {
		check(t, q, n, s.left, s.right, func(_ *plan.Join, l, r []int) truth { return compare(0, 0, matches(l, r)) })
	}
}

func TestSortedRunsAgreeWithNestedLoop(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, buildLeft := drawScene(t), rapid.Bool().Draw(t, "build left")
		keys, bounds, others := drawSome(t, "keys", equalKeys...), drawBounds(t, buildLeft, 1), drawSome(t, "residual", residualTerm)
		s.checkKinds(t, &plan.Join{
			BuildLeft: buildLeft, Keys: plan.Map(keys, s.key), On: s.conditions(slices.Concat(bounds, others)),
			Paths: []plan.JoinPath{{Bounds: plan.Map(bounds, s.bound), Filter: s.conditions(others)}},
		}, func(l, r []int) bool { return allHold(slices.Concat(keys, bounds, others), l, r) })
	})
}

func TestMergeJoinAgreesWithNestedLoop(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawScene(t)
		keys, others := equalKeys[:rapid.IntRange(1, 2).Draw(t, "keys")], drawSome(t, "residual", residualTerm)
		buildLeft := rapid.Bool().Draw(t, "build left")
		bounds := drawBounds(t, buildLeft, 0)
		s.checkKinds(t, &plan.Join{
			BuildLeft: buildLeft, Keys: plan.Map(keys, s.key), On: s.conditions(slices.Concat(bounds, others)),
			Paths: []plan.JoinPath{{Merge: true, Bounds: plan.Map(bounds, s.bound), Filter: s.conditions(others)}},
		}, func(l, r []int) bool { return allHold(slices.Concat(keys, bounds, others), l, r) })
	})
}

func TestArmsOfOrAgreeWithNestedLoop(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, buildLeft := drawScene(t), rapid.Bool().Draw(t, "build left")
		keys, bounds := drawSome(t, "keys", equalKeys[1]), drawBounds(t, buildLeft, 1)
		equality := term{rapid.SampledFrom([]types.Comparison{types.Equal, types.NotDistinct}).Draw(t, "equality"), firstKey, firstKey}
		first := s.bound(equality).Condition()
		s.checkKinds(t, &plan.Join{
			BuildLeft: buildLeft, Keys: plan.Map(keys, s.key),
			On: []plan.Expr{&plan.Or{Args: []plan.Expr{first, &plan.And{Args: s.conditions(bounds)}}}},
			Paths: []plan.JoinPath{
				{Keys: []plan.JoinKey{s.key(equality)}},
				{Bounds: plan.Map(bounds, s.bound), Filter: []plan.Expr{&plan.Compare{Op: types.Distinct, Left: first, Right: &plan.Const{Value: types.NewBool(true)}}}},
			},
		}, func(l, r []int) bool { return allHold(keys, l, r) && (equality.holds(l, r) || allHold(bounds, l, r)) })
	})
}

// The bound divides by a column that is sometimes zero, in rows that the join's own condition accepts without dividing.
func TestFailingBoundFallsBackOnTheCondition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawScene(t)
		number := func(n int64) plan.Expr { return &plan.Const{Value: types.NewInt(types.Int, n)} }
		var guards, quotients []plan.Expr
		for _, column := range []plan.Column{s.left.node.Columns[residual], s.right.node.Columns[residual]} {
			guards = append(guards, &plan.Compare{Op: types.NotEqual, Left: column, Right: number(0)})
			quotients = append(quotients, &plan.Call{Name: "/", Args: []plan.Expr{number(60), column}, T: column.T})
		}
		eitherIsZero := &plan.Not{Arg: &plan.And{Args: guards}}
		bound := plan.JoinBound{Op: types.Less, Left: quotients[0], Right: quotients[1]}
		s.checkKinds(t, &plan.Join{
			BuildLeft: rapid.Bool().Draw(t, "build left"),
			On: []plan.Expr{&plan.Case{
				Conditions: []plan.Expr{&plan.And{Args: guards}}, T: types.Bool.Type(),
				Results: []plan.Expr{bound.Condition(), eitherIsZero},
			}},
			Paths: []plan.JoinPath{{Bounds: []plan.JoinBound{bound}}},
		}, func(l, r []int) bool {
			return l[residual] == 0 || r[residual] == 0 || r[residual] > 0 && l[residual] > r[residual]
		})
	})
}

func TestNearestAgreesWithNestedLoop(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawScene(t)
		keys, bounds, others := drawSome(t, "keys", equalKeys...), drawBounds(t, false, 0), drawSome(t, "residual", residualTerm)
		order := plan.SortKey{Column: s.right.node.Columns[x], Descending: rapid.Bool().Draw(t, "descending"), NullsFirst: rapid.Bool().Draw(t, "NULLs first")}
		n := &plan.Join{
			Kind: plan.Nearest, Left: s.left.node, Right: s.right.node, Keys: plan.Map(keys, s.key), On: s.conditions(slices.Concat(bounds, others)),
			Order: []plan.SortKey{order, {Column: s.right.node.Columns[rowNumber]}}, Count: rapid.SampledFrom([]int64{1, 2, 7, 1 << 40}).Draw(t, "count"),
		}
		if len(bounds) > 0 && rapid.IntRange(0, 3).Draw(t, "searched") > 0 {
			n.Paths = []plan.JoinPath{{Bounds: plan.Map(bounds, s.bound), Filter: s.conditions(others)}}
		}
		n.Ranks = n.Count <= plan.MaxRanked && rapid.Bool().Draw(t, "ranks")
		if rapid.Bool().Draw(t, "later condition") {
			n.Then = s.conditions([]term{laterTerm})
		}
		rank := func(row []int) int {
			switch {
			case row[x] == null && order.NullsFirst:
				return -999
			case row[x] == null:
				return 999
			case order.Descending:
				return -row[x]
			}
			return row[x]
		}
		slices.SortStableFunc(s.right.rows, func(a, b []int) int { return cmp.Compare(rank(a), rank(b)) })
		check(t, drawQuery(t), n, s.left, s.right, func(_ *plan.Join, l, r []int) truth {
			return compare(0, 0, allHold(slices.Concat(keys, bounds, others), l, r))
		})
	})
}

func TestTreeFindsWhatAScanDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		n, rarity := 1+random.IntN(6000), []int{2, 50, 2000}[random.IntN(3)]
		keys, positions := make([]int64, n), make([]uint32, n)
		for i := range positions {
			keys[i], positions[i] = random.Int64N(int64(rarity)), uint32(i)
		}
		j := &Join{region: newQuery(t, 1, 1).Memory.Child()}
		defer j.region.Drop()
		tree, err := j.newTree(keys, &links{starts: []uint32{0, uint32(n)}})
		if err != nil {
			t.Fatal(err)
		}
		from := uint32(random.IntN(n))
		to, least := from+uint32(random.IntN(n+1-int(from))), int64(rarity-1)
		want := slices.DeleteFunc(slices.Clone(positions[from:to]), func(place uint32) bool { return keys[place] < least })
		var got []uint32
		for out, found := make([]uint32, 1+random.IntN(5)), 0; from < to; got = append(got, out[:found]...) {
			found, from = tree.collect(out, positions, from, to, least)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
