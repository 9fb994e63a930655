package plan

import "github.com/tenondb/tenon/internal/types"

// TableID identifies a table for as long as it exists, and is never used again.
type TableID uint64

// Table is the definition of a stored table, or of a view.
type Table struct {
	ID        TableID
	Name      string
	Temporary bool
	Fields    []types.Field
	// NotNull lists the fields that refuse NULL.
	NotNull []int
	// Defaults has the DEFAULT of each field that has one.
	Defaults map[int]Syntax
	// Keys are the primary key, the UNIQUE constraints and the unique indexes.
	Keys []UniqueKey
	// Indexes names the other indexes, which have no effect.
	Indexes []string
	Layout  Layout
	// HashFields is the distribution key of a table laid out ByHash.
	HashFields []int
	// View is nil for a table. A view has no rows of its own, and no Scan reads one.
	View *View
}

// Syntax is an encoded parse tree, which is bound each time that it is used.
type Syntax []byte

// UniqueKey is fields on which no two rows of a table agree. Rows with a NULL among them are exempt.
type UniqueKey struct {
	Name    string
	Fields  []int
	Primary bool
	// NullsNotDistinct ends the exemption.
	NullsNotDistinct bool
	// Droppable says that CREATE UNIQUE INDEX made the key, and not a constraint.
	Droppable bool
}

// Layout is how a table's rows are spread over the data nodes.
type Layout uint8

// The layouts of DISTRIBUTE BY.
const (
	ByRoundRobin Layout = iota
	ByHash
	ByReplication
)

// View is a query, with what its names meant when it was written.
type View struct {
	Query Syntax
	// Depth is that of the parse tree.
	Depth int
	// Selected is the query's own name for each column.
	Selected []string
	Reads    []Dependency
	Files    []AttachedFile
}

// Dependency is a table or a view that a view names, and which cannot be dropped before it.
type Dependency struct {
	ID        TableID
	Name      string
	Temporary bool
	// Fields is how many it had. A view that is replaced may gain more.
	Fields int
}

// AttachedFile is a file, or a glob, that a view names as a table.
type AttachedFile struct {
	Name, Path string
	Format     FileFormat
}
