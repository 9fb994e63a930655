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
		fields[i] = field{label: r.targets[i].label, expr: column, addedTo: r.targets[i].addedTo}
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
	if isSetOperation(s) {
		return b.declaring(s, where, b.setQuery)
	}
	return b.declaring(s, where, b.selectQuery)
}

// declaring binds a query's WITH, and has body bind the rest.
func (b *binder) declaring(s *ast.SelectStmt, where setting, body func(*ast.SelectStmt, setting) (result, error)) (result, error) {
	if err := refuseSelectClauses(s); err != nil {
		return result{}, err
	}
	items, where, err := b.declare(s.WithClause, where)
	if err != nil {
		return result{}, err
	}
	where.tree = s
	bound, err := body(s, where)
	if err != nil {
		return result{}, err
	}
	return result{items.around(bound.root), bound.targets}, nil
}

// hasOwnClauses reports whether a VALUES or a set operation is more than its rows.
func hasOwnClauses(s *ast.SelectStmt) bool {
	return s.WithClause != nil || len(s.SortClause)+len(s.LockingClause) > 0 || s.LimitCount != nil || s.LimitOffset != nil
}

func refuseSelectClauses(s *ast.SelectStmt) error {
	return refuse(nowhere,
		feature{s.IntoClause != nil, "SELECT INTO"},
		feature{len(s.LockingClause) > 0, "FOR UPDATE or FOR SHARE"})
}
