package join

import (
	"slices"
	"sync/atomic"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
)

// links lists the rows that share a key word, as one contiguous run per word.
//
//	positions[starts[head] : starts[head+1]]
//
// The run of a position that is no head is empty.
type links struct {
	starts, positions []uint32
	longest           uint32
	// ascending says that each run's positions are.
	ascending bool
}

// eachRun visits the runs that have a place from from up to to.
func (l *links) eachRun(from, to uint32, visit func(start, end uint32)) {
	for head := 0; from < to; from = l.starts[head+1] {
		if head+2 < len(l.starts) && l.starts[head+1] <= from && l.starts[head+2] > from {
			head++
		} else {
			after, _ := slices.BinarySearch(l.starts, from+1)
			head = after - 1
		}
		visit(l.starts[head], l.starts[head+1])
	}
}

// fewRuns is the number of runs below which workers would spend their time taking counters from each other.
const fewRuns = 1 << 16

// measureRuns returns links with their starts set, and each row's rank within its run.
// heads and ranks are indexed by position.
func (j *Join) measureRuns(heads []uint32, runs int) (l *links, ranks []uint32, err error) {
	l = &links{}
	if l.starts, err = zeroed[uint32](j.query, j.region, len(heads)+1); err != nil {
		return nil, nil, err
	}
	if l.positions, err = memory.Make[uint32](j.region, len(heads)+kernel.Short); err != nil {
		return nil, nil, err
	}
	if ranks, err = memory.Make[uint32](j.region, len(heads)); err != nil {
		return nil, nil, err
	}
	counters := j.query
	if runs < fewRuns {
		counters = j.query.For(1)
	}
	err = j.build.eachBatch(counters, func(_ *exec.Worker, from, to int) {
		for position := from; position < to; position++ {
			if head := heads[position]; head != 0 {
				ranks[position] = atomic.AddUint32(&l.starts[head], 1) - 1
			}
		}
	})
	var total, longest uint32
	for head, length := range l.starts {
		l.starts[head], total, longest = total, total+length, max(longest, length)
	}
	l.longest, l.ascending = longest, counters.Workers == 1
	return l, ranks, err
}

// fillRuns puts each position in its run, in no particular order.
func (j *Join) fillRuns(l *links, heads, ranks []uint32) error {
	return j.build.eachBatch(j.query, func(_ *exec.Worker, from, to int) {
		for position := from; position < to; position++ {
			if head := heads[position]; head != 0 {
				l.positions[l.starts[head]+ranks[position]] = uint32(position)
			}
		}
	})
}
