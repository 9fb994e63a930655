package early

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// leastSaving is how many times fewer rows an expression must see, to repay gathering its result.
const leastSaving = 4

// computeEarly moves the costly parts of n's expressions to the fewest rows that have their columns.
// In `sum(case when d.name = 'Sunday' then f.amount end)` that compares each day's name once, and not each sale's.
func (p *planner) computeEarly(n plan.Node) plan.Node {
	for _, e := range costlyParts(n) {
		path := p.trace(n, plan.Reads(e))
		if path == nil {
			continue
		}
		depth, fewest := 0, slices.Max(plan.Map(n.Inputs(), p.Rows))/leastSaving
		for i, s := range path {
			if rows := p.Rows(s.below()); rows <= fewest || p.whateverTheCost {
				depth, fewest = i+1, rows
			}
		}
		if depth == 0 {
			continue
		}
		column := []plan.Column{p.columns.New(plan.Format(e), e.Type())}
		n = rebuild(path[:depth], analyze.Extend(path[depth-1].below(), column, []plan.Expr{e}), column)
		n = plan.MapExprs(n, func(whole plan.Expr) plan.Expr { return plan.Replace(whole, e, column[0]) })
	}
	return n
}

// costlyParts lists, once each, the tests on text within n's expressions that may run on any rows.
// A join's keys and bounds are computed on its inputs anyway.
func costlyParts(n plan.Node) (parts []plan.Expr) {
	exprs := n.Exprs()
	switch n := n.(type) {
	case *plan.Join:
		exprs, _ = analyze.Partition(n.On, func(e plan.Expr) bool { _, isOr := e.(*plan.Or); return isOr })
	case *plan.Project, *plan.Filter, *plan.Aggregate:
	default:
		return nil
	}
	var visit func(e plan.Expr)
	visit = func(e plan.Expr) {
		if !testsOneText(e) {
			for _, operand := range e.Operands() {
				visit(operand)
			}
		} else if !analyze.Has(parts, e) && len(parts) < mostParts {
			parts = append(parts, e)
		}
	}
	for _, e := range exprs {
		visit(e)
	}
	return parts
}

// mostParts bounds the columns that one node may add to a join's build.
const mostParts = 32

// testsOneText reports whether e makes something small out of a text column and constants, and cannot fail.
func testsOneText(e plan.Expr) bool {
	switch e.(type) {
	case *plan.Compare, *plan.InList, *plan.Call:
	default:
		return false
	}
	varying := slices.DeleteFunc(slices.Clone(e.Operands()), func(operand plan.Expr) bool { return plan.Reads(operand).IsEmpty() })
	return len(varying) == 1 && varying[0].Type().ID.IsText() && (e.Type().ID == types.Bool || e.Type().ID.IsNumber()) &&
		!analyze.MayFail(e) && !plan.IsVolatile(e)
}
