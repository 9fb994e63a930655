package bind

import (
	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
)

// maxSyntaxDepth bounds a stored tree, and the trees of nested views together. It is about what the parser allows one.
const maxSyntaxDepth = 20_000

func encodeSyntax(node *ast.Node) (plan.Syntax, error) { return proto.Marshal(node) }

func decodeSyntax(stored plan.Syntax) (*ast.Node, error) {
	node := &ast.Node{}
	if err := (proto.UnmarshalOptions{RecursionLimit: maxSyntaxDepth}).Unmarshal(stored, node); err != nil {
		return nil, sqlerr.New(sqlerr.DataCorrupted, "a stored definition cannot be decoded: %v", err)
	}
	return node, nil
}

// walkSyntax visits every message of a tree, with its depth counted from the given one.
func walkSyntax(m protoreflect.Message, depth int, visit func(m proto.Message, depth int)) {
	visit(m.Interface(), depth)
	m.Range(func(f protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case f.Message() == nil:
		case f.IsList():
			for i := range value.List().Len() {
				walkSyntax(value.List().Get(i).Message(), depth+1, visit)
			}
		default:
			walkSyntax(value.Message(), depth+1, visit)
		}
		return true
	})
}

// refuseSubqueries returns an error if the expression, which stands in the named place, has a subquery.
func refuseSubqueries(node *ast.Node, place string) (err error) {
	walkSyntax(node.ProtoReflect(), 0, func(m proto.Message, _ int) {
		if link, ok := m.(*ast.SubLink); ok && err == nil {
			err = errorAt(link.Location, sqlerr.FeatureNotSupported, "cannot use subquery in %s", place)
		}
	})
	return err
}
