package format

import (
	"context"

	"github.com/tenondb/tenon/internal/format/parquet"
	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// describeParquet reads each file's footer. A column that cannot be read, or whose types in two files have
// nothing in common, fails only the queries that use it.
func describeParquet(ctx context.Context, set *plan.FileSet, options []plan.FileOption) error {
	if len(options) > 0 {
		return sqlerr.New(sqlerr.InvalidParameterValue, "read_parquet has no option %q", options[0].Name).
			WithHint("Its only option is filename.")
	}
	for i := range set.Files {
		if err := ctx.Err(); err != nil {
			return err
		}
		file := &set.Files[i]
		opened, err := parquet.Open(file.Path)
		if err != nil {
			return err
		}
		columns := opened.Columns()
		file.RowGroups = opened.RowGroups()
		set.Rows += opened.Rows()
		if err := opened.Close(); err != nil {
			return sqlerr.File(file.Name, err)
		}
		names := make([]string, len(columns))
		for c, column := range columns {
			names[c] = column.Name
		}
		addColumns(set, file, names)
		for c, column := range columns {
			switch t := &set.Fields[file.Fields[c]].Type; {
			case column.Unsupported != nil, column.Type.ID == types.Unknown, column.Type == *t:
			case t.ID == types.Unknown:
				*t = column.Type
			default:
				if common, ok := function.CommonType(*t, column.Type); ok {
					*t = common
				}
			}
		}
	}
	for i, field := range set.Fields {
		if field.Type.ID == types.Unknown {
			set.Fields[i].Type = types.Text.Type()
		}
	}
	return nil
}

// parquetCursor keeps the file of its last morsel open, since the next is likely to be from the same one.
type parquetCursor struct {
	set     *plan.FileSet
	arena   *vector.Arena
	decoder *parquet.Decoder
	opened  *parquet.File
	index   int
}

func newParquetCursor(set *plan.FileSet, a *vector.Arena, region *memory.Region) *parquetCursor {
	return &parquetCursor{set: set, arena: a, decoder: parquet.NewDecoder(a, region)}
}

func (c *parquetCursor) read(ctx context.Context, file, rowGroup int, columns []int, batchRows int, emit func(*vector.Batch) error) error {
	if err := c.open(file); err != nil {
		return err
	}
	casts := make([]function.Kernel, len(columns))
	for i, column := range columns {
		var err error
		if casts[i], err = c.cast(column); err != nil {
			return err
		}
	}
	return c.decoder.Read(ctx, c.opened, rowGroup, columns, batchRows, func(read *vector.Batch) error {
		b := c.arena.Batch(read.Rows, len(casts))
		copy(b.Columns, read.Columns)
		for i, cast := range casts {
			if cast == nil {
				continue
			}
			var err error
			if b.Columns[i], err = cast(c.arena, b.Rows, read.Columns[i:i+1]); err != nil {
				return err
			}
		}
		return emit(b)
	})
}

func (c *parquetCursor) open(index int) error {
	if c.opened != nil && c.index == index {
		return nil
	}
	if err := c.close(); err != nil {
		return err
	}
	file := &c.set.Files[index]
	opened, err := parquet.Open(file.Path)
	if err != nil {
		return err
	}
	c.opened, c.index = opened, index
	if opened.RowGroups() != file.RowGroups || len(opened.Columns()) != len(file.Fields) {
		return sqlerr.New(sqlerr.IOError, "file %q changed while it was being read", file.Name)
	}
	return nil
}

// cast returns what turns a column of the open file into its field's type, or nil if it has that type.
func (c *parquetCursor) cast(index int) (function.Kernel, error) {
	file := &c.set.Files[c.index]
	column, field := c.opened.Columns()[index], c.set.Fields[file.Fields[index]]
	switch {
	case column.Unsupported != nil:
		return nil, column.Unsupported
	case column.Type == field.Type:
		return nil, nil
	}
	if _, ok := function.CommonType(column.Type, field.Type); !ok {
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "column %q is %s in %q, but %s in other files of %q",
			field.Name, column.Type, file.Name, field.Type, c.set.Pattern)
	}
	return function.Cast(column.Type, field.Type, false)
}

func (c *parquetCursor) close() error {
	if c.opened == nil {
		return nil
	}
	opened := c.opened
	c.opened = nil
	if err := opened.Close(); err != nil {
		return sqlerr.File(c.set.Files[c.index].Name, err)
	}
	return nil
}
