package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// tableBuilder reads the list of columns and constraints in CREATE TABLE.
type tableBuilder struct {
	*binder
	*plan.Table
	// written are the keys, which may name columns that come after them.
	written []writtenKey
}

type writtenKey struct {
	*ast.Constraint
	columns []string
}

func (b *binder) addElements(table *plan.Table, elements []*ast.Node) error {
	t := &tableBuilder{binder: b, Table: table}
	for _, element := range elements {
		var err error
		switch n := element.Node.(type) {
		case *ast.Node_ColumnDef:
			err = t.addColumn(n.ColumnDef)
		case *ast.Node_Constraint:
			err = t.noteKey(n.Constraint, words(n.Constraint.Keys))
		case *ast.Node_TableLikeClause:
			err = t.addLike(n.TableLikeClause)
		default:
			err = refuseNode(element)
		}
		if err != nil {
			return err
		}
	}
	for _, written := range t.written {
		key, err := t.resolve(written)
		if err == nil {
			err = t.addKey(key, written.Location)
		}
		if err != nil {
			return err
		}
	}
	slices.Sort(t.NotNull)
	t.NotNull = slices.Compact(t.NotNull)
	return nil
}

func (t *tableBuilder) addColumn(n *ast.ColumnDef) error {
	err := refuse(n.Location,
		feature{n.Compression != "", "COMPRESSION of a column"},
		feature{n.StorageName != "", "STORAGE of a column"},
		feature{n.CollClause != nil, "COLLATE"},
		feature{len(n.Fdwoptions) > 0, "OPTIONS of a column"})
	if err != nil {
		return err
	}
	f := types.Field{Name: n.Colname}
	if f.Type, err = typeOf(n.TypeName); err != nil {
		return err
	}
	field := len(t.Fields)
	t.Fields = append(t.Fields, f)
	seen := map[ast.ConstrType]bool{}
	for _, node := range n.Constraints {
		constraint := node.GetConstraint()
		switch constraint.Contype {
		case ast.ConstrType_CONSTR_NULL, ast.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE, ast.ConstrType_CONSTR_ATTR_IMMEDIATE:
		case ast.ConstrType_CONSTR_NOTNULL:
			t.NotNull = append(t.NotNull, field)
		case ast.ConstrType_CONSTR_DEFAULT:
			if seen[constraint.Contype] {
				return errorIn(node, sqlerr.SyntaxError, `multiple default values specified for column "%s" of table "%s"`, f.Name, t.Name)
			}
			err = t.addDefault(field, constraint.RawExpr)
		default:
			err = t.noteKey(constraint, []string{f.Name})
		}
		if err != nil {
			return err
		}
		if seen[constraint.Contype] = true; seen[ast.ConstrType_CONSTR_NULL] && seen[ast.ConstrType_CONSTR_NOTNULL] {
			return errorIn(node, sqlerr.SyntaxError, `conflicting NULL/NOT NULL declarations for column "%s" of table "%s"`, f.Name, t.Name)
		}
	}
	return nil
}

func (t *tableBuilder) addDefault(field int, value *ast.Node) error {
	if value.GetAConst().GetIsnull() {
		return nil
	}
	err := refuseSubqueries(value, "DEFAULT expression")
	walkSyntax(value.ProtoReflect(), 0, func(m proto.Message, _ int) {
		if column, ok := m.(*ast.ColumnRef); ok && err == nil {
			err = errorAt(column.Location, sqlerr.FeatureNotSupported, "cannot use column reference in DEFAULT expression")
		}
	})
	if err != nil {
		return err
	}
	if _, err := t.defaultValue(value, t.Fields[field]); err != nil {
		return err
	}
	stored, err := encodeSyntax(value)
	t.setDefault(field, stored)
	return err
}

func (t *tableBuilder) setDefault(field int, value plan.Syntax) {
	if t.Defaults == nil {
		t.Defaults = map[int]plan.Syntax{}
	}
	t.Defaults[field] = value
}

// noteKey takes a PRIMARY KEY or a UNIQUE, and refuses any other constraint.
func (t *tableBuilder) noteKey(n *ast.Constraint, columns []string) error {
	name := strings.TrimPrefix(enumWords(n.Contype, "CONSTR_"), "ATTR ")
	switch n.Contype {
	case ast.ConstrType_CONSTR_PRIMARY, ast.ConstrType_CONSTR_UNIQUE:
		t.written = append(t.written, writtenKey{n, columns})
		return refuse(n.Location,
			feature{n.Deferrable || n.Initdeferred, "DEFERRABLE"},
			feature{n.WithoutOverlaps, "WITHOUT OVERLAPS"},
			feature{n.Indexname != "", "USING INDEX"},
			feature{n.Indexspace != "", "TABLESPACE"},
			feature{len(n.Options) > 0, "a storage option of a key"})
	case ast.ConstrType_CONSTR_FOREIGN:
		name += " KEY"
	case ast.ConstrType_CONSTR_NOTNULL:
		name = "NOT NULL as a table constraint"
	}
	return unsupported(n.Location, name)
}

func (t *tableBuilder) resolve(n writtenKey) (plan.UniqueKey, error) {
	key := plan.UniqueKey{Name: n.Conname, Primary: n.Contype == ast.ConstrType_CONSTR_PRIMARY, NullsNotDistinct: n.NullsNotDistinct}
	for _, name := range slices.Concat(n.columns, words(n.Including)) {
		if fieldIndex(t.Fields, name) < 0 {
			return key, errorAt(n.Location, sqlerr.UndefinedColumn, `column "%s" named in key does not exist`, name)
		}
	}
	kind := "unique"
	if key.Primary {
		kind = "primary key"
	}
	for i, name := range n.columns {
		if slices.Contains(n.columns[:i], name) {
			return key, errorAt(n.Location, sqlerr.DuplicateColumn, `column "%s" appears twice in %s constraint`, name, kind)
		}
		key.Fields = append(key.Fields, fieldIndex(t.Fields, name))
	}
	return key, nil
}

// addKey keeps the primary key first, and makes one key of two that say the same.
func (t *tableBuilder) addKey(key plan.UniqueKey, at int32) error {
	same := slices.IndexFunc(t.Keys, func(other plan.UniqueKey) bool {
		return slices.Equal(other.Fields, key.Fields) && other.NullsNotDistinct == key.NullsNotDistinct
	})
	switch {
	case key.Primary && len(t.Keys) > 0 && t.Keys[0].Primary:
		return errorAt(at, sqlerr.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, t.Name)
	case key.Primary:
		if same >= 0 {
			key.Name = cmp.Or(key.Name, t.Keys[same].Name)
			t.Keys = slices.Delete(t.Keys, same, same+1)
		}
		t.Keys, t.NotNull = slices.Insert(t.Keys, 0, key), append(t.NotNull, key.Fields...)
	case same >= 0:
		t.Keys[same].Name = cmp.Or(t.Keys[same].Name, key.Name)
	default:
		t.Keys = append(t.Keys, key)
	}
	return nil
}

// The bits of a LIKE clause's options. The others copy what no table has.
const (
	likeDefaults = 1 << 3
	likeIndexes  = 1 << 6
)

// addLike copies the columns of a table, a view or an attached file.
func (t *tableBuilder) addLike(n *ast.TableLikeClause) error {
	model, file, err := t.findTable(n.Relation)
	if err != nil {
		return err
	}
	if model == nil {
		files, err := t.catalog.Files(t.ctx, file.Format, file.Path, nil)
		if err != nil {
			return err
		}
		model = &plan.Table{Fields: files.Fields}
	}
	first := len(t.Fields)
	moved := func(field int) int { return first + field }
	t.Fields, t.NotNull = append(t.Fields, model.Fields...), append(t.NotNull, plan.Map(model.NotNull, moved)...)
	if n.Options&likeDefaults != 0 {
		for field, value := range model.Defaults {
			t.setDefault(moved(field), value)
		}
	}
	if n.Options&likeIndexes != 0 {
		for _, key := range model.Keys {
			key.Name, key.Fields = "", plan.Map(key.Fields, moved)
			if err := t.addKey(key, nowhere); err != nil {
				return err
			}
		}
	}
	return nil
}
