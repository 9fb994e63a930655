package rewrite

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

// mostGrowth bounds how much larger a condition may become by passing through a projection.
const mostGrowth = 200

// pushConditions moves the conditions of a filter or a join into its inputs, whose own have been moved already.
func pushConditions(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Filter:
		return push(n.Input, n.Conditions)
	case *plan.Join:
		return pushIntoJoin(n, nil)
	}
	return n
}

// push returns n filtered by the conditions, each as low as it can go. None passes a limit:
// `select * from (select * from t limit 10) s where a > 0` has only those ten rows to choose from.
func push(n plan.Node, conditions []plan.Expr) plan.Node {
	switch {
	case len(conditions) == 0:
		return n
	case slices.ContainsFunc(conditions, isNeverTrue):
		return &plan.Values{Columns: n.Output()}
	}
	switch n := n.(type) {
	case *plan.Filter:
		return push(n.Input, withoutRepeats(slices.Concat(n.Conditions, conditions)))
	case *plan.Project:
		return pushThroughProject(n, conditions)
	case *plan.Aggregate:
		return pushThrough(n, conditions, keepsGroups(n.GroupBy))
	case *plan.Join:
		return pushIntoJoin(n, conditions)
	case *plan.Append:
		return pushIntoAppend(n, conditions)
	case *plan.With:
		return n.WithInputs([]plan.Node{n.Definition, push(n.Body, conditions)})
	case *plan.Window:
		// `select * from (select a, rank() over (order by b) from t) s where a > 0` ranks all of t.
		return pushThrough(n, conditions, keepsGroups(n.PartitionBy))
	case *plan.Generate:
		return pushThrough(n, conditions, readsOnly(plan.Produces(n.Input)))
	case *plan.Sort:
		if n.Top == 0 {
			return pushThrough(n, conditions, always)
		}
	}
	return analyze.Where(n, conditions)
}

// pushThrough moves into n's one input the conditions that can go there unchanged.
func pushThrough(n plan.Node, conditions []plan.Expr, can func(plan.Expr) bool) plan.Node {
	moving, staying := divide(conditions, can)
	return analyze.Where(n.WithInputs([]plan.Node{push(n.Inputs()[0], moving)}), staying)
}

func pushIntoAppend(n *plan.Append, conditions []plan.Expr) plan.Node {
	moving, staying := divide(conditions, always)
	return analyze.Where(n.WithInputs(plan.Map(n.Branches, func(b plan.Branch) plan.Node {
		return push(b.Input, analyze.Renaming(n.Columns, b.Sources).ExpandAll(moving))
	})), staying)
}

// divide picks the conditions that can and may move down. A volatile one stays: beneath a join, `random() < 0.5`
// would keep or drop all of a row's pairs together. So does one that may fail, if an earlier one that reads
// only its columns stays, since that may be its guard.
func divide(conditions []plan.Expr, can func(plan.Expr) bool) (moving, staying []plan.Expr) {
	for _, condition := range conditions {
		if can(condition) && !plan.IsVolatile(condition) && len(guardsOf(condition, staying)) == 0 {
			moving = append(moving, condition)
		} else {
			staying = append(staying, condition)
		}
	}
	return moving, staying
}

// guardsOf returns those of the earlier conditions that may be there to keep e from failing.
func guardsOf(e plan.Expr, earlier []plan.Expr) []plan.Expr {
	if !analyze.MayFail(e) {
		return nil
	}
	guards, _ := analyze.Partition(earlier, readsOnly(plan.Reads(e)))
	return guards
}

func always(plan.Expr) bool { return true }

func readsOnly(columns plan.ColumnSet) func(plan.Expr) bool {
	return func(e plan.Expr) bool { return plan.Reads(e).Within(columns) }
}

// pushThroughProject restates conditions over the projection's input.
// `select * from (select random() r from t) s where r < 0.5` must test the very number that it outputs.
func pushThroughProject(n *plan.Project, conditions []plan.Expr) plan.Node {
	defined := analyze.DefinedBy(n)
	moving, staying := divide(conditions, func(condition plan.Expr) bool { return canExpand(condition, defined) })
	input := push(n.Input, simplifyConditions(defined.ExpandAll(moving)))
	return analyze.Where(n.WithInputs([]plan.Node{input}), staying)
}

func canExpand(condition plan.Expr, defined analyze.Definitions) bool {
	expanded := defined.Expand(condition)
	return !plan.IsVolatile(expanded) && analyze.Size(expanded) <= max(analyze.Size(condition), mostGrowth)
}

// keepsGroups accepts the conditions that keep or drop whole groups. With no GROUP BY none does:
// `select count(*) from t having 1 / 0 > 0` has its row even if t has none. Nor does `having n::text = '1.0'`,
// which would take the rows with 1.00 out of their group.
func keepsGroups(columns []plan.Column) func(plan.Expr) bool {
	groupBy := plan.SetOf(columns...)
	return func(condition plan.Expr) bool {
		return len(columns) > 0 && plan.Reads(condition).Within(groupBy) && analyze.SameWithinGroups(condition, groupBy)
	}
}

// pushIntoJoin moves down both the conditions above a join and its own.
//
// One from above never enters a padded side: in `a left join b on ... where b.x is null`, removing rows of b
// makes more rows that pass. One of the join's own never enters a side whose unmatched rows are output:
// `a left join b on a.paid` keeps the unpaid rows of a.
func pushIntoJoin(n *plan.Join, above []plan.Expr) plan.Node {
	for _, rule := range []func(*plan.Join, []plan.Expr) plan.Node{markToSemi, leftToAnti} {
		if rewritten := rule(n, above); rewritten != nil {
			return rewritten
		}
	}
	join := *n
	var toLeft, toRight []plan.Expr
	move := func(to, from *[]plan.Expr, can func(plan.Expr) bool) {
		moving, staying := divide(*from, can)
		*to, *from = slices.Concat(*to, moving), staying
	}
	onLeft, onRight := readsOnly(plan.Produces(n.Left)), readsOnly(plan.Produces(n.Right))
	if n.Kind == plan.Inner {
		move(&join.On, &above, always)
		join.On = withoutRepeats(join.On)
	}
	if !n.Kind.PadsLeft() {
		move(&toLeft, &above, onLeft)
	}
	if n.Kind == plan.Right {
		move(&toRight, &above, onRight)
	}
	if dropsUnmatchedLeft(n.Kind) {
		move(&toLeft, &join.On, onLeft)
	}
	switch {
	case n.Kind == plan.Single || n.Kind == plan.Mark || n.Kind == plan.Nearest:
		// `(select 1 from b where b.k = a.k and 1 / b.v > 0)` divides only in the rows that some a asks for.
		move(&toRight, &join.On, func(e plan.Expr) bool { return onRight(e) && !analyze.MayFail(e) })
	case !n.Kind.PreservesRight():
		move(&toRight, &join.On, onRight)
	}
	join.Left, join.Right = push(n.Left, toLeft), push(n.Right, toRight)
	return analyze.Where(&join, above)
}

func dropsUnmatchedLeft(kind plan.JoinKind) bool { return !kind.PreservesLeft() || kind == plan.Semi }
