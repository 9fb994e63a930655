package join

import (
	"math"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/vector"
)

// eachMatch visits the matches of a batch: all of them, or for a Nearest join the first few of each row.
func (p *prober) eachMatch(in probeBatch, visit func(matches pairs) error) error {
	s := search{visit: visit}
	if p.node.Kind == plan.Nearest {
		s = firstFew(p.worker.Arena, in.Rows, uint32(min(p.node.Count, math.MaxUint32)), visit)
	}
	return p.eachLookup(in, func(l *lookup, in probeBatch) error { return l.search(p.worker, in, s) })
}

// firstFew returns the search that stops at each probe row's count-th match. A row's candidates
// come in the order of their run.
func firstFew(a *vector.Arena, rows int, count uint32, visit func(matches pairs) error) search {
	found := vector.Zeroed[uint32](a, rows)
	return search{
		enough: count,
		visit: func(matches pairs) error {
			wanted, n := vector.Scratch[uint32](a, matches.len()), 0
			for i, row := range matches.probeRows(a) {
				wanted[n] = uint32(i)
				n += kernel.Bit(found[row] < count)
				found[row]++
			}
			return visit(matches.keep(a, wanted[:n]))
		},
		prune: func(r *runs) {
			for i, row := range r.probe {
				if found[row] >= count {
					r.next[i] = r.end[i]
				}
			}
		},
	}
}
