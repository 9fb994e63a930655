package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
)

// windowing is a block's window functions.
type windowing struct{}

func (c *clause) window(name string, n *ast.FuncCall) (plan.Expr, error) {
	return nil, unsupported(n.Location, "the window function "+name)
}

// applyWindows puts the block's windows on q.input.
func (q *selection) applyWindows() error { return nil }
