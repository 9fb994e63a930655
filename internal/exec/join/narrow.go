package join

import (
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/vector"
)

// narrow cuts each run down to the rows within the bounds.
func (o *runOrder) narrow(a *vector.Arena, in probeBatch, r *runs) {
	for _, c := range o.bounded() {
		for _, b := range c.bounds {
			r.emptyWhere(a.Nulls(in.keys[b.value]))
		}
	}
	for i, c := range o.columns {
		atEnd := false
		for k, b := range c.bounds {
			cuts, admitsLater := c.cut(a, b, in, r.probe)
			places := vector.Scratch[uint32](a, len(r.probe))
			switch {
			case i == 0 && o.walk:
				kernel.SearchByWalking(places, c.keys, r.next, r.end, cuts.least)
			case i == 0 && k == 0:
				o.directory.Skip(places, r.next, r.end, cuts.least)
				searchFromStart(a, places, c.keys, places, r.end, cuts.least)
			case atEnd:
				searchFromEnd(a, places, c.keys, r.next, r.end, cuts.least)
			default:
				searchFromStart(a, places, c.keys, r.next, r.end, cuts.least)
			}
			r.cutAt(places, cuts.beyond, admitsLater)
			atEnd = !admitsLater // the other edge of a band is seldom far from this one
		}
	}
	if o.second != nil {
		cuts, _ := o.second.cut(a, o.second.bounds[0], in, r.probe)
		places := vector.Scratch[uint32](a, len(r.probe))
		searchFromEnd(a, places, o.tree.reach, r.next, r.end, cuts.least)
		r.cutAt(places, cuts.beyond, true)
		r.tree, r.least = o.tree, cuts.least
	}
	copy(r.start, r.next)
}

// emptyWhere leaves no candidate to the probe rows in a mask, which may be nil.
func (r *runs) emptyWhere(rows []bool) {
	for i := 0; rows != nil && i < len(r.probe); i++ {
		r.end[i] -= (r.end[i] - r.next[i]) & -uint32(kernel.Bit(rows[r.probe[i]]))
	}
}

// cutAt keeps the part of each run from a place on, or the part before it. A cut that is beyond is at the end.
func (r *runs) cutAt(places []uint32, beyond []bool, keepLater bool) {
	for i, isBeyond := range beyond {
		if isBeyond {
			places[i] = r.end[i]
		}
	}
	if keepLater {
		r.next = places
	} else {
		r.end = places
	}
}

// searchFromStart is a search, as package kernel has them, that is quickest if it ends near the start of its range.
// out may be from.
func searchFromStart(a *vector.Arena, out []uint32, keys []int64, from, to []uint32, cuts []int64) {
	found := vector.Scratch[uint32](a, len(out))
	kernel.SearchWindow(found, keys, from, to, cuts)
	unfinished := vector.Scratch[bool](a, len(out))
	for i, place := range found {
		unfinished[i] = place-from[i] == kernel.Window
	}
	copy(out, found)
	searchSome(a, out, unfinished, keys, found, to, cuts)
}

// searchFromEnd is quickest if it ends near the end of its range.
func searchFromEnd(a *vector.Arena, out []uint32, keys []int64, from, to []uint32, cuts []int64) {
	windows := vector.Scratch[uint32](a, len(out))
	for i, end := range to {
		windows[i] = end - min(end-from[i], kernel.Window)
	}
	kernel.SearchWindow(out, keys, windows, to, cuts)
	unfinished := vector.Scratch[bool](a, len(out))
	for i, place := range out {
		unfinished[i] = kernel.Bit(place == windows[i])&kernel.Bit(place > from[i]) != 0
	}
	searchSome(a, out, unfinished, keys, from, windows, cuts)
}

// searchSome is a binary search of the ranges in a mask.
func searchSome(a *vector.Arena, out []uint32, mask []bool, keys []int64, from, to []uint32, cuts []int64) {
	rows := kernel.Positions(vector.Scratch[uint32](a, len(mask)), mask, true)
	low, high, their := vector.Scratch[uint32](a, len(rows)), vector.Scratch[uint32](a, len(rows)), vector.Scratch[int64](a, len(rows))
	kernel.Gather(low, from, rows)
	kernel.Gather(high, to, rows)
	kernel.Gather(their, cuts, rows)
	// One long interval early in a run puts every answer in the first window.
	found := vector.Scratch[uint32](a, len(rows))
	kernel.SearchWindow(found, keys, low, high, their)
	for i, place := range found {
		if place-low[i] < kernel.Window {
			high[i] = place
		}
	}
	kernel.SearchInStep(low, keys, found, high, their)
	kernel.Scatter(out, low, rows)
}
