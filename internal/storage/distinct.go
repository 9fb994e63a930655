package storage

import (
	"math/rand/v2"
	"slices"

	"github.com/tenondb/tenon/internal/statistics"
	"github.com/tenondb/tenon/internal/vector"
)

const (
	// firstCheck is the rows after which a count is first looked at. It is looked at again whenever they have doubled.
	firstCheck = 2 * chunkRows
	// sketchError is how far apart two counts may be and yet be taken for the same.
	sketchError = 0.035
	// manyValues is more than a few long runs of one value each could give.
	manyValues = 1000
)

// countDistinct sketches the chunks in random order, until the count for all of them can be told: it has stopped
// growing, it has filled the column's bounds, or over a quarter of the table it has grown in step with the rows.
func (t *Table) countDistinct(fields []int) float64 {
	chunks, total := slices.Concat(t.parts...), float64(t.Rows())
	most := total
	if len(fields) == 1 {
		most = min(most, possibleValues(chunks, fields[0]))
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(chunks), func(i, j int) { chunks[i], chunks[j] = chunks[j], chunks[i] })
	a := vector.NewArena()
	defer a.Close()
	var sketch statistics.Sketch
	var read, checkedRows, checkedCount float64
	for _, chunk := range chunks {
		sketchChunk(a, &sketch, chunk, fields)
		if read += float64(chunk.Rows); read < max(2*checkedRows, firstCheck) {
			continue
		}
		count := sketch.Distinct()
		if count <= checkedCount*(1+sketchError) || count >= most*(1-sketchError) {
			break
		}
		if checkedRows > 0 && 4*read >= total && count > manyValues && count/read >= checkedCount/checkedRows*(1-sketchError) {
			return atMost(count*total/read, most)
		}
		checkedRows, checkedCount = read, count
	}
	return atMost(sketch.Distinct(), most)
}

// atMost also takes a large count that is nearly the limit for the limit, as that of a column of unique values is.
func atMost(count, limit float64) float64 {
	if count >= limit*(1-sketchError) {
		return limit
	}
	return count
}

func sketchChunk(a *vector.Arena, sketch *statistics.Sketch, chunk Chunk, fields []int) {
	rows := &vector.Batch{Rows: chunk.Rows}
	for _, field := range fields {
		rows.Columns = append(rows.Columns, chunk.Columns[field])
	}
	// A dictionary may have a few values that a chunk which shares it does not use.
	if root := rows.Columns[0].Root(); len(fields) == 1 && root.Len() <= chunk.Rows/minRepeats {
		rows.Rows, rows.Columns[0] = root.Len(), root
	}
	for from := 0; from < rows.Rows; from += vector.MaxRows {
		mark := a.Mark()
		b := a.SliceBatch(rows, from, min(from+vector.MaxRows, rows.Rows))
		sketch.Add(a.Hash(0, b.Rows, b.Columns))
		a.Release(mark)
	}
}

// possibleValues counts the values within a field's bounds, and NULL if it may have one.
func possibleValues(chunks []Chunk, field int) float64 {
	bounds, null := vector.Unbounded, 0.0
	for i, chunk := range chunks {
		switch column := chunk.Columns[field]; {
		case column.Kind != vector.Int || column.Scale != chunks[0].Columns[field].Scale:
			bounds = vector.Unbounded
		case i == 0:
			bounds = column.Bounds
		default:
			bounds = bounds.Union(column.Bounds)
		}
		if chunk.Columns[field].MayHaveNulls() {
			null = 1
		}
	}
	return max(float64(bounds.Max)-float64(bounds.Min), 0) + 1 + null
}
