// Package format reads files as tables.
//
//	pattern, options ──Resolver──► plan.FileSet ──Open──► Reader ──► one Cursor per worker ──► batches
//	                      ▲                                                │
//	                      └─────────── Learn: a column must widen ◄────────┘
//
// The coordinator resolves, and each node opens its share of the result: between them, the shares hold every row
// once. The files of a set are matched by column name, and a column that a file lacks is NULL. The subpackages
// read one file at a time. No more files are open than there are workers.
package format

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/vector"
)

// FormatOf tells a file's format by its name. Whatever is not Parquet is CSV.
func FormatOf(path string) plan.FileFormat {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".parquet", ".parq", ".pq":
		return plan.Parquet
	}
	return plan.CSV
}

// Share is the Index-th of Count consecutive parts of a file set. The zero value is the whole.
type Share struct{ Index, Count int }

// Reader is one share of a file set, cut into morsels that are numbered in file order.
type Reader interface {
	Morsels() int
	// NewCursor returns a cursor for one worker, whose buffers come from region. It may be called concurrently.
	NewCursor(a *vector.Arena, region *memory.Region) Cursor
	// Close is called once no cursor is reading.
	Close() error
}

// Cursor is one worker's means of reading morsels, in any order.
type Cursor interface {
	// Read lends emit one morsel, in batches of 1 to batchRows rows, and releases the arena after each.
	// An error from emit is returned as it is.
	Read(ctx context.Context, morsel, batchRows int, emit func(*vector.Batch) error) error
}
