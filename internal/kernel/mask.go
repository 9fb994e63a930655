package kernel

// Positions writes the indexes at which mask equals want, and returns them.
func Positions(out []uint32, mask []bool, want bool) []uint32 {
	out = out[:len(mask)]
	done, n := positionsPrefix(out, mask, want)
	for i, set := range mask[done:] {
		*At(out, n) = uint32(done + i)
		n += Bit(set == want)
	}
	return out[:n]
}

// Count returns how many elements are true.
func Count(mask []bool) int {
	words := Cast[uint64](mask)
	n := 0
	for _, word := range words {
		n += int(word * 0x0101010101010101 >> 56)
	}
	for _, set := range mask[8*len(words):] {
		n += Bit(set)
	}
	return n
}

// Or sets out to left OR right.
func Or(out, left, right []bool) { combine(out, left, right, allTrue, allTrue, allTrue) }

// And sets out to left AND right.
func And(out, left, right []bool) { combine(out, left, right, 0, 0, 0) }

// AndNot sets out to left AND NOT right.
func AndNot(out, left, right []bool) { combine(out, left, right, 0, allTrue, 0) }

// Not sets out to NOT mask.
func Not(out, mask []bool) { combine(out, mask, mask, 0, 0, allTrue) }

const allTrue = 0x0101010101010101

// combine is AND with either input and the output optionally inverted, eight elements at a time.
func combine(out, left, right []bool, flipLeft, flipRight, flipOut uint64) {
	l := Cast[uint64](left)
	r, o := Cast[uint64](right)[:len(l)], Cast[uint64](out)[:len(l)]
	for i := range l {
		o[i] = (l[i]^flipLeft)&(r[i]^flipRight) ^ flipOut
	}
	for i := 8 * len(l); i < len(left); i++ {
		out[i] = ((uint64(Bit(left[i]))^flipLeft)&(uint64(Bit(right[i]))^flipRight)^flipOut)&1 != 0
	}
}
