package kernel

import (
	"encoding/binary"
	"math/bits"
)

// Odd constants with no pattern in their bits: the fractions of the golden ratio and of the roots of 2 and 3.
const (
	Golden = 0x9E3779B97F4A7C15
	root2  = 0x6A09E667F3BCC909
	root3  = 0xBB67AE8584CAA73B
)

func fold(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}

// Mix folds one word into a hash.
func Mix(hash, word uint64) uint64 { return fold(hash^word, Golden) }

// MixWords folds words[i] into hashes[i].
func MixWords(hashes, words []uint64) {
	words = words[:len(hashes)]
	for i, hash := range hashes {
		hashes[i] = Mix(hash, words[i])
	}
}

// HashTexts reduces each text to a word. The result is the same on every processor.
func HashTexts(out []uint64, spans []Span, heap []byte) {
	out = out[:len(spans)]
	for i, span := range spans {
		text := span.In(heap)
		state := root3 + uint64(len(text))*Golden
		for ; len(text) > 32; text = text[16:] {
			state = fold(word(text)^root2, word(text[8:])^state)
		}
		var first, last uint64
		switch n := len(text); {
		case n >= 16:
			state = fold(word(text)^root2, word(text[8:])^state)
			first, last = word(text[n-16:]), word(text[n-8:])
		case n >= 8:
			first, last = word(text), word(text[n-8:])
		case n >= 4:
			first, last = uint64(binary.LittleEndian.Uint32(text)), uint64(binary.LittleEndian.Uint32(text[n-4:]))
		case n > 0:
			first = uint64(text[0]) | uint64(text[n/2])<<8 | uint64(text[n-1])<<16
		}
		out[i] = fold(first^root2, last^state)
	}
}

func word(text []byte) uint64 { return binary.LittleEndian.Uint64(text) }
