package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// A whole-row reference, t or t.*, is a record. None is built for (t).x or count(t).

// presenceName names a relation's presence as if it were a column. No statement can hold a NUL.
const presenceName = "\x00"

// presence is true where the relation has a row, and NULL where an outer join stands NULLs in for one.
func (r *relation) presence() field {
	f := field{label: label{name: presenceName}, expr: r.marker, origin: r.name + ".*"}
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

// addRowNames adds each t that a tree has as a bare name, or as t.* other than in a select list.
func addRowNames(tree protoreflect.ProtoMessage, names map[string]bool) {
	switch n := tree.(type) {
	case *ast.ResTarget:
		if ref := n.Val.GetColumnRef(); ref != nil && isStar(ref) {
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
