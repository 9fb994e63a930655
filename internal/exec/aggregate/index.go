package aggregate

import (
	"math/bits"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// index finds groups by hash, in open-addressed slots that are at most half full.
//
//	slot: [ tag: 31 bits of hash, and a 1 | group ]     zero if empty
//
// A search starts at the slot that the tag's leading bits name, so growing is one sequential pass that reads no key.
type index struct {
	slots   []uint64
	shift   uint
	entered int // groups
}

const (
	groupBits = 32
)

func tagOf(hash uint64) uint64 { return (hash>>groupBits | 1) << groupBits }

// find returns the group of each row of keys, adding those that are new.
func (x *index) find(w *exec.Worker, t *table, keys *vector.Batch) ([]uint32, error) {
	if err := x.prepare(w, t, keys.Rows); err != nil {
		return nil, err
	}
	a := w.Arena
	s := search{
		index:   x,
		hashes:  w.Hash(a, keys.Rows, keys.Columns),
		cursors: vector.Scratch[uint32](a, keys.Rows),
		groups:  vector.Scratch[uint32](a, keys.Rows),
	}
	pending := vector.Scratch[uint32](a, keys.Rows)
	added := s.walk(a, s.lookAtHomes(pending))
	if err := t.add(a, keys, added); err != nil || len(added) == keys.Rows {
		return s.groups, err
	}
	// A tag that matches is nearly always the right group. The few rows for which it is not go round again.
	for pending = t.strangers(a, pending, keys, s.groups); len(pending) > 0; {
		if err := w.Interrupted(); err != nil {
			return nil, err
		}
		var err error
		if pending, err = s.revisit(a, t, keys, pending); err != nil {
			return nil, err
		}
	}
	return s.groups, nil
}

// search is a batch of rows on their way through an index.
type search struct {
	*index
	hashes  []uint64
	cursors []uint32 // the slot that each row has reached
	groups  []uint32 // the group in it
}

// lookAtHomes reads each row's first slot, and returns in out the rows whose tag is not there.
// It has no branch that waits for memory, so its cache misses overlap.
func (s *search) lookAtHomes(out []uint32) []uint32 {
	slots, shift, cursors, groups := s.slots, s.shift&63, s.cursors[:len(s.hashes)], s.groups[:len(s.hashes)]
	for row, hash := range s.hashes {
		home := tagOf(hash) >> shift
		slot := *kernel.At(slots, home) ^ tagOf(hash)
		cursors[row], groups[row], *kernel.At(out, row) = uint32(home), uint32(slot), uint32(slot>>groupBits)
	}
	n := 0
	for row, difference := range out {
		*kernel.At(out, n) = uint32(row)
		n += kernel.Bit(difference != 0)
	}
	return out[:n]
}

// walk advances rows to a slot with their tag, or claims an empty one for a new group. It returns the rows that did that.
func (s *search) walk(a *vector.Arena, rows []uint32) (added []uint32) {
	added = vector.Scratch[uint32](a, len(rows))[:0]
	slots, mask := s.slots, uint32(len(s.slots)-1)
	for _, row := range rows {
		tag, at := tagOf(s.hashes[row]), s.cursors[row]&mask
		slot := kernel.At(slots, at)
		for *slot != 0 && (*slot^tag)>>groupBits != 0 {
			at = (at + 1) & mask
			slot = kernel.At(slots, at)
		}
		if *slot == 0 {
			*slot, added = tag|uint64(s.entered+len(added)), append(added, row)
		}
		s.cursors[row], s.groups[row] = at, uint32(*slot)
	}
	s.entered += len(added)
	return added
}

// revisit moves rows past a group that was not theirs, and returns those whose next is not theirs either.
func (s *search) revisit(a *vector.Arena, t *table, keys *vector.Batch, rows []uint32) ([]uint32, error) {
	defer a.Release(a.Mark())
	for _, row := range rows {
		s.cursors[row]++
	}
	if err := t.add(a, keys, s.walk(a, rows)); err != nil {
		return nil, err
	}
	groups := vector.Scratch[uint32](a, len(rows))
	kernel.Gather(groups, s.groups, rows)
	strangers := t.strangers(a, vector.Scratch[uint32](a, len(rows)), a.Select(keys, rows), groups)
	kernel.Gather(strangers, rows, strangers)
	return rows[:copy(rows, strangers)], nil
}

// strangers returns in out the rows whose keys are not those of the given groups.
func (t *table) strangers(a *vector.Arena, out []uint32, keys *vector.Batch, groups []uint32) []uint32 {
	var same []bool
	for i, key := range keys.Columns {
		stored := a.Flat(vector.Coded(a, t.keys[i].Vector(), groups))
		equal := a.Compare(types.NotDistinct, key, stored).Bools()
		if same != nil {
			kernel.And(equal, equal, same)
		}
		same = equal
	}
	if kernel.Count(same) == len(same) {
		return nil
	}
	return kernel.Positions(out, same, false)
}

// prepare enters every group of t, and leaves room for more.
func (x *index) prepare(w *exec.Worker, t *table, more int) error {
	if wanted := 2 * (t.groups + more); wanted > len(x.slots) {
		old, width := x.slots, bits.Len(uint(wanted-1))
		slots, err := memory.MakeZeroed[uint64](t.finders, 1<<width)
		if err != nil {
			return err
		}
		x.slots, x.shift = slots, uint(64-width)
		x.enter(occupied(old))
		memory.Free(t.finders, old)
	}
	first := x.entered
	x.entered = t.groups
	return t.catchUp(w, first, func(first int, keys *vector.Batch) {
		slots := w.Hash(w.Arena, keys.Rows, keys.Columns)
		for i, hash := range slots {
			slots[i] = tagOf(hash) | uint64(first+i)
		}
		x.enter(slots)
	})
}

// occupied moves the slots that are not empty to the front, and returns them.
func occupied(slots []uint64) []uint64 {
	n := 0
	for _, slot := range slots {
		*kernel.At(slots, n) = slot
		n += kernel.Bit(slot != 0)
	}
	return slots[:n]
}

// enter adds the slots of groups that are not in the index.
func (x *index) enter(slots []uint64) {
	mask := uint64(len(x.slots) - 1)
	for _, slot := range slots {
		at := slot >> x.shift
		for *kernel.At(x.slots, at) != 0 {
			at = (at + 1) & mask
		}
		*kernel.At(x.slots, at) = slot
	}
}
