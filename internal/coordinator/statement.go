package coordinator

import (
	"context"
	"fmt"
	"strings"

	"github.com/tenondb/tenon/internal/format"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/optimize/estimate"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sql/bind"
	"github.com/tenondb/tenon/internal/sql/parse"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/statistics"
	"github.com/tenondb/tenon/internal/storage"
)

// statement is one attempt to run a statement. It is also the binder's catalog.
type statement struct {
	*Session
	out   Output
	files *format.Resolver
	// answered says that the client has seen part of the result, so there can be no second attempt.
	answered bool
	guesses  []*guess

	memory    *memory.Region
	columns   plan.Columns
	estimator *estimate.Estimator
	// tables holds a reference to the version of each table that the statement sees.
	tables map[plan.TableID]*storage.Table
}

func (s *Session) newStatement(files *format.Resolver, out Output) *statement {
	st := &statement{Session: s, out: out, files: files, memory: s.engine.budget.NewRegion(), tables: map[plan.TableID]*storage.Table{}}
	st.estimator = estimate.New(st.version)
	return st
}

func (s *statement) version(id plan.TableID) *storage.Table { return s.tables[id] }

func (s *statement) release() {
	s.memory.Release()
	for _, table := range s.tables {
		table.Release()
	}
}

func (s *statement) run(ctx context.Context, parsed parse.Statement) error {
	defer s.release()
	s.estimator.SampleFiles(func(set *plan.FileSet) statistics.Source { return format.NewSampler(ctx, set, s.memory) })
	tag, err := s.bindAndExecute(ctx, parsed)
	if err != nil {
		return err
	}
	return s.out.Done(tag)
}

func (s *statement) bindAndExecute(ctx context.Context, parsed parse.Statement) (tag string, err error) {
	bound, err := bind.Bind(ctx, parsed, s, &s.columns)
	if err != nil {
		return "", err
	}
	switch bound := bound.(type) {
	case *bind.Query:
		rows, err := s.query(ctx, bound)
		return fmt.Sprint("SELECT ", rows), err
	case *bind.CreateTable:
		return s.createTable(ctx, bound)
	case *bind.Insert:
		return s.insert(ctx, bound)
	case *bind.CreateView:
		return "CREATE VIEW", s.createView(bound)
	case *bind.CreateIndex:
		return "CREATE INDEX", s.createIndex(ctx, bound)
	case *bind.Drop:
		return "DROP " + strings.ToUpper(string(bound.Kind)), s.drop(ctx, bound)
	case *bind.Explain:
		return "EXPLAIN", s.explain(bound)
	case *bind.Set:
		return s.settings.apply(bound)
	case *bind.Show:
		return "SHOW", s.show(bound.Name)
	case *bind.CreateExtension:
		return "CREATE EXTENSION", nil
	case *bind.Analyze:
		if bound.Vacuum {
			return "VACUUM", nil
		}
		return "ANALYZE", nil
	}
	return "", sqlerr.New(sqlerr.InternalError, "cannot run %T", bound)
}

// Table implements bind.Catalog.
func (s *statement) Table(name bind.TableName) *plan.Table {
	table := s.engine.catalog.acquire(s.searchPath(name))
	if table == nil {
		return nil
	}
	if seen := s.tables[table.Definition.ID]; seen != nil {
		table.Release()
		return seen.Definition
	}
	s.tables[table.Definition.ID] = table
	return table.Definition
}

// Attachments implements bind.Catalog.
func (s *statement) Attachments() []bind.Attachment { return s.attachments }

// Files implements bind.Catalog.
func (s *statement) Files(ctx context.Context, kind plan.FileFormat, pattern string, options []plan.FileOption) (*plan.FileSet, error) {
	return s.files.Resolve(ctx, kind, pattern, options)
}
