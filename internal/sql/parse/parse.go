// Package parse turns SQL text into PostgreSQL's parse trees.
package parse

import (
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// Statement is one statement of a script.
type Statement struct {
	Tree *ast.Node
	// Warnings are for the user, before the statement runs.
	Warnings []*sqlerr.Error
}
