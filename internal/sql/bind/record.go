package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// maxMembersSize bounds a record's type, since nesting can double it at each level.
const maxMembersSize = 1 << 20

// rowValue binds a row constructor as a record.
func (c *clause) rowValue(node *ast.Node) (plan.Expr, error) {
	operands, err := c.row(node)
	if err != nil {
		return nil, err
	}
	members, err := mapOrFail(operands, settle)
	if err != nil {
		return nil, err
	}
	return recordOf(members, function.AnonymousRecord(plan.Map(members, plan.Expr.Type)))
}

// wholeRowValue binds t.* as a record, which is NULL where an outer join has no row of t.
func (c *clause) wholeRowValue(ref *ast.ColumnRef) (plan.Expr, error) {
	owner, r, err := c.findRelation(ref)
	if err != nil {
		return nil, err
	}
	present := r.presence()
	c.read(owner, present, ref.Location)
	record, err := recordOf(plan.Map(r.fields, func(f field) plan.Expr {
		c.read(owner, f, ref.Location)
		return f.expr
	}), types.RecordOf(typedFields(r.fields)))
	if err != nil || r.marker == nil {
		return record, err
	}
	return &plan.Case{Conditions: []plan.Expr{present.expr}, Results: []plan.Expr{record, null(record.Type())}, T: record.Type()}, nil
}

func recordOf(members []plan.Expr, t types.Type) (plan.Expr, error) {
	switch {
	case len(t.Members) > maxMembersSize:
		return nil, sqlerr.New(sqlerr.StatementTooComplex, "a record has too many fields within it")
	case len(members) == 0:
		return constantOf(types.Value{Type: t}), nil
	}
	return &plan.Call{Name: function.Row, Args: members, T: t}, nil
}

// selectField binds (record).name.
func selectField(record operand, name string) (plan.Expr, error) {
	if record.id() != types.Record {
		return nil, errorIn(record.node, sqlerr.WrongObjectType, "column notation .%s applied to type %s, which is not a composite type", name, record.id())
	}
	fields := record.expr.Type().Members.Fields()
	i := fieldIndex(fields, name)
	switch {
	case i < 0:
		return nil, errorIn(record.node, sqlerr.UndefinedColumn, `could not identify column "%s" in record data type`, name)
	case fieldIndex(fields[i+1:], name) >= 0:
		return nil, errorIn(record.node, sqlerr.AmbiguousColumn, `column reference "%s" is ambiguous`, name)
	}
	return fieldOf(record.expr, i, fields[i].Type), nil
}

func fieldOf(record plan.Expr, i int, t types.Type) plan.Expr {
	return &plan.Call{Name: function.RowField, Args: []plan.Expr{record, constantOf(types.NewInt(types.Int, int64(i+1))), null(t)}, T: t}
}

// isExpansion reports whether an expression is (record).*.
func isExpansion(node *ast.Node) bool {
	path := node.GetAIndirection().GetIndirection()
	return len(path) > 0 && path[len(path)-1].GetAStar() != nil
}

// expand binds (record).* as the record's fields.
func (c *clause) expand(node *ast.Node) (fields []field, err error) {
	n := node.GetAIndirection()
	record, err := c.indirection(n.Arg, slices.Clip(n.Indirection[:len(n.Indirection)-1]))
	switch {
	case err != nil:
		return nil, err
	case record.Type().ID != types.Record:
		return nil, errorIn(node, sqlerr.WrongObjectType, "type %s is not composite", record.Type().ID)
	case record.Type().Members == "":
		return nil, errorIn(node, sqlerr.WrongObjectType, "record type has not been registered")
	}
	for i, f := range record.Type().Members.Fields() {
		fields = append(fields, field{label: label{name: f.Name}, expr: fieldOf(record, i, f.Type)})
	}
	return fields, nil
}

// checkAlike refuses to compare two records, or arrays of them, unless their fields are of the same types.
func checkAlike(left, right types.Type) error {
	l, r := left.Members.Fields(), right.Members.Fields()
	if left.IsMixed() || right.IsMixed() {
		return function.CheckComparable(types.Record.Type())
	}
	for i := range min(len(l), len(r)) {
		if l[i].Type.ID != r[i].Type.ID {
			return sqlerr.New(sqlerr.DatatypeMismatch, "cannot compare dissimilar column types %s and %s at record column %d", l[i].Type, r[i].Type, i+1)
		}
		if err := checkAlike(l[i].Type, r[i].Type); err != nil {
			return err
		}
	}
	if len(l) != len(r) {
		return sqlerr.New(sqlerr.DatatypeMismatch, "cannot compare record types with different numbers of columns")
	}
	return nil
}
