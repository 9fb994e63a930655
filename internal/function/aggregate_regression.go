package function

import (
	"cmp"
	"math"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// pairAggregate is a statistic of the rows in which neither y, the first argument, nor x is NULL.
func pairAggregate[T int64 | float64](result types.ID, statistic func(pairMoments) (T, bool)) aggregateChoice {
	return func(args []types.ID) *Aggregate {
		if !arePairOf(args, types.Double) {
			return nil
		}
		aggregate := packedAggregate(types.Double, addPairMoments, result, statistic)
		aggregate.Args, aggregate.Counts = append(aggregate.Args, types.Double.Type()), result == types.BigInt
		return aggregate
	}
}

// pairMoments adds the sum of the products of two variables' deviations to the moments of each.
type pairMoments struct {
	x, y     floatMoments
	products float64
}

func updatePairMoments(a *vector.Arena, states []pairMoments, in FoldInput) error {
	first, second := a.Flat(in.Values), a.Flat(in.Second)
	ys, xs, nulls := first.Floats(), second.Floats(), a.EitherNull(first.Nulls, second.Nulls)
	for row, group := range in.everyGroup(a) {
		if nulls != nil && nulls[row] {
			continue
		}
		if err := kernel.At(states, group).add(xs[row], ys[row]); err != nil {
			return err
		}
	}
	return nil
}

func (m *pairMoments) add(x, y float64) error {
	count, sumX, sumY := m.x.count, m.x.sum, m.y.sum
	dx, dy, weight := m.x.include(x), m.y.include(y), 1/((count+1)*max(count, 1))
	m.x.squares += float64(dx * dx * weight)
	m.y.squares += float64(dy * dy * weight)
	m.products += float64(dx * dy * weight)
	if isFinite(m.x.sum + m.y.sum + m.x.squares + m.y.squares) {
		return nil // the products are no greater than the squares
	}
	if math.IsInf(m.products, 0) {
		m.products = math.NaN()
	}
	return cmp.Or(m.x.settle(sumX, x), m.y.settle(sumY, y))
}

func (m *pairMoments) merge(other *pairMoments) error {
	m.products = m.products + other.products + betweenMeans(m.x, other.x, m.y, other.y)
	return cmp.Or(m.x.merge(&other.x), m.y.merge(&other.y))
}

func (m pairMoments) count() (int64, bool)        { return int64(m.x.count), true }
func (m pairMoments) averageX() (float64, bool)   { return m.x.mean(), m.x.count > 0 }
func (m pairMoments) averageY() (float64, bool)   { return m.y.mean(), m.x.count > 0 }
func (m pairMoments) squaresX() (float64, bool)   { return m.x.squares, m.x.count > 0 }
func (m pairMoments) squaresY() (float64, bool)   { return m.y.squares, m.x.count > 0 }
func (m pairMoments) productsXY() (float64, bool) { return m.products, m.x.count > 0 }
func (m pairMoments) slope() (float64, bool)      { return m.products / m.x.squares, m.x.squares != 0 }

func (m pairMoments) intercept() (float64, bool) {
	return (m.y.sum - m.x.sum*m.products/m.x.squares) / m.x.count, m.x.squares != 0
}

func (m pairMoments) determination() (float64, bool) {
	if m.y.squares == 0 {
		return 1, m.x.squares != 0 // a level line fits perfectly
	}
	return m.products * m.products / (m.x.squares * m.y.squares), m.x.squares != 0
}

func (m pairMoments) correlation() (float64, bool) {
	return m.products / math.Sqrt(m.x.squares*m.y.squares), m.x.squares != 0 && m.y.squares != 0
}

func (m pairMoments) populationCovariance() (float64, bool) {
	return m.products / m.x.count, m.x.count > 0
}

func (m pairMoments) sampleCovariance() (float64, bool) {
	return m.products / (m.x.count - 1), m.x.count > 1
}
