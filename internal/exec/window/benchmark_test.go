package window

import (
	"runtime"
	"testing"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/exectest"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

func BenchmarkWindow(b *testing.B) {
	const rows = 2_000_000
	below := func(limit int) func(int) types.Value {
		return func(i int) types.Value { return types.NewInt(types.Int, exectest.Scramble(i, limit)) }
	}
	input, columns := exectest.Generate(rows, below(100), below(1<<30), below(1000),
		func(i int) types.Value { return types.Value{Type: types.Double.Type(), Float: float64(i)} })
	last := func(unit plan.FrameUnit, offset int64) plan.Frame {
		return plan.Frame{Unit: unit, Start: plan.FrameBound{Kind: plan.Preceding, Offset: integer(types.BigInt, offset)}, End: plan.DefaultFrame.End}
	}
	for _, c := range []struct {
		name string
		call plan.WindowCall
		top  int64
	}{
		{"row_number", callOf("row_number", types.BigInt), 0},
		{"rank", callOf("rank", types.BigInt), 0},
		{"top", callOf("row_number", types.BigInt), 3},
		{"lag", callOf("lag", types.Int, columns[2]), 0},
		{"whole", aggregateOf(b, "sum", plan.WholePartition, columns[2]), 0},
		{"running", aggregateOf(b, "sum", plan.DefaultFrame, columns[2]), 0},
		{"running_float", aggregateOf(b, "sum", plan.DefaultFrame, columns[3]), 0},
		{"narrow", aggregateOf(b, "sum", last(plan.ByRows, 6), columns[2]), 0},
		{"wide", aggregateOf(b, "max", last(plan.ByRows, 1000), columns[2]), 0},
		{"range", aggregateOf(b, "sum", last(plan.ByRange, 1<<22), columns[2]), 0},
	} {
		n := &plan.Window{Input: exectest.Node(columns), PartitionBy: columns[:1], OrderBy: []plan.SortKey{{Column: columns[1]}}, Calls: []plan.WindowCall{c.call}, Top: c.top}
		b.Run(c.name, func(b *testing.B) {
			q, _ := exectest.NewQuery(runtime.GOMAXPROCS(0))
			for b.Loop() {
				if err := q.Run(exec.Pipeline{Source: sink(b, q, n, input)}, exectest.Discard); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/rows, "ns/row")
		})
	}
}
