package bind

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sql/parse"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// maxFields is PostgreSQL's limit on the columns of a table.
const maxFields = 1600

func (b *binder) createTable(n *ast.CreateStmt, distribution parse.Distribution) (Statement, error) {
	err := refuse(nowhere,
		feature{n.Partbound != nil, "PARTITION OF"},
		feature{len(n.InhRelations) > 0, "INHERITS"},
		feature{n.Partspec != nil, "PARTITION BY"},
		feature{n.OfTypename != nil, "CREATE TABLE ... OF"})
	if err != nil {
		return nil, err
	}
	table, err := newTable(&ast.IntoClause{
		Rel: n.Relation, Options: n.Options, OnCommit: n.Oncommit, TableSpaceName: n.Tablespacename, AccessMethod: n.AccessMethod,
	})
	if err != nil {
		return nil, err
	}
	if err := b.addElements(&table, n.TableElts); err != nil {
		return nil, err
	}
	labels := plan.Map(table.Fields, func(f types.Field) label { return label{name: f.Name} })
	if err := finishTable(&table, labels, distribution); err != nil {
		return nil, err
	}
	return &CreateTable{Table: table, IfNotExists: n.IfNotExists}, nil
}

func (b *binder) createTableAs(n *ast.CreateTableAsStmt, distribution parse.Distribution) (Statement, error) {
	if n.Objtype != ast.ObjectType_OBJECT_TABLE {
		return nil, sqlerr.Unsupported("CREATE MATERIALIZED VIEW")
	}
	if n.Query.GetSelectStmt() == nil {
		return nil, refuseNode(n.Query)
	}
	table, err := newTable(n.Into)
	if err != nil {
		return nil, err
	}
	rows, err := b.query(n.Query.GetSelectStmt(), setting{})
	if err != nil {
		return nil, err
	}
	fields := rows.fields()
	if len(n.Into.ColNames) > len(fields) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "too many column names were specified")
	}
	for i, name := range words(n.Into.ColNames) {
		fields[i].label = label{name: name}
	}
	table.Fields = typedFields(fields)
	if err := finishTable(&table, plan.Map(fields, field.labelled), distribution); err != nil {
		return nil, err
	}
	create := &CreateTable{Table: table, IfNotExists: n.IfNotExists}
	if !n.Into.SkipData {
		create.Source = rows.root
	}
	return create, nil
}

// newTable checks what CREATE VIEW and both forms of CREATE TABLE have, and returns a table with no fields.
// UNLOGGED only waives a guarantee, and so needs nothing.
func newTable(n *ast.IntoClause) (plan.Table, error) {
	name := n.Rel
	schema, known := schemas[name.Schemaname]
	table := plan.Table{Name: name.Relname, Temporary: name.Relpersistence == "t" || schema == Temporary}
	switch {
	case !known:
		return table, undefinedSchema(name.Schemaname).At(int(name.Location))
	case table.Temporary && schema == Public:
		return table, temporaryInPublic(name.Location)
	case !table.Temporary && n.OnCommit > ast.OnCommitAction_ONCOMMIT_NOOP:
		return table, sqlerr.New(sqlerr.InvalidTableDefinition, "ON COMMIT can only be used on temporary tables")
	}
	for _, node := range n.Options {
		option := node.GetDefElem()
		if option.Defnamespace != "" || option.Defname != "orientation" && option.Defname != "compression" {
			return table, unsupported(option.Location, `the table option "`+option.Defname+`"`)
		}
	}
	return table, refuse(nowhere,
		feature{name.Catalogname != "", "a name qualified by a database"},
		feature{n.OnCommit > ast.OnCommitAction_ONCOMMIT_PRESERVE_ROWS, "ON COMMIT " + enumWords(n.OnCommit, "ONCOMMIT_")},
		feature{n.TableSpaceName != "", "TABLESPACE"},
		feature{n.AccessMethod != "", "CREATE TABLE ... USING"})
}

// finishTable checks a table's fields, which have the given labels, and sets its layout.
func finishTable(table *plan.Table, labels []label, distribution parse.Distribution) error {
	if len(table.Fields) > maxFields {
		return sqlerr.New(sqlerr.TooManyColumns, "tables can have at most %d columns", maxFields)
	}
	for i, f := range table.Fields {
		if fieldIndex(table.Fields, f.Name) < i {
			return duplicateColumn(f.Name)
		}
		if table.View == nil && f.Type.ID.Element() == types.Record {
			return sqlerr.Unsupported("a record as a column of a table")
		}
	}
	for _, key := range table.Keys {
		if err := checkKeyFields(table, key); err != nil {
			return err
		}
	}
	table.Layout = distribution.Layout
	if !distribution.Given && len(table.Keys) > 0 && table.Keys[0].Primary {
		table.Layout, table.HashFields = plan.ByHash, table.Keys[0].Fields
	}
	for _, key := range distribution.Columns {
		matches := named(labels, key.Text)
		if len(matches) != 1 {
			return errorAt(key.Location, sqlerr.UndefinedColumn, `column "%s" named in the distribution key does not exist`, key.Text)
		}
		i := slices.Index(labels, matches[0])
		if slices.Contains(table.HashFields, i) {
			return errorAt(key.Location, sqlerr.DuplicateColumn, `column "%s" appears twice in the distribution key`, key.Text)
		}
		table.HashFields = append(table.HashFields, i)
	}
	return nil
}

// checkKeyFields refuses a unique key that would tell equal arrays apart by their bytes.
func checkKeyFields(table *plan.Table, key plan.UniqueKey) error {
	for _, field := range key.Fields {
		if field >= 0 && table.Fields[field].Type.NeedsKey() {
			return sqlerr.Unsupported("a unique key on a column of type " + table.Fields[field].Type.ID.String())
		}
	}
	return nil
}

func fieldIndex(fields []types.Field, name string) int {
	return slices.IndexFunc(fields, func(f types.Field) bool { return f.Name == name })
}

func undefinedField(table *plan.Table, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, table.Name)
}

func duplicateColumn(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, name)
}

func temporaryInPublic(at int32) *sqlerr.Error {
	return errorAt(at, sqlerr.InvalidTableDefinition, "cannot create temporary relation in non-temporary schema")
}

func undefinedSchema(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidSchemaName, `schema "%s" does not exist`, name)
}

var droppedKinds = map[ast.ObjectType]Kind{
	ast.ObjectType_OBJECT_TABLE: TableKind, ast.ObjectType_OBJECT_VIEW: ViewKind, ast.ObjectType_OBJECT_INDEX: IndexKind,
}

func drop(n *ast.DropStmt) (Statement, error) {
	kind, known := droppedKinds[n.RemoveType]
	if !known {
		return nil, sqlerr.Unsupported("DROP " + enumWords(n.RemoveType, "OBJECT_"))
	}
	drop := &Drop{Kind: kind, IfExists: n.MissingOk, Cascade: n.Behavior == ast.DropBehavior_DROP_CASCADE}
	for _, object := range n.Objects {
		path := words(object.GetList().Items)
		if len(path) > 2 {
			return nil, sqlerr.Unsupported("a name qualified by a database")
		}
		last := len(path) - 1
		if schema, known := schemas[strings.Join(path[:last], "")]; known {
			drop.Names = append(drop.Names, TableName{schema, path[last]})
		} else if !n.MissingOk {
			return nil, undefinedSchema(path[0])
		}
	}
	return drop, nil
}
