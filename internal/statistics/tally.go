package statistics

import "math/bits"

// Tally counts how often each of some hashes occurs.
type Tally struct {
	// Total counts the hashes, Distinct the different ones, and Once those that are not repeated.
	Total, Distinct, Once int
	slots                 []tallied
}

type tallied struct{ tag, count uint32 }

// NewTally counts the hashes, which are a sample or at most WholeRows.
func NewTally(hashes []uint64) *Tally {
	t := &Tally{Total: len(hashes), slots: make([]tallied, 2*len(hashes)+1)}
	for _, hash := range hashes {
		slot := t.find(hash)
		switch slot.tag, slot.count = uint32(hash), slot.count+1; slot.count {
		case 1:
			t.Distinct++
			t.Once++
		case 2:
			t.Once--
		}
	}
	return t
}

func (t *Tally) find(hash uint64) *tallied {
	slot, _ := bits.Mul64(hash, uint64(len(t.slots)))
	for t.slots[slot].count > 0 && t.slots[slot].tag != uint32(hash) {
		if slot++; int(slot) == len(t.slots) {
			slot = 0
		}
	}
	return &t.slots[slot]
}

// Count returns how often a hash occurs.
func (t *Tally) Count(hash uint64) int { return int(t.find(hash).count) }

// DistinctAmong estimates the distinct values in the population of which the hashes are a random sample,
// with Haas and Stokes's first-order jackknife.
func (t *Tally) DistinctAmong(population float64) float64 {
	if t.Total == 0 {
		return 0
	}
	n, once := float64(t.Total), float64(t.Once)
	return n * float64(t.Distinct) / (n - once + once*n/max(population, n))
}
