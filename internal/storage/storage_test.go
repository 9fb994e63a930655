package storage

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

var definition = &plan.Table{Fields: []types.Field{{Type: types.BigInt.Type()}, {Type: types.Text.Type()}, {Type: types.Text.Type()}}}

// row is an id, a text that seldom repeats, and one that often does or is NULL.
func row(id int) []types.Value {
	label := types.NewText(fmt.Sprint("label-", id%300))
	label.Null = id%7 == 0
	return []types.Value{types.NewInt(types.BigInt, int64(id)), types.NewText(fmt.Sprint("a longer name for row ", id)), label}
}

func batchOf(from, to int) *vector.Batch {
	b := &vector.Batch{Rows: to - from}
	for i, field := range definition.Fields {
		var values []types.Value
		for id := from; id < to; id++ {
			values = append(values, row(id)[i])
		}
		b.Columns = append(b.Columns, vector.FromValues(field.Type, values...))
	}
	return b
}

// extend returns a version of the table with the rows as one more chunk, and releases the old one.
func extend(t *testing.T, budget *memory.Budget, table *Table, rows *vector.Batch) *Table {
	t.Helper()
	defer table.Release()
	a, statement := vector.NewArena(), budget.NewRegion()
	defer statement.Release()
	builder := NewChunkBuilder(statement, plan.Map(rows.Columns, func(v *vector.Vector) vector.Kind { return v.Kind }))
	for from := 0; from < rows.Rows; from += vector.MaxRows {
		if err := builder.Append(a, a.SliceBatch(rows, from, min(from+vector.MaxRows, rows.Rows))); err != nil {
			t.Fatal(err)
		}
	}
	chunk, err := builder.Finish(a, statement)
	if err != nil {
		t.Fatal(err)
	}
	extended, err := table.Append(budget, [][]Chunk{{chunk}})
	if err != nil {
		t.Fatal(err)
	}
	return extended
}

func expectRows(t *testing.T, table *Table, ids []int) {
	t.Helper()
	if table.Rows() != int64(len(ids)) {
		t.Fatalf("the table has %d rows, want %d", table.Rows(), len(ids))
	}
	a := vector.NewArena()
	for _, chunk := range table.Chunks(0) {
		for i, column := range chunk.Columns {
			flat := a.Flat(column)
			for r := range chunk.Rows {
				if got, want := flat.Value(definition.Fields[i].Type, r), row(ids[r])[i]; got.Null != want.Null || !got.Null && got != want {
					t.Fatalf("got %+v, want %+v", got, want)
				}
			}
		}
		ids = ids[chunk.Rows:]
	}
}

func TestDerivedTablesShareRowsAndOutliveTheirSource(t *testing.T) {
	const rows = 40_000
	budget := memory.NewBudget(1 << 30)
	table := extend(t, budget, NewTable(budget, definition, 1), batchOf(0, rows))
	ids := make([]int, rows)
	for i := range ids {
		ids[i] = i
	}
	// The first two keep enough rows to share them, and the last too few.
	for _, step := range []struct {
		dropEvery, keepEvery int
		shares               bool
	}{{rows + 1, 1, true}, {10, 1, true}, {rows + 1, 3, false}} {
		var positions []uint32
		var kept []int
		for i, id := range ids {
			if (i+1)%step.dropEvery != 0 && i%step.keepEvery == 0 {
				positions, kept = append(positions, uint32(i)), append(kept, id)
			}
		}
		before := budget.Used()
		derived := extend(t, budget, NewTable(budget, definition, 1), vector.NewArena().Select(table.Chunks(0)[0].Batch, positions))
		if added := budget.Used() - before; (added < int64(8*len(kept))) != step.shares {
			t.Errorf("keeping %d of %d rows took %d bytes", len(kept), len(ids), added)
		}
		table.Release()
		table, ids = derived, kept
		expectRows(t, table, ids)
	}
	if table.Release(); budget.Used() != 0 {
		t.Errorf("%d bytes leaked", budget.Used())
	}
}

func TestSmallWritesMergeIntoFewChunks(t *testing.T) {
	budget := memory.NewBudget(1 << 30)
	table := NewTable(budget, definition, 1)
	var ids []int
	for id := range 3000 {
		table, ids = extend(t, budget, table, batchOf(id, id+1)), append(ids, id)
	}
	expectRows(t, table, ids)
	if chunks, used := len(table.Chunks(0)), budget.Used(); chunks > 12 || used > 1<<20 {
		t.Errorf("3000 rows are in %d chunks and %d bytes", chunks, used)
	}
	if table.Release(); budget.Used() != 0 {
		t.Errorf("%d bytes leaked", budget.Used())
	}
}

func TestDistinctCountsAreNearTheTruth(t *testing.T) {
	const rows = 20 * chunkRows
	for name, value := range map[string]func(row int64) int64{
		"unique":           func(row int64) int64 { return 1000 * row },
		"dense":            func(row int64) int64 { return row % 5000 },
		"few":              func(row int64) int64 { return row % 25 << 20 },
		"sorted in fours":  func(row int64) int64 { return row / 4 * 32 },
		"sorted in tenths": func(row int64) int64 { return row / (rows / 10) * 1000 },
		"random":           func(row int64) int64 { return int64(kernel.Mix(uint64(row*row), 1)%300_000) * 77 },
		"skewed":           func(row int64) int64 { return row * int64(kernel.Bit(row%20 == 0)) },
	} {
		budget := memory.NewBudget(1 << 30)
		table := NewTable(budget, &plan.Table{Fields: definition.Fields[:1]}, 1)
		values := make([]int64, rows)
		for row := range values {
			values[row] = value(int64(row))
		}
		for chunk := range slices.Chunk(values, chunkRows) {
			table = extend(t, budget, table, &vector.Batch{Rows: chunkRows, Columns: []*vector.Vector{vector.Wrap(vector.Int, chunk)}})
		}
		slices.Sort(values)
		if got, want := table.Distinct(0), float64(len(slices.Compact(values))); math.Abs(got-want) > want/8 {
			t.Errorf("%s: got %.0f values, want %.0f", name, got, want)
		}
		table.Release()
	}
}

func TestVersionsThatShareStatisticsSampleTheSameRows(t *testing.T) {
	budget := memory.NewBudget(1 << 30)
	table := extend(t, budget, NewTable(budget, definition, 1), batchOf(0, 6000))
	ids := table.Sample(0)
	table = extend(t, budget, table, batchOf(6000, 6100))
	defer table.Release()
	for i, id := range ids.Ints() {
		if got, want := string(table.Sample(1).Text(i)), row(int(id))[1].Text; got != want {
			t.Fatalf("row %d of the sample has id %d and %q", i, id, got)
		}
	}
	if labels := table.Distinct(2); labels < 290 || labels > 310 {
		t.Errorf("got %v labels, want 301", labels)
	}
}

func TestRegularKeysSpreadEvenly(t *testing.T) {
	const rows, nodes = 20_000, 5
	for _, stride := range []int64{1, 5, 256, 1000, 1 << 32} {
		keys := make([]int64, rows)
		for i := range keys {
			keys[i] = int64(i) * stride
		}
		a := vector.NewArena()
		placed := NodesOf(a, rows, []*vector.Vector{vector.Wrap(vector.Int, keys)}, nodes)
		for node := range nodes {
			if share := len(RowsFor(a, placed, node)); share < rows/nodes*9/10 || share > rows/nodes*11/10 {
				t.Errorf("with keys %d apart, node %d has %d of %d rows", stride, node, share, rows)
			}
		}
	}
}
