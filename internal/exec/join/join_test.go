package join

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// A test row holds small numbers, or null. Each column's domain turns a number into a value of its own type,
// such that equal numbers give equal values and no others do, so the reference need only compare numbers.
const null = -1

type domain struct {
	name  string
	t     types.ID
	value func(n int, variant bool) types.Value
}

var domains = []domain{
	{"dense", types.Int, func(n int, _ bool) types.Value { return types.Value{Int: int64(n - 2)} }},
	{"sparse", types.BigInt, func(n int, _ bool) types.Value { return types.Value{Int: int64(n-2) * 1_000_000_000_039} }},
	{"extreme", types.BigInt, func(n int, _ bool) types.Value {
		return types.Value{Int: []int64{math.MinInt64 + int64(n/2), math.MaxInt64 - int64(n/2)}[n%2]}
	}},
	{"text", types.Text, func(n int, _ bool) types.Value {
		return types.Value{Text: strings.Repeat("key-", n%12) + strings.Repeat("x", n/12)}
	}},
	{"float", types.Double, func(n int, variant bool) types.Value {
		f := float64(n)
		if n == 1 {
			f = math.NaN()
		}
		if variant && n < 2 {
			f = math.Copysign(f, -1)
		}
		return types.Value{Float: f}
	}},
	{"numeric", types.Numeric, func(n int, variant bool) types.Value {
		if variant {
			return types.Value{Decimal: types.NewDecimal(int64(n)*500, 3)}
		}
		return types.Value{Decimal: types.NewDecimal(int64(n)*5, 1)}
	}},
	{"interval", types.Interval, func(n int, variant bool) types.Value {
		if variant {
			return types.Value{Interval: types.Duration{Days: int32(30 * n)}}
		}
		return types.Value{Interval: types.Duration{Months: int32(n)}}
	}},
}

// side is an input whose columns are a row number, a number for the join filter, and the keys.
type side struct {
	rows    [][]int
	node    *plan.Values
	batches exec.Batches
}

func newSide(columns *plan.Columns, keys []domain, rows [][]int, batchRows int, variant func(row int) bool) side {
	s := side{rows: rows, node: &plan.Values{}}
	plain := domain{t: types.Int, value: func(n int, _ bool) types.Value { return types.Value{Int: int64(n)} }}
	all := append([]domain{plain, plain}, keys...)
	for _, d := range all {
		s.node.Columns = append(s.node.Columns, columns.New(d.name, d.t.Type()))
	}
	for chunk := range slices.Chunk(rows, batchRows) {
		b := &vector.Batch{Rows: len(chunk)}
		for i, d := range all {
			b.Columns = append(b.Columns, vector.FromValues(d.t.Type(), plan.Map(chunk, func(row []int) types.Value {
				if row[i] == null {
					return types.Null(d.t.Type())
				}
				return d.value(row[i], variant(row[0]))
			})...))
		}
		s.batches = append(s.batches, b)
	}
	return s
}

// truth is SQL's: false < unknown < true, so AND is min and OR is max.
type truth int

const no, unknown, yes truth = 0, 1, 2

func compare(left, right int, holds bool) truth {
	switch {
	case left == null || right == null:
		return unknown
	case holds:
		return yes
	}
	return no
}

// reference is the join as a plain nested loop. It returns nil, false for a Single join with a second match.
// The right rows of a Nearest join must be in its order.
func reference(n *plan.Join, left, right [][]int, judge func(n *plan.Join, l, r []int) truth) (out []string, ok bool) {
	rightMatched := make([]bool, len(right))
	for _, l := range left {
		found, counted, matches := no, 0, 0
		for _, r := range right {
			if n.Kind == plan.Nearest && counted == int(n.Count) {
				break
			}
			pair := judge(n, l, r)
			if pair == yes {
				counted++
			}
			if found = max(found, pair); pair == yes && (n.Then == nil || laterTerm.holds(l, r)) {
				matches, rightMatched[r[0]] = matches+1, true
				if n.Kind.OutputsRight() {
					out = append(out, fmt.Sprint(l[0], r[0]))
				}
			}
		}
		switch {
		case n.Kind == plan.Single && matches > 1:
			return nil, false
		case n.Kind == plan.Mark:
			out = append(out, fmt.Sprint(l[0], []int{0, null, 1}[found]))
		case n.Kind == plan.Semi && found == yes, n.Kind == plan.Anti && found == no:
			out = append(out, fmt.Sprint(l[0]))
		case n.Kind.PadsRight() && matches == 0:
			out = append(out, fmt.Sprint(l[0], null))
		}
	}
	for r, matched := range rightMatched {
		if !matched && n.Kind.PreservesRight() {
			out = append(out, fmt.Sprint(null, r))
		}
	}
	slices.Sort(out)
	return out, true
}

func judge(n *plan.Join, l, r []int) truth {
	if len(n.On) > 0 && compare(l[1], r[1], l[1] <= r[1]) != yes {
		return no
	}
	for i, key := range n.Keys {
		if l[2+i] != r[2+i] || l[2+i] == null && !key.NullSafe {
			return no
		}
	}
	result := yes
	for i := 2 + len(n.Keys); i < len(l); i++ {
		result = min(result, compare(l[i], r[i], l[i] == r[i]))
	}
	return result
}

// run joins the sides, through runtime filters where the join's kind allows them, and describes each output row.
func run(q *exec.Query, n *plan.Join, left, right side) (out []string, err error) {
	probe, build := left, right
	if n.BuildLeft {
		probe, build = right, left
	}
	j, err := New(q, n)
	if err != nil {
		return nil, err
	}
	defer j.Close()
	builder, err := j.Builder()
	if err != nil {
		return nil, err
	}
	if err := q.Run(exec.Pipeline{Source: build.batches}, builder); err != nil || j.OutputsNothing() {
		return nil, err
	}
	pipeline := exec.Pipeline{Source: probe.batches}
	for i := 0; i < len(n.Keys) && !j.preservesProbe(); i++ {
		set, err := j.KeySet(plan.FilterSource{Key: i, ProbeDistinct: math.Inf(1)})
		if err != nil {
			return nil, err
		}
		if set == nil {
			continue
		}
		key, _ := eval.Compile(keyExprs(n.Keys, !n.BuildLeft)[i], probe.node.Columns)
		pipeline = pipeline.Then(RuntimeFilter{set, key})
	}
	var mu sync.Mutex
	a := vector.NewArena()
	err = q.Run(pipeline.Then(j), exec.Consumer(func(b *vector.Batch) error {
		mu.Lock()
		defer mu.Unlock()
		defer a.Release(a.Mark())
		out = append(out, describe(a, b, len(left.node.Columns))...)
		return nil
	}))
	slices.Sort(out)
	return out, err
}

// describe writes each row as the left row's number and, if there is one, the right row's or the mark.
func describe(a *vector.Arena, b *vector.Batch, leftColumns int) []string {
	rows := make([]string, b.Rows)
	for column := 0; column < len(b.Columns); column += leftColumns {
		v := a.Ordered(b.Columns[column])
		for row, number := range v.Ints() {
			if v.IsNull(row) {
				number = null
			}
			rows[row] = strings.TrimSpace(fmt.Sprint(rows[row], " ", number))
		}
	}
	return rows
}

func newQuery(t interface {
	Cleanup(func())
	Errorf(string, ...any)
}, workers, batchRows int) *exec.Query {
	budget := memory.NewBudget(1 << 30)
	q := &exec.Query{Context: context.Background(), Memory: budget.NewRegion(), Workers: workers, BatchRows: batchRows}
	t.Cleanup(func() {
		if used := budget.Used(); used != 0 {
			t.Errorf("%d bytes are in use after the join was closed", used)
		}
	})
	return q
}

func check(t *rapid.T, q *exec.Query, n *plan.Join, left, right side, judge func(n *plan.Join, l, r []int) truth) {
	want, ok := reference(n, left.rows, right.rows, judge)
	got, err := run(q, n, left, right)
	switch {
	case !ok && (err == nil || sqlerr.From(err).Code != sqlerr.CardinalityViolation):
		t.Fatalf("a second match gave %v", err)
	case ok && (err != nil || !slices.Equal(got, want)):
		t.Fatalf("kind %d, build left %v, on %s: error %v\n got %q\nwant %q", n.Kind, n.BuildLeft, plan.FormatConditions(n.Exprs()), err, got, want)
	}
}

func drawQuery(t *rapid.T) *exec.Query {
	q := newQuery(t, rapid.IntRange(1, 3).Draw(t, "workers"), rapid.SampledFrom([]int{1, 3, 16, vector.MaxRows}).Draw(t, "batch rows"))
	q.ConstantHash = rapid.Bool().Draw(t, "constant hash")
	return q
}

func TestJoinAgreesWithNestedLoop(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var columns plan.Columns
		keys := plan.Map(rapid.SliceOfN(rapid.IntRange(0, len(domains)-1), 0, 3).Draw(t, "keys"), func(i int) domain { return domains[i] })
		draw := func(label string) side {
			number := rapid.IntRange(rapid.IntRange(null, 0).Draw(t, "least"), rapid.SampledFrom([]int{1, 4, 60}).Draw(t, "greatest"))
			rows := make([][]int, rapid.IntRange(0, 40).Draw(t, label))
			for i := range rows {
				rows[i] = append([]int{i}, rapid.SliceOfN(number, 1+len(keys), 1+len(keys)).Draw(t, "row")...)
			}
			period := rapid.SampledFrom([]int{1, 2, 99}).Draw(t, "variant period")
			return newSide(&columns, keys, rows, rapid.IntRange(1, 50).Draw(t, "chunk"), func(row int) bool { return (row+1)%period == 0 })
		}
		left, right := draw("left rows"), draw("right rows")
		residual, compared := rapid.Bool().Draw(t, "residual"), rapid.IntRange(0, len(keys)).Draw(t, "compared by IN")
		nullSafe := rapid.SliceOfN(rapid.Bool(), len(keys), len(keys)).Draw(t, "null-safe")
		q := drawQuery(t)

		for kind := plan.Inner; kind <= plan.Single; kind++ {
			n := &plan.Join{Kind: kind, Left: left.node, Right: right.node}
			for i := range keys {
				key := plan.JoinKey{Left: left.node.Columns[2+i], Right: right.node.Columns[2+i]}
				if i >= len(keys)-compared && (kind == plan.Anti || kind == plan.Mark) {
					n.In = append(n.In, key)
				} else {
					key.NullSafe = nullSafe[i]
					n.Keys = append(n.Keys, key)
				}
			}
			if residual {
				n.On = []plan.Expr{&plan.Compare{Op: types.LessEqual, Left: left.node.Columns[1], Right: right.node.Columns[1]}}
			}
			for _, n.BuildLeft = range slices.Compact([]bool{false, kind != plan.Single}) {
				check(t, q, n, left, right, judge)
			}
		}
	})
}

// A build of several morsels is inserted and linked by several workers at once.
func TestParallelBuild(t *testing.T) {
	const distinct, copies, probes = 70_000, 2, 1000
	for _, d := range domains[:2] {
		var columns plan.Columns
		var leftRows, rightRows [][]int
		var want []string
		for i := range probes {
			leftRows = append(leftRows, []int{i, 0, i * 97})
			for row := i * 97; i*97 < distinct && row < distinct*copies; row += distinct {
				want = append(want, fmt.Sprint(i, row))
			}
		}
		for i := range distinct * copies {
			rightRows = append(rightRows, []int{i, 0, i % distinct})
		}
		never := func(int) bool { return false }
		left, right := newSide(&columns, []domain{d}, leftRows, 100, never), newSide(&columns, []domain{d}, rightRows, 5000, never)
		n := &plan.Join{Left: left.node, Right: right.node, Keys: []plan.JoinKey{{Left: left.node.Columns[2], Right: right.node.Columns[2]}}}
		got, err := run(newQuery(t, 4, vector.MaxRows), n, left, right)
		if slices.Sort(want); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s keys: %d rows and error %v, want %d rows", d.name, len(got), err, len(want))
		}
	}
}

func TestIndexFollowsTheKeys(t *testing.T) {
	for _, c := range []struct {
		kind plan.JoinKind
		keys []domain
		want string
	}{
		{plan.Inner, domains[:1], "join.arrayIndex exact"},
		{plan.Inner, []domain{domains[0], domains[0]}, "join.arrayIndex exact"},
		{plan.Semi, domains[:1], "join.bitmapIndex exact"},
		{plan.Inner, domains[1:2], "join.hashIndex exact"},
		{plan.Inner, domains[:2], "join.hashIndex exact"},
		{plan.Inner, domains[2:3], "join.hashIndex hashed"},
		{plan.Inner, domains[3:4], "join.hashIndex hashed"},
	} {
		var columns plan.Columns
		rows := make([][]int, 50)
		for i := range rows {
			rows[i] = []int{i, i, i, i}
		}
		build := newSide(&columns, c.keys, rows, 10, func(int) bool { return false })
		n := &plan.Join{Kind: c.kind, Left: build.node, Right: build.node}
		for _, key := range build.node.Columns[2:] {
			n.Keys = append(n.Keys, plan.JoinKey{Left: key, Right: key})
		}
		q := newQuery(t, 1, vector.MaxRows)
		j, _ := New(q, n)
		builder, _ := j.Builder()
		if err := q.Run(exec.Pipeline{Source: build.batches}, builder); err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprintf("%T %s", j.only.index, map[bool]string{false: "exact", true: "hashed"}[j.only.codec.hashed])
		if got != c.want || j.only.links != nil {
			t.Errorf("kind %d on %s: got %s and links %v, want %s and none", c.kind, c.keys[0].name, got, j.only.links, c.want)
		}
		j.Close()
	}
}
