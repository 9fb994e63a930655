// Package optimizetest gives the tests of plans a database to plan against, without an engine to run them.
package optimizetest

import (
	"context"
	"testing"

	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/optimize"
	"github.com/tenondb/tenon/internal/optimize/estimate"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sql/bind"
	"github.com/tenondb/tenon/internal/sql/parse"
	"github.com/tenondb/tenon/internal/storage"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// Database is tables and files. Its methods fail the test on any error that they do not return.
type Database struct {
	bind.Catalog // nil: no test calls a function that reports on the engine
	t            testing.TB
	budget       *memory.Budget
	tables       []*storage.Table
	files        map[string]*plan.FileSet
	// Consulted counts how often an estimator has asked for a table.
	Consulted int
}

// Column is a field and its values.
type Column struct {
	types.Field
	Value func(row int) types.Value
}

// Int returns an integer column, which is NULL where value is negative.
func Int(name string, value func(row int) int) Column {
	return Column{types.Field{Name: name, Type: types.Int.Type()}, func(row int) types.Value {
		return types.Value{Type: types.Int.Type(), Int: int64(value(row)), Null: value(row) < 0}
	}}
}

// Serial returns an integer column that counts the rows from zero.
func Serial(name string) Column { return Int(name, func(row int) int { return row }) }

// Modulo returns an integer column that runs through n values again and again.
func Modulo(name string, n int) Column { return Int(name, func(row int) int { return row % n }) }

// Text returns a text column.
func Text(name string, value func(row int) string) Column {
	return Column{types.Field{Name: name, Type: types.Text.Type()}, func(row int) types.Value { return types.NewText(value(row)) }}
}

// Nulls returns a column with no values.
func Nulls(name string, id types.ID) Column {
	return Column{types.Field{Name: name, Type: id.Type()}, func(int) types.Value { return types.Null(id.Type()) }}
}

// New returns an empty database, which lasts as long as the test.
func New(t testing.TB) *Database {
	return &Database{t: t, budget: memory.NewBudget(1 << 30), files: map[string]*plan.FileSet{}}
}

func (d *Database) check(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func fields(columns []Column) []types.Field {
	return plan.Map(columns, func(c Column) types.Field { return c.Field })
}

// AddTable creates and fills a table.
func (d *Database) AddTable(name string, rows int, columns ...Column) {
	table := storage.NewTable(d.budget, &plan.Table{ID: plan.TableID(len(d.tables)), Name: name, Fields: fields(columns)}, 1)
	d.t.Cleanup(table.Release)
	if rows > 0 {
		a, work := vector.NewArena(), d.budget.NewRegion()
		defer a.Close()
		defer work.Release()
		batch := &vector.Batch{Rows: rows, Columns: plan.Map(columns, func(c Column) *vector.Vector {
			values := make([]types.Value, rows)
			for row := range values {
				values[row] = c.Value(row)
			}
			return vector.FromValues(c.Type, values...)
		})}
		builder := storage.NewChunkBuilder(work, plan.Map(batch.Columns, func(v *vector.Vector) vector.Kind { return v.Kind }))
		for from := 0; from < rows; from += vector.MaxRows {
			d.check(builder.Append(a, a.SliceBatch(batch, from, min(from+vector.MaxRows, rows))))
		}
		chunk, err := builder.Finish(a, work)
		d.check(err)
		table, err = table.Append(d.budget, [][]storage.Chunk{{chunk}})
		d.check(err)
		d.t.Cleanup(table.Release)
	}
	d.tables = append(d.tables, table)
}

// AddFile makes read_csv(path) a source of which only the size and the fields are known.
func (d *Database) AddFile(path string, rows int64, columns ...Column) {
	d.files[path] = &plan.FileSet{Pattern: path, Fields: fields(columns), Rows: rows}
}

// Table implements bind.Catalog.
func (d *Database) Table(name bind.TableName) *plan.Table {
	for _, table := range d.tables {
		if table.Definition.Name == name.Name {
			return table.Definition
		}
	}
	return nil
}

// Attachments implements bind.Catalog.
func (d *Database) Attachments() []bind.Attachment { return nil }

// Files implements bind.Catalog.
func (d *Database) Files(_ context.Context, _ plan.FileFormat, pattern string, _ []plan.FileOption) (*plan.FileSet, error) {
	return d.files[pattern], nil
}

// Estimator returns a new estimator over the tables.
func (d *Database) Estimator() *estimate.Estimator {
	return estimate.New(func(id plan.TableID) *storage.Table {
		d.Consulted++
		return d.tables[id]
	})
}

// Bind returns the plan of a query as it is written.
func (d *Database) Bind(query string, columns *plan.Columns) plan.Node {
	d.t.Helper()
	statements, err := parse.Script(query)
	d.check(err)
	bound, err := bind.Bind(d.t.Context(), statements[0], d, columns)
	d.check(err)
	return bound.(*bind.Query).Root
}

// Plan returns the optimized plan of a query, having checked that it is valid.
func (d *Database) Plan(query string, o optimize.Options) plan.Node {
	d.t.Helper()
	var columns plan.Columns
	root, err := optimize.Plan(d.Bind(query, &columns), &columns, d.Estimator(), o)
	d.check(err)
	d.check(plan.Validate(root))
	return root
}
