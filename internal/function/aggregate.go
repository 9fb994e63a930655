package function

import (
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// Aggregate is one overload of an aggregate function. Its state is a few ordinary columns, each the result of a Fold,
// so state can be merged, sent or stored like any other rows. Every fold is given all the arguments.
type Aggregate struct {
	// Args are the types to which an argument with another ID must be cast. Folds read at most two.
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
	// Pick is how an aggregate WithinGroup finds each group's result. Its one fold only keeps what Pick returns.
	Pick func(a *vector.Arena, groups SortedGroups) (*vector.Vector, error)
	// Counts says that the result for no rows is zero, and not NULL.
	Counts bool
}

// OrderEffect is what the order of its rows does to an aggregate's result.
type OrderEffect uint8

const (
	// IgnoresOrder lets rows be folded and states be merged in any order.
	IgnoresOrder OrderEffect = iota
	// VariesWithOrder is for a result that is right in any order but not the same: a sum of floats, or any_value.
	VariesWithOrder
	// ShowsOrder is for string_agg and array_agg. Update and Merge both put their input after what a group already has.
	ShowsOrder
	// WithinGroup is for the ordered-set aggregates. They have no state that can be merged, and no use over a window.
	WithinGroup
)

// CountRows names count(*) with any arguments, which only DISTINCT reads. SQL cannot call it.
const CountRows = "count rows"

// aggregateChoice gives a function's overload for some arguments, or nil.
type aggregateChoice func(args []types.ID) *Aggregate

var aggregates = map[string]aggregateChoice{
	CountRows:   countOfRows,
	"count":     countAggregate,
	"sum":       ofOneArgument(sumAggregate),
	"avg":       ofOneArgument(averageAggregate),
	"min":       orderAggregate(keepLeast),
	"max":       orderAggregate(keepGreatest),
	"bool_and":  logicAggregate(keepLeast),
	"every":     logicAggregate(keepLeast),
	"bool_or":   logicAggregate(keepGreatest),
	"bit_and":   bitAggregate(andBits),
	"bit_or":    bitAggregate(orBits),
	"bit_xor":   bitAggregate(xorBits),
	"any_value": ofOneArgument(anyValue),

	"string_agg":   stringAggregate,
	ArrayAggregate: ofOneArgument(arrayAggregate),
	JoinArrays:     joinArrays,

	"var_pop":     spread{}.aggregate(),
	"var_samp":    spread{ofSample: true}.aggregate(),
	"variance":    spread{ofSample: true}.aggregate(),
	"stddev_pop":  spread{root: true}.aggregate(),
	"stddev_samp": spread{ofSample: true, root: true}.aggregate(),
	"stddev":      spread{ofSample: true, root: true}.aggregate(),

	"regr_count":     pairAggregate(types.BigInt, pairMoments.count),
	"regr_avgx":      pairAggregate(types.Double, pairMoments.averageX),
	"regr_avgy":      pairAggregate(types.Double, pairMoments.averageY),
	"regr_sxx":       pairAggregate(types.Double, pairMoments.squaresX),
	"regr_syy":       pairAggregate(types.Double, pairMoments.squaresY),
	"regr_sxy":       pairAggregate(types.Double, pairMoments.productsXY),
	"regr_slope":     pairAggregate(types.Double, pairMoments.slope),
	"regr_intercept": pairAggregate(types.Double, pairMoments.intercept),
	"regr_r2":        pairAggregate(types.Double, pairMoments.determination),
	"corr":           pairAggregate(types.Double, pairMoments.correlation),
	"covar_pop":      pairAggregate(types.Double, pairMoments.populationCovariance),
	"covar_samp":     pairAggregate(types.Double, pairMoments.sampleCovariance),

	"percentile_cont": continuousPercentile,
	"percentile_disc": discretePercentile,
	"mode":            ofOneArgument(func(arg types.ID) *Aggregate { return orderedSetAggregate(arg, pickMode) }),
}

// IsAggregate reports whether name is an aggregate function's.
func IsAggregate(name string) bool {
	return aggregates[name] != nil && name != CountRows && name != JoinArrays
}

// ResolveAggregate chooses an overload as PostgreSQL does. The name count with no arguments is count(*).
// What an ordered-set aggregate sorts is its last argument.
func ResolveAggregate(name string, args []types.Type) (*Aggregate, error) {
	c := call{name: name}
	for _, arg := range args {
		c.args = append(c.args, arg.ID)
	}
	choose := aggregates[name]
	if choose == nil {
		return nil, c.failure(false)
	}
	if name == ArrayAggregate && len(args) == 1 && args[0].ID.IsArray() {
		return nil, types.ErrDimensions()
	}
	found := choose(c.args)
	if found == nil {
		// Where an argument of unknown type is all that is wrong, several overloads would take it.
		last := len(args) - 1
		return nil, c.failure(last >= 0 && args[last].ID == types.Unknown && choose(append(c.args[:last:last], types.Int)) != nil)
	}
	switch id := found.Result.ID; {
	case id == types.Char:
		found.Result = args[len(args)-1] // its length pads the output
	case name == JoinArrays:
		found.Result = args[0]
	case id.Element() == types.Record:
		found.Result.Members = args[len(args)-1].Members
	}
	return found, nil
}

func ofOneArgument(choose func(arg types.ID) *Aggregate) aggregateChoice {
	return func(args []types.ID) *Aggregate {
		if len(args) != 1 {
			return nil
		}
		return choose(args[0])
	}
}

// arePairOf reports whether there are two arguments, and both convert to a type without being asked.
func arePairOf(args []types.ID, t types.ID) bool {
	return len(args) == 2 && CanCast(args[0], t, Implicit) && CanCast(args[1], t, Implicit)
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
