package bind

import (
	"math"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// rowCount is LIMIT or OFFSET: a bigint that is neither NULL nor negative, and the steps that it needs.
type rowCount struct {
	value plan.Expr
	steps []step
}

// allRows stands for an absent LIMIT.
const allRows = math.MaxInt64

// limit binds LIMIT and OFFSET over the output of sort.
// Even OFFSET 0 and LIMIT ALL make a node, since they keep outer conditions out.
func (q *selection) limit(input plan.Node, s *ast.SelectStmt) (plan.Node, error) {
	if s.LimitOffset == nil && s.LimitCount == nil {
		return input, nil
	}
	withTies := s.LimitOption == ast.LimitOption_LIMIT_OPTION_WITH_TIES
	if withTies && s.LimitCount.GetAConst().GetIsnull() {
		return nil, sqlerr.New(sqlerr.InvalidRowCountInLimitClause, "row count cannot be null in FETCH FIRST ... WITH TIES clause")
	}
	offset, err := q.rowCount(s.LimitOffset, "OFFSET", function.CheckOffset, 0)
	if err != nil {
		return nil, err
	}
	count, err := q.rowCount(s.LimitCount, "LIMIT", function.CheckLimit, allRows)
	if err != nil {
		return nil, err
	}
	skipped, fixedOffset := offset.value.(*plan.Const)
	passed, fixedCount := count.value.(*plan.Const)
	if withTies || !fixedOffset || !fixedCount {
		return q.limitByNumbering(input, offset, count, withTies), nil
	}
	n := &plan.Limit{Input: input, Count: passed.Value.Int, Offset: skipped.Value.Int}
	if n.Count >= allRows-n.Offset {
		n.Count = plan.NoLimit
	}
	return n, nil
}

// rowCount binds LIMIT or OFFSET, and evaluates it if it can. If that is absent or NULL its value is the fallback.
func (q *selection) rowCount(node *ast.Node, construct, check string, fallback int64) (rowCount, error) {
	if node == nil {
		return rowCount{value: bigint(fallback)}, nil
	}
	c := q.clause(construct, q.from.scope)
	e, err := c.argument(node, types.BigInt, construct)
	if err != nil {
		return rowCount{}, err
	}
	if len(c.uses) > 0 {
		return rowCount{}, errorAt(c.uses[0].at, sqlerr.InvalidColumnReference, "argument of %s must not contain variables", construct)
	}
	checked := &plan.Call{Name: check, Args: []plan.Expr{e}, T: e.Type()}
	e = &plan.Coalesce{Args: []plan.Expr{checked, bigint(fallback)}, T: e.Type()}
	if readsColumn(e) {
		return rowCount{e, c.steps}, nil
	}
	value, err := eval.Constant(e)
	return rowCount{value: constantOf(value)}, err
}

// limitByNumbering does what a plan.Limit cannot, by numbering the rows and filtering on the numbers.
func (q *selection) limitByNumbering(input plan.Node, offset, count rowCount, withTies bool) plan.Node {
	var keys []plan.SortKey
	if sorted, ok := input.(*plan.Sort); ok {
		input, keys = sorted.Input, sorted.Keys
	}
	number := q.columns.New("row_number", types.BigInt.Type())
	window := plan.RowNumber(input, nil, keys, number)
	place := number
	if withTies {
		place = q.columns.New("rank", number.T)
		window.Calls = append(window.Calls, plan.WindowCall{Name: "rank", Result: place})
	}
	rows, skipped := q.withRowCount(window, "offset", offset)
	rows, passed := q.withRowCount(rows, "limit", count)
	rows = &plan.Filter{Input: rows, Conditions: []plan.Expr{
		&plan.Compare{Op: types.Greater, Left: passed, Right: bigint(0)},
		&plan.Compare{Op: types.Greater, Left: number, Right: skipped},
		&plan.Compare{Op: types.LessEqual, Left: &plan.Call{Name: "-", Args: []plan.Expr{place, skipped}, T: place.T}, Right: passed},
	}}
	if len(keys) == 0 {
		return rows
	}
	return &plan.Sort{Input: rows, Keys: keys}
}

// withRowCount computes a row count once for all the rows, and returns them with it.
func (q *selection) withRowCount(rows plan.Node, name string, count rowCount) (plan.Node, plan.Expr) {
	if !readsColumn(count.value) {
		return rows, count.value
	}
	p := newProjection(applySteps(plan.OneRow(), count.steps))
	column := p.add(q.columns, name, count.value)
	return &plan.Join{Kind: plan.Single, Left: rows, Right: p.Project}, column
}
