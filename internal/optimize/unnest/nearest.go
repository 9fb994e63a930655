package unnest

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// canAttach reports whether a Nearest join with the outer rows can order its matches on the expressions.
func (s *subquery) canAttach(order ...plan.Expr) bool {
	return !s.inRecursion && !s.readsOuter(order...) && !slices.ContainsFunc(order, plan.IsVolatile)
}

func (s *subquery) isEquated(e plan.Expr, conditions []plan.Expr, inner plan.ColumnSet) bool {
	return slices.ContainsFunc(conditions, func(condition plan.Expr) bool {
		key, isKey := analyze.AsKey(condition, inner, s.outerColumns)
		return isKey && plan.Equal(key.Left, e)
	})
}

// compute returns a column of l's node that holds e in every row that some outer row could match. The conditions
// then read that column too, so that the join can tell that they bound its order.
func (s *subquery) compute(l *lifted, e plan.Expr) plan.Column {
	if column, ok := e.(plan.Column); ok {
		return column
	}
	column := s.columns.New(plan.Format(e), e.Type())
	var guards []plan.Expr
	if analyze.MayFail(e) {
		guards = s.restrict(l, e)
	}
	for i, condition := range l.conditions {
		if !analyze.Has(guards, condition) {
			l.conditions[i] = plan.Replace(condition, e, column)
		}
	}
	l.node = analyze.Extend(l.node, []plan.Column{column}, []plan.Expr{analyze.When(guards, e)})
	return column
}

// restrict spares e the rows that the conditions before its first use reject for every outer row.
// It drops some from l's node, and returns the conditions that must still guard it.
func (s *subquery) restrict(l *lifted, e plan.Expr) (guards []plan.Expr) {
	earlier := l.conditions
	if i := slices.IndexFunc(earlier, func(condition plan.Expr) bool {
		return plan.IsVolatile(condition) || plan.Contains(condition, func(part plan.Expr) bool { return plan.Equal(part, e) })
	}); i >= 0 {
		earlier = earlier[:i]
	}
	asked, guards := analyze.Partition(earlier, func(condition plan.Expr) bool { return s.readsOuter(condition) })
	if len(asked) > 0 {
		k := s.domain(plan.Reads(asked...))
		safe, _ := s.splitAtFailure(earlier)
		l.node = plan.Fence(&plan.Join{Kind: plan.Semi, Left: l.node, Right: k.node, On: plan.Map(safe, k.inside)})
	}
	return guards
}

// asCompared returns the cast of a column that the conditions compare with the outer row in its place, if that orders
// rows just as the column does, and otherwise the column. Only what runs are sorted on can be searched for.
func (s *subquery) asCompared(column plan.Column, conditions []plan.Expr) plan.Expr {
	compared := plan.Expr(column)
	for _, condition := range conditions {
		compare, ok := condition.(*plan.Compare)
		if !ok || !plan.IsInequality(compare.Op) || !s.readsOuter(compare) {
			continue
		}
		for _, operand := range compare.Operands() {
			if analyze.Is(operand, column) {
				return column
			}
			if cast, ok := operand.(*plan.Cast); ok && analyze.Is(cast.Arg, column) && keepsOrder(column.T.ID, cast.T) {
				compared = cast
			}
		}
	}
	return compared
}

// keepsOrder reports whether a cast keeps every two values apart, and in their order.
func keepsOrder(from types.ID, to types.Type) bool {
	switch to.ID {
	case types.Numeric:
		return from.IsInteger() && to.Size == 0
	case types.Double:
		return from == types.SmallInt || from == types.Int || from == types.Real
	}
	return (from == types.Date || from.IsTimestamp()) && to.ID.IsTimestamp() && to.Size == 0
}

// nearest is what a Nearest join added to the outer row.
type nearest struct {
	// matched is true of the rows that are not padded.
	matched plan.Expr
	padded  plan.ColumnSet
	count   int64
}

// attachNearest gives each outer row the first count rows of input by a Nearest join. Their columns become outer
// columns, and leave in their place a bare row, which exists where the join found a match.
func (s *subquery) attachNearest(input lifted, order []plan.SortKey, count int64) lifted {
	order = slices.Clone(order)
	for i, key := range order {
		order[i].Column = s.compute(&input, input.deferred.Expand(key.Column))
	}
	if len(order) > 0 {
		order[0].Column = s.compute(&input, s.asCompared(order[0].Column, input.conditions))
	}
	// The join's columns are NULL in fewer rows than the subquery's will be, so they cannot share their IDs.
	original := input.node.Output()
	right := &plan.Project{Input: input.node, Values: plan.Exprs(original)}
	renamed, deferred := analyze.Definitions{}, analyze.Definitions{}
	for _, column := range original {
		padded := s.columns.New(column.Name, column.T)
		right.Columns, renamed[column.ID], deferred[column.ID] = append(right.Columns, padded), padded, padded
	}
	for id, value := range input.deferred {
		deferred[id] = renamed.Expand(value)
	}
	join := &plan.Join{Kind: plan.Nearest, Left: s.outer, Right: right, On: renamed.ExpandAll(input.conditions), Count: count}
	for _, key := range order {
		key.Column = right.Columns[plan.IndexOf(original, key.Column)]
		join.Order = append(join.Order, key)
	}
	matched := s.testForMatch(join)
	if count > 1 || slices.ContainsFunc(join.On, analyze.MayFail) {
		join.On = slices.Concat(s.guards, join.On)
	}
	s.setOuter(join)
	s.nearest = append(s.nearest, nearest{matched, plan.SetOf(right.Columns...), count})
	return lifted{plan.OneRow(), []plan.Expr{matched}, deferred}
}

// testForMatch returns a condition that tells a join's matches from its padded rows: that a column which no match
// leaves NULL is not, or else a flag that it adds to the right side.
func (s *subquery) testForMatch(join *plan.Join) plan.Expr {
	// Text is the dearest to fetch.
	for _, column := range join.Right.Output() {
		if !column.T.ID.IsText() && analyze.RejectsNulls(analyze.All(join.On), plan.SetOf(column)) {
			return &plan.Not{Arg: &plan.IsNull{Arg: column}}
		}
	}
	flag := s.columns.New("matched", types.Bool.Type())
	join.Right = analyze.Extend(join.Right, []plan.Column{flag}, []plan.Expr{analyze.Bool(true)})
	return flag
}

// attachExtreme serves a lone max or min, which is the first value in an order, whatever the correlation.
func (s *subquery) attachExtreme(n *plan.Aggregate, input lifted) (lifted, bool) {
	if len(n.GroupBy) > 0 || len(n.Calls) != 1 || n.Calls[0].Name != "max" && n.Calls[0].Name != "min" {
		return lifted{}, false
	}
	call := analyze.MapCalls(n.Calls, input.deferred.Expand)[0]
	if n.Phase != plan.Complete || isOneRow(input.node) || !s.canAttach(call.Args[0]) || slices.ContainsFunc(input.deferred.ExpandAll(n.Exprs()), plan.IsVolatile) {
		return lifted{}, false
	}
	if call.Filter != nil {
		input.conditions = append(input.conditions, plan.Conjuncts(call.Filter)...)
	}
	column := s.compute(&input, call.Args[0])
	input.node, input.deferred = analyze.Where(input.node, []plan.Expr{&plan.Not{Arg: &plan.IsNull{Arg: column}}}), nil
	descending := call.Name == "max"
	value := s.attachNearest(input, []plan.SortKey{{Column: column, Descending: descending, NullsFirst: descending}}, 1).deferred[column.ID]
	if value.Type() != call.Result.T {
		value = &plan.Cast{Arg: value, T: call.Result.T}
	}
	return lifted{node: plan.OneRow(), deferred: analyze.Definitions{call.Result.ID: value}}, true
}

// moveToThen hands a left join's conditions to the Nearest join just beneath it, if that repeats outer rows:
// only there can a row that loses all its matches be padded once.
func (s *subquery) moveToThen(join *plan.Join) {
	below, ok := join.Left.(*plan.Join)
	if !ok || len(s.nearest) == 0 || below.Kind != plan.Nearest || below.Count == 1 || !isOneRow(join.Right) {
		return
	}
	implied := append(slices.Clip(s.guards), s.nearest[len(s.nearest)-1].matched)
	join.On, below.Then = analyze.Partition(join.On, func(e plan.Expr) bool { return analyze.Has(implied, e) })
}

// padsOnce reports whether a left join is right although Nearest joins may have repeated its outer rows. It is not
// if anything can still reject the repeats: an outer row that lost them all would have to be padded, and only once.
func (s *subquery) padsOnce(join *plan.Join) bool {
	return !slices.ContainsFunc(s.nearest, func(n nearest) bool {
		implied := append(slices.Clip(s.guards), n.matched)
		rejects := slices.ContainsFunc(join.On, func(e plan.Expr) bool { return !analyze.Has(implied, e) })
		return n.count > 1 && (rejects || !isOneRow(join.Right))
	})
}

// withoutImplied returns the conditions apart from those that fail only where the value is NULL already.
func (s *subquery) withoutImplied(conditions []plan.Expr, value plan.Expr) []plan.Expr {
	column, isColumn := value.(plan.Column)
	for _, n := range s.nearest {
		if isColumn && n.padded.Has(column) {
			return slices.DeleteFunc(slices.Clone(conditions), func(e plan.Expr) bool { return plan.Equal(e, n.matched) })
		}
	}
	return conditions
}
