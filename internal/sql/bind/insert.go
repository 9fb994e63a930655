package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

func (b *binder) insert(n *ast.InsertStmt) (Statement, error) {
	err := refuse(nowhere,
		feature{n.OnConflictClause != nil, "ON CONFLICT"},
		feature{n.ReturningClause != nil, "RETURNING"},
		feature{n.Override > ast.OverridingKind_OVERRIDING_NOT_SET, "OVERRIDING"})
	if err != nil {
		return nil, err
	}
	table, _, err := b.findTable(n.Relation)
	if err != nil {
		return nil, err
	}
	if table == nil {
		return nil, unsupported(n.Relation.Location, "INSERT into a file")
	}
	if table.View != nil {
		return nil, unsupported(n.Relation.Location, "INSERT into a view")
	}
	items, where, err := b.declare(n.WithClause, setting{})
	if err != nil {
		return nil, err
	}
	into := insertion{binder: b, where: where, table: table, written: n.Cols}
	if into.fields, err = insertedFields(table, n.Cols); err != nil {
		return nil, err
	}
	input, values, err := into.source(n.SelectStmt.GetSelectStmt())
	if err != nil {
		return nil, err
	}
	p := newProjection(input)
	for _, f := range table.Fields {
		var value plan.Expr
		if i := slices.Index(into.fields, f); i >= 0 && i < len(values) {
			value = values[i]
		} else if value, err = b.defaultOf(table, f); err != nil {
			return nil, err
		}
		p.add(b.columns, table.Name+"."+f.Name, value)
	}
	if slices.Equal(p.Columns, input.Output()) {
		return &Insert{table, items.around(input)}, nil
	}
	return &Insert{table, items.around(p.Project)}, nil
}

// insertion is the part of an INSERT before its rows.
type insertion struct {
	*binder
	where setting
	table *plan.Table
	// written is the list of columns, and fields what it names, or else all of the table's.
	written []*ast.Node
	fields  []types.Field
}

func insertedFields(table *plan.Table, written []*ast.Node) ([]types.Field, error) {
	if len(written) == 0 {
		return table.Fields, nil
	}
	var fields []types.Field
	for _, node := range written {
		column := node.GetResTarget()
		i := fieldIndex(table.Fields, column.Name)
		switch {
		case i < 0:
			return nil, undefinedField(table, column.Name).At(int(column.Location))
		case len(column.Indirection) > 0:
			return nil, unsupported(column.Location, "assignment to a part of a column")
		case slices.Contains(fields, table.Fields[i]):
			return nil, duplicateColumn(column.Name).At(int(column.Location))
		}
		fields = append(fields, table.Fields[i])
	}
	return fields, nil
}

// source returns the rows, and the values over them of as many of the fields as are given.
func (into insertion) source(s *ast.SelectStmt) (plan.Node, []plan.Expr, error) {
	if s == nil {
		return plan.OneRow(), nil, nil
	}
	if len(s.ValuesLists) > 0 && !hasOwnClauses(s) {
		return into.literalRows(s.ValuesLists)
	}
	into.where.wanted = into.fields
	rows, err := into.query(s, into.where)
	if err != nil {
		return nil, nil, err
	}
	values, err := into.assign(rows.operands())
	return rows.root, values, err
}

// literalRows binds plain VALUES, in which each value is converted on its own and may be DEFAULT.
func (into insertion) literalRows(lists []*ast.Node) (plan.Node, []plan.Expr, error) {
	c := (&block{binder: into.binder, setting: into.where}).clause("VALUES", scope{})
	rows, err := c.valueRows(lists, func(node *ast.Node) (operand, error) {
		if node.GetSetToDefault() != nil {
			return operand{null(types.Unknown.Type()), node}, nil
		}
		return c.expr(node)
	})
	if err != nil {
		return nil, nil, err
	}
	exprs, err := mapOrFail(rows, into.assign)
	if err != nil {
		return nil, nil, err
	}
	columns := plan.Map(into.fields[:len(rows[0])], func(f types.Field) plan.Column { return c.columns.New("*VALUES*."+f.Name, f.Type) })
	return c.values(columns, exprs), plan.Exprs(columns), nil
}

// assign converts a row to the types of its fields.
func (into insertion) assign(row []operand) ([]plan.Expr, error) {
	switch {
	case len(row) > len(into.fields):
		return nil, errorIn(row[len(into.fields)].node, sqlerr.SyntaxError, "INSERT has more expressions than target columns")
	case len(row) < len(into.written):
		return nil, errorIn(into.written[len(row)], sqlerr.SyntaxError, "INSERT has more target columns than expressions")
	}
	values := make([]plan.Expr, len(row))
	for i, o := range row {
		var err error
		if o.node.GetSetToDefault() != nil {
			values[i], err = into.defaultOf(into.table, into.fields[i])
		} else {
			values[i], err = assigned(o, into.fields[i], "expression")
		}
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// assigned converts a value, which errors call what, to the type of its field.
func assigned(o operand, f types.Field, what string) (plan.Expr, error) {
	if !o.casts(f.Type.ID, function.Assignment) {
		return nil, errorIn(o.node, sqlerr.DatatypeMismatch, `column "%s" is of type %s but %s is of type %s`, f.Name, f.Type.ID, what, o.id()).
			WithHint("You will need to rewrite or cast the expression.")
	}
	return convert(o, f.Type)
}

// defaultOf binds the value of a field for which an INSERT gives none.
func (b *binder) defaultOf(table *plan.Table, f types.Field) (plan.Expr, error) {
	if len(table.Defaults) == 0 {
		return null(f.Type), nil
	}
	stored := table.Defaults[fieldIndex(table.Fields, f.Name)]
	if stored == nil {
		return null(f.Type), nil
	}
	node, err := decodeSyntax(stored)
	if err != nil {
		return nil, err
	}
	return b.defaultValue(node, f)
}

func (b *binder) defaultValue(node *ast.Node, f types.Field) (plan.Expr, error) {
	o, err := (&block{binder: b}).clause("DEFAULT expressions", scope{}).expr(node)
	if err != nil {
		return nil, err
	}
	return assigned(o, f, "default expression")
}
