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
	Rows  int64
	Files []File
	// Filename says that the last field is the path of each row's file.
	Filename bool
	// CSV is set only for that format.
	CSV CSVValues
}

// MayRestart reports whether types were guessed from less than all the data. Reading may then find that one must
// widen, and no row may reach the user until the statement has run to its end.
func (s *FileSet) MayRestart() bool { return s.CSV.Sampled }

// File is one file of a set.
type File struct {
	// Name is the path that the user knows. Path is where the bytes are, and differs only for a pipe.
	Name, Path string
	Size       int64
	// Fields gives the set's field for each of the file's columns.
	Fields []int

	// RowGroups is set only for Parquet.
	RowGroups int
	// CSV is set only for that format.
	CSV CSVLayout
}

// CSVLayout says how to cut one file into rows and fields.
type CSVLayout struct {
	// Encoding is empty for UTF-8.
	Encoding string
	// Sequential says that the file is compressed or transcoded, and so can only be read from its beginning.
	// Offsets then count decoded bytes.
	Sequential bool
	Delimiter  byte
	// Quote is zero if fields are never quoted.
	Quote byte
	// Start is the offset of the first row of data.
	Start int64
}

// CSVValues says how the fields of a set's files become values.
type CSVValues struct {
	// Nulls are further spellings of NULL.
	Nulls []string
	// DateLayout is in the notation of package time, or empty.
	DateLayout string
	// Origins has an element for each field but the file name.
	Origins []TypeOrigin
	// Sampled says that some type was guessed from less than all the data.
	Sampled bool
}

// TypeOrigin says why a column of a CSV file has its type.
type TypeOrigin struct {
	// Declared says that the user gave the type.
	Declared bool
	// Value is the one that last changed the guess. It is empty if only NULLs have been seen.
	Value string
	// File is the name of Value's file, and Offset is where its row starts.
	File   string
	Offset int64
}
