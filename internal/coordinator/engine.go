// Package coordinator takes statements from text to results: it keeps the catalog and the sessions,
// plans each statement, and runs its fragments on the data nodes.
//
//	parse ─► bind ─► optimize ─► place streams ─► place runtime filters ─► cut into fragments ─► run
//
// A statement sees one version of each table, and either takes effect whole or not at all.
package coordinator

import (
	"cmp"
	"runtime"
	"sync/atomic"

	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/storage"
	"github.com/tenondb/tenon/internal/vector"
)

const maxThreads = 1024

// Config sizes an engine. A zero field means its default.
type Config struct {
	// Nodes is the number of data nodes, 1 by default.
	Nodes int
	// Threads is the number of workers, which the nodes share. The default is GOMAXPROCS.
	Threads int
	// MemoryLimit is in bytes. The default follows the machine.
	MemoryLimit int64
	Stress      Stress
}

// Stress makes an engine take unusual paths, for tests. No result may change.
type Stress struct {
	BatchRows    int
	ConstantHash bool
	NoOptimizer  bool
	// EarlyWork moves work beneath joins wherever that is right, and not only where it pays.
	EarlyWork bool
	// Serialize sends each fragment through its encoded form.
	Serialize bool
}

// Engine is a database in memory, with its coordinator and data nodes. It is safe for concurrent use.
type Engine struct {
	config     Config
	budget     *memory.Budget
	catalog    *catalog
	lastSchema atomic.Uint64
}

// Open starts an empty engine.
func Open(config Config) (*Engine, error) {
	config.Nodes = cmp.Or(config.Nodes, 1)
	config.Threads = cmp.Or(config.Threads, min(runtime.GOMAXPROCS(0), maxThreads))
	config.MemoryLimit = cmp.Or(config.MemoryLimit, memory.DefaultLimit())
	config.Stress.BatchRows = min(cmp.Or(config.Stress.BatchRows, vector.MaxRows), vector.MaxRows)
	switch {
	case config.Nodes < 1 || config.Nodes > storage.Buckets:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "the number of nodes must be from 1 to %d", storage.Buckets)
	case config.Threads < 1 || config.Threads > maxThreads:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "the number of threads must be from 1 to %d", maxThreads)
	case config.MemoryLimit < 0:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "the memory limit must be positive")
	}
	return &Engine{config: config, budget: memory.NewBudget(config.MemoryLimit), catalog: newCatalog()}, nil
}

// Close drops every table and returns the memory to the system. Sessions are to be closed first.
func (e *Engine) Close() {
	e.catalog.dropSchema(public)
	e.budget.Trim()
}

// MemoryUsed returns the bytes that tables and running statements hold.
func (e *Engine) MemoryUsed() int64 { return e.budget.Used() }
