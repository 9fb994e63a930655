package main

import (
	"context"
	"fmt"

	"github.com/tenondb/tenon/internal/coordinator"
	"github.com/tenondb/tenon/internal/format/parquet"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// tenon is one session of an engine in this process.
type tenon struct {
	engine  *coordinator.Engine
	session *coordinator.Session
}

func openTenon(nodes, threads int) (*tenon, error) {
	engine, err := coordinator.Open(coordinator.Config{Nodes: nodes, Threads: threads})
	if err != nil {
		return nil, err
	}
	return &tenon{engine, engine.NewSession()}, nil
}

func (t *tenon) load(ctx context.Context, tables []table, hash bool) (err error) {
	for _, table := range tables {
		clause := ""
		if hash {
			if clause, err = hashOnFirstColumn(table); err != nil {
				return err
			}
		}
		if err := t.run(ctx, table.create(clause)); err != nil {
			return fmt.Errorf("loading %s into Tenon: %w", table.name, err)
		}
	}
	return nil
}

func hashOnFirstColumn(t table) (string, error) {
	file, err := parquet.Open(t.path)
	if err != nil {
		return "", err
	}
	return "distribute by hash(" + quoteName(file.Columns()[0].Name) + ")", file.Close()
}

func (t *tenon) close() error {
	t.session.Close()
	t.engine.Close()
	return nil
}

func (t *tenon) run(ctx context.Context, sql string) error { return t.session.Run(ctx, sql, discard{}) }

func (t *tenon) scan(ctx context.Context, sql string, visit func([]types.Value)) error {
	return t.session.Run(ctx, sql, &rowVisitor{visit: visit})
}

// discard is an output that ignores everything.
type discard struct{}

func (discard) Columns([]types.Field) error { return nil }
func (discard) Rows(*vector.Batch) error    { return nil }
func (discard) Notice(*sqlerr.Error)        {}
func (discard) Done(string) error           { return nil }

type rowVisitor struct {
	discard
	visit  func([]types.Value)
	fields []types.Field
}

func (v *rowVisitor) Columns(fields []types.Field) error {
	v.fields = fields
	return nil
}

func (v *rowVisitor) Rows(b *vector.Batch) error {
	row := make([]types.Value, len(b.Columns))
	for position := range b.Rows {
		for i, column := range b.Columns {
			row[i] = column.Value(v.fields[i].Type, position)
		}
		v.visit(row)
	}
	return nil
}
