package join

import (
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/vector"
)

// runs is the candidates that remain for some probe rows: positions[next[i]:end[i]] for row probe[i],
// out of a range that began at start[i].
type runs struct {
	*links
	probe, start, next, end []uint32
	// If tree is not nil, only the places whose key in it is at least least[i] are candidates.
	tree  *tree
	least []int64
}

// runsOf returns the whole run of each pair's head.
func (l *links) runsOf(a *vector.Arena, heads pairs) *runs {
	n := heads.len()
	lists := vector.Scratch[uint32](a, 4*n)
	r := &runs{links: l, probe: lists[:n], start: lists[n : 2*n], next: lists[2*n : 3*n], end: lists[3*n:]}
	copy(r.probe, heads.probeRows(a))
	kernel.Gather(r.start, l.starts, heads.build)
	copy(r.next, r.start)
	kernel.Gather(r.end, l.starts[1:], heads.build)
	return r
}

// firsts returns the first candidate of each run that has one.
func (r *runs) firsts(a *vector.Arena) pairs {
	positions := vector.Scratch[uint32](a, len(r.probe))
	kernel.Gather(positions, r.positions, r.next)
	for i, next := range r.next {
		positions[i] &= -uint32(kernel.Bit(next < r.end[i]))
	}
	found := nonZero(a, positions)
	rows := found.probeRows(a)
	kernel.Gather(rows, r.probe, rows)
	return pairs{probe: rows, build: found.build}
}

// take removes up to room pairs from the first runs, and at most perRun from each.
func (r *runs) take(a *vector.Arena, room, perRun int) pairs {
	probe, build := vector.Scratch[uint32](a, room+kernel.Short), vector.Scratch[uint32](a, room+kernel.Short)
	n := 0
	for i := 0; i < len(r.probe) && n < room; i++ {
		r.prefetchAhead(i)
		from, length := r.next[i], min(perRun, room-n)
		if r.tree != nil {
			length, r.next[i] = r.tree.collect(build[n:n+length], r.positions, from, r.end[i], r.least[i])
		} else {
			length = min(length, int(r.end[i]-from))
			r.next[i] = from + uint32(length)
			kernel.CopyShort(build[n:], r.positions[from:], length)
		}
		kernel.FillShort(probe[n:], r.probe[i], length)
		if n += length; i == 0 && n > room/2 {
			break // a long run is cheaper by itself
		}
	}
	taken := pairs{probe: probe[:n], build: build[:n], oneRow: n > 1 && probe[0] == probe[n-1]}
	taken.consecutive = taken.oneRow && r.ascending && int(build[n-1]-build[0]) == n-1
	finished := 0
	for finished < len(r.probe) && r.next[finished] == r.end[finished] {
		finished++
	}
	r.keep(finished, len(r.probe))
	return taken
}

// prefetchAhead is called before run i is read, and starts loading some later ones.
func (r *runs) prefetchAhead(i int) {
	if i%prefetchGroup != 0 || i+3*prefetchGroup > len(r.probe) {
		return
	}
	next, end := r.next[i+2*prefetchGroup:][:prefetchGroup], r.end[i+2*prefetchGroup:][:prefetchGroup]
	kernel.Prefetch(r.positions, next)
	kernel.Prefetch(r.positions, end)
	if r.tree != nil {
		kernel.Prefetch(r.tree.levels[0], next)
		kernel.Prefetch(r.tree.levels[0], end)
		if end[0]-next[0] > 2*fanOut {
			r.tree.prefetch(end)
		}
	}
}

// dropEmpty removes the runs that have no candidate left.
func (r *runs) dropEmpty() {
	n := 0
	for i := range r.probe {
		r.probe[n], r.start[n], r.next[n], r.end[n] = r.probe[i], r.start[i], r.next[i], r.end[i]
		if r.tree != nil {
			r.least[n] = r.least[i]
		}
		n += kernel.Bit(r.next[n] < r.end[n])
	}
	r.keep(0, n)
}

func (r *runs) keep(from, to int) {
	r.probe, r.start, r.next, r.end = r.probe[from:to], r.start[from:to], r.next[from:to], r.end[from:to]
	if r.tree != nil {
		r.least = r.least[from:to]
	}
}
