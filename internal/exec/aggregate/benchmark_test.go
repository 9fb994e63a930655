package aggregate

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/exectest"
	"github.com/tenondb/tenon/internal/types"
)

func BenchmarkAggregate(b *testing.B) {
	const rows = 8 << 20
	type keys = []func(int) types.Value
	texts := func(limit int) func(int) types.Value {
		return func(row int) types.Value { return types.NewText(fmt.Sprint("user-", exectest.Scramble(row, limit))) }
	}
	for _, shape := range []struct {
		name            string
		keys            keys
		coded, distinct bool
	}{
		{name: "no-keys"},
		{name: "100-dense", keys: keys{scrambled(100, 1)}},
		{name: "100-sparse", keys: keys{scrambled(100, 1<<30)}},
		{name: "100-texts", keys: keys{texts(100)}},
		{name: "100-codes", keys: keys{scrambled(100, 1)}, coded: true},
		{name: "two-ranges", keys: keys{scrambled(100, 1), scrambled(101, 1)}},
		{name: "1M-dense", keys: keys{scrambled(1<<20, 1)}},
		{name: "1M-sparse", keys: keys{scrambled(1<<20, 1<<30)}},
		{name: "1M-texts", keys: keys{texts(1 << 20)}},
		{name: "2M-sorted", keys: keys{integers(func(row int) int64 { return int64(row &^ 3) })}},
		{name: "unique", keys: keys{scrambled(1<<60, 1)}},
		{name: "distinct", keys: keys{scrambled(100, 1)}, distinct: true},
	} {
		b.Run(shape.name, func(b *testing.B) {
			q, _ := exectest.NewQuery(runtime.GOMAXPROCS(0))
			input, columns := exectest.Generate(rows, append(shape.keys, scrambled(10_000, 1))...)
			if shape.coded {
				newDictionary(100).recode(input, columns)
			}
			n := sumAndCount(columns)
			n.Calls[0].Distinct = shape.distinct
			for b.Loop() {
				if err := q.Run(exec.Pipeline{Source: sink(b, q, n, input)}, exectest.Discard); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
