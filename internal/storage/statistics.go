package storage

import (
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// distinctSample is enough rows to see some repeats among a few million distinct values.
const distinctSample = 1 << 14

// ColumnStatistics describes a column. All but Bounds are estimated from a sample.
type ColumnStatistics struct {
	// Distinct does not count NULL.
	Distinct, NullShare float64
	// Width is the bytes of an average value.
	Width float64
	// Bounds is Unbounded unless the column is held as integers of one scale.
	Bounds vector.Bounds
}

// lazyStatistics are computed when a plan first needs them.
type lazyStatistics struct {
	columnOnce, sampleOnce sync.Once
	column                 ColumnStatistics
	sample                 *vector.Vector
}

// Column returns the statistics of a field.
func (t *Table) Column(field int) ColumnStatistics {
	lazy := &t.statistics[field]
	lazy.columnOnce.Do(func() { lazy.column = t.measure(field) })
	return lazy.column
}

// Sample returns a field's values in up to vector.MaxRows rows, the same for every field. It is flat and on the Go heap.
func (t *Table) Sample(field int) *vector.Vector {
	lazy := &t.statistics[field]
	lazy.sampleOnce.Do(func() {
		fieldType := t.Definition.Fields[field].Type
		var values []types.Value
		t.visitSample(field, vector.MaxRows, func(_ *vector.Arena, rows *vector.Vector) {
			for row := range rows.Len() {
				values = append(values, rows.Value(fieldType, row))
			}
		})
		lazy.sample = vector.FromValues(fieldType, values...)
	})
	return lazy.sample
}

// visitSample visits about size random rows of a field, as flat vectors. Evenly spaced rows would miss
// the repeats in sorted data.
func (t *Table) visitSample(field, size int, visit func(*vector.Arena, *vector.Vector)) {
	total := t.Rows()
	picks := make([]int64, min(int64(size), total))
	if kernel.Sequence(picks, 0); int64(len(picks)) < total {
		random := rand.New(rand.NewPCG(uint64(total), 0))
		for i := range picks {
			picks[i] = random.Int64N(total)
		}
		slices.Sort(picks)
		picks = slices.Compact(picks)
	}
	a := vector.NewArena()
	defer a.Close()
	var positions []uint32
	first := int64(0)
	for _, chunk := range slices.Concat(t.parts...) {
		for positions = positions[:0]; len(picks) > 0 && picks[0] < first+int64(chunk.Rows); picks = picks[1:] {
			positions = append(positions, uint32(picks[0]-first))
		}
		mark := a.Mark()
		visit(a, a.Flat(a.View(chunk.Columns[field], positions)))
		a.Release(mark)
		first += int64(chunk.Rows)
	}
}

func (t *Table) measure(field int) ColumnStatistics {
	fieldType := t.Definition.Fields[field].Type
	stats := ColumnStatistics{Width: float64(vector.KindOf(fieldType).Width()), Bounds: t.bounds(field)}
	var hashes []uint64
	sampled, textBytes := 0, 0
	t.visitSample(field, distinctSample, func(a *vector.Arena, rows *vector.Vector) {
		for row, hash := range a.Hash(0, rows.Len(), []*vector.Vector{rows}) {
			if !rows.IsNull(row) {
				hashes = append(hashes, hash)
			}
		}
		if sampled += rows.Len(); rows.Kind == vector.Text {
			textBytes += kernel.TotalLength(rows.Spans())
		}
	})
	if sampled == 0 {
		return stats
	}
	stats.NullShare = 1 - float64(len(hashes))/float64(sampled)
	stats.Width += float64(textBytes) / float64(sampled)
	stats.Distinct = min(estimateDistinct(hashes, float64(t.Rows())*(1-stats.NullShare)), float64(stats.Bounds.Max)-float64(stats.Bounds.Min)+1)
	return stats
}

// estimateDistinct scales a sample's distinct values up by how many of them it met only once,
// with Haas and Stokes's first-order jackknife.
func estimateDistinct(sample []uint64, population float64) float64 {
	slices.Sort(sample)
	var distinct, once float64
	for i, hash := range sample {
		if i == 0 || hash != sample[i-1] {
			distinct++
			once += float64(kernel.Bit(i+1 == len(sample) || hash != sample[i+1]))
		}
	}
	if distinct == 0 {
		return 0
	}
	n := float64(len(sample))
	return n * distinct / (n - once + once*n/population)
}

func (t *Table) bounds(field int) vector.Bounds {
	chunks := slices.Concat(t.parts...)
	if len(chunks) == 0 {
		return vector.Unbounded
	}
	first := chunks[0].Columns[field]
	bounds := first.Bounds
	for _, chunk := range chunks {
		column := chunk.Columns[field]
		if column.Kind != vector.Int || column.Scale != first.Scale {
			return vector.Unbounded
		}
		bounds = bounds.Union(column.Bounds)
	}
	return bounds
}
