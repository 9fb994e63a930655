package corpus

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"
)

// divergence has the tables, views, functions, operators and types that are no longer the same in both databases,
// each with the line of the statement that is to blame.
type divergence map[string]int

// blame returns a diverged object that a statement names.
func (d divergence) blame(tree *ast.Node) (name string, found bool) {
	if len(d) == 0 {
		return "", false
	}
	for _, node := range find[proto.Message](tree) {
		switch n := node.(type) {
		case *ast.RangeVar:
			name = n.Relname
		case *ast.FuncCall:
			name = lastName(n.Funcname)
		case *ast.TypeName:
			name = lastName(n.Names)
		case *ast.A_Expr:
			name = lastName(n.Name)
		}
		if _, found = d[name]; found {
			return name, true
		}
	}
	return "", false
}

// note follows a statement that succeeded in at least one database.
func (d divergence) note(tree *ast.Node, line int, inPostgres, inTenon bool) {
	_, inherits := d.blame(tree)
	for _, name := range written(tree) {
		_, already := d[name]
		switch {
		case inPostgres && inTenon && (tree.GetDropStmt() != nil || tree.GetCreateStmt() != nil):
			delete(d, name)
		case !already && (inPostgres != inTenon || inherits):
			d[name] = line
		}
	}
}

// written returns the objects that a statement makes, changes or drops.
func written(tree *ast.Node) (names []string) {
	for _, node := range find[proto.Message](tree) {
		switch n := node.(type) {
		case *ast.IndexStmt, *ast.VacuumStmt:
			return nil
		case *ast.CreateStmt:
			names = append(names, n.Relation.Relname)
			for _, parent := range n.InhRelations {
				names = append(names, parent.GetRangeVar().GetRelname())
			}
		case interface{ GetRelation() *ast.RangeVar }: // INSERT, UPDATE, DELETE, ALTER TABLE, CREATE TRIGGER and so on
			names = append(names, n.GetRelation().GetRelname())
		case *ast.IntoClause:
			names = append(names, n.Rel.Relname)
		case *ast.ViewStmt:
			names = append(names, n.View.Relname)
		case *ast.CompositeTypeStmt:
			names = append(names, n.Typevar.Relname)
		case *ast.CreateFunctionStmt:
			names = append(names, lastName(n.Funcname))
		case *ast.DefineStmt:
			names = append(names, lastName(n.Defnames))
		case *ast.CreateDomainStmt:
			names = append(names, lastName(n.Domainname))
		case *ast.TruncateStmt:
			for _, table := range n.Relations {
				names = append(names, table.GetRangeVar().GetRelname())
			}
		case *ast.DropStmt:
			for _, object := range n.Objects {
				names = append(names, lastName(object.GetList().GetItems()))
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
