package format

import (
	"context"
	"errors"
	"slices"
	"sort"
	"sync"

	"github.com/tenondb/tenon/internal/format/csv"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// fileCursor is what a format gives a worker.
type fileCursor interface {
	// read emits the given columns, which are distinct, of one morsel of one file, in the types of the set.
	read(ctx context.Context, file, morsel int, columns []int, batchRows int, emit func(*vector.Batch) error) error
	close() error
}

type reader struct {
	set    *plan.FileSet
	fields []int
	// starts holds the number of each file's first morsel within the whole set, and then the total.
	starts []int
	// The share is the morsels from first up to end.
	first, end    int
	newFileCursor func(*vector.Arena, *memory.Region) fileCursor

	mu      sync.Mutex
	cursors []fileCursor
}

// Open returns a reader whose batches hold the given fields of a set.
func Open(ctx context.Context, set *plan.FileSet, fields []int, share Share) (Reader, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return newReader(set, fields, share, false), nil
}

// newReader returns a reader. If it is for sampling, a CSV file's morsels are small and need not hold every row.
func newReader(set *plan.FileSet, fields []int, share Share, sampling bool) *reader {
	r := &reader{set: set, fields: fields, starts: make([]int, len(set.Files)+1)}
	var morsels func(file int) int
	switch set.Format {
	case plan.CSV:
		files := make([]*csv.File, len(set.Files))
		for i := range files {
			if sampling {
				files[i] = csv.NewSampledFile(set, &set.Files[i])
			} else {
				files[i] = csv.NewFile(set, &set.Files[i], csv.MorselBytes)
			}
		}
		morsels = func(file int) int { return files[file].Morsels() }
		r.newFileCursor = func(a *vector.Arena, region *memory.Region) fileCursor {
			return csvCursor{files, csv.NewDecoder(a, region)}
		}
	case plan.Parquet:
		morsels = func(file int) int { return set.Files[file].RowGroups }
		r.newFileCursor = func(a *vector.Arena, region *memory.Region) fileCursor {
			return newParquetCursor(set, a, region)
		}
	}
	for i := range set.Files {
		r.starts[i+1] = r.starts[i] + morsels(i)
	}
	total, count := r.starts[len(set.Files)], max(share.Count, 1)
	r.first, r.end = total*share.Index/count, total*(share.Index+1)/count
	return r
}

func (r *reader) Morsels() int { return r.end - r.first }

func (r *reader) NewCursor(a *vector.Arena, region *memory.Region) Cursor {
	files := r.newFileCursor(a, region)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cursors = append(r.cursors, files)
	return &cursor{r, a, files}
}

func (r *reader) Close() error {
	var err error
	for _, c := range r.cursors {
		err = errors.Join(err, c.close())
	}
	r.cursors = nil
	return err
}

// cursor arranges a file's columns as the set's fields.
type cursor struct {
	reader *reader
	arena  *vector.Arena
	files  fileCursor
}

func (c *cursor) Read(ctx context.Context, morsel, batchRows int, emit func(*vector.Batch) error) error {
	r, a := c.reader, c.arena
	morsel += r.first
	index := sort.SearchInts(r.starts, morsel+1) - 1
	file := &r.set.Files[index]

	// Each field is either at a place among the columns read, or a constant.
	var columns []int
	places := make([]int, len(r.fields))
	constants := make([]*vector.Vector, len(r.fields))
	for i, field := range r.fields {
		t := r.set.Fields[field].Type
		switch column := slices.Index(file.Fields, field); {
		case column >= 0:
			if !slices.Contains(columns, column) {
				columns = append(columns, column)
			}
			places[i] = slices.Index(columns, column)
		case r.set.Filename && field == len(r.set.Fields)-1:
			constants[i] = vector.FromValues(t, types.NewText(file.Name))
		default:
			constants[i] = vector.FromValues(t, types.Null(t))
		}
	}
	return c.files.read(ctx, index, morsel-r.starts[index], columns, batchRows, func(read *vector.Batch) error {
		b := a.Batch(read.Rows, len(places))
		for i, constant := range constants {
			if constant != nil {
				b.Columns[i] = a.Repeat(constant, b.Rows)
			} else {
				b.Columns[i] = read.Columns[places[i]]
			}
		}
		return emit(b)
	})
}
