package sort

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/exectest"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/types"
)

const benchmarkRows = 4 << 20

func texts(limit int) func(int) types.Value {
	return func(row int) types.Value { return types.NewText(fmt.Sprint("user-", exectest.Scramble(row, limit))) }
}

func BenchmarkSort(b *testing.B) {
	type columns = []func(int) types.Value
	doubles := func(row int) types.Value {
		return types.Value{Type: types.Double.Type(), Float: float64(exectest.Scramble(row, 1<<40)) / 1e6}
	}
	for _, shape := range []struct {
		name    string
		top     int64
		columns columns
	}{
		{"integer", 0, columns{integers(1 << 60)}},
		{"two-integers", 0, columns{integers(100), integers(1 << 20)}},
		{"double", 0, columns{doubles}},
		{"text", 0, columns{texts(1 << 30)}},
		{"few-texts-then-integer", 0, columns{texts(20), integers(1 << 30)}},
		{"top-10", 10, columns{integers(1 << 60)}},
		{"top-10-tied", 10, columns{integers(3), integers(1 << 60)}},
		{"top-10-worst-order", 10, columns{falling}},
	} {
		b.Run(shape.name, func(b *testing.B) {
			q, _ := exectest.NewQuery(runtime.GOMAXPROCS(0))
			input, output := exectest.Generate(benchmarkRows, shape.columns...)
			for b.Loop() {
				if err := q.Run(exec.Pipeline{Source: sink(b, q, by(output, shape.top), input)}, exectest.Discard); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkSortPairs(b *testing.B) {
	for _, n := range []int{100, 10_000, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			newPairs := func() kernel.Pairs { return kernel.Pairs{Keys: make([]int64, n), Positions: make([]uint32, n)} }
			input, pairs, spare := newPairs(), newPairs(), newPairs()
			for i := range input.Keys {
				input.Keys[i] = exectest.Scramble(i, 1<<60)
			}
			for b.Loop() {
				pairs.CopyFrom(input)
				kernel.SortPairs(pairs, spare)
			}
		})
	}
}
