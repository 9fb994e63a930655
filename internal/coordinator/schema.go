package coordinator

import (
	"sync"

	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/storage"
)

// schema holds a reference to the newest version of each of its tables. It is safe for concurrent use.
type schema struct {
	mu     sync.Mutex
	tables map[string]*storage.Table
}

func newSchema() *schema { return &schema{tables: map[string]*storage.Table{}} }

// acquire returns a table with a reference for the caller, or nil.
func (s *schema) acquire(name string) *storage.Table {
	s.mu.Lock()
	defer s.mu.Unlock()
	table := s.tables[name]
	if table != nil {
		table.Retain()
	}
	return table
}

func (s *schema) has(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tables[name] != nil
}

func errTableExists(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateTable, `relation "%s" already exists`, name)
}

// create adds a table that starts with the given chunks.
func (s *schema) create(budget *memory.Budget, empty *storage.Table, chunks [][]storage.Chunk) error {
	table, err := empty.Append(budget, chunks)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	name := table.Definition.Name
	if s.tables[name] != nil {
		table.Release()
		return errTableExists(name)
	}
	s.tables[name] = table
	return nil
}

// insert adds chunks to whatever version is the newest, so concurrent inserts all take effect.
func (s *schema) insert(budget *memory.Budget, definition *plan.Table, chunks [][]storage.Chunk) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	old := s.tables[definition.Name]
	if old == nil || old.Definition.ID != definition.ID {
		return sqlerr.New(sqlerr.UndefinedTable, `relation "%s" was dropped during the insert`, definition.Name)
	}
	table, err := old.Append(budget, chunks)
	if err != nil {
		return err
	}
	s.tables[definition.Name] = table
	old.Release()
	return nil
}

func (s *schema) drop(definition *plan.Table) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if table := s.tables[definition.Name]; table != nil && table.Definition.ID == definition.ID {
		delete(s.tables, definition.Name)
		table.Release()
	}
}

func (s *schema) dropAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, table := range s.tables {
		table.Release()
	}
	clear(s.tables)
}
