package corpus

import (
	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// parse returns a fresh tree of one statement, or nil if it does not parse.
func parse(sql string) *ast.Node {
	tree, err := oliphant.Parse(sql)
	if err != nil || len(tree.Stmts) != 1 {
		return nil
	}
	return tree.Stmts[0].Stmt
}

func deparse(s *ast.SelectStmt) (string, error) {
	return oliphant.Deparse(&ast.ParseResult{Stmts: []*ast.RawStmt{{Stmt: selectNode(s)}}})
}

func selectNode(s *ast.SelectStmt) *ast.Node {
	return &ast.Node{Node: &ast.Node_SelectStmt{SelectStmt: s}}
}

// find returns every T in a tree, parents first.
func find[T proto.Message](tree proto.Message) (found []T) {
	_ = protorange.Range(tree.ProtoReflect(), func(path protopath.Values) error { // only the callback could fail
		if message, ok := path.Index(-1).Value.Interface().(protoreflect.Message); ok {
			if t, ok := message.Interface().(T); ok {
				found = append(found, t)
			}
		}
		return nil
	})
	return found
}

// lastName returns a qualified name without its qualifiers.
func lastName(names []*ast.Node) string {
	if len(names) == 0 {
		return ""
	}
	return names[len(names)-1].GetString_().GetSval()
}
