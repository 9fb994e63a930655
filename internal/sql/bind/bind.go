// Package bind gives meaning to parse trees: it resolves names and types, and builds plans.
package bind

import (
	"context"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sql/parse"
	"github.com/tenondb/tenon/internal/sqlerr"
)

// Bind binds one statement, taking its plan's columns from columns.
func Bind(ctx context.Context, statement parse.Statement, catalog Catalog, columns *plan.Columns) (Statement, error) {
	return nil, sqlerr.Unsupported("this statement")
}
