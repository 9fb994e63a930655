package bind

import (
	"github.com/sqlc-dev/oliphant/ast"
)

// view binds a name in FROM if it is a view's.
func (b *block) view(*ast.RangeVar) (_ source, found bool, _ error) { return source{}, false, nil }
