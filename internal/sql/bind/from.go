package bind

import (
	"cmp"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// source is a bound part of FROM.
type source struct {
	node  plan.Node
	scope scope
	// lateral holds the references that its LATERAL subqueries make to items on their left.
	lateral []use
}

// joinTo returns the join that has left on its left and s on its right, with no condition yet.
func (s source) joinTo(left plan.Node, kind plan.JoinKind) *plan.Join {
	return &plan.Join{Kind: kind, Left: left, Right: s.node, Dependent: s.firstUseOf(left) != nil}
}

// firstUseOf returns a lateral reference from s to a column of n, or nil.
func (s source) firstUseOf(n plan.Node) *use {
	if len(s.lateral) == 0 {
		return nil
	}
	columns := plan.Produces(n)
	for i, u := range s.lateral {
		if plan.Reads(u.expr).Overlaps(columns) {
			return &s.lateral[i]
		}
	}
	return nil
}

func (b *block) fromList(items []*ast.Node) (source, error) {
	all := source{node: plan.OneRow()}
	for i, item := range items {
		next, err := b.fromItem(item, all.scope)
		if err == nil && i > 0 {
			err = b.deepen()
			next.node = next.joinTo(all.node, plan.Inner)
		}
		if err != nil {
			return source{}, err
		}
		all.node = next.node
		if all.scope, err = all.scope.beside(next.scope); err != nil {
			return source{}, err
		}
	}
	return all, nil
}

// fromItem binds an item of FROM. Lateral is what lies to its left, which a LATERAL subquery or a function's arguments see.
func (b *block) fromItem(node *ast.Node, lateral scope) (source, error) {
	switch n := node.Node.(type) {
	case *ast.Node_RangeVar:
		return b.table(n.RangeVar)
	case *ast.Node_RangeSubselect:
		return b.derivedTable(n.RangeSubselect, lateral)
	case *ast.Node_RangeFunction:
		return b.tableFunction(n.RangeFunction, lateral)
	case *ast.Node_JoinExpr:
		return b.join(n.JoinExpr, lateral)
	}
	return source{}, refuseNode(node)
}

// enter applies an alias, which may be nil, to a new relation, and records the relation in the block.
func (b *block) enter(r *relation, alias *ast.Alias) error {
	if alias != nil {
		r.original, r.label = r.name, label{name: alias.Aliasname}
		if len(alias.Colnames) > len(r.fields) {
			return sqlerr.New(sqlerr.InvalidColumnReference,
				`table "%s" has %d columns available but %d columns specified`, r.name, len(r.fields), len(alias.Colnames))
		}
		for i, name := range words(alias.Colnames) {
			r.fields[i].label = label{name: name}
		}
	}
	for i, f := range r.fields {
		r.fields[i].origin = cmp.Or(f.origin, r.name+"."+f.name)
	}
	b.relations = append(b.relations, r)
	return nil
}

func (r *relation) scope() scope { return scope{[]*relation{r}, r.fields} }

func (r *relation) source(n plan.Node) source { return source{node: n, scope: r.scope()} }

// leaf gives a new relation its fields, and returns a new column for each.
func (b *block) leaf(r *relation, fields []types.Field, alias *ast.Alias) ([]plan.Column, error) {
	fromFile := r.fromFile
	r.fields = plan.Map(fields, func(f types.Field) field { return field{label: label{f.Name, fromFile}} })
	if err := b.enter(r, alias); err != nil {
		return nil, err
	}
	columns := make([]plan.Column, len(fields))
	for i, f := range fields {
		columns[i] = b.columns.New(r.fields[i].origin, f.Type)
		r.fields[i].expr = columns[i]
	}
	return columns, nil
}

// indexes returns 0 to n-1.
func indexes(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

func (b *block) table(n *ast.RangeVar) (source, error) {
	if item := b.findCTE(n); item != nil {
		return b.readCTE(item, n.Alias)
	}
	if view, found, err := b.view(n); found {
		return view, err
	}
	table, file, err := b.findTable(n)
	if err != nil {
		return source{}, err
	}
	if table == nil {
		files, err := b.catalog.Files(b.ctx, file.Format, file.Path, nil)
		if err != nil {
			return source{}, err
		}
		return b.fileScan(file.Name, files, n.Alias)
	}
	r := &relation{label: label{name: table.Name}, table: table}
	columns, err := b.leaf(r, table.Fields, n.Alias)
	scan := &plan.Scan{Table: table, Alias: n.Alias.GetAliasname(), Columns: columns, Fields: indexes(len(columns))}
	return r.source(scan), err
}

func (b *block) fileScan(name string, files *plan.FileSet, alias *ast.Alias) (source, error) {
	r := &relation{label: label{name, true}}
	columns, err := b.leaf(r, files.Fields, alias)
	return r.source(&plan.FileScan{Files: files, Alias: r.name, Columns: columns, Fields: indexes(len(columns))}), err
}

func (b *block) derivedTable(n *ast.RangeSubselect, lateral scope) (source, error) {
	if !n.Lateral {
		lateral = scope{}
	}
	c := b.clause("FROM clause of their own query level", lateral)
	inner, err := b.query(n.Subquery.GetSelectStmt(), setting{outer: c, alias: n.Alias})
	if err != nil {
		return source{}, err
	}
	r := &relation{label: label{name: "unnamed_subquery"}, fields: inner.fields()}
	if err := b.enter(r, n.Alias); err != nil {
		return source{}, err
	}
	if n.Alias == nil {
		return source{inner.root, scope{fields: r.fields}, c.uses}, nil
	}
	return source{inner.root, r.scope(), c.uses}, nil
}

// schemas holds every schema that can hold a table.
var schemas = map[string]Schema{"": AnySchema, "public": Public, "pg_temp": Temporary}

func (a Attachment) labelled() label { return label{a.Name, true} }

// findTable returns a stored table, or else nil and an attached file.
func (b *binder) findTable(n *ast.RangeVar) (*plan.Table, Attachment, error) {
	if n.Catalogname != "" {
		return nil, Attachment{}, unsupported(n.Location, "a name qualified by a database")
	}
	if schema, known := schemas[n.Schemaname]; known {
		if table := b.catalog.Table(TableName{schema, n.Relname}); table != nil {
			return table, Attachment{}, nil
		}
		switch files := named(b.catalog.Attachments(), n.Relname); {
		case schema == Temporary:
		case len(files) == 1:
			return nil, files[0], nil
		case len(files) > 1:
			return nil, Attachment{}, errorAt(n.Location, sqlerr.AmbiguousAlias, `table reference "%s" is ambiguous`, n.Relname).
				WithDetail(`It could mean the file "%s" or the file "%s".`, files[0].Path, files[1].Path)
		}
	}
	written := strings.TrimPrefix(n.Schemaname+"."+n.Relname, ".")
	for _, prefix := range []string{"pg_", "pgxc_", "information_schema."} {
		if strings.HasPrefix(written, prefix) && n.Schemaname != "pg_temp" {
			return nil, Attachment{}, unsupported(n.Location, "the system table "+written)
		}
	}
	err := errorAt(n.Location, sqlerr.UndefinedTable, `relation "%s" does not exist`, written)
	if files := b.catalog.Attachments(); len(files) > 0 {
		names := plan.Map(files, func(file Attachment) string { return `"` + file.Name + `"` })
		err = err.WithHint("The files are known as %s.", strings.Join(names, ", "))
	}
	return nil, Attachment{}, err
}
