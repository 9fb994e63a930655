package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// There is no record type. A whole-row reference, t or t.*, is taken apart by the construct around it.

// presenceName names a relation's presence as if it were a column. No statement can hold a NUL.
const presenceName = "\x00"

// presence is true where the relation has a row, and NULL where an outer join stands NULLs in for one.
func (r *relation) presence() field {
	f := field{label{name: presenceName}, r.marker, r.name + ".*"}
	if f.expr == nil {
		f.expr = constantOf(types.NewBool(true))
	}
	return f
}

// markRows gives a side that an outer join pads a marker, if the query may refer to whole rows of it.
func (b *block) markRows(side *source) {
	if b.rowNames == nil {
		b.rowNames = map[string]bool{}
		addRowNames(b.tree, b.rowNames)
	}
	for _, r := range side.scope.relations {
		for name := range b.rowNames {
			if r.marker == nil && (r.name == name || r.resembles(name)) {
				marker := b.columns.New(r.name+".*", types.Bool.Type())
				side.node = step{column: marker, operands: []plan.Expr{r.presence().expr}}.apply(side.node)
				r.marker = marker
			}
		}
	}
}

// addRowNames adds each t that a tree has as a bare name or as t.*, unless that is an item of a select list.
func addRowNames(tree protoreflect.ProtoMessage, names map[string]bool) {
	switch n := tree.(type) {
	case *ast.ResTarget:
		if n.Val.GetColumnRef() != nil {
			return
		}
	case *ast.ColumnRef:
		if path := words(n.Fields); len(path) == 1 || isStar(n) {
			names[path[max(len(path)-2, 0)]] = true
		}
		return
	}
	for _, child := range children(tree) {
		addRowNames(child, names)
	}
}

// wholeRow returns an expression as t.* if it is a whole-row reference, and otherwise nil.
func (c *clause) wholeRow(node *ast.Node) *ast.ColumnRef {
	ref := node.GetColumnRef()
	if ref != nil && isStar(ref) && len(ref.Fields) > 1 {
		return ref
	}
	if name, bare := bareName(node); bare && c.namesRow(name) {
		return &ast.ColumnRef{Fields: []*ast.Node{ref.Fields[0], {Node: &ast.Node_AStar{AStar: &ast.A_Star{}}}}, Location: ref.Location}
	}
	return nil
}

// namesRow reports whether a bare name means a relation, as it does only if no query has such a column in scope.
func (c *clause) namesRow(name string) bool {
	isRelation := false
	for owner := c; owner != nil; owner = owner.outer {
		if named(owner.scope.fields, name) != nil {
			return false
		}
		isRelation = isRelation || named(owner.scope.relations, name) != nil
	}
	return isRelation
}

// member returns a whole-row reference with its star replaced.
func member(row *ast.ColumnRef, name *ast.Node) *ast.Node {
	ref := &ast.ColumnRef{Fields: append(slices.Clone(row.Fields[:len(row.Fields)-1]), name), Location: row.Location}
	return &ast.Node{Node: &ast.Node_ColumnRef{ColumnRef: ref}}
}

func presenceOf(row *ast.ColumnRef) *ast.Node {
	return member(row, &ast.Node{Node: &ast.Node_String_{String_: &ast.String{Sval: presenceName}}})
}

// withoutSelection returns t.x for (t).x and t.* for (t).*, and any other expression as it is.
func (c *clause) withoutSelection(node *ast.Node) *ast.Node {
	n := node.GetAIndirection()
	if row := c.wholeRow(n.GetArg()); row != nil && len(n.Indirection) == 1 && n.Indirection[0].GetAIndices() == nil {
		return member(row, n.Indirection[0])
	}
	return node
}

// countingPresence returns count(t) as the count of t's presence, and any other call as it is.
func (c *clause) countingPresence(n *ast.FuncCall) *ast.FuncCall {
	if len(n.Args) != 1 || n.AggDistinct || builtinName(n.Funcname) != "count" {
		return n
	}
	if row := c.wholeRow(n.Args[0]); row != nil {
		n = proto.CloneOf(n)
		n.Args[0] = presenceOf(row)
	}
	return n
}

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

// castOrRecordText binds a cast. That of a record to a text type writes it as (1,"a b",).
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
	r, err := c.record(n.Arg)
	if err != nil {
		return nil, err
	}
	members, err := mapOrFail(r.members, settle)
	if err != nil {
		return nil, err
	}
	text := &plan.Call{Name: function.RecordText, Args: members, T: types.Text.Type()}
	if len(members) == 0 {
		return cast(operand{expr: r.ifPresent(constantOf(types.NewText("()")))}, to, true)
	}
	return cast(operand{expr: r.ifPresent(text)}, to, true)
}
