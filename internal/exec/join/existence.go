package join

import (
	"sync/atomic"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/vector"
)

// judgeProbeRows serves a semi, anti or mark join whose left side is the probe.
func (p *prober) judgeProbeRows(in probeBatch) error {
	a := p.worker.Arena
	if p.node.Kind == plan.Semi && p.matchesOnce() {
		// No row can match twice, so the matches are the output.
		return p.eachMatch(in, func(matches pairs) error {
			return p.next(matches.view(a, in.Batch, nil, false))
		})
	}
	matched := vector.Zeroed[bool](a, in.Rows)
	if err := p.eachLookup(in, func(l *lookup, in probeBatch) error { return p.flagMatches(l, in, matched) }); err != nil {
		return err
	}
	var doubted []bool
	if p.doubts != nil {
		doubted = vector.Zeroed[bool](a, in.Rows)
		err := p.doubts.eachSearch(a, in, func(l *lookup, subset probeBatch, rows []uint32) error {
			if rows == nil {
				return p.flagMatches(l, subset, doubted)
			}
			flags := vector.Scratch[bool](a, len(rows))
			kernel.Gather(flags, doubted, rows)
			defer kernel.Scatter(doubted, flags, rows)
			return p.flagMatches(l, subset, flags)
		})
		if err != nil {
			return err
		}
	}
	if judged := p.verdict(a, in.Batch, matched, doubted); judged.Rows > 0 {
		return p.next(judged)
	}
	return nil
}

// flagMatches flags the probe rows that have a match, and stops at each one's first.
func (p *prober) flagMatches(l *lookup, in probeBatch, flags []bool) error {
	return l.search(p.worker, in, search{
		enough: 1,
		visit: func(matches pairs) error {
			matches.flag(flags)
			return nil
		},
		prune: func(r *runs) {
			for i, row := range r.probe {
				if flags[row] {
					r.next[i] = r.end[i]
				}
			}
		},
	})
}

// judgeBuildRows serves a semi, anti or mark join whose left side is the build. Its output is the drain.
func (p *prober) judgeBuildRows(in probeBatch) error {
	err := p.eachLookup(in, func(l *lookup, in probeBatch) error { return p.markMatches(l, in, p.matched) })
	if err != nil || p.doubts == nil {
		return err
	}
	return p.doubts.eachSearch(p.worker.Arena, in, func(l *lookup, subset probeBatch, _ []uint32) error {
		return p.markMatches(l, subset, p.doubts.doubted)
	})
}

// markMatches marks the build rows that have a match. It steps over the marked start of each run:
// otherwise many equal keys on both sides would cost their product.
func (p *prober) markMatches(l *lookup, in probeBatch, marks *tracker) error {
	return l.search(p.worker, in, search{
		visit: func(matches pairs) error {
			marks.mark(matches.build)
			return nil
		},
		prune: func(r *runs) {
			for i, end := range r.end {
				from := r.start[i]
				for from < end && marks.isMarked(r.positions[from]) {
					from = max(from+1, atomic.LoadUint32(&l.resume[from]))
				}
				if resume := &l.resume[r.start[i]]; from > max(r.start[i], atomic.LoadUint32(resume)) {
					atomic.StoreUint32(resume, from)
				}
				r.next[i] = min(max(r.next[i], from), end)
			}
		},
	})
}

// verdict returns the output for some left rows. doubted is nil unless the join is null-aware.
func (j *Join) verdict(a *vector.Arena, left *vector.Batch, matched, doubted []bool) *vector.Batch {
	if j.node.Kind == plan.Mark {
		mark := vector.Over(a, vector.Bool, matched, left.Rows)
		if doubted != nil {
			kernel.AndNot(doubted, doubted, matched)
			mark.Nulls = doubted
		}
		marked := a.Batch(left.Rows, len(left.Columns)+1)
		marked.Columns[copy(marked.Columns, left.Columns)] = mark
		return marked
	}
	if doubted != nil && j.node.Kind == plan.Anti {
		kernel.Or(matched, matched, doubted)
	}
	rows := kernel.Positions(vector.Scratch[uint32](a, left.Rows), matched, j.node.Kind == plan.Semi)
	if len(rows) == left.Rows {
		return left
	}
	return a.Select(left, rows)
}
