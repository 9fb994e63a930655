package function

import (
	"encoding/binary"
	"math"
	"math/big"

	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

func (s spread) finishExactly(a *vector.Arena, state []*vector.Vector) (_ *vector.Vector, err error) {
	out, nulls := a.New(vector.Decimal, state[0].Len()), vector.Scratch[bool](a, state[0].Len())
	results, c := out.Decimals(), &spreadCalculator{spread: s}
	clear(results)
	for row, m := range unpack[exactMoments](a, state[0]) {
		if nulls[row] = s.freedom(m.count) <= 0; nulls[row] {
			continue
		}
		if results[row], err = c.of(m); err != nil {
			return nil, err
		}
	}
	out.Nulls = nullsIfAny(nulls)
	return asIntsIfUniform(a, out), nil
}

// spreadCalculator holds big integers whose memory serves one group after another.
type spreadCalculator struct {
	spread
	powers []*big.Int // of ten, as needed

	numerator, denominator, result big.Int
	x, y, remainder                big.Int
}

// of returns (count × squares − sum²) / (count × freedom) or its root. As in PostgreSQL the quotient is rounded
// first, and the root has the same scale.
func (c *spreadCalculator) of(m exactMoments) (types.Decimal, error) {
	setWords(&c.x, m.sum[:])
	if int64(m.sum[len(m.sum)-1]) < 0 {
		c.x.Sub(&c.x, c.y.Lsh(c.y.SetInt64(1), uint(64*len(m.sum))))
	}
	c.numerator.Mul(setWords(&c.y, m.squares[:]), c.result.SetInt64(m.count))
	if c.numerator.Sub(&c.numerator, c.y.Mul(&c.x, &c.x)).Sign() == 0 {
		return types.Decimal{}, nil
	}
	c.denominator.Mul(c.x.SetInt64(m.count), c.y.SetInt64(c.freedom(m.count)))

	places := int32(2 * m.scale)
	magnitude, lead := c.leadingGroup(&c.numerator, places)
	divisorMagnitude, divisorLead := c.leadingGroup(&c.denominator, 0)
	if magnitude -= divisorMagnitude; lead <= divisorLead {
		magnitude -= digitsInGroup
	}
	scale := types.InexactScale(magnitude, places)

	// Twice the result, rounded down, is the result and the bit that rounds it.
	c.shift(&c.x, c.numerator.Lsh(&c.numerator, 1), scale-places)
	c.result.QuoRem(&c.x, &c.denominator, &c.remainder)
	if c.halveResult(); c.root && c.result.Sign() > 0 {
		c.shift(&c.numerator, c.result.Lsh(&c.result, 2), scale)
		c.takeRoot(&c.numerator)
		c.halveResult()
	}
	return decimalOfMagnitude(&c.result, scale)
}

func (c *spreadCalculator) halveResult() { c.result.Rsh(c.result.Add(&c.result, c.power(0)), 1) }

// takeRoot sets the result to the root of n, rounded down. Newton's method falls to it from just above a float's.
func (c *spreadCalculator) takeRoot(n *big.Int) {
	dropped := uint(max(n.BitLen()-62, 0)+1) / 2
	head := c.x.Rsh(n, 2*dropped).Uint64()
	const extra = 20 // bits of the float's root that lie after its point
	c.result.SetUint64(uint64(math.Sqrt(float64(head+1))*(1<<extra)) + 2)
	c.result.Rsh(c.result.Lsh(&c.result, dropped), extra).Add(&c.result, c.power(0))
	for c.y.Mul(&c.result, &c.result).Cmp(n) > 0 {
		c.x.QuoRem(n, &c.result, &c.remainder)
		c.result.Rsh(c.result.Add(&c.result, &c.x), 1)
	}
}

// digitsInGroup is the size of the groups of digits from which PostgreSQL estimates the size of a quotient.
const digitsInGroup = 4

// leadingGroup returns the first such group of a positive n / 10^places, and the power of ten that it counts.
func (c *spreadCalculator) leadingGroup(n *big.Int, places int32) (magnitude int32, group int64) {
	exponent := int32(float64(n.BitLen()) * (math.Ln2 / math.Ln10))
	if n.Cmp(c.power(exponent)) < 0 {
		exponent--
	}
	magnitude = (exponent - places) &^ (digitsInGroup - 1)
	return magnitude, c.shift(&c.x, n, -places-magnitude).Int64()
}

// shift sets out to n × 10^places, rounded down.
func (c *spreadCalculator) shift(out, n *big.Int, places int32) *big.Int {
	if places >= 0 {
		return out.Mul(n, c.power(places))
	}
	out.QuoRem(n, c.power(-places), &c.remainder)
	return out
}

func (c *spreadCalculator) power(exponent int32) *big.Int {
	if missing := int(exponent) + 1 - len(c.powers); missing > 0 {
		c.powers = append(c.powers, make([]*big.Int, missing)...)
	}
	if c.powers[exponent] == nil {
		c.powers[exponent] = new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)
	}
	return c.powers[exponent]
}

func setWords(n *big.Int, words []uint64) *big.Int {
	var buffer [8 * len(exactMoments{}.squares)]byte
	for i, word := range words {
		binary.BigEndian.PutUint64(buffer[len(buffer)-8*(i+1):], word)
	}
	return n.SetBytes(buffer[:])
}

// decimalOfMagnitude is types.DecimalFromBig for a coefficient that is not negative. It allocates only to round.
func decimalOfMagnitude(coefficient *big.Int, scale int32) (types.Decimal, error) {
	const bitsThatFit = 126
	if coefficient.BitLen() > bitsThatFit {
		return types.DecimalFromBig(coefficient, scale)
	}
	var buffer [16]byte
	coefficient.FillBytes(buffer[:])
	high, low := binary.BigEndian.Uint64(buffer[:8]), binary.BigEndian.Uint64(buffer[8:])
	return types.Decimal{Coefficient: types.Int128{Lo: low, Hi: int64(high)}, Scale: scale}, nil
}
