package vector

import "github.com/tenondb/tenon/internal/kernel"

// nullWord stands for NULL in a hash.
const nullWord = 0x5BE0CD19137E2179

// Hash returns a hash of each row of the columns. Values that compare equal hash alike: integers of any width,
// numerics of any scale and the integers equal to them, -0 and 0, all NaNs. So do all NULLs.
func (a *Arena) Hash(seed uint64, rows int, columns []*Vector) []uint64 {
	hashes := Scratch[uint64](a, rows)
	kernel.Fill(hashes, seed)
	for _, v := range columns {
		kernel.MixWords(hashes, a.hashWords(v))
	}
	return hashes
}

// hashWords reduces each value to a word.
func (a *Arena) hashWords(v *Vector) []uint64 {
	if root := v.Root(); v.Kind == Text && root.rows < v.rows {
		_, positions := a.Resolve(v)
		words := Scratch[uint64](a, v.rows)
		kernel.Gather(words, a.hashWords(root), positions)
		return words
	}
	v = a.Flat(v)
	if v.Kind == Int && v.Scale == 0 && v.Nulls == nil {
		return stored[uint64](v)
	}
	words := Scratch[uint64](a, v.rows)
	switch v.Kind {
	case Bool:
		kernel.Convert(words, stored[uint8](v))
	case Float:
		kernel.OrderFloats(kernel.Cast[int64](words), v.Floats())
	case Text:
		kernel.HashTexts(words, v.Spans(), v.Heap)
	case Interval:
		for i, interval := range v.Intervals() {
			words[i] = interval.Span().Lo
		}
	case Decimal:
		for i, decimal := range v.Decimals() {
			if !v.IsNull(i) {
				decimal = decimal.Normalize()
				low := int64(decimal.Coefficient.Lo)
				words[i] = numericWord(low, decimal.Scale) + uint64(decimal.Coefficient.Hi-low>>63)*nullWord
			}
		}
	default:
		for i, coefficient := range v.Ints() {
			scale := v.Scale
			for ; scale > 0 && coefficient%10 == 0; scale-- {
				coefficient /= 10
			}
			words[i] = numericWord(coefficient, scale)
		}
	}
	for i, null := range v.Nulls {
		words[i] ^= (words[i] ^ nullWord) & -uint64(kernel.Bit(null))
	}
	return words
}

func numericWord(coefficient int64, scale int32) uint64 {
	return uint64(coefficient) + uint64(scale)*kernel.Golden
}
