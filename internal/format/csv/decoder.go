package csv

import (
	"context"
	"math"

	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// Decoder is one worker's means of reading morsels. It holds no file open between them.
type Decoder struct {
	arena   *vector.Arena
	scanner *scanner
	// spare loads the morsels that are only looked back through.
	spare window
}

// NewDecoder returns a decoder whose buffers come from region.
func NewDecoder(a *vector.Arena, region *memory.Region) *Decoder {
	return &Decoder{arena: a, scanner: newScanner(region), spare: window{region: region}}
}

// Read lends emit the given columns of a morsel, which must be distinct, and releases the arena after each batch.
func (d *Decoder) Read(ctx context.Context, f *File, morsel int, columns []int, batchRows int, emit func(*vector.Batch) error) error {
	s, stop := d.scanner, int64(math.MaxInt64)
	s.lenient = f.effects == nil
	var err error
	if f.file.CSV.Sequential {
		err = s.open(ctx, f.file, f.file.CSV.Start)
	} else {
		stop, err = f.seek(ctx, s, &d.spare, morsel)
	}
	if err != nil {
		return err
	}
	defer s.close()
	for {
		more, err := s.next(ctx, len(f.file.Fields), min(batchRows, vector.MaxRows), stop)
		if !more {
			return err
		}
		if err := d.emitBatch(ctx, f.set, columns, emit); err != nil {
			return err
		}
	}
}

func (d *Decoder) emitBatch(ctx context.Context, set *plan.FileSet, columns []int, emit func(*vector.Batch) error) error {
	defer d.arena.Release(d.arena.Mark())
	b := d.arena.Batch(len(d.scanner.rows), len(columns))
	for i, column := range columns {
		var err error
		if b.Columns[i], err = d.column(ctx, set, column); err != nil {
			return err
		}
	}
	return emit(b)
}

func (d *Decoder) column(ctx context.Context, set *plan.FileSet, column int) (*vector.Vector, error) {
	s := d.scanner
	c := cells{d.arena, s, &set.CSV, s.column(d.arena, column)}
	field, origin := set.Fields[s.file.Fields[column]], set.CSV.Origins[s.file.Fields[column]]
	if origin.Declared {
		v, row, err := c.convertDeclared(field.Type)
		if err != nil {
			fault := sqlerr.From(err).WithDetail("The value is in column %q.", field.Name)
			return nil, placed(ctx, s.file, s.rowOffset(row), fault)
		}
		return v, nil
	}
	v, misfit := c.convert(field.Type.ID)
	if field.Type.ID == types.Text && origin.Value == "" && set.CSV.Sampled {
		misfit = c.firstPresent() // text only for want of a value
	}
	switch {
	case misfit == allFit:
		return v, nil
	case set.CSV.Sampled:
		return nil, outgrown(s.file, s.rowOffset(misfit), field, c.text(misfit))
	}
	return nil, placed(ctx, s.file, s.rowOffset(misfit), sqlerr.New(sqlerr.IOError, "the file changed while it was being read"))
}
