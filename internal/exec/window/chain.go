package window

import (
	"cmp"
	"slices"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/vector"
)

// chain is adjacent frames that overlap in a core. Each is then what lies before the core, and the rest:
//
//	frame 0   [a  b  core      ]           heads   ab    tails   core
//	frame 1      [b  core  x   ]                   b             core x
//	frame 2         [core  x  y]                                 core x y
//
// A head is the next frame's with something before it, and a tail is the last frame's with something after it,
// so a frame costs the same however wide it is. Nothing is ever subtracted. All the chains of a batch advance in step,
// which gives the accumulators a vector to work on.
type chain struct{ first, length int }

// BenchmarkWindow's running, narrow and wide cases exercise these.
const (
	// maxChain trades the steps of a batch against the number of its cores.
	maxChain = 32
	// narrowFrame is how many terms cost about as much as a frame's share of a chain.
	narrowFrame = 8
	// narrowRoundedFrame is wider, since floats that are added one by one come out exactly as in PostgreSQL.
	narrowRoundedFrame = 32
)

// addFrames adds to each state its span of terms. If inSequence, the states are empty, the spans begin with
// their partitions, and each result is that of folding the terms one after another.
func (s *states) addFrames(frames spans, inSequence bool) error {
	narrow := narrowFrame
	if s.Order == function.VariesWithOrder && !inSequence {
		narrow = narrowRoundedFrame
	}
	if s.isCheap(frames, narrow) {
		return s.addTerms(0, frames)
	}
	chains, heads, tails := link(s.arena, frames)
	if heads.total() > 0 {
		if err := s.addHeads(chains, heads); err != nil {
			return err
		}
	}
	return s.addTails(chains, tails, inSequence)
}

// link returns the frames' chains, the longest first, and the terms that each head and each tail adds to its neighbor's.
func link(a *vector.Arena, frames spans) (chains []chain, heads, tails spans) {
	start, end := frames.start, frames.end
	chains, heads, tails = vector.Scratch[chain](a, len(start))[:0], newSpans(a, len(start)), newSpans(a, len(start))
	copy(heads.start, start)
	copy(heads.end, start[1:])
	copy(tails.start[1:], end)
	copy(tails.end, end)
	for first, next := 0, 1; first < len(start); first, next = next, next+1 {
		for next < min(first+maxChain, len(start)) && start[next] >= start[next-1] && end[next] >= end[next-1] &&
			(start[next] < end[first] || start[next] == start[first]) {
			next++
		}
		last := next - 1
		heads.end[last], tails.start[first] = start[last], start[last]
		chains = append(chains, chain{first, next - first})
	}
	slices.SortFunc(chains, func(x, y chain) int { return cmp.Compare(y.length, x.length) })
	return chains, heads, tails
}

// addHeads goes from each chain's last frame to its first. Terms can only be added after a state,
// so each head starts afresh and takes in its neighbor.
func (s *states) addHeads(chains []chain, heads spans) error {
	partial, err := s.newStates(s.worker, s.region, heads.len())
	if err != nil {
		return err
	}
	previous := 0
	frameAt := func(c chain, step int) int { return c.first + c.length - 1 - step }
	return s.scan(chains, heads, frameAt, func(step int, terms spans, table *vector.BatchBuilder) error {
		first, count := table.Batch().Rows, terms.len()
		err := partial.addSpans(first, terms)
		if step > 0 && err == nil {
			err = partial.merge(sequence(s.arena, first, count), table.Batch(), sequence(s.arena, previous, count))
		}
		if previous = first; err != nil {
			return err
		}
		return partial.save(table, first, first+count)
	})
}

// addTails goes from each chain's first frame to its last, with one running state for the chain.
func (s *states) addTails(chains []chain, tails spans, inSequence bool) error {
	running, err := s.newStates(s.worker, s.region, len(chains))
	if err != nil {
		return err
	}
	frameAt := func(c chain, step int) int { return c.first + step }
	return s.scan(chains, tails, frameAt, func(step int, terms spans, table *vector.BatchBuilder) (err error) {
		switch {
		case !inSequence:
			err = running.addSpans(0, terms)
		case step == 0:
			err = running.addPrefixes(terms)
		default:
			err = running.addTerms(0, terms)
		}
		if err != nil {
			return err
		}
		return running.save(table, 0, terms.len())
	})
}

// scan takes one frame from each chain at every step. advance is given their terms, and appends a state for each to
// the table. At the end those are added to the frames' own.
func (s *states) scan(chains []chain, terms spans, frameAt func(c chain, step int) int, advance func(step int, terms spans, table *vector.BatchBuilder) error) error {
	a := s.arena
	table := vector.NewBatchBuilder(s.region, s.stateKinds())
	if err := table.Reserve(terms.len()); err != nil {
		return err
	}
	frames := vector.Scratch[uint32](a, terms.len())[:0] // of the table's rows
	for step := range chains[0].length {
		taken := len(frames)
		for _, c := range chains {
			if step >= c.length {
				break
			}
			frames = append(frames, uint32(frameAt(c, step)))
		}
		mark := a.Mark()
		err := advance(step, terms.pick(a, frames[taken:]), table)
		a.Release(mark)
		if err != nil {
			return err
		}
	}
	return s.merge(frames, table.Batch(), sequence(a, 0, len(frames)))
}
