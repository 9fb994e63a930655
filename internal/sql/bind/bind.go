// Package bind gives meaning to parse trees: it resolves names and types as PostgreSQL does, and builds plans.
//
// A SELECT becomes, from the bottom up,
//
//	FROM → WHERE → keys and Aggregate → HAVING → select list → DISTINCT → Sort → Limit
//
// with nothing pushed down or pruned. No expression holds a subquery: each becomes a Mark or Single join just
// beneath the node that evaluates the expression, which then reads a column of that join (see clause).
//
// Every operand has the type that its operator needs, and nothing of unknown type is left. Every field of a parse
// tree is either given its meaning or refused with 0A000.
package bind

import (
	"context"
	"strings"
	"time"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sql/parse"
	"github.com/tenondb/tenon/internal/sqlerr"
)

// binder is the state of one statement.
type binder struct {
	ctx     context.Context
	catalog Catalog
	columns *plan.Columns
	// now is the one time that the whole statement sees.
	now time.Time
	// levels counts the joins and steps so far, against maxLevels.
	levels int
	// subqueryLabels holds the name of each scalar subquery's column.
	subqueryLabels map[*ast.SubLink]label
	views          viewNest
}

// maxLevels bounds how deep a plan can grow from lists that are flat in the text, such as FROM's.
const maxLevels = 1000

// Bind binds one statement, taking its plan's columns from columns. An error's position is within the whole script.
// It leaves the tree unchanged, so a statement may be bound again.
func Bind(ctx context.Context, statement parse.Statement, catalog Catalog, columns *plan.Columns) (Statement, error) {
	b := &binder{ctx: ctx, catalog: catalog, columns: columns, now: time.Now(), subqueryLabels: map[*ast.SubLink]label{}}
	b.views.catalog = catalog
	if statement.Performance {
		return nil, sqlerr.Unsupported("EXPLAIN PERFORMANCE")
	}
	bound, err := b.statement(statement.Tree, statement.Distribution)
	if err != nil {
		return nil, statement.Place(err)
	}
	return bound, nil
}

func (b *binder) statement(node *ast.Node, distribution parse.Distribution) (Statement, error) {
	switch n := node.Node.(type) {
	case *ast.Node_SelectStmt:
		result, err := b.query(n.SelectStmt, setting{})
		if err != nil {
			return nil, err
		}
		return &Query{result.root, typedFields(result.fields())}, nil
	case *ast.Node_InsertStmt:
		return b.insert(n.InsertStmt)
	case *ast.Node_CreateStmt:
		return b.createTable(n.CreateStmt, distribution)
	case *ast.Node_CreateTableAsStmt:
		return b.createTableAs(n.CreateTableAsStmt, distribution)
	case *ast.Node_ViewStmt:
		return b.createView(n.ViewStmt)
	case *ast.Node_IndexStmt:
		return b.createIndex(n.IndexStmt)
	case *ast.Node_DropStmt:
		return drop(n.DropStmt)
	case *ast.Node_VariableSetStmt:
		return set(n.VariableSetStmt)
	case *ast.Node_VariableShowStmt:
		return &Show{strings.ToLower(n.VariableShowStmt.Name)}, nil
	case *ast.Node_ExplainStmt:
		return b.explain(n.ExplainStmt, distribution)
	case *ast.Node_CreateExtensionStmt:
		return createExtension(n.CreateExtensionStmt)
	case *ast.Node_VacuumStmt:
		return b.analyze(n.VacuumStmt)
	}
	return nil, refuseNode(node)
}

// deepen accounts for one more join or step.
func (b *binder) deepen() error {
	if b.levels++; b.levels > maxLevels {
		return sqlerr.New(sqlerr.StatementTooComplex, "statement has more than %d joins and subqueries", maxLevels)
	}
	return b.ctx.Err()
}

// mapOrFail is plan.Map for a function that can fail.
func mapOrFail[From, To any](elements []From, f func(From) (To, error)) ([]To, error) {
	mapped := make([]To, len(elements))
	for i, element := range elements {
		var err error
		if mapped[i], err = f(element); err != nil {
			return nil, err
		}
	}
	return mapped, nil
}
