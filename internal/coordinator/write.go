package coordinator

import (
	"context"
	"fmt"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sql/bind"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/storage"
)

func (s *statement) createTable(ctx context.Context, create *bind.CreateTable) (tag string, err error) {
	const plainTag = "CREATE TABLE"
	definition := &create.Table
	schema := s.schemaOf(definition)
	if schema.has(definition.Name) {
		if !create.IfNotExists {
			return "", errTableExists(definition.Name)
		}
		s.out.Notice(sqlerr.New(sqlerr.DuplicateTable, `relation "%s" already exists, skipping`, definition.Name))
		return plainTag, nil
	}
	definition.ID = plan.TableID(s.engine.lastTableID.Add(1))
	empty := storage.NewTable(s.engine.budget, definition, s.engine.config.Nodes)
	s.tables[definition.ID] = empty
	if create.Source == nil {
		return plainTag, schema.create(s.engine.budget, empty, make([][]storage.Chunk, s.engine.config.Nodes))
	}
	chunks, rows, err := s.write(ctx, definition, create.Source)
	if err != nil {
		return "", err
	}
	return fmt.Sprint("SELECT ", rows), schema.create(s.engine.budget, empty, chunks)
}

func (s *statement) insert(ctx context.Context, insert *bind.Insert) (tag string, err error) {
	chunks, rows, err := s.write(ctx, insert.Table, insert.Source)
	if err != nil {
		return "", err
	}
	return fmt.Sprint("INSERT 0 ", rows), s.schemaOf(insert.Table).insert(s.engine.budget, insert.Table, chunks)
}

// write turns a source's rows into chunks for each part of a table, which no reader sees yet.
func (s *statement) write(ctx context.Context, table *plan.Table, source plan.Node) (chunks [][]storage.Chunk, rows int, err error) {
	root, site, err := s.plan(source, false)
	if err != nil {
		return nil, 0, err
	}
	fragments := plan.Cut(root, site)
	fragments[len(fragments)-1].Write = table
	s.noteGuesses(fragments)
	chunks, err = s.execute(ctx, fragments, nil)
	for _, part := range chunks {
		for _, chunk := range part {
			rows += chunk.Rows
		}
	}
	return chunks, rows, s.settle(ctx, err)
}

// dropTables drops all of the tables or none.
func (s *statement) dropTables(drop *bind.DropTable) error {
	var found []*plan.Table
	for _, name := range drop.Names {
		switch table := s.Table(name); {
		case table != nil:
			found = append(found, table)
		case drop.IfExists:
			s.out.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, `table "%s" does not exist, skipping`, name.Name))
		default:
			return sqlerr.New(sqlerr.UndefinedTable, `table "%s" does not exist`, name.Name)
		}
	}
	for _, table := range found {
		s.schemaOf(table).drop(table)
	}
	return nil
}
