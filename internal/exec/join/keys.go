package join

import (
	"math"
	"math/bits"
	"slices"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// keyCodec reduces a row's keys to one word, which is 0 if no build row can have them.
//
// Where the build's ranges allow, the keys are the digits of the word, so equal words mean equal keys, and
// the words of dense keys are dense. Otherwise the word is a hash, and a match on it must be verified.
type keyCodec struct {
	keys   []plan.JoinKey
	hashed bool
	digits []digit
	// largest is the greatest word.
	largest uint64
}

// digit is one key's part in a packed word.
type digit struct {
	low           int64
	count, stride uint64
	scale         int32
}

func newKeyCodec(keys []plan.JoinKey, build []*vector.Vector) *keyCodec {
	a := vector.NewArena()
	defer a.Close()
	c := &keyCodec{keys: keys, largest: 1}
	for i, key := range keys {
		v := build[i]
		if !isOrdinal(v.Kind) || key.NullSafe && v.Nulls != nil && slices.Contains(v.Nulls[1:], true) {
			return &keyCodec{keys: keys, hashed: true, largest: math.MaxUint64}
		}
		bounds := a.Ordered(a.Slice(v, 0, 1)).Bounds
		d := digit{bounds.Min, uint64(bounds.Max-bounds.Min) + 1, c.largest, v.Scale}
		overflow, largest := bits.Mul64(c.largest, d.count)
		if overflow != 0 || d.count == 0 {
			return &keyCodec{keys: keys, hashed: true, largest: math.MaxUint64}
		}
		c.digits, c.largest = append(c.digits, d), largest
	}
	return c
}

// encode returns the word of each row. It reads as many of the columns as it has keys.
func (c *keyCodec) encode(w *exec.Worker, rows int, columns []*vector.Vector) []uint64 {
	a := w.Arena
	if c.hashed {
		words := w.Hash(a, rows, columns[:len(c.keys)])
		for i := range words {
			words[i] |= 1
		}
		for i, key := range c.keys {
			if !key.NullSafe {
				kernel.ClearWhere(words, a.Nulls(columns[i]), true)
			}
		}
		return words
	}
	words := vector.Scratch[uint64](a, rows)
	if len(c.digits) == 0 {
		kernel.Fill(words, 1)
	}
	for i, d := range c.digits {
		v := columns[i]
		if v.Kind == vector.Int || v.Kind == vector.Decimal {
			v = a.AtScale(v, d.scale)
		}
		v = a.Ordered(v)
		if i == 0 {
			kernel.FirstDigit(words, v.Ints(), d.low, d.count)
		} else {
			kernel.NextDigit(words, v.Ints(), d.low, d.count, d.stride)
		}
		kernel.ClearWhere(words, v.Nulls, true)
	}
	return words
}

// rulesOut reports whether a column's bounds alone show that no row has the first key, as they often do in sorted data.
func (c *keyCodec) rulesOut(v *vector.Vector) bool {
	if len(c.digits) == 0 || v.Kind != vector.Int || v.Scale != c.digits[0].scale {
		return false
	}
	d := c.digits[0]
	return v.Bounds.Max < d.low || v.Bounds.Min > d.low+int64(d.count-1)
}

// equal returns which pairs of rows have the same keys, given that neither word is 0.
func (c *keyCodec) equal(a *vector.Arena, probe, build []*vector.Vector, candidates pairs) []bool {
	same := vector.Scratch[bool](a, candidates.len())
	kernel.Fill(same, true)
	for i := range c.keys {
		key := probe[i]
		if candidates.probe != nil {
			key = a.View(key, candidates.probe)
		}
		kernel.And(same, same, a.Compare(types.NotDistinct, key, a.View(build[i], candidates.build)).Bools())
	}
	return same
}
