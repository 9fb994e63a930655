package function

import (
	"math"
	"slices"
	"sort"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// SortedGroups is whole groups, each sorted with its NULLs last. A place is an index into Positions.
type SortedGroups struct {
	// Values is plain, and the value at a place is its row Positions[place].
	Values    *vector.Vector
	Positions []uint32
	// Starts has the first place of each group, and then the end of the last.
	Starts []int
	// Direct is flat and has each group's direct argument, if the aggregate takes one.
	Direct *vector.Vector
	// Ties says of up to a batch of places whether each sorts as the one before it does.
	Ties func(from, to int) []bool
}

func (g SortedGroups) len() int { return len(g.Starts) - 1 }

// rowsOf returns the rows of a group's values that are not NULL, in order.
func (g SortedGroups) rowsOf(group int) []uint32 {
	rows := g.Positions[g.Starts[group]:g.Starts[group+1]]
	if g.Values.Nulls == nil {
		return rows
	}
	return rows[:sort.Search(len(rows), func(i int) bool { return g.Values.Nulls[rows[i]] })]
}

func orderedSetAggregate(arg types.ID, pick func(*vector.Arena, SortedGroups) (*vector.Vector, error), direct ...types.Type) *Aggregate {
	aggregate := anyValue(arg)
	aggregate.Args, aggregate.Pick = slices.Concat(direct, aggregate.Args), pick
	aggregate.IgnoresDuplicates, aggregate.Order = false, WithinGroup
	return aggregate
}

func discretePercentile(args []types.ID) *Aggregate {
	if len(args) != 2 || !CanCast(args[0], types.Double, Implicit) {
		return nil
	}
	return orderedSetAggregate(args[1], pickDiscrete, types.Double.Type())
}

func continuousPercentile(args []types.ID) *Aggregate {
	switch {
	case discretePercentile(args) == nil:
	case args[1].IsNumber():
		return orderedSetAggregate(types.Double, pickContinuous(floatBetween), types.Double.Type())
	case isDuration(args[1]):
		return orderedSetAggregate(types.Interval, pickContinuous(durationBetween), types.Double.Type())
	}
	return nil
}

// eachFraction visits the groups that have both a fraction and a value, and returns which do not.
func (g SortedGroups) eachFraction(a *vector.Arena, visit func(group int, fraction float64, rows []uint32)) ([]bool, error) {
	nulls := vector.Scratch[bool](a, g.len())
	for group, fraction := range g.Direct.Floats() {
		if !g.Direct.IsNull(group) && !(0 <= fraction && fraction <= 1) {
			return nil, sqlerr.New(sqlerr.NumericValueOutOfRange, "percentile value %.6g is not between 0 and 1", fraction)
		}
		rows := g.rowsOf(group)
		if nulls[group] = g.Direct.IsNull(group) || len(rows) == 0; !nulls[group] {
			visit(group, fraction, rows)
		}
	}
	return nullsIfAny(nulls), nil
}

func pickDiscrete(a *vector.Arena, g SortedGroups) (*vector.Vector, error) {
	picked := vector.Zeroed[uint32](a, g.len())
	nulls, err := g.eachFraction(a, func(group int, fraction float64, rows []uint32) {
		picked[group] = rows[max(int(math.Ceil(fraction*float64(len(rows))))-1, 0)]
	})
	return gatherOrNull(a, g.Values, picked, nulls), err
}

// pickContinuous goes some share of the way from the value before the fraction to the one after it.
func pickContinuous[T float64 | types.Duration](between func(low, high T, share float64) (T, error)) func(*vector.Arena, SortedGroups) (*vector.Vector, error) {
	return func(a *vector.Arena, g SortedGroups) (*vector.Vector, error) {
		before, after := vector.Zeroed[uint32](a, g.len()), vector.Zeroed[uint32](a, g.len())
		shares := vector.Zeroed[float64](a, g.len())
		nulls, err := g.eachFraction(a, func(group int, fraction float64, rows []uint32) {
			place := float64(fraction * float64(len(rows)-1))
			before[group], after[group], shares[group] = rows[int(place)], rows[int(math.Ceil(place))], place-math.Floor(place)
		})
		out := a.New(g.Values.Kind, g.len())
		out.Nulls = nulls
		results, highs := vector.Values[T](out), vector.Values[T](a.Flat(a.View(g.Values, after)))
		copy(results, vector.Values[T](a.Flat(a.View(g.Values, before))))
		for group, share := range shares {
			if share > 0 && err == nil {
				results[group], err = between(results[group], highs[group], share)
			}
		}
		return out, err
	}
}

func floatBetween(low, high, share float64) (float64, error) {
	return low + float64(share*(high-low)), nil
}

func durationBetween(low, high types.Duration, share float64) (step types.Duration, err error) {
	if step, err = high.Sub(low); err != nil {
		return step, err
	}
	if step, err = step.Mul(share); err != nil {
		return step, err
	}
	return step.Add(low)
}

// pickMode finds each group's longest run of ties, or the first of several.
func pickMode(a *vector.Arena, g SortedGroups) (*vector.Vector, error) {
	picked, nulls := vector.Zeroed[uint32](a, g.len()), vector.Scratch[bool](a, g.len())
	ties, tiesFrom := vector.Scratch[bool](a, vector.MaxRows)[:0], 0
	for group := range picked {
		start, longest := g.Starts[group], 0
		for run, place, end := start, start, start+len(g.rowsOf(group)); place < end; place++ {
			if place >= tiesFrom+len(ties) {
				mark := a.Mark()
				ties, tiesFrom = append(ties[:0], g.Ties(place, min(place+vector.MaxRows, g.Starts[g.len()]))...), place
				a.Release(mark)
			}
			if !ties[place-tiesFrom] {
				run = place
			}
			if place-run >= longest {
				picked[group], longest = g.Positions[run], place-run+1
			}
		}
		nulls[group] = longest == 0
	}
	return gatherOrNull(a, g.Values, picked, nullsIfAny(nulls)), nil
}
