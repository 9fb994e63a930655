package kernel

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
