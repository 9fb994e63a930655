package parquet

import (
	"context"

	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/vector"
)

// Decoder reads row groups, of any files, for one worker. It holds one page and one dictionary of each column read.
type Decoder struct {
	arena   *vector.Arena
	region  *memory.Region
	readers []*columnReader
}

// NewDecoder returns a decoder whose buffers come from region.
func NewDecoder(a *vector.Arena, region *memory.Region) *Decoder {
	return &Decoder{arena: a, region: region}
}

// Read passes the given columns of a row group to emit, in batches of 1 to batchRows rows.
// A batch is valid until emit returns, and emit's error is returned as it is.
func (d *Decoder) Read(ctx context.Context, f *File, rowGroup int, columns []int, batchRows int, emit func(*vector.Batch) error) error {
	group := &f.groups[rowGroup]
	if err := d.start(f, group, columns); err != nil {
		return err
	}
	for left := group.Rows; left > 0; {
		if err := ctx.Err(); err != nil {
			return sqlerr.From(err)
		}
		rows, err := d.emitBatch(f, columns, int(min(left, int64(batchRows), vector.MaxRows)), emit)
		if err != nil {
			return err
		}
		left -= int64(rows)
	}
	return nil
}

func (d *Decoder) start(f *File, group *rowGroup, columns []int) error {
	for len(d.readers) < len(columns) {
		d.readers = append(d.readers, &columnReader{pages: pageReader{region: d.region}})
	}
	for i, column := range columns {
		if err := f.columns[column].Unsupported; err != nil {
			return err
		}
		if group.Rows == 0 {
			continue // the offsets of an empty chunk are often zero
		}
		if err := d.readers[i].start(f, group, column); err != nil {
			return f.explainColumn(f.columns[column].Name, err)
		}
	}
	return nil
}

// emitBatch emits up to rows rows. It stops where any column's page does, so that no vector spans two buffers.
func (d *Decoder) emitBatch(f *File, columns []int, rows int, emit func(*vector.Batch) error) (int, error) {
	a := d.arena
	defer a.Release(a.Mark())
	for i, column := range columns {
		if err := d.readers[i].advance(a); err != nil {
			return 0, f.explainColumn(f.columns[column].Name, err)
		}
		rows = min(rows, d.readers[i].rows)
	}
	batch := a.Batch(rows, len(columns))
	for i, column := range columns {
		var err error
		if batch.Columns[i], err = d.readers[i].read(a, rows); err != nil {
			return 0, f.explainColumn(f.columns[column].Name, err)
		}
	}
	return rows, emit(batch)
}
