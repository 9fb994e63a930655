package join

import (
	"math"

	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/exec/sort"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/vector"
)

// nearest picks each probe row's first few matches, in one of two ways. Either the runs are in the join's order and
// a search stops early, or all the matches are found and those of least rank kept.
type nearest struct {
	count uint32
	then  eval.Filter
	// ranked is the positions in the join's order, and ranks each one's place in it. They are nil if runs are ordered.
	ranked, ranks []uint32
}

func (j *Join) newNearest() (n *nearest, err error) {
	n = &nearest{count: uint32(min(j.node.Count, math.MaxUint32))}
	if n.then, err = eval.CompileFilter(j.node.Then, j.pairColumns); err != nil || !j.node.Ranks {
		return n, err
	}
	if n.ranked, err = memory.Make[uint32](j.region, j.build.count+1); err != nil {
		return nil, err
	}
	if n.ranks, err = memory.Make[uint32](j.region, j.build.count+1); err != nil {
		return nil, err
	}
	columns := plan.Map(j.node.Order, func(key plan.SortKey) *vector.Vector { return j.buildColumn(key.Column) })
	if err := sort.Positions(j.query, n.ranked, columns, j.node.Order); err != nil {
		return nil, err
	}
	for rank, position := range n.ranked {
		n.ranks[position] = uint32(rank)
	}
	return n, nil
}

// stopsEarly reports whether the join needs each row's matches to come in its order.
func (j *Join) stopsEarly() bool { return len(j.node.Order) > 0 && !j.node.Ranks }

// nearestOrder returns the order of runs that the join needs, or nil.
func (j *Join) nearestOrder() *runOrder {
	if !j.stopsEarly() {
		return nil
	}
	return &runOrder{columns: plan.Map(j.node.Order, func(key plan.SortKey) *boundedColumn {
		return &boundedColumn{values: j.buildColumn(key.Column), order: key}
	})}
}

// eachNearest visits the first few matches of each row, less those that the later conditions reject.
func (p *prober) eachNearest(in probeBatch, visit func(matches pairs) error) error {
	a, n := p.worker.Arena, p.nearest
	accept := func(first pairs) error {
		matches, err := first.where(a, n.then, in.Batch, p.build.columns)
		if err != nil || matches.len() == 0 {
			return err
		}
		return visit(matches)
	}
	if n.ranks == nil {
		return p.searchAll(in, firstFew(a, in.Rows, n.count, accept))
	}

	// best[i] holds, for each row, the i-th least rank among its matches.
	best := make([][]uint32, n.count)
	for i := range best {
		best[i] = vector.Scratch[uint32](a, in.Rows)
		kernel.Fill(best[i], unranked)
	}
	err := p.searchAll(in, search{visit: func(matches pairs) error {
		ranks := vector.Scratch[uint32](a, matches.len())
		kernel.Gather(ranks, n.ranks, matches.build)
		for i, row := range matches.probeRows(a) {
			for place, rank := 0, ranks[i]; place < len(best) && rank < best[len(best)-1][row]; place++ {
				best[place][row], rank = min(rank, best[place][row]), max(rank, best[place][row])
			}
		}
		return nil
	}})
	for i := 0; i < len(best) && err == nil; i++ {
		for row, rank := range best[i] {
			if best[i][row] = 0; rank != unranked {
				best[i][row] = n.ranked[rank]
			}
		}
		err = accept(nonZero(a, best[i]))
	}
	return err
}

const unranked = math.MaxUint32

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
