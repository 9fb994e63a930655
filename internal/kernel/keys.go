package kernel

import "math/bits"

// A key word is a join key as one integer. Word 0 is no key: it is in no index and finds position 0, which is no row.

// FirstDigit sets words[i] to 1 + values[i] - low, or to 0 unless that is from 1 to count.
func FirstDigit(words []uint64, values []int64, low int64, count uint64) {
	words = words[:len(values)]
	for i := uint(firstDigitPrefix(words, values, low, count)); i < uint(len(values)); i++ {
		digit := uint64(values[i] - low)
		words[i] = (digit + 1) & -uint64(Bit(digit < count))
	}
}

// NextDigit adds (values[i] - low) * stride to each word that is not 0, or clears it unless the digit is below count.
func NextDigit(words []uint64, values []int64, low int64, count, stride uint64) {
	words = words[:len(values)]
	for i := uint(nextDigitPrefix(words, values, low, count, stride)); i < uint(len(values)); i++ {
		digit := uint64(values[i] - low)
		words[i] = (words[i] + digit*stride) & -uint64(Bit(digit < count)&Bit(words[i] != 0))
	}
}

// ClearWhere sets values[i] to 0 where mask[i] equals when. A nil mask changes nothing.
func ClearWhere[T uint32 | uint64](values []T, mask []bool, when bool) {
	values = values[:len(mask)]
	for i, set := range mask {
		values[i] &= -T(Bit(set != when))
	}
}

// LookUpArray sets out[i] to array[words[i]].
func LookUpArray(out, array []uint32, words []uint64) {
	out = out[:len(words)]
	for i, word := range words {
		out[i] = *At(array, word)
	}
}

// LookUpBits sets out[i] to bit words[i] of the bitmap.
func LookUpBits(out []uint32, bitmap, words []uint64) {
	out = out[:len(words)]
	for i, word := range words {
		out[i] = uint32(*At(bitmap, word/64) >> (word % 64) & 1)
	}
}

// BloomBits returns the block of a Bloom filter to which a word belongs, and the bits that it sets there.
func BloomBits(word uint64, blocks int) (block, mask uint64) {
	hash := fold(word, root2)
	block, _ = bits.Mul64(hash, uint64(blocks))
	return block, 1<<(hash%64) | 1<<(hash>>6%64) | 1<<(hash>>12%64)
}

// LookUpBloom sets out[i] to 1 if words[i] may be in the filter, and otherwise to 0.
func LookUpBloom(out []uint32, bloom, words []uint64) {
	out = out[:len(words)]
	for i, word := range words {
		block, mask := BloomBits(word, len(bloom))
		out[i] = uint32(Bit(*At(bloom, block)&mask == mask))
	}
}

// Slot is an entry of a hash table with linear probing. It is empty if its word is 0.
type Slot struct {
	Word     uint64
	Position uint32
}

// Home returns the slot at which the search for a word starts.
func Home(word uint64, slots int) uint64 {
	home, _ := bits.Mul64(fold(word, Golden), uint64(slots))
	return home
}

// LookUpSlots sets out[i] to the position stored with words[i], or to 0. The table must have an empty slot.
// Each round looks at one slot for every word still pending, so that no branch depends on a cache miss.
func LookUpSlots(out []uint32, table []Slot, words []uint64, pending []uint32) {
	out, pending = out[:len(words)], pending[:len(words)]
	n := 0
	for i, word := range words {
		slot := At(table, Home(word, len(table)))
		hit := Bit(slot.Word == word)
		out[i] = slot.Position & -uint32(hit)
		*At(pending, n) = uint32(i)
		n += Bit(slot.Word != 0) &^ hit
	}
	for distance := uint64(1); n > 0; distance++ {
		pending, n = pending[:n], 0
		for _, i := range pending {
			word := *At(words, i)
			at := Home(word, len(table)) + distance
			if at >= uint64(len(table)) {
				at -= uint64(len(table))
			}
			slot := At(table, at)
			hit := Bit(slot.Word == word)
			*At(out, i) = slot.Position & -uint32(hit)
			*At(pending, n) = i
			n += Bit(slot.Word != 0) &^ hit
		}
	}
}

// NonZero writes the indexes and the values of the elements that are not 0, and returns how many there are.
func NonZero(indexes, kept, values []uint32) int {
	indexes, kept = indexes[:len(values)], kept[:len(values)]
	done, n := nonZeroPrefix(indexes, kept, values)
	for i, value := range values[done:] {
		*At(indexes, n), *At(kept, n) = uint32(done+i), value
		n += Bit(value != 0)
	}
	return n
}
