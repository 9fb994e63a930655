package exectest

import (
	"context"
	"math/rand/v2"
	"slices"

	"pgregory.net/rapid"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// NewQuery returns a query with ordinary settings, and the budget behind it.
func NewQuery(workers int) (*exec.Query, *memory.Budget) {
	budget := memory.NewBudget(4 << 30)
	return &exec.Query{Context: context.Background(), Memory: budget.NewRegion(), Workers: workers, BatchRows: vector.MaxRows}, budget
}

// DrawQuery is NewQuery with random settings.
func DrawQuery(t *rapid.T) (*exec.Query, *memory.Budget) {
	q, budget := NewQuery(rapid.SampledFrom([]int{3, 1}).Draw(t, "workers"))
	q.BatchRows = rapid.SampledFrom([]int{3, 1, 16, 64, vector.MaxRows}).Draw(t, "batch rows")
	q.ConstantHash = rapid.IntRange(0, 5).Draw(t, "hash") == 5
	return q, budget
}

// Node returns a plan node with the given output, to stand beneath the one under test.
func Node(columns []plan.Column) plan.Node { return &plan.Project{Columns: columns} }

// Table is random rows, and the source that gives them in random forms.
type Table struct {
	Columns []plan.Column
	Rows    [][]types.Value

	seed       uint64
	morselRows int
	pools      []pool // by column
}

// pool is the values that a column draws on.
type pool struct {
	values []types.Value
	root   *vector.Vector
	// picks has each row's value. Neighbouring columns may share it, as those of a join's build side share positions.
	picks []uint32
}

// DrawTable returns a table with columns of the given types. Wild values may overflow or round when added.
func DrawTable(t *rapid.T, ids []types.ID, wild bool) *Table {
	table := &Table{seed: rapid.Uint64().Draw(t, "seed")}
	r := rand.New(rand.NewPCG(table.seed, 0))
	table.Rows, table.morselRows = make([][]types.Value, r.IntN(oneOf(r, 3, 50, 600, 600))), oneOf(r, 7, 40, 200)
	var columns plan.Columns
	for i, id := range ids {
		p, next, nullShare := pool{}, maker(r, id, wild), oneOf(r, 0, 0, 0.1, 0.7)
		if i > 0 && r.IntN(3) == 0 {
			p.values, p.picks = make([]types.Value, len(table.pools[i-1].values)), table.pools[i-1].picks
		} else {
			p.values, p.picks = make([]types.Value, oneOf(r, 1, 3, 12, 60, 400)), make([]uint32, len(table.Rows))
			for row := range p.picks {
				p.picks[row] = uint32(r.IntN(len(p.values)))
			}
			if r.IntN(4) == 0 {
				slices.Sort(p.picks)
			}
		}
		for j := range p.values {
			p.values[j] = next()
			p.values[j].Null = r.Float64() < nullShare // which leaves garbage beneath
		}
		p.root = vector.FromValues(id.Type(), p.values...)
		p.root.Identify()
		for row, pick := range p.picks {
			table.Rows[row] = append(table.Rows[row], p.values[pick])
		}
		table.Columns, table.pools = append(table.Columns, columns.New(id.String(), id.Type())), append(table.pools, p)
	}
	return table
}

// Morsels implements exec.Source.
func (t *Table) Morsels() int { return (len(t.Rows) + t.morselRows - 1) / t.morselRows }

// Read implements exec.Source.
func (t *Table) Read(w *exec.Worker, morsel int, next exec.Consumer) error {
	r, first := rand.New(rand.NewPCG(t.seed, uint64(morsel)+1)), morsel*t.morselRows
	codedShare := oneOf(r, 0, 0.5, 1, 1)
	return w.Emit(min(t.morselRows, len(t.Rows)-first), next, func(from, to int) (*vector.Batch, error) {
		b := w.Arena.Batch(to-from, len(t.pools))
		for i, p := range t.pools {
			if picks := p.picks[first+from : first+to]; r.Float64() < codedShare {
				b.Columns[i] = vector.Coded(w.Arena, p.root, picks)
			} else {
				b.Columns[i] = p.afresh(w.Arena, r, picks)
			}
		}
		return b, nil
	})
}

// afresh returns values in a form that has nothing to do with any other batch's.
func (p pool) afresh(a *vector.Arena, r *rand.Rand, picks []uint32) *vector.Vector {
	t := p.values[0].Type
	if slices.Min(picks) == slices.Max(picks) && r.IntN(2) == 0 {
		if p.values[picks[0]].Null {
			return a.AllNull(vector.KindOf(t), len(picks))
		}
		return a.Repeat(vector.FromValues(t, p.values[picks[0]]), len(picks))
	}
	v := vector.FromValues(t, plan.Map(picks, func(pick uint32) types.Value { return p.values[pick] })...)
	switch form := r.IntN(12); {
	case form == 0 && t.ID == types.Numeric:
		return a.AsDecimals(v)
	case form < 4:
		v.Bounds = vector.Unbounded
	case v.Kind == vector.Int:
		v.Bounds, _ = a.Measure(v)
	}
	return v
}

// Collect returns the rows of a source in order.
func Collect(q *exec.Query, source exec.Source, columns []plan.Column) (rows [][]types.Value, err error) {
	a := vector.NewArena()
	defer a.Close()
	err = q.Run(exec.Pipeline{Source: source}.Then(exec.InOrder{}), exec.Consumer(func(b *vector.Batch) error {
		defer a.Release(a.Mark())
		first := len(rows)
		rows = append(rows, make([][]types.Value, b.Rows)...)
		for i, v := range b.Columns {
			flat := a.Flat(a.Alias(v))
			for row := range b.Rows {
				rows[first+row] = append(rows[first+row], flat.Value(columns[i].T, row))
			}
		}
		return nil
	}))
	return rows, err
}

// Generate returns a source of rows that a function makes from their numbers, for benchmarks.
func Generate(rows int, columns ...func(row int) types.Value) (exec.Batches, []plan.Column) {
	var ids plan.Columns
	output := plan.Map(columns, func(column func(int) types.Value) plan.Column { return ids.New("generated", column(0).Type) })
	var batches exec.Batches
	for morsel := range exec.Morsels(rows) {
		from, to := exec.MorselRange(morsel, rows)
		b, values := &vector.Batch{Rows: to - from}, make([]types.Value, to-from)
		for i, column := range columns {
			for row := range values {
				values[row] = column(from + row)
			}
			b.Columns = append(b.Columns, vector.FromValues(output[i].T, values...))
		}
		batches = append(batches, b)
	}
	return batches, output
}

// Scramble returns a number below limit that looks unrelated to row.
func Scramble(row, limit int) int64 {
	var source rand.PCG
	source.Seed(uint64(row), uint64(limit))
	return int64(source.Uint64() % uint64(limit))
}

// Discard is a sink for benchmarks that reads nothing.
var Discard = exec.Consumer(func(*vector.Batch) error { return nil })
