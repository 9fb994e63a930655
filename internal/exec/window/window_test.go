package window

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/exectest"
	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

func sink(t rapid.TB, q *exec.Query, n *plan.Window, input exec.Source) *Window {
	op, err := New(q, n)
	if err == nil {
		err = q.Run(exec.Pipeline{Source: input}, op)
	}
	if err != nil {
		t.Fatal(err)
	}
	return op
}

func run(t rapid.TB, q *exec.Query, n *plan.Window, input exec.Source) []row {
	rows, err := exectest.Collect(q, sink(t, q, n, input), n.Output())
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// expectRows lets equal values be spelled differently, since which of 0 and -0 is the least is left open.
func expectRows(t rapid.TB, n *plan.Window, got, want []row) {
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
	for i := range want {
		if g, w := plan.Map(got[i], exectest.Class), plan.Map(want[i], exectest.Class); !slices.Equal(g, w) {
			t.Fatalf("%v: row %d is %q, want %q", n.Calls, i, g, w)
		}
	}
}

func integer(id types.ID, n int64) plan.Expr { return &plan.Const{Value: types.NewInt(id, n)} }

func callOf(name string, result types.ID, args ...plan.Expr) plan.WindowCall {
	return plan.WindowCall{Name: name, Args: args, Result: plan.Column{ID: 100, T: result.Type()}}
}

func aggregateOf(t rapid.TB, name string, f plan.Frame, args ...plan.Expr) plan.WindowCall {
	resolved, err := function.ResolveAggregate(name, plan.Map(args, plan.Expr.Type))
	if err != nil {
		t.Fatal(err)
	}
	c := callOf(name, resolved.Result.ID, args...)
	c.Frame = f
	return c
}

// drawWindow returns a window with no calls, whose input begins with columns of the given types.
func drawWindow(t *rapid.T, ids ...types.ID) (*plan.Window, *exectest.Table) {
	keys := rapid.SliceOfN(rapid.SampledFrom(exectest.Types), 1, 3).Draw(t, "keys")
	table := exectest.DrawTable(t, slices.Concat(ids, keys), false)
	columns, partitionKeys := table.Columns[len(ids):], rapid.IntRange(0, len(keys)).Draw(t, "partition keys")
	n := &plan.Window{Input: exectest.Node(table.Columns), PartitionBy: columns[:partitionKeys]}
	for _, column := range columns[partitionKeys:] {
		n.OrderBy = append(n.OrderBy, plan.SortKey{Column: column, Descending: rapid.Bool().Draw(t, "descending"), NullsFirst: rapid.Bool().Draw(t, "nulls first")})
	}
	return n, table
}

func drawFrame(t *rapid.T, n *plan.Window) plan.Frame {
	f := plan.Frame{Unit: plan.FrameUnit(rapid.IntRange(0, 2).Draw(t, "unit"))}
	if rapid.Bool().Draw(t, "excludes") {
		f.Exclude = plan.FrameExclusion(rapid.IntRange(1, 3).Draw(t, "exclusion"))
	}
	bound := func(first, last plan.BoundKind) plan.FrameBound {
		kind := plan.BoundKind(rapid.IntRange(int(first), int(last)).Draw(t, "bound"))
		if kind != plan.Preceding && kind != plan.Following {
			return plan.FrameBound{Kind: kind}
		}
		size := rapid.SampledFrom([]int64{40, 1, 0, 3, 12, 200, 100_000}).Draw(t, "offset")
		offset := types.NewInt(types.BigInt, size)
		if f.Unit == plan.ByRange {
			if len(n.OrderBy) != 1 {
				return plan.FrameBound{Kind: plan.CurrentRow}
			}
			switch id := n.OrderBy[0].Column.T.ID; {
			case id == types.Numeric:
				offset = types.Value{Type: id.Type(), Decimal: types.NewDecimal(size, 1)}
			case id.IsFloat():
				offset = types.Value{Type: types.Double.Type(), Float: float64(size) / 4}
			case id == types.Date || id == types.Interval:
				offset = types.Value{Type: types.Interval.Type(), Interval: types.Duration{Days: int32(size), Micros: size % 2}}
			case !id.IsInteger():
				return plan.FrameBound{Kind: plan.CurrentRow}
			}
		}
		if size == 100_000 && offset.Type.ID == types.BigInt {
			offset.Int = math.MaxInt64
		}
		return plan.FrameBound{Kind: kind, Offset: &plan.Const{Value: offset}}
	}
	f.Start, f.End = bound(plan.UnboundedPreceding, plan.Following), bound(plan.Preceding, plan.UnboundedFollowing)
	return f
}

func expectReference(t *rapid.T, n *plan.Window, table *exectest.Table) {
	q, budget := exectest.DrawQuery(t)
	expectRows(t, n, run(t, q, n, table), referenceWindow(t, n, table.Rows))
	if used := budget.Used(); used != 0 {
		t.Fatalf("%d bytes are still held", used)
	}
}

func TestRanksAndNeighbors(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		id := rapid.SampledFrom(exectest.Types).Draw(t, "type")
		n, table := drawWindow(t, id, id, types.Int)
		value, fallback, distance := table.Columns[0], table.Columns[1], table.Columns[2]
		n.Calls = []plan.WindowCall{
			callOf("row_number", types.BigInt), callOf("rank", types.BigInt), callOf("dense_rank", types.BigInt),
			callOf("percent_rank", types.Double), callOf("cume_dist", types.Double),
			callOf("ntile", types.Int, integer(types.Int, rapid.Int64Range(1, 70).Draw(t, "tiles"))),
			callOf("lag", id, value, integer(types.Int, 1), fallback), callOf("lead", id, value, distance, fallback),
		}
		expectReference(t, n, table)
	})
}

func TestValuesOfFrames(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		id := rapid.SampledFrom(exectest.Types).Draw(t, "type")
		n, table := drawWindow(t, id)
		value, nth := table.Columns[0], integer(types.Int, rapid.Int64Range(1, 20).Draw(t, "n"))
		n.Calls = []plan.WindowCall{callOf("first_value", id, value), callOf("last_value", id, value), callOf("nth_value", id, value, nth)}
		for i := range n.Calls {
			n.Calls[i].Frame = drawFrame(t, n)
		}
		expectReference(t, n, table)
	})
}

func TestAggregatesOfFrames(t *testing.T) {
	for name, ids := range map[string][]types.ID{
		"count":      {types.Text},
		"sum":        {types.Int, types.BigInt, types.Numeric, types.Double, types.Interval},
		"avg":        {types.Int, types.Real},
		"max":        {types.Numeric, types.Double, types.Text, types.Interval},
		"string_agg": {types.Text},
	} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			id := rapid.SampledFrom(ids).Draw(t, "type")
			n, table := drawWindow(t, types.Bool, id, id)
			args := plan.Exprs(table.Columns[1:2])
			if name == "string_agg" {
				args = append(args, table.Columns[2])
			}
			n.Calls = []plan.WindowCall{aggregateOf(t, name, drawFrame(t, n), args...), aggregateOf(t, name, drawFrame(t, n), args...)}
			n.Calls[1].Filter = table.Columns[0]
			expectReference(t, n, table)
		}))
	}
}

func TestTopKeepsTheFirstRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, table := drawWindow(t, types.BigInt)
		q, _ := exectest.DrawQuery(t)
		n.Top = rapid.Int64Range(1, 4).Draw(t, "top")
		n.Calls = []plan.WindowCall{callOf(rapid.SampledFrom([]string{"row_number", "rank", "dense_rank"}).Draw(t, "name"), types.BigInt)}
		unwanted := func(r row) bool { return r[len(r)-1].Int > n.Top }
		expectRows(t, n, slices.DeleteFunc(run(t, q, n, table), unwanted), slices.DeleteFunc(referenceWindow(t, n, table.Rows), unwanted))
	})
}

// longWindow has several morsels of rows in two partitions, which alternate. Its last column is an inexact float.
func longWindow() (*plan.Window, exec.Batches, []plan.Column) {
	input, columns := exectest.Generate(2*exec.MorselRows+5000,
		func(i int) types.Value { return types.NewInt(types.Int, int64(i%2)) },
		func(i int) types.Value { return types.NewInt(types.Int, int64(i/2)) },
		func(i int) types.Value {
			return types.Value{Type: types.Double.Type(), Float: 1 / float64(1+exectest.Scramble(i, 1000))}
		})
	return &plan.Window{Input: exectest.Node(columns), PartitionBy: columns[:1], OrderBy: []plan.SortKey{{Column: columns[1]}}}, input, columns
}

func TestLongPartitions(t *testing.T) {
	const reach = 40_000
	n, input, columns := longWindow()
	sliding := plan.Frame{Start: plan.FrameBound{Kind: plan.Preceding, Offset: integer(types.BigInt, reach)}, End: plan.FrameBound{Kind: plan.CurrentRow}}
	n.Calls = []plan.WindowCall{aggregateOf(t, "sum", plan.DefaultFrame, columns[2]), aggregateOf(t, "sum", sliding, columns[1])}
	q, _ := exectest.NewQuery(3)
	var running float64
	rows := run(t, q, n, input)
	for i, r := range rows {
		last := r[1].Int
		if last == 0 {
			running = 0
		}
		running += r[2].Float
		first := max(0, last-reach)
		if want := (first + last) * (last - first + 1) / 2; last != int64(i%(len(rows)/2)) || r[3].Float != running || r[4].Int != want {
			t.Fatalf("row %d is %v, want sums of %v and %d", i, r, running, want)
		}
	}
}

func TestTopSortsFewRows(t *testing.T) {
	n, input, _ := longWindow()
	n.Top, n.OrderBy[0].Descending, n.Calls = 2, true, []plan.WindowCall{callOf("row_number", types.BigInt)}
	q, _ := exectest.NewQuery(3)
	if rows := run(t, q, n, input); len(rows) < 4 || len(rows) > 1000 {
		t.Errorf("%d rows were sorted", len(rows))
	}
}

func TestReadingCanBeCancelled(t *testing.T) {
	n, input, columns := longWindow()
	n.Calls = []plan.WindowCall{aggregateOf(t, "sum", plan.DefaultFrame, columns[2])}
	q, _ := exectest.NewQuery(2)
	ctx, cancel := context.WithCancel(q.Context)
	q.Context = ctx
	op := sink(t, q, n, input)
	cancel()
	if err := q.Run(exec.Pipeline{Source: op}, exectest.Discard); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
