package function

import (
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// Aggregate is one overload of an aggregate function. Its state is a few ordinary columns, each the result of a Fold,
// so state can be merged, sent or stored like any other rows. Every fold is given all the arguments.
type Aggregate struct {
	// Args has at most two types, to which an argument with another ID must be cast.
	Args   []types.Type
	Result types.Type
	// State[i] is the type of what Folds[i] computes.
	State []types.Type
	Folds []Fold
	// Finish computes results from flat state columns.
	Finish func(a *vector.Arena, state []*vector.Vector) (*vector.Vector, error)
	// IgnoresDuplicates says that DISTINCT changes nothing.
	IgnoresDuplicates bool
	Order             OrderEffect
}

// OrderEffect is what the order of its rows does to an aggregate's result.
type OrderEffect uint8

const (
	// IgnoresOrder lets rows be folded and states be merged in any order.
	IgnoresOrder OrderEffect = iota
	// VariesWithOrder is for a result that is right in any order but not the same: a sum of floats, or any_value.
	VariesWithOrder
	// ShowsOrder is for string_agg. Update and Merge both put their input after what a group already has.
	ShowsOrder
	// WithinGroup is for the ordered-set aggregates. They have no state that can be merged, and no use over a window.
	WithinGroup
)

// aggregates gives each function's overload for an argument, or nil.
var aggregates = map[string]func(arg types.ID) *Aggregate{
	"count":    func(arg types.ID) *Aggregate { return aggregateOf(arg, Fold{countValues, types.BigInt}) },
	"sum":      sumAggregate,
	"avg":      averageAggregate,
	"min":      func(arg types.ID) *Aggregate { return orderAggregate(keepLeast, arg) },
	"max":      func(arg types.ID) *Aggregate { return orderAggregate(keepGreatest, arg) },
	"bool_and": func(arg types.ID) *Aggregate { return logicAggregate(keepLeast, arg) },
	"every":    func(arg types.ID) *Aggregate { return logicAggregate(keepLeast, arg) },
	"bool_or":  func(arg types.ID) *Aggregate { return logicAggregate(keepGreatest, arg) },
}

// IsAggregate reports whether name is an aggregate function's.
func IsAggregate(name string) bool { return aggregates[name] != nil }

// ResolveAggregate chooses an overload as PostgreSQL does. The name count with no arguments is count(*).
func ResolveAggregate(name string, args []types.Type) (*Aggregate, error) {
	if name == "count" && len(args) == 0 {
		all := aggregateOf(types.Unknown, Fold{countRows, types.BigInt})
		all.Args = nil
		return all, nil
	}
	c := call{name: name}
	for _, arg := range args {
		c.args = append(c.args, arg.ID)
	}
	overloadFor := aggregates[name]
	if overloadFor == nil || len(args) != 1 {
		return nil, c.failure(false)
	}
	if found := overloadFor(args[0].ID); found != nil {
		if found.Result.ID == types.Char {
			found.Result = args[0] // its length pads the output
		}
		return found, nil
	}
	return nil, c.failure(args[0].ID == types.Unknown)
}

// aggregateOf returns the aggregate whose result is that of its first fold.
func aggregateOf(arg types.ID, folds ...Fold) *Aggregate {
	if arg == types.Unknown {
		arg = types.Text
	}
	aggregate := &Aggregate{Args: []types.Type{arg.Type()}, Result: folds[0].result.Type(), Folds: folds}
	for _, fold := range folds {
		aggregate.State = append(aggregate.State, fold.result.Type())
	}
	aggregate.Finish = func(_ *vector.Arena, state []*vector.Vector) (*vector.Vector, error) { return state[0], nil }
	return aggregate
}

func sumAggregate(arg types.ID) *Aggregate {
	switch arg {
	case types.SmallInt, types.Int:
		return aggregateOf(arg, Fold{addUp, types.BigInt})
	case types.BigInt:
		return aggregateOf(arg, Fold{addUp, types.Numeric})
	case types.Numeric, types.Real, types.Double, types.Interval:
		return aggregateOf(arg, Fold{addUp, arg})
	}
	return nil
}

// averageAggregate counts its values as rows less NULLs: the first count is shared with count(*) and other averages,
// and the second costs nothing where there are no NULLs.
func averageAggregate(arg types.ID) *Aggregate {
	sum := sumAggregate(arg)
	if sum == nil {
		return nil
	}
	total, result := sum.Folds[0], types.Numeric
	switch {
	case arg.IsFloat():
		total.result, result = types.Double, types.Double
	case arg == types.Interval:
		result = arg
	}
	average := aggregateOf(arg, total, Fold{countRows, types.BigInt}, Fold{countNulls, types.BigInt})
	average.Result, average.Finish = result.Type(), finishAverage
	return average
}

func orderAggregate(operation foldOperation, arg types.ID) *Aggregate {
	switch arg {
	case types.Bool:
		return nil
	case types.Unknown, types.Varchar:
		arg = types.Text
	}
	return extremeAggregate(operation, arg)
}

func logicAggregate(operation foldOperation, arg types.ID) *Aggregate {
	if arg != types.Bool && arg != types.Unknown {
		return nil
	}
	return extremeAggregate(operation, types.Bool)
}

func extremeAggregate(operation foldOperation, arg types.ID) *Aggregate {
	extreme := aggregateOf(arg, Fold{operation, arg})
	extreme.IgnoresDuplicates = true
	return extreme
}

func finishAverage(a *vector.Arena, state []*vector.Vector) (*vector.Vector, error) {
	switch state[0].Kind {
	case vector.Float:
		return divideSums(a, state[0], state[1:], func(sum float64, n int64) (float64, error) {
			if sum == 0 {
				return 0, nil // not -0, which a sum can be
			}
			return sum / float64(n), nil
		})
	case vector.Interval:
		return divideSums(a, state[0], state[1:], func(sum types.Duration, n int64) (types.Duration, error) {
			return sum.Div(float64(n))
		})
	}
	averages, err := divideSums(a, a.AsDecimals(state[0]), state[1:], func(sum types.Decimal, n int64) (types.Decimal, error) {
		return sum.Div(types.NewDecimal(n, 0))
	})
	if err != nil {
		return nil, err
	}
	return asIntsIfUniform(a, averages), nil
}

// divideSums divides each sum by its count of rows less its count of NULLs.
func divideSums[T vector.Element](a *vector.Arena, sums *vector.Vector, counts []*vector.Vector, divide func(T, int64) (T, error)) (_ *vector.Vector, err error) {
	quotients := a.New(sums.Kind, sums.Len())
	quotients.Nulls = sums.Nulls
	out, rows, nulls := vector.Values[T](quotients), counts[0].Ints(), counts[1].Ints()
	clear(out)
	for i, sum := range vector.Values[T](sums) {
		if sums.IsNull(i) {
			continue
		}
		if out[i], err = divide(sum, rows[i]-nulls[i]); err != nil {
			return nil, err
		}
	}
	return quotients, nil
}
