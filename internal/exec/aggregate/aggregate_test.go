package aggregate

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/exectest"
	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// addCall appends a call to n and returns it, or returns nil if the function takes no such arguments.
func addCall(n *plan.Aggregate, name string, args ...plan.Expr) *plan.AggregateCall {
	c := plan.AggregateCall{Name: name, Args: args}
	found, err := function.ResolveAggregate(name, c.ArgTypes())
	if err != nil {
		return nil
	}
	id := plan.ColumnID(100 * (len(n.Calls) + 1))
	column := func(t types.Type) plan.Column {
		id++
		return plan.Column{ID: id, Name: name, T: t}
	}
	c.Result, c.State = column(found.Result), plan.Map(found.State, column)
	n.Calls = append(n.Calls, c)
	return &n.Calls[len(n.Calls)-1]
}

func sink(t rapid.TB, q *exec.Query, n *plan.Aggregate, input exec.Source) *Aggregation {
	g, err := New(q, n)
	if err == nil {
		err = q.Run(exec.Pipeline{Source: input}, g)
	}
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func expectGroups(t rapid.TB, q *exec.Query, n *plan.Aggregate, output exec.Source, want [][]types.Value) {
	rows, err := exectest.Collect(q, output, n.Output())
	if err != nil {
		t.Fatal(err)
	}
	got, wanted := describe(n, rows), describe(n, want)
	if len(got) != len(wanted) {
		t.Fatalf("got %d groups, want %d", len(got), len(wanted))
	}
	for i := range got {
		if got[i] != wanted[i] {
			t.Fatalf("got  %q\nwant %q", got[i], wanted[i])
		}
	}
}

// drawAggregate returns a table, and an aggregation of it by the given keys and up to two more.
func drawAggregate(t *rapid.T, keys []types.ID, mayBeDistinct bool) (*exectest.Table, *plan.Aggregate) {
	anyType := rapid.SampledFrom(exectest.Types)
	if len(keys) > 0 {
		keys = slices.Concat(keys, rapid.SliceOfN(anyType, 0, 2).Draw(t, "more keys"))
	}
	args := rapid.SliceOfN(anyType, 0, 3).Draw(t, "arguments")
	table := exectest.DrawTable(t, slices.Concat(keys, args, []types.ID{types.Bool}), false)
	n := &plan.Aggregate{Input: exectest.Node(table.Columns), GroupBy: table.Columns[:len(keys)]}
	for _, column := range table.Columns[len(keys):] {
		for _, name := range []string{"count", "*", "sum", "avg", "min", "max", "bool_and", "bool_or", "bit_and", "bit_or", "bit_xor"} {
			var c *plan.AggregateCall
			switch {
			case rapid.IntRange(0, 2).Draw(t, "skip "+name) == 2:
			case name == "*":
				c = addCall(n, "count")
			default:
				c = addCall(n, name, column)
			}
			if c == nil {
				continue
			}
			if rapid.IntRange(0, 3).Draw(t, "filter") == 3 {
				c.Filter = table.Columns[len(table.Columns)-1]
			}
			// A sum of distinct values would depend on which of several equal ones was kept.
			if unambiguous := column.T.ID.IsInteger() || name != "sum" && name != "avg"; mayBeDistinct && unambiguous && name != "*" {
				c.Distinct = rapid.Bool().Draw(t, "distinct")
			}
		}
	}
	return table, n
}

func forEachKeyType(t *testing.T, property func(t *rapid.T, keys []types.ID)) {
	for _, keys := range [][]types.ID{nil, {types.Bool}, {types.Int}, {types.BigInt}, {types.Numeric}, {types.Double}, {types.Text}, {types.Interval}} {
		rapid.Check(t, func(t *rapid.T) { property(t, keys) })
	}
}

func TestCompleteMatchesReference(t *testing.T) {
	forEachKeyType(t, func(t *rapid.T, keys []types.ID) {
		q, budget := exectest.DrawQuery(t)
		table, n := drawAggregate(t, keys, true)
		if only := rapid.IntRange(0, 12).Draw(t, "calls"); only < 3 {
			n.Calls = n.Calls[:min(only, len(n.Calls))]
		}
		expectGroups(t, q, n, sink(t, q, n, table), referenceAggregate(n, table.Rows))
		if used := budget.Used(); used != 0 {
			t.Fatalf("%d bytes are still held", used)
		}
	})
}

func TestSortedCallsMatchReference(t *testing.T) {
	forEachKeyType(t, func(t *rapid.T, keys []types.ID) {
		q, budget := exectest.DrawQuery(t)
		anyType := rapid.SampledFrom(exectest.Types)
		table := exectest.DrawTable(t, slices.Concat(keys, []types.ID{types.Text, anyType.Draw(t, "sorted"), types.Bool}), false)
		text, sorted, flag := table.Columns[len(keys)], table.Columns[len(keys)+1], table.Columns[len(keys)+2]
		n := &plan.Aggregate{Input: exectest.Node(table.Columns), GroupBy: table.Columns[:len(keys)]}
		for range rapid.IntRange(1, 4).Draw(t, "calls") {
			var c *plan.AggregateCall
			order := []plan.AggregateOrder{{Key: sorted, Descending: rapid.Bool().Draw(t, "descending")}}
			switch rapid.IntRange(0, 5).Draw(t, "call") {
			case 0:
				c = addCall(n, "count")
			case 1:
				c = addCall(n, "string_agg", text, text)
				c.Distinct = rapid.Bool().Draw(t, "distinct")
			case 2:
				c = addCall(n, "string_agg", text, text)
				c.Order, order[0].NullsFirst = order, rapid.Bool().Draw(t, "nulls first")
			case 3:
				c = addCall(n, "mode", sorted)
				c.Order = order
			default:
				c = addCall(n, "percentile_disc", &plan.Const{Value: types.Value{Type: types.Double.Type(), Float: 0.5}}, sorted)
				c.Order = order
			}
			if rapid.IntRange(0, 3).Draw(t, "filter") == 3 {
				c.Filter = flag
			}
		}
		expectGroups(t, q, n, sink(t, q, n, table), referenceAggregate(n, table.Rows))
		if used := budget.Used(); used != 0 {
			t.Fatalf("%d bytes are still held", used)
		}
	})
}

func TestSeenGivesEachRowOnce(t *testing.T) {
	forEachKeyType(t, func(t *rapid.T, keys []types.ID) {
		q, _ := exectest.DrawQuery(t)
		defer q.Memory.Release()
		table := exectest.DrawTable(t, slices.Concat(keys, []types.ID{types.Bool}), false)
		seen, n := NewSeen(q, plan.Kinds(table.Columns)), &plan.Aggregate{Input: exectest.Node(table.Columns), GroupBy: table.Columns}
		for _, want := range [][][]types.Value{referenceAggregate(n, table.Rows), nil} {
			fresh := must(q.Materialize(exec.Pipeline{Source: table}.Then(exec.InOrder{}, onlyFresh{seen}), q.Memory))
			expectGroups(t, q, n, fresh, want)
		}
	})
}

type onlyFresh struct{ *Seen }

func (o onlyFresh) Open(w *exec.Worker, next exec.Consumer) (exec.Consumer, error) {
	return func(b *vector.Batch) error { return w.PushRows(b, must(o.Fresh(w, b)), next) }, nil
}

// share is every count'th morsel of a source, as one node of several would see it.
type share struct {
	exec.Source
	index, count int
}

func (s share) Morsels() int { return (s.Source.Morsels() + s.count - 1 - s.index) / s.count }

func (s share) Read(w *exec.Worker, morsel int, next exec.Consumer) error {
	return s.Source.Read(w, morsel*s.count+s.index, next)
}

func TestPartialThenFinalMatchesReference(t *testing.T) {
	forEachKeyType(t, func(t *rapid.T, keys []types.ID) {
		const nodes = 3
		q, budget := exectest.DrawQuery(t)
		table, n := drawAggregate(t, keys, false)
		partial := &plan.Aggregate{Input: n.Input, GroupBy: n.GroupBy, Calls: n.Calls, Phase: plan.Partial}
		var states exec.Batches
		for node := range nodes {
			batches := must(q.Materialize(exec.Pipeline{Source: sink(t, q, partial, share{table, node, nodes})}.Then(exec.InOrder{}), q.Memory))
			if len(keys) == 0 && (len(batches) != 1 || batches[0].Rows != 1) {
				t.Fatalf("a node gave %d batches, want one row", len(batches))
			}
			states = append(states, batches...)
		}
		final := &plan.Aggregate{Input: partial, GroupBy: n.GroupBy, Calls: n.Calls, Phase: plan.Final}
		expectGroups(t, q, n, sink(t, q, final, states), referenceAggregate(n, table.Rows))
		if q.Memory.Release(); budget.Used() != 0 {
			t.Fatalf("%d bytes are still held", budget.Used())
		}
	})
}

func integers(f func(row int) int64) func(int) types.Value {
	return func(row int) types.Value { return types.NewInt(types.BigInt, f(row)) }
}

func scrambled(limit int, stride int64) func(int) types.Value {
	return integers(func(row int) int64 { return exectest.Scramble(row, limit) * stride })
}

// sumAndCount groups by all of the columns but the last, which it adds up.
func sumAndCount(columns []plan.Column) *plan.Aggregate {
	n := &plan.Aggregate{Input: exectest.Node(columns), GroupBy: columns[:len(columns)-1]}
	addCall(n, "sum", columns[len(columns)-1])
	addCall(n, "count")
	return n
}

func TestManyGroups(t *testing.T) {
	const rows = 3 * exec.MorselRows
	for name, key := range map[string]func(int) types.Value{
		"sorted":            integers(func(row int) int64 { return int64(row / 2) }),
		"sparse":            scrambled(rows, 1<<20),
		"dense then sparse": integers(func(row int) int64 { return int64(row%50_000) << (30 * (row / 150_000)) }),
		"sparse then dense": scrambled(1<<20, 1),
	} {
		want := map[int64]int64{}
		for row := range rows {
			want[key(row).Int] += int64(row)
		}
		input, columns := exectest.Generate(rows, key, integers(func(row int) int64 { return int64(row) }))
		for _, workers := range []int{1, 3} {
			q, _ := exectest.NewQuery(workers)
			n := sumAndCount(columns)
			got := must(exectest.Collect(q, sink(t, q, n, input), n.Output()))
			wrong := slices.ContainsFunc(got, func(row []types.Value) bool { return row[1].Decimal != types.NewDecimal(want[row[0].Int], 0) })
			if wrong || len(got) != len(want) {
				t.Errorf("%s on %d workers: %d groups of %d, wrong sums: %v", name, workers, len(got), len(want), wrong)
			}
		}
	}
}

// dictionary replaces the first column of each batch with the texts that its values number.
type dictionary struct{ texts *vector.Vector }

func newDictionary(size int) dictionary {
	batches, _ := exectest.Generate(size, func(row int) types.Value {
		return types.NewText("text " + types.NewInt(types.Int, int64(row)).String())
	})
	batches[0].Columns[0].Identify()
	return dictionary{batches[0].Columns[0]}
}

func (d dictionary) recode(input exec.Batches, columns []plan.Column) {
	a := vector.NewArena()
	for _, b := range input {
		b.Columns[0] = vector.Coded(a, d.texts, plan.Map(b.Columns[0].Ints(), func(code int64) uint32 { return uint32(code) }))
	}
	columns[0].T = types.Text.Type()
}

func TestCacheSparesTheIndex(t *testing.T) {
	const rows = 40_000
	// indexed returns how many groups are in the index, and whether the cache was never laid out.
	indexed := func(input exec.Batches, columns []plan.Column) (int, bool) {
		q, _ := exectest.NewQuery(1)
		g := must(New(q, sumAndCount(columns)))
		err := q.Parallel(1, func(w *exec.Worker, _ int) error { return input.Read(w, 0, must(g.Open(w))) })
		if err != nil {
			t.Fatal(err)
		}
		return g.groups.tables[0].index.entered, g.groups.tables[0].cache.axes == nil
	}
	for name, keys := range map[string][]func(int) types.Value{
		"dense":      {scrambled(10_000, 1)},
		"sorted":     {integers(func(row int) int64 { return int64(row) })},
		"two ranges": {scrambled(30, 1), scrambled(40, 1)},
	} {
		if groups, _ := indexed(exectest.Generate(rows, append(keys, scrambled(9, 1))...)); groups != 0 {
			t.Errorf("%s: %d groups were hashed", name, groups)
		}
	}
	input, columns := exectest.Generate(rows, scrambled(100, 1), scrambled(9, 1))
	newDictionary(100).recode(input, columns)
	if groups, uncached := indexed(input, columns); groups != 100 || uncached {
		t.Errorf("dictionary: %d groups were hashed; no cache: %v", groups, uncached)
	}
}

func TestFilterGuardsItsArgument(t *testing.T) {
	input, columns := exectest.Generate(5, integers(func(row int) int64 { return int64(row) }))
	constant := func(n int64) plan.Expr { return &plan.Const{Value: types.NewInt(types.BigInt, n)} }
	n := &plan.Aggregate{Input: exectest.Node(columns)}
	addCall(n, "sum", &plan.Call{Name: "/", Args: []plan.Expr{constant(12), columns[0]}, T: columns[0].T}).
		Filter = &plan.Compare{Op: types.NotEqual, Left: columns[0], Right: constant(0)}
	q, _ := exectest.NewQuery(1)
	expectGroups(t, q, n, sink(t, q, n, input), [][]types.Value{{types.NewInt(types.BigInt, 12+6+4+3)}})
}

func TestRunningOutOfMemoryIsAnError(t *testing.T) {
	input, columns := exectest.Generate(2*exec.MorselRows, scrambled(1<<40, 1), scrambled(9, 1))
	for limit := int64(1 << 10); limit < 4<<20; limit *= 3 {
		q, _ := exectest.NewQuery(2)
		budget := memory.NewBudget(limit)
		q.Memory = budget.NewRegion()
		err := q.Run(exec.Pipeline{Source: input}, must(New(q, sumAndCount(columns))))
		if q.Memory.Release(); err == nil || sqlerr.From(err).Code != sqlerr.OutOfMemory || budget.Used() != 0 {
			t.Errorf("with %d bytes: got %v, and %d are still held", limit, err, budget.Used())
		}
	}
}
