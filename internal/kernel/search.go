package kernel

import "math/bits"

// The searches here set out[i] to the first place from from[i] up to to[i] whose key is at least cuts[i],
// or else to to[i]. Keys ascend within each range, and a Window more can be read after it.

const (
	// Window is how many keys are compared at once.
	Window = 8
	// lockStep is how many binary searches advance together: about as many loads as a core keeps in flight.
	lockStep = 32
)

// AtLeast returns a bit for each of the first Window keys that is at least least.
func AtLeast(keys []int64, least int64) (mask uint8) {
	if UseAVX2 {
		return atLeastAVX2((*[Window]int64)(keys), least)
	}
	for i, key := range keys[:Window] {
		mask |= uint8(Bit(key >= least)) << i
	}
	return mask
}

// SearchWindow searches only the first Window places of each range. out may be from.
func SearchWindow(out []uint32, keys []int64, from, to []uint32, cuts []int64) {
	out, from, to = out[:len(cuts)], from[:len(cuts)], to[:len(cuts)]
	for i := uint(windowPrefix(out, keys, from, to, cuts)); i < uint(len(cuts)); i++ {
		out[i] = min(from[i]+uint32(bits.TrailingZeros8(AtLeast(keys[from[i]:], cuts[i]))), to[i])
	}
}

// SearchInStep is a binary search of each range. out may be from.
func SearchInStep(out []uint32, keys []int64, from, to []uint32, cuts []int64) {
	var bases, lengths [lockStep]uint32
	for first := 0; first < len(cuts); first += lockStep {
		group := cuts[first:min(first+lockStep, len(cuts))]
		longest := uint32(0)
		for i := range group {
			bases[i], lengths[i] = from[first+i], to[first+i]-from[first+i]
			longest = max(longest, lengths[i])
		}
		for ; longest > 1; longest -= longest / 2 {
			for i, cut := range group {
				base, half := bases[i%lockStep], lengths[i%lockStep]/2
				bases[i%lockStep] = base + half&-uint32(Bit(*At(keys, base+half) < cut))
				lengths[i%lockStep] -= half
			}
		}
		for i, cut := range group {
			out[first+i] = bases[i] + lengths[i]&uint32(Bit(*At(keys, bases[i]) < cut))
		}
	}
}

// SearchByWalking is for cuts that mostly ascend, all in one sorted run: a cursor moves
// from each answer to the next, in strides that double while it has far to go.
func SearchByWalking(out []uint32, keys []int64, from, to []uint32, cuts []int64) {
	cursor := uint32(0)
	for i, cut := range cuts {
		end := to[i]
		if cursor <= from[i] || cursor > end || keys[cursor-1] >= cut {
			cursor = from[i]
		}
		for cursor < end && keys[cursor] < cut {
			stride := uint32(1)
			for ; stride < end-cursor && keys[cursor+stride] < cut; stride *= 2 {
			}
			cursor += stride/2 + 1
		}
		out[i] = cursor
	}
}
