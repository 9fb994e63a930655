package format

import (
	"context"
	"errors"
	"slices"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/statistics"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

const (
	// A CSV file is sampled in textBlocks places, a megabyte in all.
	textBlocks = 32
	// A row group or a compressed file costs a page or more to look into, so only one in costlyShare is,
	// up to costlyBlocks of them, for costlyRows in all.
	costlyShare, costlyBlocks, costlyRows = 16, 16, 1 << 14
	// mostSampledText is the bytes of one column's text past which it has no sample.
	mostSampledText = 4 << 20
)

// Sampler is the statistics.Source of a file set. It reads blocks of rows, spread evenly over the files, of each field
// that it is asked about. A field that cannot be read has no statistics: the error is the query's to raise.
// It is not safe for concurrent use.
type Sampler struct {
	ctx     context.Context
	set     *plan.FileSet
	region  *memory.Region
	columns map[int]*sampledColumn
}

type sampledColumn struct {
	// values is all that was read, and sample a part of that.
	values, sample *vector.Vector
	blocks         int
	whole          bool
	blindSpot      float64
}

// NewSampler reads nothing yet. Its samples last as long as region.
func NewSampler(ctx context.Context, set *plan.FileSet, region *memory.Region) *Sampler {
	return &Sampler{ctx, set, region, map[int]*sampledColumn{}}
}

// Rows implements statistics.Source.
func (s *Sampler) Rows() int64 { return s.set.Rows }

// Sample implements statistics.Source.
func (s *Sampler) Sample(field int) *vector.Vector { return s.column(field).sample }

// BlindSpot implements statistics.Source.
func (s *Sampler) BlindSpot(field int) float64 { return s.column(field).blindSpot }

// Whole implements statistics.Source.
func (s *Sampler) Whole(field int) []*vector.Vector {
	if c := s.column(field); c.whole {
		return []*vector.Vector{c.values}
	}
	return nil
}

// Distinct implements statistics.Source. Neighbouring rows often have one value, and would pass for chance repeats.
// So the blocks are taken for a sample of the files' runs of equal values, and not of their rows.
func (s *Sampler) Distinct(fields ...int) float64 {
	columns := plan.Map(fields, func(field int) *vector.Vector { return s.column(field).values })
	if slices.Contains(columns, nil) {
		return 0
	}
	a := vector.NewArena()
	defer a.Close()
	first, rows := s.column(fields[0]), columns[0].Len()
	runs := statistics.NewTally(slices.Compact(a.Hash(0, rows, columns)))
	if first.whole {
		return float64(runs.Distinct)
	}
	changes := float64(runs.Total-first.blocks) / float64(max(rows-first.blocks, 1))
	return runs.DistinctAmong(changes * float64(s.set.Rows))
}

func (s *Sampler) column(field int) *sampledColumn {
	if s.columns[field] == nil {
		a, kept := vector.NewArena(), s.region.Child()
		defer a.Close()
		c := &sampledColumn{}
		if s.read(a, kept, field, c) != nil || c.values.Len() == 0 || c.thin(a, kept) != nil {
			kept.Drop()
			c = &sampledColumn{blindSpot: 1}
		}
		s.columns[field] = c
	}
	return s.columns[field]
}

var (
	errBlockFull = errors.New("the block has enough rows")
	errLongText  = errors.New("the text is too long to sample")
)

func (s *Sampler) read(a *vector.Arena, kept *memory.Region, field int, c *sampledColumn) error {
	buffers := s.region.Child()
	defer buffers.Drop()
	r := newReader(s.set, []int{field}, Share{}, true)
	defer func() { _ = r.Close() }() // nothing was written, so nothing can be lost
	cursor, values := r.NewCursor(a, buffers), vector.NewBuilder(kept, vector.KindOf(s.set.Fields[field].Type))
	blocks, blockRows := s.layOut(r.Morsels())
	c.values, c.blocks, c.whole = values.Vector(), blocks, blocks == r.Morsels()
	for block := range blocks {
		end := c.values.Len() + blockRows
		err := cursor.Read(s.ctx, (2*block+1)*r.Morsels()/(2*blocks), vector.MaxRows, func(b *vector.Batch) error {
			rows := min(b.Rows, end-c.values.Len())
			switch err := values.Append(a, a.Slice(b.Columns[0], 0, rows)); {
			case err != nil:
				return err
			case len(c.values.Heap) > mostSampledText:
				return errLongText
			case rows < b.Rows:
				return errBlockFull
			}
			return nil
		})
		if errors.Is(err, errBlockFull) {
			c.whole = false
		} else if err != nil {
			return err
		}
	}
	return nil
}

// layOut returns how many of the morsels to look into, and the most rows to take from each.
func (s *Sampler) layOut(morsels int) (blocks, rows int) {
	costly := s.set.Format == plan.Parquet || slices.ContainsFunc(s.set.Files, func(file plan.File) bool { return file.CSV.Sequential })
	switch {
	case morsels <= textBlocks && s.set.Rows <= statistics.WholeRows:
		return morsels, statistics.WholeRows
	case costly:
		blocks = min(max(morsels/costlyShare, 2), costlyBlocks, morsels)
		return blocks, costlyRows / max(blocks, 1)
	}
	return min(morsels, textBlocks), costlyRows / textBlocks
}

// thin takes one row at random from each stretch of the values.
func (c *sampledColumn) thin(a *vector.Arena, kept *memory.Region) error {
	rows := c.values.Len()
	picks := vector.Scratch[uint32](a, min(rows, vector.MaxRows))
	for i := range picks {
		from, to := i*rows/len(picks), (i+1)*rows/len(picks)
		picks[i] = uint32(from) + uint32(kernel.Mix(kernel.Golden, uint64(i))>>32)%uint32(to-from)
	}
	sample := vector.NewBuilder(kept, c.values.Kind)
	if err := sample.Append(a, a.View(c.values, picks)); err != nil {
		return err
	}
	c.sample, c.blindSpot = sample.Vector(), 1/float64(len(picks))
	if !c.whole && drifts(a, c.sample) {
		c.blindSpot = 1 / float64(c.blocks)
	}
	return nil
}

// drifts reports whether values go with their place, as those of a sorted column do.
func drifts(a *vector.Arena, v *vector.Vector) bool {
	half := v.Len() / 2
	early, late := a.Slice(v, 0, half), a.Slice(v, half, 2*half)
	rising, falling := len(a.True(a.Compare(types.Less, early, late))), len(a.True(a.Compare(types.Less, late, early)))
	return 2*max(rising-falling, falling-rising) > half
}
