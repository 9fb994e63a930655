package kernel

// Near says at which end of its range a search is likely to stop.
type Near uint8

// The guesses. A wrong one costs one more step.
const (
	Anywhere Near = iota
	NearStart
	NearEnd
)

const (
	// lockStep is how many searches advance together: about as many loads as a core keeps in flight.
	lockStep = 32
	// nearby is how far from an end counts as near it.
	nearby = 8
)

// FirstAtLeast sets out[i] to the first place from from[i] up to to[i] whose key is at least cuts[i], or else to to[i].
// Keys ascend within each range, and one more can be read after it. out may be from or to.
func FirstAtLeast(out []uint32, keys []int64, from, to []uint32, cuts []int64, near Near) {
	var bases, lengths [lockStep]uint32
	// Most searches stay within a cache line or two of where they are expected to stop.
	if near != NearEnd {
		Prefetch(keys, from)
	}
	if near != NearStart {
		Prefetch(keys, to)
	}
	for first := 0; first < len(cuts); first += lockStep {
		group := cuts[first:min(first+lockStep, len(cuts))]
		longest := uint32(0)
		for i, cut := range group {
			low, high := from[first+i], to[first+i]
			switch reach := min(high-low, nearby); near {
			case NearStart:
				high -= (high - low - reach) & -uint32(Bit(*At(keys, low+reach) >= cut))
			case NearEnd:
				low += (high - low - reach) & -uint32(Bit(*At(keys, high-reach) < cut))
			}
			bases[i%lockStep], lengths[i%lockStep], longest = low, high-low, max(longest, high-low)
		}
		for ; longest > 1; longest -= longest / 2 {
			for i, cut := range group {
				base, half := bases[i%lockStep], lengths[i%lockStep]/2
				bases[i%lockStep] = base + half&-uint32(Bit(*At(keys, base+half) < cut))
				lengths[i%lockStep] -= half
			}
		}
		for i, cut := range group {
			base := bases[i%lockStep]
			out[first+i] = base + lengths[i%lockStep]&uint32(Bit(*At(keys, base) < cut))
		}
	}
}

// WalkToAtLeast is FirstAtLeast for cuts that mostly ascend, all in one sorted run: a cursor moves
// from each answer to the next, in strides that double while it has far to go.
func WalkToAtLeast(out []uint32, keys []int64, from, to []uint32, cuts []int64) {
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
