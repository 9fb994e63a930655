package join

import (
	"math"
	"math/bits"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
)

// A node of the tree is one cache line.
const (
	fanOutBits = 3
	fanOut     = kernel.Window
)

// tree finds, in any range of the links, the places whose key is at least some value, in time that follows
// the number found.
type tree struct {
	// levels[0] is the keys, and each element of a later level is the greatest of fanOut in the one before.
	// The later levels are padded, so that their last node can be read whole.
	levels [][]int64
	// reach is the greatest key so far in each run. It ascends, so one search skips all that precedes the first
	// match. That is enough until one long interval reaches past many short ones; the levels step over those.
	reach []int64
}

func (j *Join) newTree(keys []int64, l *links) (*tree, error) {
	reach, err := memory.Make[int64](j.region, len(keys)+kernel.Window)
	if err != nil {
		return nil, err
	}
	l.eachRun(0, uint32(len(keys)), func(start, end uint32) {
		greatest := int64(math.MinInt64)
		for place := start; place < end; place++ {
			greatest = max(greatest, keys[place])
			reach[place] = greatest
		}
	})
	t := &tree{levels: [][]int64{keys}, reach: reach}
	for below := keys; len(below) > 1; {
		nodes := (len(below) + fanOut - 1) / fanOut
		level, err := memory.Make[int64](j.region, nodes+fanOut)
		if err != nil {
			return nil, err
		}
		kernel.Fill(level, math.MinInt64)
		for i := range nodes {
			for _, key := range below[i*fanOut : min((i+1)*fanOut, len(below))] {
				level[i] = max(level[i], key)
			}
		}
		t.levels, below = append(t.levels, level), level[:nodes]
	}
	return t, nil
}

// collect copies to out, until it is full, the positions at the places from from up to to whose key is at least least.
// It returns how many, and where to go on from.
func (t *tree) collect(out, positions []uint32, from, to uint32, least int64) (n int, next uint32) {
	keys := t.levels[0]
	for from < to && n < len(out) {
		if to-from > 2*fanOut {
			from = t.skip(from, to, least)
		}
		for stop := min(to, from|(fanOut-1)+1); from < stop && n < len(out); from++ {
			out[n] = *kernel.At(positions, from)
			n += kernel.Bit(*kernel.At(keys, from) >= least)
		}
	}
	return n, from
}

// skip steps over whole nodes that hold no key of at least least, and returns where it stopped, at most to.
func (t *tree) skip(from, to uint32, least int64) uint32 {
	if from%fanOut != 0 {
		return from
	}
	level, node := 1, uint64(from/fanOut)
	for ; ; level, node = level+1, node/fanOut+1 {
		if node<<(level*fanOutBits) >= uint64(to) {
			return to
		}
		if later := kernel.AtLeast(t.levels[level][node&^(fanOut-1):], least) >> (node % fanOut); later != 0 {
			node += uint64(bits.TrailingZeros8(later))
			break
		}
	}
	for ; level > 1 && node<<(level*fanOutBits) < uint64(to); level-- {
		node = node*fanOut + uint64(bits.TrailingZeros8(kernel.AtLeast(t.levels[level-1][node*fanOut:], least)))
	}
	return uint32(min(node<<(level*fanOutBits), uint64(to)))
}

// prefetch starts loading the nodes on the way down to some places, apart from the few at the top.
func (t *tree) prefetch(places []uint32) {
	var nodes [prefetchGroup]uint32
	for level := 1; level < len(t.levels) && len(t.levels[level]) > 1<<12; level++ {
		for i, place := range places {
			nodes[i] = place >> (level * fanOutBits)
		}
		kernel.Prefetch(t.levels[level], nodes[:len(places)])
	}
}
