package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// recordValue is a row as a value.
type recordValue struct {
	members []operand
	// present is true, or NULL if the record as a whole is.
	present plan.Expr
}

// isRecord reports whether an expression is a row constructor or a whole-row reference.
func (c *clause) isRecord(node *ast.Node) bool {
	return node.GetRowExpr() != nil || c.wholeRow(node) != nil
}

// record binds a whole-row reference, or any other expression as row does.
func (c *clause) record(node *ast.Node) (r recordValue, err error) {
	row := c.wholeRow(node)
	if row == nil {
		r.present = constantOf(types.NewBool(true))
		r.members, err = c.row(node)
		return r, err
	}
	if r.present, err = c.bareExpr(presenceOf(row)); err == nil {
		r.members, err = c.starOperands(row)
	}
	return r, err
}

// ifPresent returns e, or NULL where the record is.
func (r recordValue) ifPresent(e plan.Expr) plan.Expr {
	if !readsColumn(r.present) {
		return e
	}
	return &plan.Case{Conditions: []plan.Expr{r.present}, Results: []plan.Expr{e, null(e.Type())}, T: e.Type()}
}

// compareRecords tests two records for equality. Unlike in a comparison of two constructors, NULL members are equal.
func (c *clause) compareRecords(op types.Comparison, n *ast.A_Expr) (plan.Expr, error) {
	sides, err := mapOrFail([]*ast.Node{n.Lexpr, n.Rexpr}, c.record)
	if err != nil {
		return nil, err
	}
	left, right := sides[0], sides[1]
	switch {
	case plan.IsInequality(op):
		return nil, unsupported(n.Location, "comparing whole rows with "+op.String())
	case len(left.members) != len(right.members):
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "cannot compare record types with different numbers of columns")
	}
	var tests []plan.Expr
	for i, l := range left.members {
		r := right.members[i]
		if l.id() != r.id() {
			return nil, sqlerr.New(sqlerr.DatatypeMismatch, "cannot compare dissimilar column types %s and %s at record column %d", l.id(), r.id(), i+1)
		}
		same, err := compare(types.NotDistinct, l, r, n.Location)
		if err != nil {
			return nil, err
		}
		tests = append(tests, same)
	}
	if op.IsNullSafe() {
		tests = append(tests, &plan.Compare{Op: types.NotDistinct, Left: left.present, Right: right.present})
		return negateIf(op == types.Distinct, allOf(tests)), nil
	}
	return left.ifPresent(right.ifPresent(negateIf(op == types.NotEqual, allOf(tests)))), nil
}

// castOrRecordText binds a cast, which may be that of a record to a text type.
func (c *clause) castOrRecordText(n *ast.TypeCast) (plan.Expr, error) {
	if !c.isRecord(n.Arg) {
		return c.typeCast(n)
	}
	to, err := typeOf(n.TypeName)
	if err != nil {
		return nil, err
	}
	if !to.ID.IsText() {
		return nil, errorAt(n.Location, sqlerr.CannotCoerce, "cannot cast type record to %s", to.ID)
	}
	text, err := c.recordText(n.Arg)
	if err != nil {
		return nil, err
	}
	return cast(operand{text, n.Arg}, to, true)
}

// recordText binds a record as its text, such as (1,"a b",).
func (c *clause) recordText(node *ast.Node) (plan.Expr, error) {
	r, err := c.record(node)
	if err != nil {
		return nil, err
	}
	if len(r.members) == 0 {
		return r.ifPresent(constantOf(types.NewText("()"))), nil
	}
	members, err := mapOrFail(r.members, settle)
	return r.ifPresent(&plan.Call{Name: function.RecordText, Args: members, T: types.Text.Type()}), err
}

// recordTarget binds a record in the select list of a statement's result, where its text is all that is needed.
func (c *clause) recordTarget(node *ast.Node) (*target, error) {
	text, err := c.recordText(node)
	if err != nil {
		return nil, err
	}
	name, _ := c.labelOf(node)
	return &target{label: name, operand: operand{text, node}, clause: c}, nil
}

// showsRecord reports whether recordTarget made t. A text is not ordered as a record is, so nothing may compare it.
func (t *target) showsRecord() bool {
	ref := t.node.GetColumnRef()
	return (ref == nil || !isStar(ref)) && t.clause.isRecord(t.node)
}
