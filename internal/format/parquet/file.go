// Package parquet reads the flat columns of one Parquet file as batches.
//
//	file ─► pageReader ─► columnReader ─► valueReader ─► converter ─► vector
//	        read, check,  NULLs and       undo the       physical type
//	        decompress    dictionary      encoding       to SQL type
//
// A page is decompressed whole and decoded a batch at a time, so that values are still in cache when they are used.
// Plain eight-byte values and all text stay in the page's buffer, and dictionary pages become coded vectors.
//
// Nothing that a file says is trusted. Sizes are checked before memory is reserved, dictionary codes before they are
// used, and statistics are not read at all: a vector's bounds come from its type or from its values.
// The processor must be little-endian, as Parquet is.
//
// parquet-go supplies the metadata's definitions and the unpacking of bits. Its page reader is not used, because it
// allocates what a page header asks for, outside any budget, and decodes a whole page at once.
package parquet

import (
	"encoding/binary"
	"os"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	// trailerSize covers the footer's length and the magic after it.
	trailerSize   = 8
	maxFooterSize = 256 << 20
)

// Column is a top-level field of a file.
type Column struct {
	Name string
	// Type is text for an unsupported column.
	Type types.Type
	// Unsupported says why the column cannot be read. It is an error only for a query that reads it.
	Unsupported error
}

// File is an open Parquet file. It is safe for concurrent use.
type File struct {
	path    string
	handle  *os.File
	dataEnd int64 // where the footer starts
	columns []Column
	layouts []layout // by column
	groups  []rowGroup
	rows    int64
}

// Open reads a file's footer.
func Open(path string) (*File, error) {
	f := &File{path: path}
	var err error
	if f.handle, err = os.Open(path); err != nil {
		return nil, f.explain(err)
	}
	if err := f.readFooter(); err != nil {
		_ = f.Close() // the first error says more
		return nil, f.explain(err)
	}
	return f, nil
}

// Columns returns the file's top-level fields, in order.
func (f *File) Columns() []Column { return f.columns }

// Rows returns the number of rows in all row groups.
func (f *File) Rows() int64 { return f.rows }

// RowGroups returns the number of row groups.
func (f *File) RowGroups() int { return len(f.groups) }

// Close closes the file. Its columns and counts remain available.
func (f *File) Close() error {
	if err := f.handle.Close(); err != nil {
		return f.explain(err)
	}
	return nil
}

func (f *File) readFooter() (err error) {
	defer sqlerr.Recover(&err)
	size, err := f.locateFooter()
	if err != nil {
		return err
	}
	encoded := make([]byte, size)
	if _, err := f.handle.ReadAt(encoded, f.dataEnd); err != nil {
		return err
	}
	var metadata footer
	if _, err := unmarshal(encoded, &metadata); err != nil {
		return damaged("its footer cannot be decoded").WithDetail("%v.", err)
	}
	leaves, err := f.readSchema(metadata.Schema)
	if err != nil {
		return err
	}
	f.groups = metadata.RowGroups
	for _, group := range f.groups {
		if err := f.checkRowGroup(group, leaves); err != nil {
			return err
		}
		f.rows += group.Rows
	}
	return nil
}

// locateFooter sets dataEnd and returns the footer's size.
func (f *File) locateFooter() (int64, error) {
	info, err := f.handle.Stat()
	if err != nil {
		return 0, err
	}
	room := info.Size() - int64(len(magic)) - trailerSize
	if room < 0 {
		return 0, damaged("it is too short to be a Parquet file")
	}
	var trailer [trailerSize]byte
	if _, err := f.handle.ReadAt(trailer[:], info.Size()-trailerSize); err != nil {
		return 0, err
	}
	size := int64(binary.LittleEndian.Uint32(trailer[:]))
	switch ending := string(trailer[4:]); {
	case ending == encryptedMagic:
		return 0, sqlerr.Unsupported("encryption")
	case ending != magic:
		return 0, damaged("it is not a Parquet file, or its end is missing")
	case size > min(room, maxFooterSize):
		return 0, damaged("its footer claims to be %d bytes long", size)
	}
	f.dataEnd = info.Size() - trailerSize - size
	return size, nil
}

// checkRowGroup compares a row count with the columns', since a query that reads no column takes it on trust.
func (f *File) checkRowGroup(group rowGroup, leaves int) error {
	if len(group.Chunks) != leaves {
		return damaged("a row group has %d columns, but the schema has %d", len(group.Chunks), leaves)
	}
	plausible := group.Rows >= 0 && f.rows+group.Rows >= 0
	for i, layout := range f.layouts {
		if f.columns[i].Unsupported == nil {
			chunk := group.Chunks[layout.leaf]
			plausible = plausible && (chunk.Metadata.Values == group.Rows || chunk.Encryption.Valid)
		}
	}
	if !plausible {
		return damaged("a row group's columns do not have the %d rows that it claims", group.Rows)
	}
	return nil
}

// damaged describes a breach of the format.
func damaged(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.DataCorrupted, format, args...)
}

// explain adds the file's name to an error.
func (f *File) explain(err error) *sqlerr.Error {
	explained := *sqlerr.OfSystem(err)
	explained.Message = `could not read file "` + f.path + `": ` + explained.Message
	return &explained
}

// explainColumn adds the names of the file and of a column to an error.
func (f *File) explainColumn(name string, err error) *sqlerr.Error {
	explained := *sqlerr.OfSystem(err)
	explained.Message = `column "` + name + `": ` + explained.Message
	return f.explain(&explained)
}
