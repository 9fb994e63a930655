package join

import (
	"sync/atomic"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/vector"
)

// links lists the rows that share a key word, as one contiguous run per word.
//
//	positions[starts[head] : starts[head+1]]
//
// The run of a position that is no head is empty.
type links struct {
	starts, positions []uint32
}

// shortRun is how many positions are moved at once, whatever a run's length. Lists end with that much slack.
const shortRun = 8

// fewRuns is the number of runs below which workers would spend their time taking counters from each other.
const fewRuns = 1 << 16

// newLinks sorts the positions by head, by counting. heads is indexed by position.
func (j *Join) newLinks(heads []uint32, runs int) (*links, error) {
	count := j.build.count
	starts, err := zeroed[uint32](j.query, j.region, count+2)
	if err != nil {
		return nil, err
	}
	ranks, err := memory.Make[uint32](j.region, count+1)
	if err != nil {
		return nil, err
	}
	defer memory.Free(j.region, ranks)
	positions, err := memory.Make[uint32](j.region, count+shortRun)
	if err != nil {
		return nil, err
	}

	counters := j.query
	if runs < fewRuns {
		counters = j.query.For(1)
	}
	err = j.build.eachBatch(counters, func(_ *exec.Worker, from, to int) {
		for position := from; position < to; position++ {
			if head := heads[position]; head != 0 {
				ranks[position] = atomic.AddUint32(&starts[head], 1) - 1
			}
		}
	})
	if err != nil {
		return nil, err
	}
	total := uint32(0)
	for head, length := range starts {
		starts[head], total = total, total+length
	}
	return &links{starts, positions}, j.build.eachBatch(j.query, func(_ *exec.Worker, from, to int) {
		for position := from; position < to; position++ {
			if head := heads[position]; head != 0 {
				positions[starts[head]+ranks[position]] = uint32(position)
			}
		}
	})
}

// runs is the candidates that remain for some probe rows: links.positions[next[i]:end[i]] for row probe[i],
// out of a run that began at start[i].
type runs struct {
	links                   *links
	probe, start, next, end []uint32
}

// runsOf returns the whole run of each pair's head.
func (l *links) runsOf(a *vector.Arena, heads pairs) *runs {
	n := heads.len()
	lists := vector.Scratch[uint32](a, 4*n)
	r := &runs{l, lists[:n], lists[n : 2*n], lists[2*n : 3*n], lists[3*n:]}
	copy(r.probe, heads.probeRows(a))
	kernel.Gather(r.start, l.starts, heads.build)
	copy(r.next, r.start)
	kernel.Gather(r.end, l.starts[1:], heads.build)
	return r
}

// take removes up to room pairs from the first runs, and at most perRun from each.
func (r *runs) take(a *vector.Arena, room, perRun int) pairs {
	probe, build := vector.Scratch[uint32](a, room+shortRun), vector.Scratch[uint32](a, room+shortRun)
	positions := r.links.positions
	n := 0
	for i := 0; i < len(r.probe) && n < room; i++ {
		row, from := r.probe[i], r.next[i]
		length := min(int(r.end[i]-from), perRun, room-n)
		for done := 0; done < length; done += shortRun {
			*(*[shortRun]uint32)(build[n+done:]) = [shortRun]uint32(positions[int(from)+done:])
			rows := (*[shortRun / 2]uint64)(kernel.Cast[uint64](probe[n+done:]))
			twice := uint64(row)<<32 | uint64(row)
			rows[0], rows[1], rows[2], rows[3] = twice, twice, twice, twice
		}
		r.next[i] = from + uint32(length)
		n += length
	}
	for len(r.probe) > 0 && r.next[0] == r.end[0] {
		r.probe, r.start, r.next, r.end = r.probe[1:], r.start[1:], r.next[1:], r.end[1:]
	}
	return pairs{probe[:n], build[:n]}
}

// dropEmpty removes the runs that have no candidate left.
func (r *runs) dropEmpty() {
	n := 0
	for i := range r.probe {
		r.probe[n], r.start[n], r.next[n], r.end[n] = r.probe[i], r.start[i], r.next[i], r.end[i]
		n += kernel.Bit(r.next[n] < r.end[n])
	}
	r.probe, r.start, r.next, r.end = r.probe[:n], r.start[:n], r.next[:n], r.end[:n]
}
