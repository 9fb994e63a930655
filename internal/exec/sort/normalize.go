package sort

import (
	"math"
	"math/bits"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// field is some bits of a level, which hold one part of a key less the least value of that part.
type field struct {
	level int
	least int64
	bits  int
}

// packedKey is a key of fixed width and its fields, the most significant first.
type packedKey struct {
	key
	null  field // has no bits if the column has no NULLs
	parts []field
}

// layout places fields in levels, as many to each as fit.
type layout struct {
	levels []level
	free   int // bits in the last level
}

func (l *layout) place(bounds vector.Bounds) field {
	width := bits.Len64(uint64(bounds.Max) - uint64(bounds.Min))
	if width > l.free {
		l.levels, l.free = append(l.levels, level{}), 64
	}
	l.free -= width
	return field{len(l.levels) - 1, bounds.Min, width}
}

// normalize reduces the keys of rows, whose columns are plain, to levels. A key that never varies takes no room.
func normalize(q *exec.Query, region *memory.Region, rows *vector.Batch, keys []key) (levels []level, err error) {
	var l layout
	var packed []packedKey
	for _, k := range keys {
		v := rows.Columns[k.column]
		if v.Kind == vector.Text {
			l.levels, l.free = append(l.levels, level{text: v, key: k}), 0
			continue
		}
		p := packedKey{key: k, null: l.place(vector.Bounds{Max: int64(kernel.Bit(v.Nulls != nil))})}
		for _, bounds := range boundsOfParts(v) {
			p.parts = append(p.parts, l.place(bounds))
		}
		packed = append(packed, p)
	}
	levels = l.levels
	for i := range levels {
		if levels[i].text == nil {
			if levels[i].words, err = memory.Make[int64](region, rows.Rows); err != nil {
				return nil, err
			}
		}
	}
	return levels, inPieces(q, rows.Rows, func(w *exec.Worker, _, from, to int) {
		for ; from < to; from += vector.MaxRows {
			pack(w.Arena, levels, packed, rows, from, min(from+vector.MaxRows, to))
		}
	})
}

// pack computes the words of a range of rows.
func pack(a *vector.Arena, levels []level, keys []packedKey, rows *vector.Batch, from, to int) {
	defer a.Release(a.Mark())
	eachLevel := func(visit func(words []int64)) {
		for _, l := range levels {
			if l.text == nil {
				visit(l.words[from:to])
			}
		}
	}
	shiftIn := func(f field, values []int64, flip uint64) {
		if f.bits == 0 {
			return
		}
		words, mask := levels[f.level].words[from:to][:len(values)], uint64(math.MaxUint64)>>(64-f.bits)
		for i, value := range values {
			words[i] = words[i]<<uint(f.bits) | int64((uint64(value-f.least)^flip)&mask)
		}
	}
	eachLevel(func(words []int64) { clear(words) })
	for _, k := range keys {
		v := a.Flat(a.Slice(rows.Columns[k.column], from, to))
		var scratch []int64
		if v.Nulls != nil {
			scratch = vector.Scratch[int64](a, v.Len())
			kernel.Convert(scratch, kernel.Cast[uint8](v.Nulls))
			shiftIn(k.null, scratch, uint64(kernel.Bit(k.nullsFirst)))
		}
		for i, part := range parts(a, v) {
			if v.Nulls != nil {
				kernel.Replace(scratch, part, v.Nulls, 0)
				part = scratch
			}
			shiftIn(k.parts[i], part, k.flip())
		}
	}
	eachLevel(func(words []int64) {
		for i := range words {
			words[i] ^= math.MinInt64 // from unsigned order to signed
		}
	})
}

// boundsOfParts encloses each of the integers that parts returns.
func boundsOfParts(v *vector.Vector) []vector.Bounds {
	switch v.Kind {
	case vector.Bool:
		return []vector.Bounds{{Max: 1}}
	case vector.Int:
		return []vector.Bounds{v.Bounds}
	}
	return []vector.Bounds{vector.Unbounded, vector.Unbounded, vector.Unbounded}[:partCount[v.Kind]]
}

var partCount = [...]int{vector.Float: 1, vector.Interval: 2, vector.Decimal: 3}

// parts splits each value of a flat vector into integers that, taken in turn, compare as the values do.
func parts(a *vector.Arena, v *vector.Vector) [][]int64 {
	if v.Kind != vector.Interval && v.Kind != vector.Decimal {
		return [][]int64{a.Ordered(v).Ints()}
	}
	high, low := vector.Scratch[int64](a, v.Len()), vector.Scratch[int64](a, v.Len())
	set := func(i int, x types.Int128) { high[i], low[i] = x.Hi, int64(x.Lo^1<<63) }
	if v.Kind == vector.Interval {
		for i, interval := range v.Intervals() {
			set(i, interval.Span())
		}
		return [][]int64{high, low}
	}
	magnitudes := vector.Scratch[int64](a, v.Len())
	for i, decimal := range v.Decimals() {
		var mantissa types.Int128
		magnitudes[i], mantissa = scientific(decimal)
		set(i, mantissa)
	}
	return [][]int64{magnitudes, high, low}
}

// scientific multiplies d's coefficient by the greatest power of ten that 128 bits can hold, which makes the mantissas
// of equal numbers identical. The magnitude has d's sign and grows with the exponent that is left.
func scientific(d types.Decimal) (magnitude int64, mantissa types.Int128) {
	const bias = 1 << 32
	magnitude, mantissa = bias-int64(d.Scale), d.Coefficient
	for _, digits := range [...]int32{18, 16, 8, 4, 2, 1} {
		if shifted, fits := mantissa.Mul(types.NewInt128(types.PowerOfTen(digits))); fits {
			magnitude, mantissa = magnitude-int64(digits), shifted
		}
	}
	return magnitude * int64(d.Sign()), mantissa
}
