package window

import (
	"cmp"
	"math"
	"math/big"
	"slices"

	"pgregory.net/rapid"

	"github.com/tenondb/tenon/internal/exec/exectest"
	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

type row = []types.Value

// reference computes a window by its definition: it asks of every pair of rows whether one is in the other's frame.
type reference struct {
	t     rapid.TB
	n     *plan.Window
	input []plan.Column
	// rows is one partition in order, and groups numbers its peers.
	rows   []row
	groups []int
}

func referenceWindow(t rapid.TB, n *plan.Window, rows []row) (output []row) {
	r := reference{t: t, n: n, input: n.Input.Output()}
	partitionBy := plan.Map(n.PartitionBy, func(c plan.Column) plan.SortKey { return plan.SortKey{Column: c} })
	keys := slices.Concat(partitionBy, n.OrderBy)
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b row) int { return exectest.OrderRows(a, b, r.input, keys) })
	for len(rows) > 0 {
		r.groups = []int{0}
		for i := 1; i < len(rows) && exectest.OrderRows(rows[0], rows[i], r.input, partitionBy) == 0; i++ {
			r.groups = append(r.groups, r.groups[i-1]+kernel.Bit(exectest.OrderRows(rows[i-1], rows[i], r.input, keys) != 0))
		}
		r.rows, rows = rows[:len(r.groups)], rows[len(r.groups):]
		columns := plan.Map(n.Calls, r.column)
		for i, own := range r.rows {
			output = append(output, slices.Concat(own, plan.Map(columns, func(column []types.Value) types.Value { return column[i] })))
		}
	}
	return output
}

func (r reference) value(e plan.Expr, i int) types.Value {
	if constant, ok := e.(*plan.Const); ok {
		return constant.Value
	}
	return r.rows[i][plan.IndexOf(r.input, e.(plan.Column))]
}

func (r reference) values(e plan.Expr) (values []types.Value) {
	for i := range r.rows {
		values = append(values, r.value(e, i))
	}
	return values
}

func (r reference) column(c plan.WindowCall) (column []types.Value) {
	frameOf := r.frames(c.Frame)
	if _, ranks := rankings[c.Name]; !ranks && function.IsAggregate(c.Name) {
		return r.aggregate(c, frameOf)
	}
	for i := range r.rows {
		column = append(column, r.result(c, i, frameOf))
	}
	return column
}

func (r reference) result(c plan.WindowCall, i int, frameOf func(int) []int) types.Value {
	rows, null := len(r.rows), types.Null(c.Result.T)
	integer := func(n int) types.Value { return types.NewInt(c.Result.T.ID, int64(n)) }
	ratio := func(a, b int) types.Value {
		return types.Value{Type: c.Result.T, Float: float64(a) / float64(max(b, 1))}
	}
	nth := func(frame []int, n int) types.Value {
		if n < 0 || n >= len(frame) {
			return null
		}
		return r.value(c.Args[0], frame[n])
	}
	before, _ := slices.BinarySearch(r.groups, r.groups[i])
	through, _ := slices.BinarySearch(r.groups, r.groups[i]+1)
	switch c.Name {
	case "row_number":
		return integer(i + 1)
	case "rank":
		return integer(before + 1)
	case "dense_rank":
		return integer(r.groups[i] + 1)
	case "percent_rank":
		return ratio(before, rows-1)
	case "cume_dist":
		return ratio(through, rows)
	case "ntile":
		tiles, tile := int(r.value(c.Args[0], 0).Int), 0
		for dealt := 0; dealt <= i; tile++ {
			dealt += rows/tiles + kernel.Bit(tile < rows%tiles)
		}
		return integer(tile)
	case "first_value":
		return nth(frameOf(i), 0)
	case "last_value":
		return nth(frameOf(i), len(frameOf(i))-1)
	case "nth_value":
		return nth(frameOf(i), int(r.value(c.Args[1], i).Int)-1)
	}
	distance := r.value(c.Args[1], i)
	switch other := i + int(distance.Int)*(2*kernel.Bit(c.Name == "lead")-1); {
	case distance.Null:
		return null
	case other < 0 || other >= rows:
		return r.value(c.Args[2], i)
	default:
		return r.value(c.Args[0], other)
	}
}

// aggregate folds each frame afresh, from left to right.
func (r reference) aggregate(c plan.WindowCall, frameOf func(int) []int) (column []types.Value) {
	resolved, err := function.ResolveAggregate(c.Name, plan.Map(c.Args, plan.Expr.Type))
	r.check(err)
	args := plan.Map(c.Args, func(e plan.Expr) *vector.Vector { return vector.FromValues(e.Type(), r.values(e)...) })
	a, region := vector.NewArena(), memory.NewBudget(1<<30).NewRegion()
	defer a.Close()
	defer region.Release()
	for i := range r.rows {
		var terms []uint32
		for _, j := range frameOf(i) {
			if c.Filter == nil || exectest.Spelling(r.value(c.Filter, j)) == exectest.Spelling(types.NewBool(true)) {
				terms = append(terms, uint32(j))
			}
		}
		mark := a.Mark()
		views := append(plan.Map(args, func(v *vector.Vector) *vector.Vector { return a.View(v, terms) }), nil, nil)
		result, err := resolved.Finish(a, plan.Map(resolved.Folds, func(fold function.Fold) *vector.Vector {
			accumulator := fold.NewAccumulator(region)
			r.check(accumulator.Grow(1))
			if len(terms) > 0 {
				r.check(accumulator.Update(a, function.FoldInput{Rows: len(terms), Values: views[0], Second: views[1]}))
			}
			state, err := accumulator.State(a, 0, 1)
			r.check(err)
			return state
		}))
		r.check(err)
		column = append(column, a.Flat(result).Value(c.Result.T, 0))
		a.Release(mark)
	}
	return column
}

func (r reference) check(err error) {
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r reference) frames(f plan.Frame) func(i int) []int {
	start, end := r.side(f.Unit, f.Start), r.side(f.Unit, f.End)
	return func(i int) (frame []int) {
		for j := range r.rows {
			isPeer := r.groups[j] == r.groups[i]
			isExcluded := [...]bool{false, j == i, isPeer, isPeer && j != i}[f.Exclude]
			if !isExcluded && start(i, j) >= 0 && end(i, j) <= 0 {
				frame = append(frame, j)
			}
		}
		return frame
	}
}

// side returns a function that says whether row j lies before, at or after row i's bound.
func (r reference) side(unit plan.FrameUnit, bound plan.FrameBound) func(i, j int) int {
	sign := int(bound.Kind) - int(plan.CurrentRow)
	switch {
	case bound.Kind == plan.UnboundedPreceding || bound.Kind == plan.UnboundedFollowing:
		return func(int, int) int { return 0 }
	case unit == plan.ByRange && bound.Offset != nil:
		return r.sideByValue(sign, measure(r.value(bound.Offset, 0)))
	}
	var offset int64
	if bound.Offset != nil {
		offset = int64(sign) * r.value(bound.Offset, 0).Int
	}
	if unit == plan.ByRows {
		return func(i, j int) int { return cmp.Compare(int64(j-i), offset) }
	}
	return func(i, j int) int { return cmp.Compare(int64(r.groups[j]-r.groups[i]), offset) }
}

func (r reference) sideByValue(sign int, offset *big.Int) func(i, j int) int {
	key := r.n.OrderBy[0]
	direction, keys := 1-2*kernel.Bit(key.Descending), plan.Map(r.values(key.Column), measure)
	offset.Mul(offset, big.NewInt(int64(sign)))
	var distance big.Int
	return func(i, j int) int {
		if keys[i] == nil || keys[j] == nil {
			return cmp.Compare(r.groups[j], r.groups[i])
		}
		if distance.Sub(keys[j], keys[i]); direction < 0 {
			distance.Neg(&distance)
		}
		return distance.Cmp(offset)
	}
}

// measure returns a value as a whole number of small units, or nil if it is infinitely far from any other.
func measure(v types.Value) *big.Int {
	switch id := v.Type.ID; {
	case v.Null || math.IsNaN(v.Float) || math.IsInf(v.Float, 0):
		return nil
	case id.IsFloat():
		return big.NewInt(int64(4 * v.Float))
	case id == types.Numeric:
		return new(big.Int).Mul(v.Decimal.Coefficient.Big(), big.NewInt(types.PowerOfTen(5-v.Decimal.Scale)))
	case id == types.Interval:
		return v.Interval.Span().Big()
	case id == types.Date:
		return big.NewInt(v.Int * types.MicrosPerDay)
	}
	return big.NewInt(v.Int)
}
