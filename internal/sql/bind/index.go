package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
)

var indexMethods = strings.Fields("btree hash gist spgist gin brin")

// createIndex checks an index's columns and expressions, although only a unique one has any effect.
func (b *binder) createIndex(n *ast.IndexStmt) (Statement, error) {
	table, _, err := b.findTable(n.Relation)
	switch {
	case err != nil:
		return nil, err
	case table == nil:
		return nil, unsupported(n.Relation.Location, "an index on a file")
	case table.View != nil:
		return nil, sqlerr.New(sqlerr.WrongObjectType, `cannot create index on relation "%s"`, table.Name).
			WithDetail("This operation is not supported for views.")
	case !slices.Contains(indexMethods, n.AccessMethod):
		return nil, sqlerr.New(sqlerr.UndefinedObject, `access method "%s" does not exist`, n.AccessMethod)
	}
	elements := plan.Map(n.IndexParams, (*ast.Node).GetIndexElem)
	create := &CreateIndex{Table: table, Name: n.Idxname, IfNotExists: n.IfNotExists}
	for _, element := range slices.Concat(elements, plan.Map(n.IndexIncludingParams, (*ast.Node).GetIndexElem)) {
		if element.Expr == nil && fieldIndex(table.Fields, element.Name) < 0 {
			return nil, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, element.Name)
		}
		create.Columns = append(create.Columns, cmp.Or(element.Name, builtinName(element.Expr.GetFuncCall().GetFuncname()), "expr"))
	}
	if err := b.checkIndexExpressions(n, elements); err != nil || !n.Unique {
		return create, err
	}
	create.Key = &plan.UniqueKey{
		Fields:           plan.Map(elements, func(element *ast.IndexElem) int { return fieldIndex(table.Fields, element.Name) }),
		NullsNotDistinct: n.NullsNotDistinct,
		Droppable:        true,
	}
	if err := checkKeyFields(table, *create.Key); err != nil {
		return nil, err
	}
	return create, refuse(nowhere,
		feature{slices.Contains(create.Key.Fields, -1), "a unique index on an expression"},
		feature{n.WhereClause != nil, "a unique index with WHERE"},
		feature{n.AccessMethod != "btree", "a unique index USING " + n.AccessMethod},
		feature{slices.ContainsFunc(elements, func(element *ast.IndexElem) bool { return len(element.Collation)+len(element.Opclass) > 0 }),
			"a unique index with a collation or an operator class"})
}

func (b *binder) checkIndexExpressions(n *ast.IndexStmt, elements []*ast.IndexElem) error {
	within := &block{binder: b}
	rows, err := within.table(n.Relation)
	if err != nil {
		return err
	}
	for _, element := range elements {
		if element.Expr == nil {
			continue
		}
		if err := refuseSubqueries(element.Expr, "index expression"); err != nil {
			return err
		}
		if _, err := within.clause("index expressions", rows.scope).expr(element.Expr); err != nil {
			return err
		}
	}
	if n.WhereClause == nil {
		return nil
	}
	if err := refuseSubqueries(n.WhereClause, "index predicate"); err != nil {
		return err
	}
	_, err = within.clause("index predicates", rows.scope).conjuncts(n.WhereClause, "WHERE")
	return err
}
