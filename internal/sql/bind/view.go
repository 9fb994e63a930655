package bind

import (
	"context"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sql/parse"
	"github.com/tenondb/tenon/internal/sqlerr"
)

// maxViewBytes bounds the stored queries that one statement expands. A view that is named twice counts twice.
const maxViewBytes = 64 << 20

// viewNest is the state of a statement's views.
type viewNest struct {
	// catalog is the statement's own, which the binder's stands in for within a view.
	catalog Catalog
	// open are the views being bound, and depth is that of their trees together.
	open         []plan.TableID
	depth, bytes int
}

func (b *binder) createView(n *ast.ViewStmt) (Statement, error) {
	err := refuse(nowhere,
		feature{n.WithCheckOption > ast.ViewCheckOption_NO_CHECK_OPTION, "WITH CHECK OPTION"},
		feature{len(n.Options) > 0, "CREATE VIEW ... WITH (options)"})
	if err != nil {
		return nil, err
	}
	if n.View.Relpersistence == "u" {
		return nil, sqlerr.New(sqlerr.SyntaxError, "views cannot be unlogged because they do not have storage")
	}
	create := &CreateView{Replace: n.Replace}
	table := &create.View
	if *table, err = newTable(&ast.IntoClause{Rel: n.View}); err != nil {
		return nil, err
	}
	view, fields, err := b.defineView(n.Query)
	if err != nil {
		return nil, err
	}
	if len(n.Aliases) > len(fields) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "CREATE VIEW specifies more column names than columns")
	}
	table.View, table.Fields = view, typedFields(fields)
	for i, name := range words(n.Aliases) {
		table.Fields[i].Name = name
	}
	if !table.Temporary && slices.ContainsFunc(view.Reads, func(read plan.Dependency) bool { return read.Temporary }) {
		if n.View.Schemaname != "" {
			return nil, temporaryInPublic(nowhere)
		}
		table.Temporary, create.MadeTemporary = true, true
	}
	return create, finishTable(table, nil, parse.Distribution{})
}

// defineView binds a query to learn its fields and what its names mean.
func (b *binder) defineView(query *ast.Node) (*plan.View, []field, error) {
	view := &plan.View{}
	walkSyntax(query.ProtoReflect(), 1, func(_ proto.Message, depth int) { view.Depth = max(view.Depth, depth) })
	var err error
	if view.Query, err = encodeSyntax(query); err != nil {
		return nil, nil, err
	}
	rows, err := b.within(view, query, recordingCatalog{b.catalog, view})
	if err != nil {
		return nil, nil, err
	}
	view.Selected = selectedNames(rows)
	return view, rows.fields(), nil
}

func selectedNames(rows result) []string {
	return plan.Map(rows.fields(), func(f field) string { return f.name })
}

// within binds a view's query, which sees only the given catalog.
func (b *binder) within(view *plan.View, query *ast.Node, catalog Catalog) (result, error) {
	outer := b.catalog
	b.catalog, b.views.depth, b.views.bytes = catalog, b.views.depth+view.Depth, b.views.bytes+len(view.Query)
	defer func() { b.catalog, b.views.depth = outer, b.views.depth-view.Depth }()
	if b.views.depth > maxSyntaxDepth || b.views.bytes > maxViewBytes {
		return result{}, sqlerr.New(sqlerr.StatementTooComplex, "views are nested too deeply, or are too large")
	}
	if err := b.deepen(); err != nil {
		return result{}, err
	}
	return b.query(query.GetSelectStmt(), setting{})
}

// view binds a name in FROM if it is a view's.
func (b *block) view(n *ast.RangeVar) (_ source, found bool, _ error) {
	table, _, err := b.findTable(n)
	if err != nil || table == nil || table.View == nil {
		return source{}, false, nil
	}
	rows, err := b.expand(table)
	if err != nil {
		// A position would be within the text of another statement.
		moved := *sqlerr.From(err)
		moved.Position = 0
		return source{}, true, moved.At(int(n.Location))
	}
	r := &relation{label: label{name: table.Name}, fields: rows.fields()[:len(table.Fields)], table: table}
	for i, f := range table.Fields {
		if r.fields[i].name != f.Name {
			r.fields[i].label = label{name: f.Name}
		}
	}
	err = b.enter(r, n.Alias)
	return r.source(rows.root), true, err
}

func (b *binder) expand(table *plan.Table) (result, error) {
	if slices.Contains(b.views.open, table.ID) {
		return result{}, sqlerr.New(sqlerr.InvalidObjectDefinition, `infinite recursion detected in rules for relation "%s"`, table.Name)
	}
	b.views.open = append(b.views.open, table.ID)
	defer func() { b.views.open = b.views.open[:len(b.views.open)-1] }()
	query, err := decodeSyntax(table.View.Query)
	if err != nil {
		return result{}, err
	}
	rows, err := b.within(table.View, query, recordedCatalog{b.views.catalog, table.View})
	if err == nil && !slices.Equal(selectedNames(rows), table.View.Selected) {
		err = sqlerr.New(sqlerr.InvalidObjectDefinition, `the files that view "%s" reads no longer have the same columns`, table.Name).
			WithHint("Drop the view and create it again.")
	}
	return rows, err
}

// recordingCatalog notes in a new view what its query finds.
type recordingCatalog struct {
	Catalog
	view *plan.View
}

func (c recordingCatalog) Table(name TableName) *plan.Table {
	table := c.Catalog.Table(name)
	if table != nil && !slices.ContainsFunc(c.view.Reads, func(read plan.Dependency) bool { return read.ID == table.ID }) {
		c.view.Reads = append(c.view.Reads, plan.Dependency{ID: table.ID, Name: table.Name, Temporary: table.Temporary, Fields: len(table.Fields)})
	}
	return table
}

func (c recordingCatalog) Files(ctx context.Context, format plan.FileFormat, pattern string, options []plan.FileOption) (*plan.FileSet, error) {
	for _, file := range c.Attachments() {
		if file.Path == pattern && !slices.Contains(c.view.Files, plan.AttachedFile(file)) {
			c.view.Files = append(c.view.Files, plan.AttachedFile(file))
		}
	}
	set, err := c.Catalog.Files(ctx, format, pattern, options)
	if err == nil && slices.ContainsFunc(set.Files, func(file plan.File) bool { return file.Path != file.Name }) {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, `a view cannot read "%s", because a pipe can be read only once`, pattern).
			WithHint("Use CREATE TABLE ... AS to keep its rows.")
	}
	return set, err
}

// recordedCatalog has only what a view found when it was made, so nothing newer can capture one of its names.
type recordedCatalog struct {
	Catalog
	view *plan.View
}

func (c recordedCatalog) Table(name TableName) *plan.Table {
	for _, schema := range []Schema{Temporary, Public} {
		i := slices.IndexFunc(c.view.Reads, func(read plan.Dependency) bool {
			return read.Name == name.Name && read.Temporary == (schema == Temporary)
		})
		if i < 0 || name.Schema != AnySchema && name.Schema != schema {
			continue
		}
		table, read := c.Catalog.Table(TableName{schema, name.Name}), c.view.Reads[i]
		if table == nil || table.ID != read.ID || len(table.Fields) < read.Fields {
			return nil
		}
		if len(table.Fields) > read.Fields {
			asItWas := *table
			asItWas.Fields = table.Fields[:read.Fields]
			return &asItWas
		}
		return table
	}
	return nil
}

func (c recordedCatalog) Attachments() []Attachment {
	return plan.Map(c.view.Files, func(file plan.AttachedFile) Attachment { return Attachment(file) })
}
