package bind

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
)

// words returns a list of names, such as the parts of a qualified one.
func words(nodes []*ast.Node) []string {
	return plan.Map(nodes, func(n *ast.Node) string { return n.GetString_().GetSval() })
}

// builtinName returns the name of a function, an operator or a type, all of which are in pg_catalog.
func builtinName(nodes []*ast.Node) string {
	return strings.TrimPrefix(strings.Join(words(nodes), "."), "pg_catalog.")
}

// content returns the one message that a node holds. It uses reflection, and is for errors only.
func content(node *ast.Node) protoreflect.Message {
	wrapper := node.ProtoReflect()
	return wrapper.Get(wrapper.WhichOneof(wrapper.Descriptor().Oneofs().Get(0))).Message()
}

// children returns the messages directly beneath one.
func children(tree protoreflect.ProtoMessage) []protoreflect.ProtoMessage {
	var all []protoreflect.ProtoMessage
	tree.ProtoReflect().Range(func(f protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		switch {
		case f.Message() == nil:
		case f.IsList():
			for i := range v.List().Len() {
				all = append(all, v.List().Get(i).Message().Interface())
			}
		default:
			all = append(all, v.Message().Interface())
		}
		return true
	})
	return all
}

// location returns the offset of an expression's leftmost token, or -1.
func location(node *ast.Node) int {
	if node.GetNode() == nil {
		return -1
	}
	own := -1
	if located, ok := content(node).Interface().(interface{ GetLocation() int32 }); ok {
		own = int(located.GetLocation())
	}
	var first *ast.Node
	switch n := node.Node.(type) {
	case *ast.Node_AExpr:
		first = n.AExpr.Lexpr
	case *ast.Node_BoolExpr:
		first = n.BoolExpr.Args[0]
	case *ast.Node_NullTest:
		first = n.NullTest.Arg
	case *ast.Node_BooleanTest:
		first = n.BooleanTest.Arg
	case *ast.Node_SubLink:
		first = n.SubLink.Testexpr
	case *ast.Node_TypeCast:
		first = n.TypeCast.Arg
	case *ast.Node_CollateClause:
		first = n.CollateClause.Arg
	case *ast.Node_AIndirection:
		first = n.AIndirection.Arg
	}
	if left := location(first); left >= 0 && (own < 0 || left < own) {
		return left
	}
	return own
}

// sameTree reports whether two expressions are written alike, wherever they stand.
func sameTree(a, b *ast.Node) bool { return spellingOf(a) == spellingOf(b) }

// spelling is equal for the trees that are written alike, wherever they stand.
type spelling string

func spellingOf(tree protoreflect.ProtoMessage) spelling {
	return spelling(appendSpelling(nil, tree.ProtoReflect()))
}

func appendSpelling(out []byte, m protoreflect.Message) []byte {
	var fields []protoreflect.FieldDescriptor
	m.Range(func(f protoreflect.FieldDescriptor, _ protoreflect.Value) bool {
		name := string(f.Name())
		if !strings.HasSuffix(name, "location") && !strings.HasSuffix(name, "list_start") && !strings.HasSuffix(name, "list_end") {
			fields = append(fields, f)
		}
		return true
	})
	slices.SortFunc(fields, func(a, b protoreflect.FieldDescriptor) int { return a.Index() - b.Index() })
	out = append(out, '(')
	for _, f := range fields {
		out = strconv.AppendInt(out, int64(f.Index()), 10)
		switch value := m.Get(f); {
		case f.Message() == nil:
			out = strconv.AppendQuote(out, value.String())
		case f.IsList():
			for i := range value.List().Len() {
				out = appendSpelling(out, value.List().Get(i).Message())
			}
		default:
			out = appendSpelling(out, value.Message())
		}
	}
	return append(out, ')')
}

// nowhere is the location of an error that has none.
const nowhere = -1

// errorAt returns an error at a location that the tree records.
func errorAt(at int32, code sqlerr.Code, format string, args ...any) *sqlerr.Error {
	return sqlerr.New(code, format, args...).At(int(at))
}

// errorIn returns an error at the start of an expression.
func errorIn(node *ast.Node, code sqlerr.Code, format string, args ...any) *sqlerr.Error {
	return sqlerr.New(code, format, args...).At(location(node))
}

// placeAt gives a location to an error from another package.
func placeAt(at int32, err error) *sqlerr.Error { return sqlerr.From(err).At(int(at)) }
