package kernel

import "math/bits"

// The hash is made of 32-bit multiplications, which AVX2 has. Their constants are repeated in the assembly.
const bloomLow, bloomHigh, bloomMix, bloomPick = 0x9E3779B1, 0x6A09E667, 0xBB67AE85, 0x3C6EF373

// bloomShift leaves as many of a hash's top bits as it takes to number the blocks, which are a power of two.
func bloomShift(blocks int) uint { return uint(bits.LeadingZeros32(uint32(blocks - 1))) }

// BloomBits returns the block of a Bloom filter to which a word belongs, and the three bits that it sets there.
func BloomBits(word uint64, blocks int) (block, mask uint32) {
	hash := uint32(word)*bloomLow + uint32(word>>32)*bloomHigh
	hash = (hash ^ hash>>15) * bloomMix
	picks := hash * bloomPick
	return uint32(uint64(hash) >> (bloomShift(blocks) % 64)), 1<<(picks>>27) | 1<<(picks>>22%32) | 1<<(picks>>17%32)
}

// LookUpBloom sets out[i] to 1 if words[i] may be in the filter, and otherwise to 0.
func LookUpBloom(out, bloom []uint32, words []uint64) {
	out = out[:len(words)]
	for i := uint(bloomPrefix(out, bloom, words, bloomShift(len(bloom)))); i < uint(len(words)); i++ {
		block, mask := BloomBits(words[i], len(bloom))
		out[i] = uint32(Bit(*At(bloom, block)&mask == mask))
	}
}
