package coordinator

import (
	"context"
	"fmt"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sql/bind"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/storage"
	"github.com/tenondb/tenon/internal/vector"
)

func (s *statement) createTable(ctx context.Context, create *bind.CreateTable) (tag string, err error) {
	tag, definition, catalog := "CREATE TABLE", &create.Table, s.engine.catalog
	name := s.qualify(definition.Name, definition.Temporary)
	if catalog.has(name) {
		return tag, s.refuseTaken(name, create.IfNotExists)
	}
	definition.ID = catalog.newID()
	s.nameKeys(definition)
	empty := storage.NewTable(s.engine.budget, definition, s.engine.config.Nodes)
	s.tables[definition.ID] = empty
	chunks := make([][]storage.Chunk, s.engine.config.Nodes)
	if create.Source != nil {
		var rows int
		if chunks, rows, err = s.write(ctx, definition, create.Source); err != nil {
			return "", err
		}
		tag = fmt.Sprint("SELECT ", rows)
	}
	table, err := empty.Insert(s.engine.budget, chunks, s.workers(ctx))
	if err != nil {
		return "", err
	}
	return tag, catalog.create(name, table)
}

// refuseTaken is the outcome of creating something under a name that is in use.
func (s *statement) refuseTaken(name qualifiedName, ifNotExists bool) error {
	if !ifNotExists {
		return errTableExists(name.name)
	}
	s.out.Notice(sqlerr.New(sqlerr.DuplicateTable, `relation "%s" already exists, skipping`, name.name))
	return nil
}

func (s *statement) insert(ctx context.Context, insert *bind.Insert) (tag string, err error) {
	chunks, rows, err := s.write(ctx, insert.Table, insert.Source)
	if err != nil {
		return "", err
	}
	return fmt.Sprint("INSERT 0 ", rows), s.engine.catalog.update(insert.Table, func(newest *storage.Table) (*storage.Table, error) {
		return newest.Insert(s.engine.budget, chunks, s.workers(ctx))
	})
}

// workers lends the engine's threads to storage.
func (s *statement) workers(ctx context.Context) storage.Workers {
	query := &exec.Query{Context: ctx, Memory: s.memory, Workers: s.engine.config.Threads}
	return func(tasks int, task func(*vector.Arena, int) error) error {
		return query.Parallel(tasks, func(w *exec.Worker, i int) error { return task(w.Arena, i) })
	}
}

// write turns a source's rows into chunks for each part of a table, which no reader sees yet.
func (s *statement) write(ctx context.Context, table *plan.Table, source plan.Node) (chunks [][]storage.Chunk, rows int, err error) {
	root, site, err := s.plan(source, false)
	if err != nil {
		return nil, 0, err
	}
	fragments := plan.Cut(root, site)
	fragments[len(fragments)-1].Write = table
	s.noteGuesses(source, fragments)
	chunks, err = s.execute(ctx, fragments, nil)
	for _, part := range chunks {
		for _, chunk := range part {
			rows += chunk.Rows
		}
	}
	return chunks, rows, s.settle(ctx, err)
}
