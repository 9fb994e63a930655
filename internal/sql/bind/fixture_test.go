package bind

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sql/parse"
	"github.com/tenondb/tenon/internal/types"
)

// testCatalog holds the tables of testdata/schema.sql and two files, and records what it is asked for.
type testCatalog struct {
	tables  map[string]*plan.Table
	pattern string
	options []plan.FileOption
	args    []types.Value
}

func readTestdata(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func newCatalog(t *testing.T) *testCatalog {
	t.Helper()
	c := &testCatalog{tables: map[string]*plan.Table{}}
	for line := range strings.Lines(readTestdata(t, "schema.sql")) {
		table := c.mustBind(t, line).(*CreateTable).Table
		c.tables[table.Name] = &table
	}
	return c
}

func (c *testCatalog) Table(name TableName) *plan.Table {
	if name.Schema == Temporary {
		return nil
	}
	return c.tables[name.Name]
}

func (c *testCatalog) Attachments() []Attachment {
	return []Attachment{{Name: "Orders", Path: "Orders.csv"}, {Name: "my-data", Path: "my-data.csv"}}
}

func (c *testCatalog) Files(_ context.Context, format plan.FileFormat, pattern string, options []plan.FileOption) (*plan.FileSet, error) {
	c.pattern, c.options = pattern, options
	fields := plan.Map([]string{"CustomerID", "A", "Note", "NOTE"}, func(name string) types.Field {
		return types.Field{Name: name, Type: types.BigInt.Type()}
	})
	return &plan.FileSet{Format: format, Pattern: pattern, Fields: fields}, nil
}

func (c *testCatalog) Call(_ context.Context, _ string, args []types.Value) ([]types.Field, [][]types.Value, error) {
	c.args = args
	return []types.Field{{Name: "num", Type: types.Int.Type()}}, [][]types.Value{{types.NewInt(types.Int, 7)}}, nil
}

// bind binds the last statement of a script, and checks any plan that comes of it.
func (c *testCatalog) bind(t *testing.T, script string) (Statement, error) {
	t.Helper()
	statements, err := parse.Script(script)
	if err != nil {
		return nil, err
	}
	bound, err := Bind(t.Context(), statements[len(statements)-1], c, &plan.Columns{})
	if err != nil {
		return nil, err
	}
	if root, fields := planOf(bound); root != nil {
		if fault := planFault(root, plan.ColumnSet{}); fault != "" {
			t.Errorf("%.200s: %s", script, fault)
		}
		if !slices.EqualFunc(root.Output(), fields, func(c plan.Column, f types.Field) bool { return c.T == f.Type }) {
			t.Errorf("%.200s: outputs %v for the fields %v", script, root.Output(), fields)
		}
	}
	return bound, nil
}

func (c *testCatalog) mustBind(t *testing.T, script string) Statement {
	t.Helper()
	bound, err := c.bind(t, script)
	if err != nil {
		t.Fatalf("%.200s: %v", script, err)
	}
	return bound
}

func planOf(s Statement) (plan.Node, []types.Field) {
	switch s := s.(type) {
	case *Query:
		return s.Root, s.Fields
	case *Insert:
		return s.Source, s.Table.Fields
	case *CreateTable:
		return s.Source, s.Table.Fields
	}
	return nil, nil
}

// planFault describes a broken invariant of a plan, which may read the outer columns, or returns "".
func planFault(n plan.Node, outer plan.ColumnSet) string {
	for i, column := range n.Output() {
		if plan.IndexOf(n.Output(), column) != i {
			return fmt.Sprintf("%T outputs %s twice", n, column.Name)
		}
	}
	var readable plan.ColumnSet
	for i, input := range n.Inputs() {
		visible := outer
		if join, ok := n.(*plan.Join); ok && i == 1 && join.Dependent {
			visible = readable
		}
		if fault := planFault(input, visible); fault != "" {
			return fault
		}
		readable = readable.Union(outer).Union(plan.Produces(input))
	}
	for _, e := range n.Exprs() {
		if !plan.Reads(e).Within(readable) {
			return fmt.Sprintf("%T reads a column that it is not given", n)
		}
		if plan.Contains(e, func(e plan.Expr) bool { return e.Type().ID == types.Unknown }) {
			return fmt.Sprintf("%T has an expression of unknown type", n)
		}
		if _, literal := e.(*plan.Const); !literal {
			if _, err := eval.Compile(e, columnsIn(e)); err != nil {
				return err.Error()
			}
		}
	}
	return ""
}

func columnsIn(e plan.Expr) []plan.Column {
	if column, ok := e.(plan.Column); ok {
		return []plan.Column{column}
	}
	return slices.Concat(plan.Map(e.Operands(), columnsIn)...)
}

func describeFields(fields []types.Field) string {
	return strings.Join(plan.Map(fields, func(f types.Field) string { return f.Name + " " + f.Type.String() }), ", ")
}
