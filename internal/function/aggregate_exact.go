package function

import (
	"math/bits"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// exactMoments sums numbers and their squares without rounding. Words are in ascending order of weight.
// The sum cannot overflow before the squares do.
type exactMoments struct {
	count int64
	// scale is that of the sum, and half that of the squares.
	scale   int64
	sum     [4]uint64 // in two's complement
	squares [6]uint64
}

func updateExactMoments(a *vector.Arena, states []exactMoments, in FoldInput) error {
	in = in.withoutNulls(a)
	values, groups := in.Values, in.everyGroup(a)
	if values.Kind == vector.Decimal {
		for row, value := range values.Decimals() {
			if err := states[groups[row]].add(value); err != nil {
				return err
			}
		}
		return nil
	}
	for row, value := range values.Ints() {
		m := kernel.At(states, groups[row])
		if m.scale != int64(values.Scale) || !m.addQuickly(value) {
			if err := m.add(types.NewDecimal(value, values.Scale)); err != nil {
				return err
			}
		}
	}
	return nil
}

// addQuickly adds a coefficient at m's own scale, unless a carry would leave the two lowest words.
func (m *exactMoments) addQuickly(value int64) bool {
	sign, magnitude := uint64(value>>63), uint64(max(value, -value))
	squareHigh, squareLow := bits.Mul64(magnitude, magnitude)
	squareLow, carry := bits.Add64(m.squares[0], squareLow, 0)
	if squareHigh, carry = bits.Add64(m.squares[1], squareHigh, carry); carry != 0 {
		return false
	}
	m.count, m.squares[0], m.squares[1] = m.count+1, squareLow, squareHigh
	m.sum[0], carry = bits.Add64(m.sum[0], uint64(value), 0)
	m.sum[1], carry = bits.Add64(m.sum[1], sign, carry)
	m.sum[2], carry = bits.Add64(m.sum[2], sign, carry)
	m.sum[3] += sign + carry
	return true
}

func (m *exactMoments) add(value types.Decimal) error {
	coefficient, magnitude := value.Coefficient, value.Coefficient.Abs()
	sign, low, high := uint64(coefficient.Hi>>63), magnitude.Lo, uint64(magnitude.Hi)
	one := exactMoments{count: 1, scale: int64(value.Scale), sum: [4]uint64{coefficient.Lo, uint64(coefficient.Hi), sign, sign}}
	var cross [5]uint64
	one.squares[1], one.squares[0] = bits.Mul64(low, low)
	one.squares[3], one.squares[2] = bits.Mul64(high, high)
	cross[1], cross[0] = bits.Mul64(low, 2*high)
	addWords(one.squares[1:], cross[:])
	return m.merge(&one)
}

// merge adds another state, which it may rescale.
func (m *exactMoments) merge(other *exactMoments) error {
	if !m.raiseScale(other.scale) || !other.raiseScale(m.scale) || !addWords(m.squares[:], other.squares[:]) {
		return types.ErrNumericOverflow
	}
	m.count += other.count
	addWords(m.sum[:], other.sum[:])
	return nil
}

// raiseScale gives m at least so many places, and reports whether it can hold them.
func (m *exactMoments) raiseScale(scale int64) bool {
	const mostPlacesAtOnce = 9
	for m.scale < scale {
		places := min(scale-m.scale, mostPlacesAtOnce)
		factor := uint64(types.PowerOfTen(int32(places)))
		if !multiplyWords(m.squares[:], factor*factor) {
			return false
		}
		multiplyWords(m.sum[:], factor)
		m.scale += places
	}
	return true
}

// addWords and multiplyWords change an unsigned number in place, and report whether it did not wrap around.
func addWords(words, addend []uint64) bool {
	var carry uint64
	for i := range words {
		words[i], carry = bits.Add64(words[i], addend[i], carry)
	}
	return carry == 0
}

func multiplyWords(words []uint64, factor uint64) bool {
	var carry uint64
	for i := range words {
		high, low := bits.Mul64(words[i], factor)
		words[i], carry = bits.Add64(low, carry, 0)
		carry += high
	}
	return carry == 0
}
