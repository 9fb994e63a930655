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
		feature{n.WithClause != nil, "WITH"},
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
	into := insertion{binder: b, written: n.Cols}
	if into.fields, err = insertedFields(table, n.Cols); err != nil {
		return nil, err
	}
	input, values, err := into.source(n.SelectStmt.GetSelectStmt())
	if err != nil {
		return nil, err
	}
	p := newProjection(input)
	for _, f := range table.Fields {
		value := null(f.Type)
		if i := slices.Index(into.fields, f); i >= 0 && i < len(values) {
			value = values[i]
		}
		p.add(b.columns, table.Name+"."+f.Name, value)
	}
	if slices.Equal(p.Columns, input.Output()) {
		return &Insert{table, input}, nil
	}
	return &Insert{table, p.Project}, nil
}

// insertion is the part of an INSERT before its rows.
type insertion struct {
	*binder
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
		return oneRow(), nil, nil
	}
	if len(s.ValuesLists) > 0 && len(s.SortClause) == 0 && s.LimitCount == nil && s.LimitOffset == nil && refuseSelectClauses(s) == nil {
		return into.literalRows(s.ValuesLists)
	}
	rows, err := into.query(s, setting{wanted: into.fields})
	if err != nil {
		return nil, nil, err
	}
	values, err := into.assign(rows.operands())
	return rows.root, values, err
}

// literalRows binds plain VALUES, in which each value is converted on its own and may be DEFAULT.
func (into insertion) literalRows(lists []*ast.Node) (plan.Node, []plan.Expr, error) {
	c := (&block{binder: into.binder}).clause("VALUES", scope{})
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
		f := into.fields[i]
		if !o.casts(f.Type.ID, function.Assignment) {
			return nil, errorIn(o.node, sqlerr.DatatypeMismatch, `column "%s" is of type %s but expression is of type %s`, f.Name, f.Type.ID, o.id()).
				WithHint("You will need to rewrite or cast the expression.")
		}
		var err error
		if values[i], err = convert(o, f.Type); err != nil {
			return nil, err
		}
	}
	return values, nil
}
