package coordinator

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sql/bind"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/storage"
)

// schema is public, or else one session's temporary schema.
type schema uint64

const public schema = 0

type qualifiedName struct {
	schema schema
	name   string
}

// catalog holds every schema, since a session's temporary view may depend on a public table.
// It is safe for concurrent use.
type catalog struct {
	lastID atomic.Uint64

	mu sync.Mutex
	// names gives the table or view of each name. That of an index gives its table.
	names     map[qualifiedName]*relation
	relations map[plan.TableID]*relation
}

// relation is a table, or a view, which is kept as a table with no rows.
type relation struct {
	schema schema
	// writing is held, before the catalog's lock, by whoever is making the next version. Readers never wait for it.
	writing sync.Mutex
	// newest holds a reference, and is nil once the relation has been dropped.
	newest *storage.Table
	// readers are the views that name it, oldest first.
	readers []*relation
}

func newCatalog() *catalog {
	return &catalog{names: map[qualifiedName]*relation{}, relations: map[plan.TableID]*relation{}}
}

func (c *catalog) newID() plan.TableID { return plan.TableID(c.lastID.Add(1)) }

// namesOf returns the names that a relation takes in its schema, its own first.
func namesOf(definition *plan.Table) []string {
	keys := plan.Map(definition.Keys, func(key plan.UniqueKey) string { return key.Name })
	return slices.Concat([]string{definition.Name}, keys, definition.Indexes)
}

// kindOf says what one of a relation's names stands for.
func kindOf(definition *plan.Table, name string) bind.Kind {
	switch {
	case name != definition.Name:
		return bind.IndexKind
	case definition.View != nil:
		return bind.ViewKind
	}
	return bind.TableKind
}

func errTableExists(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateTable, `relation "%s" already exists`, name)
}

func errDropped(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedTable, `relation "%s" was dropped during the statement`, name)
}

// acquire returns the first table or view on the path, with a reference for the caller, or nil.
func (c *catalog) acquire(path []qualifiedName) *storage.Table {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, name := range path {
		if r := c.names[name]; r != nil && r.newest.Definition.Name == name.name {
			r.newest.Retain()
			return r.newest
		}
	}
	return nil
}

// owner returns the definition that has the first name on the path, as its own or an index's, or nil.
func (c *catalog) owner(path ...qualifiedName) *plan.Table {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, name := range path {
		if r := c.names[name]; r != nil {
			return r.newest.Definition
		}
	}
	return nil
}

func (c *catalog) has(name qualifiedName) bool { return c.owner(name) != nil }

// create adds a relation, and takes over the caller's reference.
func (c *catalog) create(name qualifiedName, table *storage.Table) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.publish(&relation{schema: name.schema}, table)
}

// update replaces a relation with the version that next makes from its newest. Updates of one relation take turns,
// so concurrent inserts all take effect, and each is checked against those before it.
func (c *catalog) update(definition *plan.Table, next func(newest *storage.Table) (*storage.Table, error)) error {
	c.mu.Lock()
	r := c.relations[definition.ID]
	c.mu.Unlock()
	if r == nil {
		return errDropped(definition.Name)
	}
	r.writing.Lock()
	defer r.writing.Unlock()
	old := c.retain(r)
	if old == nil {
		return errDropped(definition.Name)
	}
	defer old.Release()
	table, err := next(old)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if r.newest == nil {
		table.Release()
		return errDropped(definition.Name)
	}
	return c.publish(r, table)
}

func (c *catalog) retain(r *relation) *storage.Table {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r.newest != nil {
		r.newest.Retain()
	}
	return r.newest
}

// publish makes a version the newest, or releases it. The catalog is locked.
func (c *catalog) publish(r *relation, table *storage.Table) error {
	definition := table.Definition
	if r.newest != nil && r.newest.Definition == definition {
		r.newest.Release()
		r.newest = table
		return nil
	}
	if err := c.admit(r, definition); err != nil {
		table.Release()
		return err
	}
	c.remove(r)
	r.newest, c.relations[definition.ID] = table, r
	for _, name := range namesOf(definition) {
		c.names[qualifiedName{r.schema, name}] = r
	}
	for _, read := range readsOf(definition) {
		c.relations[read.ID].readers = append(c.relations[read.ID].readers, r)
	}
	return nil
}

// admit checks that a definition's names are free for r, and that what it reads is still there.
func (c *catalog) admit(r *relation, definition *plan.Table) error {
	names := namesOf(definition)
	for i, name := range names {
		if owner := c.names[qualifiedName{r.schema, name}]; owner != nil && owner != r || slices.Contains(names[:i], name) {
			return errTableExists(name)
		}
	}
	for _, read := range readsOf(definition) {
		if c.relations[read.ID] == nil {
			return errDropped(read.Name)
		}
	}
	return nil
}

func readsOf(definition *plan.Table) []plan.Dependency {
	if definition.View == nil {
		return nil
	}
	return definition.View.Reads
}

// remove undoes publish. The catalog is locked.
func (c *catalog) remove(r *relation) {
	if r.newest == nil {
		return
	}
	definition := r.newest.Definition
	for _, read := range readsOf(definition) {
		if source := c.relations[read.ID]; source != nil {
			source.readers = slices.DeleteFunc(source.readers, func(reader *relation) bool { return reader == r })
		}
	}
	for _, name := range namesOf(definition) {
		delete(c.names, qualifiedName{r.schema, name})
	}
	delete(c.relations, definition.ID)
	r.newest.Release()
	r.newest = nil
}

// dependence is a view, and a relation that it reads.
type dependence struct{ view, on *plan.Table }

// drop removes relations, and returns the other views that depend on them. If there are any,
// it removes those too or, without cascade, nothing.
func (c *catalog) drop(definitions []*plan.Table, cascade bool) (dependents []dependence) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var doomed []*relation
	seen := map[*relation]bool{}
	for _, definition := range definitions {
		if r := c.relations[definition.ID]; r != nil && !seen[r] {
			doomed, seen[r] = append(doomed, r), true
		}
	}
	for i := 0; i < len(doomed); i++ {
		for _, reader := range doomed[i].readers {
			if !seen[reader] {
				doomed, seen[reader] = append(doomed, reader), true
				dependents = append(dependents, dependence{reader.newest.Definition, doomed[i].newest.Definition})
			}
		}
	}
	if cascade || len(dependents) == 0 {
		for _, r := range doomed {
			c.remove(r)
		}
	}
	return dependents
}

func (c *catalog) dropSchema(s schema) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range c.relations {
		if r.schema == s {
			c.remove(r)
		}
	}
}
