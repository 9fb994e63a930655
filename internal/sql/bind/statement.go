package bind

import (
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// Statement is a pointer to one of the structs in this file.
type Statement interface{ statement() }

// Query returns rows. Fields[i] names Root.Output()[i].
type Query struct {
	Root   plan.Node
	Fields []types.Field
}

// CreateTable is CREATE TABLE, with or without AS. The table's ID is unset, its name may be taken,
// and its keys may have none.
type CreateTable struct {
	Table       plan.Table
	IfNotExists bool
	// Source is nil, or outputs the table's first rows in the order and types of its fields.
	// WITH NO DATA leaves it nil.
	Source plan.Node
}

// Insert adds rows. Source outputs them in the order and types of the table's fields; constraints are still to be checked.
type Insert struct {
	Table  *plan.Table
	Source plan.Node
}

// CreateView is CREATE VIEW. The view's ID is unset, and its name may be taken.
type CreateView struct {
	View    plan.Table
	Replace bool
	// MadeTemporary says that the view is temporary only because something that it reads is.
	MadeTemporary bool
}

// CreateIndex is CREATE INDEX.
type CreateIndex struct {
	Table *plan.Table
	// Name is empty if it is to be made from Columns.
	Name    string
	Columns []string
	// Key is nil unless the index is unique. Its name is unset.
	Key         *plan.UniqueKey
	IfNotExists bool
}

// Drop is DROP TABLE, VIEW or INDEX. What it names need not exist.
type Drop struct {
	Kind              Kind
	Names             []TableName
	IfExists, Cascade bool
}

// Kind is what a name in a schema stands for, as SQL calls it.
type Kind string

// The kinds, which share one namespace.
const (
	TableKind Kind = "table"
	ViewKind  Kind = "view"
	IndexKind Kind = "index"
)

// Set is SET or RESET. The name is in lower case, and neither it nor the value has been checked.
type Set struct {
	Name, Value string
	// Reset asks for the setting's default, and ResetAll for that of every setting.
	Reset, ResetAll bool
}

// Show is SHOW. The name is in lower case, and is "all" for SHOW ALL.
type Show struct{ Name string }

// Explain is EXPLAIN of a *Query, an *Insert, or a *CreateTable that has a Source.
type Explain struct {
	Statement      Statement
	Verbose, Costs bool
}

// Analyze is ANALYZE or VACUUM, which have nothing to do: statistics keep up with writes, and no row is ever dead.
type Analyze struct{ Vacuum bool }

// CreateExtension has nothing to do either: the functions of the extensions that it may name are built in.
type CreateExtension struct{}

func (*Query) statement()           {}
func (*CreateTable) statement()     {}
func (*Insert) statement()          {}
func (*CreateView) statement()      {}
func (*CreateIndex) statement()     {}
func (*Drop) statement()            {}
func (*Set) statement()             {}
func (*Show) statement()            {}
func (*Explain) statement()         {}
func (*Analyze) statement()         {}
func (*CreateExtension) statement() {}
