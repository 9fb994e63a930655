package bind

import (
	"context"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// Catalog is what a statement's names can refer to.
type Catalog interface {
	// Table returns the stored table or the view of exactly that name, or nil.
	Table(name TableName) *plan.Table
	// Attachments lists the files that stand as tables. A stored table hides one of the same name.
	Attachments() []Attachment
	// Files finds the files of read_csv, read_parquet or an attachment, and their fields.
	Files(ctx context.Context, format plan.FileFormat, pattern string, options []plan.FileOption) (*plan.FileSet, error)
	// Call runs a function that reports on the engine. For "table_skewness" the arguments are none of them NULL,
	// and are (text), (text, text) or (text, text, bigint).
	Call(ctx context.Context, name string, args []types.Value) ([]types.Field, [][]types.Value, error)
}

// TableName is a table's name as a statement wrote it.
type TableName struct {
	Schema Schema
	Name   string
}

// Schema says where to look for a table.
type Schema uint8

// AnySchema looks among the temporary tables first.
const (
	AnySchema Schema = iota
	Public
	Temporary
)

// Attachment is a file, or a glob, that queries may name as a table.
type Attachment struct {
	Name, Path string
	Format     plan.FileFormat
}
