package kernel

import (
	"encoding/binary"
	"math/bits"
)

// ByteClasses marks the bytes that give delimited text its structure. Bit i stands for byte i of a block of 64.
type ByteClasses struct{ Delimiters, Quotes, LineFeeds, Returns uint64 }

// ClassifyBytes describes the first len(out) blocks of text, and reports whether they hold a byte that is NUL
// or not ASCII.
func ClassifyBytes(out []ByteClasses, text []byte, delimiter, quote byte) bool {
	text = text[:64*len(out)]
	if UseAVX2 && len(out) > 0 {
		return classifyBytesAVX2(&out[0], &text[0], len(out), delimiter, quote)
	}
	return classifyBytes(out, text, delimiter, quote)
}

const (
	everyByte = 0x0101010101010101
	highBits  = 0x80 * everyByte
)

func classifyBytes(out []ByteClasses, text []byte, delimiter, quote byte) bool {
	var unusual uint64
	for i := range out {
		var classes ByteClasses
		block := (*[64]byte)(text[64*i:])
		for at := 0; at < 64; at += 8 {
			word := binary.LittleEndian.Uint64(block[at:])
			classes.Delimiters |= equalBytes(word, delimiter) << at
			classes.Quotes |= equalBytes(word, quote) << at
			classes.LineFeeds |= equalBytes(word, '\n') << at
			classes.Returns |= equalBytes(word, '\r') << at
			unusual |= word | (word - everyByte)
		}
		out[i] = classes
	}
	return unusual&highBits != 0
}

// equalBytes returns a bit for each byte of word that equals b.
func equalBytes(word uint64, b byte) uint64 {
	word ^= uint64(b) * everyByte
	zeros := ^(word&^highBits + ^uint64(highBits) | word) & highBits
	return zeros * 0x0002040810204081 >> 56
}

// BitPositions writes base plus the index of each set bit of words, and returns how many there are.
// Out has room for every bit. Up to usual positions a word, a multiple of four that is at most 64,
// cost no unpredictable branch.
func BitPositions(out []uint32, words []uint64, base uint32, usual int) int {
	out = out[:64*len(words)]
	if UseAVX2 && len(words) > 0 {
		return bitPositionsAVX2(&out[0], &words[0], len(words), base, usual)
	}
	return bitPositions(out, words, base)
}

func bitPositions(out []uint32, words []uint64, base uint32) int {
	n := 0
	for _, word := range words {
		for ; word != 0; word &= word - 1 {
			*At(out, n) = base + uint32(bits.TrailingZeros64(word))
			n++
		}
		base += 64
	}
	return n
}
