package kernel

import "math/bits"

// Pairs is keys, each with the position that it came from.
type Pairs struct {
	Keys      []int64
	Positions []uint32
}

// Slice returns the pairs from from up to to.
func (p Pairs) Slice(from, to int) Pairs { return Pairs{p.Keys[from:to], p.Positions[from:to]} }

// CopyFrom overwrites p with as many of other's pairs.
func (p Pairs) CopyFrom(other Pairs) {
	copy(p.Keys, other.Keys)
	copy(p.Positions, other.Positions)
}

const (
	// maxDigitBits keeps the line being written in every bucket within the second-level cache. See BenchmarkSortPairs.
	maxDigitBits = 11
	// fewPairs is the most that insertion sorts faster than a radix pass.
	fewPairs = 24
)

// Digit picks the leading bits in which keys differ, so that buckets in the order of their digit are in key order.
type Digit struct {
	least int64
	shift uint
	// Buckets is above every key's digit.
	Buckets int
}

// LeadingDigit returns the digit for spreading n keys that lie from least to greatest.
func LeadingDigit(least, greatest int64, n int) Digit {
	span := uint64(greatest) - uint64(least)
	shift := uint(max(0, bits.Len64(span)-min(bits.Len(uint(n)), maxDigitBits)))
	return Digit{least, shift, int(span>>shift) + 1}
}

// IsLast reports whether the keys in a bucket are all equal.
func (d Digit) IsLast() bool { return d.shift == 0 }

func (d Digit) of(key int64) uint64 { return uint64(key-d.least) >> (d.shift & 63) }

// Count adds each key to its bucket's count.
func (d Digit) Count(counts []uint32, keys []int64) {
	for _, key := range keys {
		*At(counts, d.of(key))++
	}
}

// Scatter moves each pair to its bucket's cursor in out, and advances the cursor.
func (d Digit) Scatter(out, in Pairs, cursors []uint32) {
	positions := in.Positions[:len(in.Keys)]
	for i, key := range in.Keys {
		cursor := At(cursors, d.of(key))
		at := *cursor
		*cursor = at + 1
		*At(out.Keys, at), *At(out.Positions, at) = key, positions[i]
	}
}

// SortPairs puts p in ascending order of key, keeping the order of ties. It overwrites spare, which is at least as long.
func SortPairs(p, spare Pairs) {
	switch {
	case len(p.Keys) <= fewPairs:
		insertionSort(p)
	case !ascends(p.Keys):
		radixSort(p, spare)
	}
}

func radixSort(p, spare Pairs) {
	least, greatest := MinMax(p.Keys)
	digit := LeadingDigit(least, greatest, len(p.Keys))
	var space [1 << maxDigitBits]uint32
	cursors := space[:digit.Buckets]
	digit.Count(cursors, p.Keys)
	var total, largest uint32
	for i, count := range cursors {
		cursors[i], total, largest = total, total+count, max(largest, count)
	}
	digit.Scatter(spare, p, cursors)
	p.CopyFrom(spare)
	if digit.IsLast() {
		return
	}
	if largest <= fewPairs {
		insertionSort(p) // no pair leaves its bucket, so one pass sorts them all
		return
	}
	from := 0
	for _, end := range cursors {
		if to := int(end); to-from > 1 {
			SortPairs(p.Slice(from, to), spare)
		}
		from = int(end)
	}
}

func ascends(keys []int64) bool {
	for i := 1; i < len(keys); i++ {
		if keys[i-1] > keys[i] {
			return false
		}
	}
	return true
}

func insertionSort(p Pairs) {
	keys, positions := p.Keys, p.Positions[:len(p.Keys)]
	for i := 1; i < len(keys); i++ {
		key, position, at := keys[i], positions[i], i
		for ; at > 0 && *At(keys, at-1) > key; at-- {
			*At(keys, at), *At(positions, at) = *At(keys, at-1), *At(positions, at-1)
		}
		*At(keys, at), *At(positions, at) = key, position
	}
}
