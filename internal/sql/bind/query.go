package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
)

// result is a bound query. targets[i] describes root.Output()[i].
type result struct {
	root    plan.Node
	targets []*target
}

func (r result) fields() []field {
	fields := make([]field, len(r.targets))
	for i, column := range r.root.Output() {
		fields[i] = field{label: r.targets[i].label, expr: column}
	}
	return fields
}

func (r result) operands() []operand {
	operands := make([]operand, len(r.targets))
	for i, column := range r.root.Output() {
		operands[i] = operand{column, r.targets[i].node}
	}
	return operands
}

// query binds a SELECT, a VALUES or a set operation.
func (b *binder) query(s *ast.SelectStmt, where setting) (result, error) {
	if err := refuseSelectClauses(s); err != nil {
		return result{}, err
	}
	return b.selectQuery(s, where)
}

func refuseSelectClauses(s *ast.SelectStmt) error {
	return refuse(nowhere,
		feature{s.WithClause != nil, "WITH"},
		feature{s.Op > ast.SetOperation_SETOP_NONE, enumWords(s.Op, "SETOP_")},
		feature{s.IntoClause != nil, "SELECT INTO"},
		feature{s.LimitOption == ast.LimitOption_LIMIT_OPTION_WITH_TIES, "FETCH ... WITH TIES"},
		feature{len(s.LockingClause) > 0, "FOR UPDATE or FOR SHARE"})
}
