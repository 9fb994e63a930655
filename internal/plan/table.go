package plan

import "github.com/tenondb/tenon/internal/types"

// TableID identifies a table for as long as it exists, and is never used again.
type TableID uint64

// Table is the definition of a stored table.
type Table struct {
	ID        TableID
	Name      string
	Temporary bool
	Fields    []types.Field
	// NotNull lists the fields that refuse NULL.
	NotNull []int
	// Keys are the primary key and the UNIQUE constraints.
	Keys   []UniqueKey
	Layout Layout
	// HashFields is the distribution key of a table laid out ByHash.
	HashFields []int
}

// UniqueKey is fields on which no two rows of a table agree. Rows with a NULL among them are exempt.
type UniqueKey struct {
	Name    string
	Fields  []int
	Primary bool
}

// Layout is how a table's rows are spread over the data nodes.
type Layout uint8

// The layouts of DISTRIBUTE BY.
const (
	ByRoundRobin Layout = iota
	ByHash
	ByReplication
)
