package memory

import "math/bits"

// A block smaller than a huge page is a run of a page's units, so that it too is off the Go heap,
// cheap to address, and freed on its own.
const (
	unitsPerPage = 64
	unit         = hugePage / unitsPerPage
)

// page is a huge page that blocks share.
type page struct {
	bytes []byte
	free  uint64 // a bit for each unit
}

// pages files the pages that are partly free by their longest run of free units.
type pages [unitsPerPage]map[*page]struct{}

func (p *page) longestRun() (units int) {
	for run := p.free; run != 0; run &= run >> 1 {
		units++
	}
	return units
}

func unitMask(first, units int) uint64 { return (1<<units - 1) << first }

// withRoom removes and returns the fullest page that has a run of so many units, or nil.
func (ps *pages) withRoom(units int) *page {
	for _, filed := range ps[units:] {
		for p := range filed {
			delete(filed, p)
			return p
		}
	}
	return nil
}

// cut takes a block from a page that has room and is not filed, and files it.
func (ps *pages) cut(p *page, units int) block {
	starts := p.free
	for range units - 1 {
		starts &= starts >> 1
	}
	first := bits.TrailingZeros64(starts)
	p.free &^= unitMask(first, units)
	ps.file(p)
	return block{p.bytes[first*unit:][: units*unit : units*unit], p, first}
}

// restore gives a block back to its page, and reports whether that is now wholly free and no longer filed.
func (ps *pages) restore(b block) bool {
	delete(ps[b.page.longestRun()], b.page)
	if b.page.free |= unitMask(b.firstUnit, len(b.bytes)/unit); ^b.page.free == 0 {
		return true
	}
	ps.file(b.page)
	return false
}

func (ps *pages) file(p *page) {
	if run := p.longestRun(); run > 0 {
		if ps[run] == nil {
			ps[run] = map[*page]struct{}{}
		}
		ps[run][p] = struct{}{}
	}
}
