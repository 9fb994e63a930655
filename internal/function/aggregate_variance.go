package function

import (
	"math"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// spread is a variance or its root, of a population or of a sample.
type spread struct{ ofSample, root bool }

func (s spread) aggregate() aggregateChoice {
	return ofOneArgument(func(arg types.ID) *Aggregate {
		switch {
		case arg == types.Unknown:
			return packedAggregate(types.Double, addFloatMoments, types.Double, s.ofFloats)
		case arg.IsFloat():
			return packedAggregate(arg, addFloatMoments, types.Double, s.ofFloats)
		case arg.IsNumber():
			exact := aggregateOf(arg, Fold{addExactMoments, packedType})
			exact.Result, exact.Finish = types.Numeric.Type(), s.finishExactly
			return exact
		}
		return nil
	})
}

// freedom is what the squared deviations of so many values are divided by.
func (s spread) freedom(count int64) int64 { return count - int64(kernel.Bit(s.ofSample)) }

func (s spread) ofFloats(m floatMoments) (float64, bool) {
	freedom := s.freedom(int64(m.count))
	variance := m.squares / float64(freedom)
	if s.root {
		variance = math.Sqrt(variance)
	}
	return variance, freedom > 0
}

// floatMoments sums values and their squared deviations from the mean, by the method of Youngs and Cramer,
// which loses nothing to a large mean. Each step rounds as PostgreSQL's does.
type floatMoments struct{ count, sum, squares float64 }

func updateFloatMoments(a *vector.Arena, states []floatMoments, in FoldInput) error {
	in = in.withoutNulls(a)
	values := in.Values.Floats()
	for row, group := range in.everyGroup(a) {
		m, value := kernel.At(states, group), values[row]
		before := *m
		deviation := m.include(value)
		m.squares += deviation * deviation / (m.count * max(before.count, 1))
		if !isFinite(m.sum + m.squares) {
			if err := m.settle(before.sum, value); err != nil {
				return err
			}
		}
	}
	return nil
}

// include counts and sums a value, and returns its distance from the new mean, times the count.
func (m *floatMoments) include(value float64) float64 {
	m.count, m.sum = m.count+1, m.sum+value
	return float64(value*m.count) - m.sum
}

// settle fails if finite inputs have overflowed. Deviations from an infinite mean are NaN.
func (m *floatMoments) settle(sumBefore, added float64) error {
	switch {
	case !math.IsInf(m.sum, 0) && !math.IsInf(m.squares, 0):
	case isFinite(sumBefore) && isFinite(added):
		return errFloatOverflow
	default:
		m.squares = math.NaN()
	}
	return nil
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func (m *floatMoments) merge(other *floatMoments) error {
	before := *m
	m.count, m.sum = m.count+other.count, m.sum+other.sum
	m.squares = m.squares + other.squares + betweenMeans(before, *other, before, *other)
	return m.settle(before.sum, other.sum)
}

// betweenMeans returns what the distance between two sets of pairs adds to their products of deviations.
func betweenMeans(x, otherX, y, otherY floatMoments) float64 {
	if x.count == 0 || otherX.count == 0 {
		return 0
	}
	return x.count * otherX.count * (x.mean() - otherX.mean()) * (y.mean() - otherY.mean()) / (x.count + otherX.count)
}

func (m floatMoments) mean() float64 { return m.sum / m.count }
