package plan

import "github.com/tenondb/tenon/internal/types"

// FileFormat is a kind of file that can be read as a table.
type FileFormat uint8

// The formats of read_csv and read_parquet.
const (
	CSV FileFormat = iota
	Parquet
)

// FileOption is a named argument of read_csv or read_parquet.
type FileOption struct {
	Name string
	// Values holds a scalar's text, or that of each element of an array.
	Values []string
}

// FileSet is files read as one table, with all that a node needs to read its share of them.
type FileSet struct {
	Format FileFormat
	// Pattern is the path or glob as the user wrote it.
	Pattern string
	Fields  []types.Field
	// Rows is an estimate.
	Rows int64
}
