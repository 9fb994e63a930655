package bind

import (
	"cmp"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// quantifier is an operator with ANY or ALL.
type quantifier struct {
	operator string
	all      bool
	at       int32
}

// isMembership reports whether the quantifier is IN or NOT IN.
func (q quantifier) isMembership() bool {
	return q.operator == "=" && !q.all || q.operator == "<>" && q.all
}

// test applies the operator to one pair of rows.
func (q quantifier) test(c *clause, left, right []operand) (plan.Expr, error) {
	if op, ok := comparisons[q.operator]; ok {
		return c.compareRows(op, left, right, q.at)
	}
	if len(left) != 1 {
		return nil, errorAt(q.at, sqlerr.FeatureNotSupported, "could not determine interpretation of row comparison operator %s", q.operator)
	}
	return apply(q.operator, []operand{left[0], right[0]}, q.at)
}

func (c *clause) quantifiedSubLink(n *ast.SubLink) (plan.Expr, error) {
	q := quantifier{cmp.Or(builtinName(n.OperName), "="), n.SubLinkType == ast.SubLinkType_ALL_SUBLINK, n.Location}
	return c.quantifiedSubquery(q, n.Testexpr, n)
}

// quantifiedSubquery binds "subject op ANY (subquery)", or ALL.
func (c *clause) quantifiedSubquery(q quantifier, subject *ast.Node, n *ast.SubLink) (plan.Expr, error) {
	kind := plan.Single
	if q.isMembership() {
		kind = plan.Mark
	}
	s, left, right, err := c.comparedSubquery(subject, n, kind, q.at)
	if err != nil {
		return nil, err
	}
	// ALL holds unless the test fails for ANY row.
	var found plan.Expr
	switch op, isComparison := comparisons[q.operator]; {
	case q.isMembership():
		found, err = c.anyEqual(q, s, left, right)
	case isComparison && len(left) == 1:
		found, err = c.anyByExtremes(q, op, s, left[0], right[0])
	default:
		found, err = c.anyByTesting(q, s, left, right)
	}
	return negateIf(q.all, found), err
}

// anyEqual answers IN by a join's mark.
func (c *clause) anyEqual(q quantifier, s step, left, right []operand) (plan.Expr, error) {
	// The join may evaluate its keys more than once for a row.
	left, err := mapOrFail(left, c.repeatable)
	if err != nil {
		return nil, err
	}
	for i := range left {
		pair, err := compare(comparisons[q.operator], left[i], right[i], q.at)
		if err != nil {
			return nil, err
		}
		s.operands, s.join.In = append(s.operands, pair.Left), append(s.join.In, plan.JoinKey{Right: pair.Right})
	}
	return c.hoist(s)
}

// anyByExtremes answers an inequality or <>, which holds for some value only if it does for the least or the greatest.
func (c *clause) anyByExtremes(q quantifier, op types.Comparison, s step, left, right operand) (plan.Expr, error) {
	left, err := c.repeatable(left)
	if err != nil {
		return nil, err
	}
	pair, err := compare(op, left, right, q.at)
	if err != nil {
		return nil, err
	}
	if q.all {
		op = op.Negated()
	}
	// The types that have no min are ordered as their text is.
	if t := pair.Right.Type(); t.ID.IsText() || !hasExtremes(t) {
		pair.Left, pair.Right = asText(pair.Left), asText(pair.Right)
	}
	rows := c.summarize(s)
	var tests []plan.Expr
	if op.Holds(1) {
		tests = append(tests, &plan.Compare{Op: op, Left: pair.Left, Right: rows.add("min", pair.Right.Type().Plain(), pair.Right)})
	}
	if op.Holds(-1) {
		tests = append(tests, &plan.Compare{Op: op, Left: pair.Left, Right: rows.add("max", pair.Right.Type().Plain(), pair.Right)})
	}
	return rows.any(anyOf(tests), pair.Right)
}

func hasExtremes(t types.Type) bool {
	_, err := function.ResolveAggregate("min", []types.Type{t})
	return err == nil
}

func asText(e plan.Expr) plan.Expr {
	if e.Type() == types.Text.Type() {
		return e
	}
	return &plan.Cast{Arg: e, T: types.Text.Type()}
}

// anyByTesting tries the operator on every row of the subquery.
func (c *clause) anyByTesting(q quantifier, s step, left, right []operand) (plan.Expr, error) {
	for i, o := range left {
		if !readsColumn(o.expr) && !plan.IsVolatile(o.expr) {
			continue
		}
		// Grouping rewrites a step's operands and not its subquery, so the subquery reads a copy of the value.
		column, err := c.computeOnce(o.expr)
		if err != nil {
			return nil, err
		}
		left[i].expr, s.outer, s.join.Dependent = column, s.outer.Union(plan.Reads(column)), true
	}
	test, err := q.test(c, left, right)
	if err != nil {
		return nil, err
	}
	if id := test.Type().ID; id != types.Bool {
		return nil, errorAt(q.at, sqlerr.DatatypeMismatch, "row comparison operator must yield type boolean, not type %s", id)
	}
	outcome := c.columns.New("test", test.Type())
	s.join.Right = &plan.Project{Input: s.join.Right, Columns: []plan.Column{outcome}, Values: []plan.Expr{negateIf(q.all, test)}}
	rows := c.summarize(s)
	return rows.any(rows.add("bool_or", types.Bool.Type(), outcome), outcome)
}

// summary is a step whose subquery is aggregated to one row.
type summary struct {
	clause    *clause
	step      step
	aggregate *plan.Aggregate
}

func (c *clause) summarize(s step) summary {
	aggregate := &plan.Aggregate{Input: s.join.Right}
	s.join.Right = aggregate
	return summary{c, s, aggregate}
}

func (s summary) add(name string, result types.Type, args ...plan.Expr) plan.Column {
	column := s.clause.columns.New(name, result)
	s.aggregate.Calls = append(s.aggregate.Calls, plan.AggregateCall{Name: name, Args: args, Result: column})
	return column
}

// any hoists the step and returns the value of ANY. Found is that value among the rows whose tested value is not NULL.
func (s summary) any(found, tested plan.Expr) (plan.Expr, error) {
	rows, known := s.add("count", types.BigInt.Type()), s.add("count", types.BigInt.Type(), tested)
	hasRows := &plan.Compare{Op: types.Greater, Left: rows, Right: bigint(0)}
	inDoubt := allOf([]plan.Expr{&plan.Compare{Op: types.Greater, Left: rows, Right: known}, null(types.Bool.Type())})
	_, err := s.clause.hoist(s.step)
	return allOf([]plan.Expr{hasRows, anyOf([]plan.Expr{found, inDoubt})}), err
}
