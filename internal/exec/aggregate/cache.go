package aggregate

import (
	"math"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/vector"
)

// cache finds groups without hashing or comparing. It has an axis for each key, and a cell for each combination of
// places on the axes. When a batch falls outside them the cache is laid out afresh, if it can afford that.
type cache struct {
	axes  []axis
	cells []uint32 // a group plus one, or zero
	// exhaustive says that every axis is a range. A key then has only one cell, and once all the groups have been
	// entered an empty cell means a new one.
	exhaustive bool
	entered    int // groups

	// credit is the cells that may yet be cleared: rows earn it, so that layouts can never cost much more than hashing.
	credit int
	// rest is how many batches go straight to the index, after one that no layout suited.
	rest int
}

// See BenchmarkAggregate.
const (
	creditPerRow = 64
	// A layout may have freeCells, which stay in the processor's cache, or cellsPerGroup for each group if that is more.
	freeCells     = 1 << 18
	cellsPerGroup = 32
	restBatches   = 8
)

func (c *cache) disable() { c.rest = math.MaxInt }

// find returns the group of each row of keys, adding those that are new.
func (c *cache) find(w *exec.Worker, t *table, keys *vector.Batch) ([]uint32, error) {
	c.credit += creditPerRow * keys.Rows
	if c.rest > 0 {
		c.rest--
		return t.index.find(w, t, keys)
	}
	places, err := c.reach(w, t, keys)
	if err != nil {
		return nil, err
	}
	if places == nil {
		c.rest = restBatches
		return t.index.find(w, t, keys)
	}
	groups := vector.Scratch[uint32](w.Arena, keys.Rows)
	switch missed := readCells(w.Arena, groups, c.cells, places); {
	case len(missed) == 0:
	case c.exhaustive:
		err = t.add(w.Arena, keys, c.claim(groups, places, missed))
	default:
		err = c.learn(w, t, narrow(w.Arena, keys, missed), groups, places, missed)
	}
	return groups, err
}

// readCells sets each row's group from its cell, and returns the rows whose cell is empty.
func readCells(a *vector.Arena, groups, cells, places []uint32) (missed []uint32) {
	groups = groups[:len(places)]
	var union uint32
	for row, place := range places {
		group := *kernel.At(cells, place) - 1
		groups[row], union = group, union|group
	}
	if union>>31 == 0 {
		return nil
	}
	missed = vector.Scratch[uint32](a, len(groups))
	n := 0
	for row, group := range groups {
		*kernel.At(missed, n) = uint32(row)
		n += int(group >> 31)
	}
	return missed[:n]
}

// claim numbers a new group for each empty cell, and returns the first row of each in the memory of missed.
func (c *cache) claim(groups, places, missed []uint32) []uint32 {
	cells, last, n := c.cells, uint32(c.entered), 0
	for _, row := range missed {
		cell := kernel.At(cells, places[row])
		empty := kernel.Bit(*cell == 0)
		*kernel.At(missed, n) = row
		n, last = n+empty, last+uint32(empty)
		*cell |= last & -uint32(empty)
		groups[row] = *cell - 1
	}
	c.entered += n
	return missed[:n]
}

// learn asks the index for the rows that missed, whose keys are given, and remembers the answers.
func (c *cache) learn(w *exec.Worker, t *table, keys *vector.Batch, groups, places, missed []uint32) error {
	found, err := t.index.find(w, t, keys)
	for i, group := range found {
		groups[missed[i]], c.cells[places[missed[i]]] = group, group+1
	}
	return err
}

// reach returns the cell of each row, changing the layout if it must. It returns nil if the cache cannot serve.
func (c *cache) reach(w *exec.Worker, t *table, keys *vector.Batch) ([]uint32, error) {
	if places, err := c.locate(w, t, keys); places != nil || err != nil {
		return places, err
	}
	limit := min(c.credit, max(freeCells, cellsPerGroup*t.groups), math.MaxInt32)
	for _, preferCodes := range [...]bool{false, true} {
		axes, cells := chooseAxes(w.Arena, t, keys, c.axes, preferCodes, limit)
		if axes == nil {
			continue
		}
		var err error
		if c.cells, err = memory.Resize(t.finders, c.cells[:0], cells); err != nil {
			return nil, err
		}
		clear(c.cells)
		c.axes, c.exhaustive, c.entered, c.credit = axes, areRanges(axes), 0, c.credit-cells
		return c.locate(w, t, keys)
	}
	return nil, nil
}

// locate returns the cell of each row in the present layout, or nil if some row, or some group that must have one, has none.
func (c *cache) locate(w *exec.Worker, t *table, keys *vector.Batch) ([]uint32, error) {
	places := placesOf(w.Arena, c.axes, keys)
	if places == nil || !c.exhaustive {
		return places, nil
	}
	err := t.catchUp(w, c.entered, func(first int, keys *vector.Batch) {
		if first != c.entered {
			return
		}
		for _, place := range placesOf(w.Arena, c.axes, keys) {
			c.entered++
			c.cells[place] = uint32(c.entered)
		}
	})
	if c.entered < t.groups {
		return nil, err
	}
	return places, err
}
