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

// CreateTable is CREATE TABLE, with or without AS. The table's ID is unset, and its name may be taken.
type CreateTable struct {
	Table       plan.Table
	IfNotExists bool
	// Source is nil, or outputs the table's first rows in the order and types of its fields.
	// WITH NO DATA leaves it nil.
	Source plan.Node
}

// Insert adds rows. Source outputs them in the order and types of the table's fields; NOT NULL is still to be checked.
type Insert struct {
	Table  *plan.Table
	Source plan.Node
}

// DropTable is DROP TABLE. Its tables need not exist.
type DropTable struct {
	Names    []TableName
	IfExists bool
}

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

// Analyze is ANALYZE, which has nothing to do: statistics are gathered as tables are written.
type Analyze struct{}

func (*Query) statement()       {}
func (*CreateTable) statement() {}
func (*Insert) statement()      {}
func (*DropTable) statement()   {}
func (*Set) statement()         {}
func (*Show) statement()        {}
func (*Explain) statement()     {}
func (*Analyze) statement()     {}
