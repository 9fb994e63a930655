package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// union is an operand of a set operation: the rows of one or more arms. It stays open to more arms and to wider
// types, so that a chain of UNIONs becomes one Append.
type union struct {
	arms     []arm
	distinct bool
	// targets are those of the leftmost SELECT, which names the columns.
	targets []*target
}

// arm is a plan, and the union's columns as expressions over it. Those of all the arms agree in type.
type arm struct {
	input  plan.Node
	values []operand
}

func (u *union) columnType(i int) types.Type { return u.arms[0].values[i].expr.Type() }

func setOperator(s *ast.SelectStmt) string { return enumWords(s.Op, "SETOP_") }

func isSetOperation(s *ast.SelectStmt) bool { return s.Op > ast.SetOperation_SETOP_NONE }

// setQuery binds UNION, INTERSECT or EXCEPT, and the ORDER BY and LIMIT of its result.
func (b *binder) setQuery(s *ast.SelectStmt, where setting) (result, error) {
	q := &selection{block: &block{binder: b, setting: where}}
	u, err := q.setOperation(s)
	if err != nil {
		return result{}, err
	}
	rows := q.combine(u)
	bound := result{only(rows.Input, rows.Sources), u.targets}
	q.from.scope.fields = bound.fields()
	q.addFields(nil, q.from.scope.fields, nil)
	q.visible = len(q.targets)
	if err := q.bindOrder(s.SortClause, false); err != nil {
		return result{}, err
	}
	if len(q.targets) > q.visible {
		return result{}, errorIn(q.targets[q.visible].node, sqlerr.FeatureNotSupported, "invalid UNION/INTERSECT/EXCEPT ORDER BY clause").
			WithDetail("Only result column names can be used, not expressions or functions.").
			WithHint("Add the expression/function to every SELECT, or move the UNION into a FROM clause.")
	}
	q.from.scope = scope{}
	root, err := q.limit(q.sort(bound.root, rows.Sources), s)
	if err != nil {
		return result{}, err
	}
	return result{only(root, rows.Sources), q.targets}, nil
}

// only returns n with just the given columns, in their order.
func only(n plan.Node, columns []plan.Column) plan.Node {
	if slices.Equal(n.Output(), columns) {
		return n
	}
	return plan.Pass(n, columns)
}

func (b *block) setOperation(s *ast.SelectStmt) (*union, error) {
	left, err := b.setOperand(s.Larg)
	if err != nil {
		return nil, err
	}
	right, err := b.setOperand(s.Rarg)
	if err != nil {
		return nil, err
	}
	if err := b.matchColumns(setOperator(s), left, right); err != nil {
		return nil, err
	}
	if s.Op != ast.SetOperation_SETOP_UNION {
		return b.intersectOrExcept(s, left, right)
	}
	if s.All {
		b.dropRepeats(left)
		b.dropRepeats(right)
	}
	return &union{append(left.arms, right.arms...), !s.All, left.targets}, b.ctx.Err()
}

// dropRepeats closes a union that has a DISTINCT still to come, which leaves it one arm.
func (b *block) dropRepeats(u *union) {
	if u.distinct {
		u.arms, u.distinct = []arm{armOf(b.combine(u))}, false
	}
}

// setOperand binds one side of a set operation. A literal in its select list is still of unknown type,
// unless the side itself compares it.
func (b *block) setOperand(s *ast.SelectStmt) (*union, error) {
	if isSetOperation(s) && !hasOwnClauses(s) {
		return b.setOperation(s)
	}
	bound, err := b.query(s, setting{outer: b.outer, ctes: b.ctes})
	if err != nil {
		return nil, err
	}
	values := bound.operands()
	plainDistinct := len(s.DistinctClause) > 0 && s.DistinctClause[0].GetNode() == nil
	for i, t := range bound.targets {
		if t.unknown != nil && !plainDistinct {
			values[i].expr = t.unknown
		}
	}
	return &union{arms: []arm{{bound.root, values}}, targets: bound.targets}, nil
}

// matchColumns converts each column of two operands to the type that they have in common.
func (b *block) matchColumns(operator string, left, right *union) error {
	if len(left.targets) != len(right.targets) {
		err := sqlerr.New(sqlerr.SyntaxError, "each %s query must have the same number of columns", operator)
		if len(right.targets) > 0 {
			err = err.At(location(right.targets[0].node))
		}
		return err
	}
	for i := range left.targets {
		t, err := commonType(operator, []operand{left.arms[0].values[i], right.arms[0].values[i]})
		if err != nil {
			return err
		}
		for _, side := range []*union{left, right} {
			if side.columnType(i) == t {
				continue
			}
			if side.columnType(i).ID != t.ID {
				b.dropRepeats(side) // two bigints may be one double
			}
			for _, a := range side.arms {
				if a.values[i].expr, err = convert(a.values[i], t); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func armOf(rows plan.Branch) arm {
	return arm{rows.Input, plan.Map(rows.Sources, func(column plan.Column) operand { return operand{expr: column} })}
}

// outputColumns returns a new column for each of a union's.
func (b *block) outputColumns(u *union) []plan.Column {
	columns := make([]plan.Column, len(u.targets))
	for i, t := range u.targets {
		columns[i] = b.columns.New(b.columnName(i, t.name), u.columnType(i))
		if columns[i].T.ID == types.Unknown {
			columns[i].T = types.Text.Type()
		}
	}
	return columns
}

// combine builds the plan of a union whose types are settled.
func (b *block) combine(u *union) plan.Branch {
	branches := plan.Map(u.arms, func(a arm) plan.Branch {
		p := newProjection(a.input)
		for i, value := range a.values {
			p.add(b.columns, u.targets[i].name, value.expr)
		}
		if slices.Equal(p.Columns, a.input.Output()) {
			return plan.Branch{Input: a.input, Sources: p.Columns}
		}
		return plan.Branch{Input: p.Project, Sources: p.Columns}
	})
	rows := branches[0]
	if len(branches) > 1 {
		rows.Sources = b.outputColumns(u)
		rows.Input = &plan.Append{Branches: branches, Columns: rows.Sources}
	}
	switch {
	case !u.distinct:
	case len(rows.Sources) == 0:
		rows.Input = &plan.Limit{Input: rows.Input, Count: 1}
	default:
		rows.Input = b.groupBy(rows.Input, rows.Sources, nil)
	}
	return rows
}

// intersectOrExcept keeps the left rows that have an equal on the right, or that have none. With ALL, the nth copy
// of a row is equal only to the nth copy on the other side.
func (b *block) intersectOrExcept(s *ast.SelectStmt, left, right *union) (*union, error) {
	// Without ALL, one DISTINCT at the end serves the operands too.
	left.distinct, right.distinct = left.distinct && s.All, right.distinct && s.All
	kept, other := b.combine(left), b.combine(right)
	join := &plan.Join{Kind: plan.Semi}
	if s.Op == ast.SetOperation_SETOP_EXCEPT {
		join.Kind = plan.Anti
	}
	if s.All {
		var equal plan.Compare
		kept.Input, equal.Left = b.numberCopies(kept)
		other.Input, equal.Right = b.numberCopies(other)
		equal.Op, join.On = types.Equal, []plan.Expr{&equal}
	}
	join.Left, join.Right = kept.Input, other.Input
	for i, column := range kept.Sources {
		join.On = append(join.On, &plan.Compare{Op: types.NotDistinct, Left: sortKey(column), Right: sortKey(other.Sources[i])})
	}
	if kept.Input = join; join.Kind == plan.Anti {
		kept.Input = plan.Fence(join) // a condition above may count on the rows that are taken out
	}
	return &union{[]arm{armOf(kept)}, !s.All, left.targets}, b.deepen()
}

// numberCopies adds a column that counts from 1 among equal rows.
func (b *block) numberCopies(rows plan.Branch) (plan.Node, plan.Column) {
	keys := slices.Clone(rows.Sources)
	for i := range keys {
		rows.Input, keys[i] = b.keyColumn(rows.Input, keys[i])
	}
	number := b.columns.New("copy", types.BigInt.Type())
	return plan.RowNumber(rows.Input, keys, nil, number), number
}
