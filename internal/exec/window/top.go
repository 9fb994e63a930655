package window

import (
	"math/bits"
	"slices"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// top spares a window the sorting of rows that cannot be among the first few of their partition.
//
// A sample is sorted first. The last row of a partition that is wanted from the sample is that partition's cutoff:
// no row after it can be wanted from the whole. That leaves about sampleStride rows for each one wanted,
// in whatever order they arrived.
type top struct {
	count int64 // zero if all rows are wanted
	// keepsTies is for rank, and countsGroups for dense_rank, which needs both.
	keepsTies, countsGroups bool
}

// sampleStride trades the sorting of the sample against that of the rows that are left. See BenchmarkWindow/top.
const sampleStride = 32

func topOf(n *plan.Window) top {
	has := func(name string) bool {
		return slices.ContainsFunc(n.Calls, func(c plan.WindowCall) bool { return c.Name == name })
	}
	return top{n.Top, has("rank") || has("dense_rank"), has("dense_rank")}
}

// sampled returns the position of a row of the sample. It varies within its stride, since keys often come in cycles.
func sampled(row uint32) uint32 {
	return row*sampleStride + uint32(kernel.Mix(kernel.Golden, uint64(row))>>32)%sampleStride
}

// contenders moves the rows into region. From each partition it may leave out all those after some unwanted one.
func (t top) contenders(q *exec.Query, region *memory.Region, collected *exec.Rows, o order) (*vector.Batch, error) {
	whole := region.Child()
	rows, err := collected.Concatenate(whole)
	if err != nil || t.count <= 0 || t.count >= int64(rows.Rows/sampleStride) {
		return rows, err
	}
	scratch := region.Child()
	defer scratch.Drop()
	sample, err := subset(q, scratch, rows, rows.Rows/sampleStride, func(w *exec.Worker, from, to int) []uint32 {
		positions := sequence(w.Arena, from, to-from)
		for i, row := range positions {
			positions[i] = sampled(row)
		}
		return positions
	})
	if err != nil {
		return nil, err
	}
	c := cutoffs{top: t}
	if c.sample, err = o.arrange(q, scratch, sample); err != nil {
		return nil, err
	}
	if cut, err := c.choose(); err != nil || cut < sample.Rows/2 {
		return rows, err
	}
	defer whole.Drop()
	return subset(q, region, rows, rows.Rows, func(w *exec.Worker, from, to int) []uint32 { return c.survivors(w, rows, from, to) })
}

// subset copies into region the rows that choose picks for each batch of the numbers below count.
func subset(q *exec.Query, region *memory.Region, rows *vector.Batch, count int, choose func(w *exec.Worker, from, to int) []uint32) (*vector.Batch, error) {
	kinds := plan.Map(rows.Columns, func(v *vector.Vector) vector.Kind { return v.Kind })
	return collect(q, region, kinds, exec.Morsels(count), func(w *exec.Worker, morsel int, next exec.Consumer) error {
		return w.EmitMorsel(morsel, count, next, func(from, to int) (*vector.Batch, error) {
			return w.Arena.Select(rows, choose(w, from, to)), nil
		})
	})
}

// cutoffs is a hash table from partitions to rows of the sample. It may lose an entry or find a wrong one,
// which only cuts fewer rows.
type cutoffs struct {
	top
	sample *layout
	slots  []slot // a power of two
}

// slot is empty if its tag, which is part of a hash, is 0.
type slot struct{ tag, row uint32 }

// maxProbes bounds a search of a crowded table, at the price of a lost entry. See BenchmarkWindow/top.
const maxProbes = 8

// slot returns where a hash is or belongs, and its tag.
func (c *cutoffs) slot(hash uint64) (found *slot, tag uint32) {
	tag = uint32(hash) | 1
	for probe := range uint64(maxProbes) {
		if found = &c.slots[(hash>>32+probe)&uint64(len(c.slots)-1)]; found.tag == tag || found.tag == 0 {
			break
		}
	}
	return found, tag
}

// choose fills the table, and returns how many of the sample's own rows it cuts.
func (c *cutoffs) choose() (cut int, err error) {
	s := c.sample
	places, err := memory.Make[uint32](s.region, len(s.partitions))
	if err != nil {
		return 0, err
	}
	places = places[:0]
	for p, end := range s.partitions[1:] {
		place := int64(s.partitions[p]) + c.count - 1
		if c.countsGroups {
			place = int64(s.peers[min(int64(s.firstPeers[p])+c.count-1, int64(s.firstPeers[p+1]))])
		}
		if place >= int64(end) {
			continue
		}
		kept := uint32(place) + 1
		if c.keepsTies {
			kept = s.peers[s.peers.at(int(place))+1]
		}
		places, cut = append(places, uint32(place)), cut+int(end-kept)
	}
	if c.slots, err = memory.MakeZeroed[slot](s.region, 2<<bits.Len(uint(len(places)))); err != nil {
		return 0, err
	}
	return cut, s.query.For(0).EachBatch(len(places), func(w *exec.Worker, from, to int) {
		keys := s.order.keysOf(s.rowsAt(w.Arena, places[from:to]))
		for i, hash := range w.Hash(w.Arena, to-from, keys[:s.order.partitionKeys]) {
			found, tag := c.slot(hash)
			*found = slot{tag, s.positions[places[from+i]]}
		}
	})
}

// survivors returns the positions in a range of rows that do not follow their partition's cutoff.
func (c *cutoffs) survivors(w *exec.Worker, rows *vector.Batch, from, to int) []uint32 {
	a, o, count := w.Arena, c.sample.order, to-from
	keys := o.keysOf(a.SliceBatch(rows, from, to))
	// tied holds the rows that equal their cutoff in every key so far.
	cutoffRows, tied, cut := vector.Scratch[uint32](a, count), vector.Scratch[bool](a, count), vector.Zeroed[bool](a, count)
	for i, hash := range w.Hash(a, count, keys[:o.partitionKeys]) {
		found, tag := c.slot(hash)
		cutoffRows[i], tied[i] = found.row, found.tag == tag
	}
	for k, cutoff := range o.keysOf(a.Select(c.sample.rows, cutoffRows)) {
		if k >= o.partitionKeys {
			later := follows(a, o.keys[k], keys[k], cutoff)
			kernel.And(later, later, tied)
			kernel.Or(cut, cut, later)
		}
		kernel.And(tied, tied, a.Compare(types.NotDistinct, keys[k], cutoff).Bools())
	}
	if !c.keepsTies {
		for _, i := range kernel.Positions(vector.Scratch[uint32](a, count), tied, true) {
			cut[i] = uint32(from)+i > sampled(cutoffRows[i])
		}
	}
	kept := kernel.Positions(vector.Scratch[uint32](a, count), cut, false)
	kernel.Shift(kept, kept, uint32(from))
	return kept
}

// follows reports for each row whether one value sorts after the other.
func follows(a *vector.Arena, key plan.SortKey, values, others *vector.Vector) []bool {
	op := types.Greater
	if key.Descending {
		op = types.Less
	}
	values, others = a.Flat(values), a.Flat(others)
	compared := a.Compare(op, values, others)
	later := compared.Bools()
	for i, null := range compared.Nulls {
		if null {
			later[i] = values.IsNull(i) != others.IsNull(i) && others.IsNull(i) == key.NullsFirst
		}
	}
	return later
}
