package storage

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/statistics"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

const (
	// A table's versions share their statistics until it has grown by one part in staleGrowth.
	staleGrowth = 16
	// mostCombinations bounds the distinct counts that a table remembers.
	mostCombinations = 4096
)

// gathered holds the statistics that plans have asked for so far.
type gathered struct {
	// rows has the size of each part when the table first had these statistics. Samples are drawn from those rows,
	// so every version that shares them draws the same.
	rows  []int64
	total int64

	mu       sync.Mutex
	samples  map[int]*vector.Vector
	distinct map[string]float64
}

// gatherFor returns the statistics for a new version of a table that had old, which may be nil.
func gatherFor(t *Table, old *gathered) *gathered {
	total := t.Rows()
	if old != nil && total <= old.total+old.total/staleGrowth {
		return old
	}
	g := &gathered{total: total, samples: map[int]*vector.Vector{}, distinct: map[string]float64{}}
	for part := range t.parts {
		g.rows = append(g.rows, t.RowsOn(part))
	}
	return g
}

// Sample implements statistics.Source. The result is on the Go heap.
func (t *Table) Sample(field int) *vector.Vector {
	g := t.statistics
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.samples[field] == nil {
		g.samples[field] = t.drawSample(field)
	}
	return g.samples[field]
}

// drawSample picks rows at random, since evenly spaced ones would miss the repeats in sorted data.
func (t *Table) drawSample(field int) *vector.Vector {
	total := t.statistics.total
	picks := make([]int64, min(vector.MaxRows, total))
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
	fieldType, values := t.Definition.Fields[field].Type, make([]types.Value, 0, len(picks))
	var positions []uint32
	first := int64(0)
	for part, chunks := range t.parts {
		partEnd := first + t.statistics.rows[part]
		for _, chunk := range chunks {
			end := min(first+int64(chunk.Rows), partEnd)
			for positions = positions[:0]; len(picks) > 0 && picks[0] < end; picks = picks[1:] {
				positions = append(positions, uint32(picks[0]-first))
			}
			rows := a.Flat(a.View(chunk.Columns[field], positions))
			for row := range positions {
				values = append(values, rows.Value(fieldType, row))
			}
			first = end
		}
	}
	return vector.FromValues(fieldType, values...)
}

// BlindSpot implements statistics.Source.
func (t *Table) BlindSpot(field int) float64 { return 1 / float64(max(t.Sample(field).Len(), 1)) }

// Whole implements statistics.Source.
func (t *Table) Whole(field int) []*vector.Vector {
	if t.Rows() > statistics.WholeRows {
		return nil
	}
	return plan.Map(slices.Concat(t.parts...), func(chunk Chunk) *vector.Vector { return chunk.Columns[field] })
}

// Distinct implements statistics.Source.
func (t *Table) Distinct(fields ...int) float64 {
	if slices.ContainsFunc(t.Definition.Keys, func(key plan.UniqueKey) bool {
		return !slices.ContainsFunc(key.Fields, func(field int) bool {
			return !slices.Contains(fields, field) || !slices.Contains(t.Definition.NotNull, field)
		})
	}) {
		return float64(t.Rows())
	}
	fields = slices.Sorted(slices.Values(fields))
	g, name := t.statistics, fmt.Sprint(fields)
	g.mu.Lock()
	distinct, known := g.distinct[name]
	g.mu.Unlock()
	if known {
		return distinct
	}
	distinct = t.countDistinct(fields)
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.distinct) < mostCombinations {
		g.distinct[name] = distinct
	}
	return distinct
}
