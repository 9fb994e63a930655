package sort

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/exectest"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

func sink(t rapid.TB, q *exec.Query, n *plan.Sort, input exec.Source) *Sort {
	s, err := New(q, n)
	if err == nil {
		err = q.Run(exec.Pipeline{Source: input}, s)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func sortedRows(t rapid.TB, q *exec.Query, n *plan.Sort, input exec.Source) [][]types.Value {
	rows, err := exectest.Collect(q, sink(t, q, n, input), n.Output())
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func referenceSort(rows [][]types.Value, n *plan.Sort) [][]types.Value {
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b []types.Value) int { return exectest.OrderRows(a, b, n.Output(), n.Keys) })
	if n.Top > 0 {
		rows = rows[:min(len(rows), int(n.Top))]
	}
	return rows
}

func expectRows(t rapid.TB, got, want [][]types.Value) {
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
	for i := range want {
		if g, w := plan.Map(got[i], exectest.Spelling), plan.Map(want[i], exectest.Spelling); !slices.Equal(g, w) {
			t.Fatalf("row %d is %q, want %q", i, g, w)
		}
	}
}

func TestSortIsAStableSort(t *testing.T) {
	for _, top := range []*rapid.Generator[int64]{rapid.Just[int64](0), rapid.SampledFrom([]int64{1, 2, 10, 100, 1<<63 - 1})} {
		for _, first := range exectest.Types {
			rapid.Check(t, func(t *rapid.T) {
				q, budget := exectest.DrawQuery(t)
				others := rapid.SliceOfN(rapid.SampledFrom(exectest.Types), 0, 3).Draw(t, "types")
				table := exectest.DrawTable(t, append([]types.ID{first}, others...), true)
				n := &plan.Sort{Input: exectest.Node(table.Columns), Top: top.Draw(t, "top")}
				for _, column := range table.Columns[:len(table.Columns)-rapid.IntRange(0, len(others)).Draw(t, "payload")] {
					n.Keys = append(n.Keys, plan.SortKey{Column: column, Descending: rapid.Bool().Draw(t, "descending"), NullsFirst: rapid.Bool().Draw(t, "nulls first")})
				}
				expectRows(t, sortedRows(t, q, n, table), referenceSort(table.Rows, n))
				if used := budget.Used(); used != 0 {
					t.Fatalf("%d bytes are still held", used)
				}
			})
		}
	}
}

func by(columns []plan.Column, top int64) *plan.Sort {
	return &plan.Sort{Input: exectest.Node(columns), Top: top, Keys: plan.Map(columns, func(c plan.Column) plan.SortKey { return plan.SortKey{Column: c} })}
}

func integers(limit int) func(int) types.Value {
	return func(row int) types.Value { return types.NewInt(types.BigInt, exectest.Scramble(row, limit)) }
}

func falling(row int) types.Value { return types.NewInt(types.BigInt, int64(-row)) }

func TestSeveralMorselsComeOutInOrder(t *testing.T) {
	const rows = 2*exec.MorselRows + 5
	q, _ := exectest.NewQuery(3)
	input, columns := exectest.Generate(rows, falling)
	want := make([][]types.Value, rows)
	for i := range want {
		want[i] = []types.Value{falling(rows - 1 - i)}
	}
	expectRows(t, sortedRows(t, q, by(columns, 0), input), want)
}

func TestLongEqualTexts(t *testing.T) {
	q, _ := exectest.NewQuery(1)
	text := func(row int) types.Value { return types.NewText(strings.Repeat("x", 1<<20) + "bcab"[row:row+1]) }
	input, columns := exectest.Generate(4, text)
	expectRows(t, sortedRows(t, q, by(columns, 0), input), [][]types.Value{{text(2)}, {text(0)}, {text(3)}, {text(1)}})
}

func TestTopUsesBoundedMemoryEvenIfEveryRowIsACandidate(t *testing.T) {
	const rows = 500_000
	q, budget := exectest.NewQuery(1)
	input, columns := exectest.Generate(rows, falling)
	expectRows(t, sortedRows(t, q, by(columns, 2), input), [][]types.Value{{falling(rows - 1)}, {falling(rows - 2)}})
	if peak := budget.Peak(); peak > rows {
		t.Errorf("the peak was %d bytes", peak)
	}
}

func TestPositions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		q, budget := exectest.DrawQuery(t)
		keys := rapid.SliceOfN(rapid.Int64(), rapid.SampledFrom([]int{0, 500}).Draw(t, "least"), -1).Draw(t, "keys")
		got, want := make([]uint32, len(keys)), make([]uint32, len(keys))
		kernel.Sequence(want, 0)
		slices.SortStableFunc(want, func(a, b uint32) int { return cmp.Compare(keys[a], keys[b]) })
		if err := Positions(q, got, []*vector.Vector{vector.Wrap(vector.Int, keys)}, []plan.SortKey{{}}); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(got, want) || budget.Used() != 0 {
			t.Fatalf("got %v with %d bytes held, want %v", got, budget.Used(), want)
		}
	})
}

func TestPositionsCanBeCancelled(t *testing.T) {
	q, _ := exectest.NewQuery(1)
	ctx, cancel := context.WithCancel(q.Context)
	q.Context = ctx
	cancel()
	if err := Positions(q, []uint32{0, 1}, []*vector.Vector{vector.Wrap(vector.Int, []int64{2, 1})}, []plan.SortKey{{}}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
