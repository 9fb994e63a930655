package kernel

import "unsafe"

// Tables for the assembly, by an eight-bit mask: its bits as booleans, and the indexes of those that are set.
var bitsAsBools, setBitIndexes [256][8]uint8

func init() {
	for mask := range 256 {
		n := 0
		for bit := range 8 {
			bitsAsBools[mask][bit] = uint8(mask >> bit & 1)
			setBitIndexes[mask][n] = uint8(bit)
			n += mask >> bit & 1
		}
	}
}

// Each function here does its Go twin's work on a prefix of the input, and returns that prefix's length.

func vectorPrefix(n int) int { return n &^ 31 * Bit(UseAVX2) }

func start[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

func convertPrefix[To, From Integer](out []To, values []From) int {
	n := vectorPrefix(len(values))
	to, from, signed := unsafe.Sizeof(To(0)), unsafe.Sizeof(From(0)), ^From(0) < 0
	switch {
	case n == 0:
	case to == 8 && signed && from == 1:
		widenInt8(start(out), start(values), n)
	case to == 8 && signed && from == 2:
		widenInt16(start(out), start(values), n)
	case to == 8 && signed && from == 4:
		widenInt32(start(out), start(values), n)
	case to == 4 && !signed && from == 1:
		widenUint8(start(out), start(values), n)
	case to == 4 && !signed && from == 2:
		widenUint16(start(out), start(values), n)
	default:
		return 0
	}
	return n
}

func inRangePrefix[T Integer](out []bool, values []T, low, span uint64) int {
	n := vectorPrefix(len(values))
	switch width := unsafe.Sizeof(T(0)); {
	case n == 0:
	case width == 1:
		inRange8(start(out), start(values), n, low, span)
	case width == 2:
		inRange16(start(out), start(values), n, low, span)
	case width == 4:
		inRange32(start(out), start(values), n, low, span)
	default:
		inRange64(start(out), start(values), n, low, span)
	}
	return n
}

func positionsPrefix(out []uint32, mask []bool, want bool) (done, found int) {
	if done = vectorPrefix(len(mask)); done > 0 {
		found = positionsAVX2(start(out), start(mask), done, Bit(want))
	}
	return done, found
}

func nonZeroPrefix(indexes, kept, values []uint32) (done, found int) {
	if done = vectorPrefix(len(values)); done > 0 {
		found = nonZeroAVX2(start(indexes), start(kept), start(values), done)
	}
	return done, found
}

func firstDigitPrefix(words []uint64, values []int64, low int64, count uint64) int {
	n := vectorPrefix(len(values))
	if n > 0 {
		firstDigitAVX2(start(words), start(values), n, low, count)
	}
	return n
}

func nextDigitPrefix(words []uint64, values []int64, low int64, count, stride uint64) int {
	n := vectorPrefix(len(values))
	if n == 0 || (count|stride)>>32 != 0 { // AVX2 multiplies only 32 bits by 32
		return 0
	}
	nextDigitAVX2(start(words), start(values), n, low, count, stride)
	return n
}

func bloomPrefix(out, bloom []uint32, words []uint64, shift uint) int {
	n := vectorPrefix(len(words))
	if n > 0 {
		bloomAVX2(start(out), start(bloom), start(words), n, shift)
	}
	return n
}

func bucketsPrefix(out []uint32, table []Bucket, homes []uint32, words []uint64) int {
	if !UseAVX2 || len(words) == 0 {
		return 0
	}
	bucketsAVX2(start(out), start(table), start(homes), start(words), len(words))
	return len(words)
}

func windowPrefix(out []uint32, keys []int64, from, to []uint32, cuts []int64) int {
	if !UseAVX2 || len(cuts) == 0 {
		return 0
	}
	windowAVX2(start(out), start(keys), start(from), start(to), start(cuts), len(cuts))
	return len(cuts)
}

func shiftPrefix(out, positions []uint32, offset uint32) int {
	n := vectorPrefix(len(positions))
	if n > 0 {
		shiftAVX2(start(out), start(positions), n, uint64(offset))
	}
	return n
}

func arithmeticPrefix[T Number](operator byte, out, left, right []T) int {
	n := vectorPrefix(len(left))
	switch isFloat := T(1)/2 != 0; {
	case n == 0 || isFloat:
		return 0
	case operator == '+':
		addAVX2(start(out), start(left), start(right), n)
	case operator == '-':
		subtractAVX2(start(out), start(left), start(right), n)
	default:
		multiplyAVX2(start(out), start(left), start(right), n)
	}
	return n
}

func affinePrefix(out, values []int64, factor, offset int64) int {
	n := vectorPrefix(len(values))
	if n > 0 {
		affineAVX2(start(out), start(values), n, factor, offset)
	}
	return n
}

// sumPrefix leaves the prefix's sum in four parts.
func sumPrefix(out *[4]int64, values []int64) int {
	n := vectorPrefix(len(values))
	if n > 0 {
		sumAVX2(unsafe.Pointer(out), start(values), n)
	}
	return n
}

// equalTextsPrefix stops at a text that ends too near the end of a page to be read 32 bytes at a time.
func equalTextsPrefix(out []bool, left []Span, leftHeap []byte, right []Span, rightHeap []byte) int {
	if !UseAVX2 {
		return 0
	}
	return equalTextsAVX2(start(out), start(left), start(leftHeap), start(right), start(rightHeap), len(left))
}

// prefetch starts loading base[i*size] for each index, and does not wait for it.
func prefetch(base unsafe.Pointer, size uintptr, indexes []uint32) {
	if UseAVX2 && len(indexes) > 0 {
		prefetchAll(base, start(indexes), len(indexes), size)
	}
}

// extremesPrefix leaves some of the prefix's values in out, its least and its greatest among them.
func extremesPrefix(out *[16]int64, values []int64) int {
	n := vectorPrefix(len(values))
	if n > 0 {
		extremesAVX2(unsafe.Pointer(out), start(values), n)
	}
	return n
}

//go:noescape
func widenInt8(out, values unsafe.Pointer, n int)

//go:noescape
func widenInt16(out, values unsafe.Pointer, n int)

//go:noescape
func widenInt32(out, values unsafe.Pointer, n int)

//go:noescape
func widenUint8(out, values unsafe.Pointer, n int)

//go:noescape
func widenUint16(out, values unsafe.Pointer, n int)

//go:noescape
func inRange8(out, values unsafe.Pointer, n int, low, span uint64)

//go:noescape
func inRange16(out, values unsafe.Pointer, n int, low, span uint64)

//go:noescape
func inRange32(out, values unsafe.Pointer, n int, low, span uint64)

//go:noescape
func inRange64(out, values unsafe.Pointer, n int, low, span uint64)

//go:noescape
func positionsAVX2(out, mask unsafe.Pointer, n, want int) int

//go:noescape
func nonZeroAVX2(indexes, kept, values unsafe.Pointer, n int) int

//go:noescape
func firstDigitAVX2(words, values unsafe.Pointer, n int, low int64, count uint64)

//go:noescape
func nextDigitAVX2(words, values unsafe.Pointer, n int, low int64, count, stride uint64)

//go:noescape
func bloomAVX2(out, bloom, words unsafe.Pointer, n int, shift uint)

//go:noescape
func bucketsAVX2(out, table, homes, words unsafe.Pointer, n int)

//go:noescape
func prefetchAll(base, indexes unsafe.Pointer, n int, size uintptr)

//go:noescape
func windowAVX2(out, keys, from, to, cuts unsafe.Pointer, n int)

//go:noescape
func atLeastAVX2(keys *[Window]int64, least int64) uint8

//go:noescape
func shiftAVX2(out, positions unsafe.Pointer, n int, offset uint64)

//go:noescape
func addAVX2(out, left, right unsafe.Pointer, n int)

//go:noescape
func subtractAVX2(out, left, right unsafe.Pointer, n int)

//go:noescape
func affineAVX2(out, values unsafe.Pointer, n int, factor, offset int64)

//go:noescape
func multiplyAVX2(out, left, right unsafe.Pointer, n int)

//go:noescape
func sumAVX2(out, values unsafe.Pointer, n int)

//go:noescape
func equalTextsAVX2(out, left, leftHeap, right, rightHeap unsafe.Pointer, n int) int

//go:noescape
func extremesAVX2(out, values unsafe.Pointer, n int)
