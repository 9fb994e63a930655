package kernel

import (
	"math"
	"math/bits"
	"slices"
)

// placesPerEntry keeps a directory an eighth of the size of its keys, and most answers within a Window of an entry.
const placesPerEntry = 4

// Directory starts the search of a sorted run close to its answer. It divides the span of the keys evenly among
// each run's entries, and an entry holds the first place whose key is in that part or a later one. Keys that are
// spread evenly leave a few places to search. Others leave more, and never more than the run.
//
// A run owns the entries that its places cover whole. One no longer than a Window has no need of them.
type Directory struct {
	entries      []uint32
	least        int64
	span, factor uint64
}

// DirectoryEntries returns how many entries so many keys need.
func DirectoryEntries(keys int) int { return keys/placesPerEntry + 1 }

// NewDirectory returns a directory to be filled. Its span comes from a sample, so that a few keys
// such as infinity do not crowd all the others into one entry.
func NewDirectory(entries []uint32, keys []int64) *Directory {
	var sample [256]int64
	for i := range min(len(keys), 1) * len(sample) {
		place, _ := bits.Mul64(uint64(i)*Golden, uint64(len(keys)))
		sample[i] = keys[place]
	}
	slices.Sort(sample[:])
	low, high := sample[len(sample)/16], sample[len(sample)-1-len(sample)/16]
	margin := uint64(high-low) / 8
	low -= int64(min(margin, uint64(low-math.MinInt64)))
	high += int64(min(margin, uint64(math.MaxInt64-high)))
	return &Directory{entries, low, uint64(high - low), math.MaxUint64 / max(uint64(high-low), 1)}
}

// entry returns the entry for a key in the run from start up to end.
func (d *Directory) entry(key int64, start, end uint32) uint32 {
	first := (start + placesPerEntry - 1) / placesPerEntry
	part, _ := bits.Mul64(min(uint64(max(key, d.least)-d.least), d.span)*d.factor, uint64(end/placesPerEntry-first))
	return first + uint32(part)
}

// Fill writes the entries that point from from up to to, within the run from start up to end.
// Different parts of a run may be filled concurrently.
func (d *Directory) Fill(keys []int64, start, end, from, to uint32) {
	if end-start <= Window {
		return
	}
	next, last := d.entry(math.MinInt64, start, end), d.entry(math.MaxInt64, start, end)
	if from > start {
		next = d.entry(keys[from-1], start, end) + 1
	}
	for place := from; place < to; place++ {
		for entry := d.entry(keys[place], start, end); next <= entry; next++ {
			d.entries[next] = place
		}
	}
	for ; to == end && next <= last; next++ {
		d.entries[next] = end
	}
}

// Skip sets out[i] to a place in the whole run from from[i] up to to[i], before which every key is below cuts[i].
func (d *Directory) Skip(out, from, to []uint32, cuts []int64) {
	out, from, to = out[:len(cuts)], from[:len(cuts)], to[:len(cuts)]
	for i, cut := range cuts {
		out[i] = d.entry(cut, from[i], to[i]) & -uint32(Bit(to[i]-from[i] > Window))
	}
	Gather(out, d.entries, out)
	for i, start := range from {
		out[i] = start + (out[i]-start)&-uint32(Bit(to[i]-start > Window))
	}
}
