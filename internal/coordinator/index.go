package coordinator

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sql/bind"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/storage"
	"github.com/tenondb/tenon/internal/types"
)

// nameKeys names the constraints of a new table that have no name.
func (s *statement) nameKeys(table *plan.Table) {
	for i, key := range table.Keys {
		switch {
		case key.Name != "":
		case key.Primary:
			table.Keys[i].Name = s.indexName(table, nil, "pkey")
		default:
			table.Keys[i].Name = s.indexName(table, plan.Map(key.Fields, func(field int) string { return table.Fields[field].Name }), "key")
		}
	}
}

// indexName returns a free name such as orders_id_key, or else orders_id_key1, as PostgreSQL would.
func (s *statement) indexName(table *plan.Table, columns []string, suffix string) string {
	for n, ending := 1, suffix; ; n, ending = n+1, suffix+strconv.Itoa(n) {
		first, second := table.Name, strings.Join(slices.Concat([]string{""}, columns), "_")
		for len(first)+len(second)+len(ending) >= types.MaxNameBytes {
			if len(first) >= len(second) {
				first = first[:len(first)-1]
			} else {
				second = second[:len(second)-1]
			}
		}
		name := strings.ToValidUTF8(first+second, "") + "_" + ending
		if !slices.Contains(namesOf(table), name) && !s.engine.catalog.has(s.qualify(name, table.Temporary)) {
			return name
		}
	}
}

func (s *statement) createIndex(ctx context.Context, create *bind.CreateIndex) error {
	if name := s.qualify(create.Name, create.Table.Temporary); s.engine.catalog.has(name) {
		return s.refuseTaken(name, create.IfNotExists)
	}
	return s.redefine(ctx, create.Table, func(table *plan.Table) {
		name := create.Name
		if name == "" {
			name = s.indexName(table, create.Columns, "idx")
		}
		if create.Key == nil {
			table.Indexes = append(table.Indexes, name)
			return
		}
		create.Key.Name = name
		table.Keys = append(table.Keys, *create.Key)
	})
}

// dropIndexes drops the index of each name from the table beside it.
func (s *statement) dropIndexes(ctx context.Context, tables []*plan.Table, names []string) error {
	for i, name := range names {
		if slices.ContainsFunc(tables[i].Keys, func(key plan.UniqueKey) bool { return key.Name == name && !key.Droppable }) {
			return sqlerr.New(sqlerr.DependentObjectsStillExist,
				"cannot drop index %s because constraint %[1]s on table %s requires it", name, tables[i].Name)
		}
	}
	for i, name := range names {
		err := s.redefine(ctx, tables[i], func(table *plan.Table) {
			table.Keys = slices.DeleteFunc(table.Keys, func(key plan.UniqueKey) bool { return key.Name == name })
			table.Indexes = slices.DeleteFunc(table.Indexes, func(index string) bool { return index == name })
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// redefine lets change alter the keys and indexes in a copy of a table's newest definition.
func (s *statement) redefine(ctx context.Context, table *plan.Table, change func(*plan.Table)) error {
	return s.engine.catalog.update(table, func(newest *storage.Table) (*storage.Table, error) {
		changed := *newest.Definition
		changed.Keys, changed.Indexes = slices.Clone(changed.Keys), slices.Clone(changed.Indexes)
		change(&changed)
		return newest.Redefine(s.engine.budget, &changed, s.workers(ctx))
	})
}
