package bind

import (
	"strconv"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// valuesSource binds VALUES as a query, in which each column takes the type that its values have in common.
func (b *block) valuesSource(lists []*ast.Node) (source, error) {
	c := b.clause("VALUES", scope{})
	rows, err := c.valueRows(lists, c.expr)
	if err != nil {
		return source{}, err
	}
	exprs := plan.Map(rows, func(row []operand) []plan.Expr { return make([]plan.Expr, len(row)) })
	fields := make([]types.Field, len(rows[0]))
	for i := range fields {
		column, t, err := unify("VALUES", plan.Map(rows, func(row []operand) operand { return row[i] }))
		if err != nil {
			return source{}, err
		}
		for r, e := range column {
			exprs[r][i] = e
		}
		fields[i] = types.Field{Name: "column" + strconv.Itoa(i+1), Type: t}
	}
	r := &relation{label: label{name: "*VALUES*"}}
	columns, err := b.leaf(r, fields, nil)
	if err != nil {
		return source{}, err
	}
	if b.alias != nil {
		for i := range columns {
			columns[i].Name = b.columnName(i, fields[i].Name)
			r.fields[i].expr = columns[i]
		}
	}
	return r.source(c.values(columns, exprs)), nil
}

// valueRows binds the rows of VALUES, which must be of one length.
func (c *clause) valueRows(lists []*ast.Node, bindValue func(*ast.Node) (operand, error)) ([][]operand, error) {
	width := len(lists[0].GetList().Items)
	if width > maxTargets {
		return nil, tooManyTargets()
	}
	return mapOrFail(lists, func(list *ast.Node) ([]operand, error) {
		items := list.GetList().Items
		if len(items) != width {
			return nil, errorIn(items[0], sqlerr.SyntaxError, "VALUES lists must all be the same length")
		}
		if err := c.ctx.Err(); err != nil {
			return nil, err
		}
		return mapOrFail(items, bindValue)
	})
}

// values returns the node that outputs rows bound in c.
//
// A plan.Values reads no column. So if some value does, from a subquery or an outer query, the rows are
// numbered, and a projection puts that value in its place.
func (c *clause) values(columns []plan.Column, rows [][]plan.Expr) plan.Node {
	if len(c.steps) == 0 && c.outerUses == 0 {
		return &plan.Values{Columns: columns, Rows: rows}
	}
	number := c.columns.New("row", types.Int.Type())
	literal := &plan.Values{Rows: rows}
	project := &plan.Project{Columns: columns}
	for i, column := range columns {
		choice := &plan.Case{T: column.T}
		for r, row := range rows {
			if readsColumn(row[i]) {
				isRow := &plan.Compare{Op: types.Equal, Left: number, Right: constantOf(types.NewInt(types.Int, int64(r)))}
				choice.Conditions, choice.Results = append(choice.Conditions, isRow), append(choice.Results, row[i])
				row[i] = null(column.T)
			}
		}
		var value plan.Expr = column
		if len(choice.Conditions) > 0 {
			column = c.columns.New(column.Name, column.T)
			choice.Results = append(choice.Results, column)
			value = choice
		}
		literal.Columns, project.Values = append(literal.Columns, column), append(project.Values, value)
	}
	literal.Columns = append(literal.Columns, number)
	for r := range rows {
		rows[r] = append(rows[r], constantOf(types.NewInt(types.Int, int64(r))))
	}
	project.Input = applySteps(literal, c.steps)
	return project
}

func readsColumn(e plan.Expr) bool { return !plan.Reads(e).IsEmpty() }
