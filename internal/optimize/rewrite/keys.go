package rewrite

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// FindKeys moves each equality between the two sides of a join from On to Keys. A key is evaluated once for every
// row of its side, so `on a.k = b.k + random()` is none, and one that may fail takes its guards along:
// in `a left join b on a.d <> 0 and a.n / a.d = b.k` it is NULL where a.d is 0.
func FindKeys(root plan.Node) plan.Node {
	return plan.Transform(root, func(n plan.Node) plan.Node {
		old, ok := n.(*plan.Join)
		if !ok {
			return n
		}
		join, left, right := *old, plan.Produces(old.Left), plan.Produces(old.Right)
		join.Keys, join.On = slices.Clone(old.Keys), nil
		for _, condition := range plan.Conjuncts(&plan.And{Args: old.On}) {
			if key, ok := analyze.AsKey(condition, left, right); ok {
				key.Left, key.Right = guardedKey(key.Left, left, join.On), guardedKey(key.Right, right, join.On)
				join.Keys = append(join.Keys, key)
			} else {
				join.On = append(join.On, condition)
			}
		}
		return &join
	})
}

// guardedKey returns one side of a key, made NULL where it could fail on a row that an earlier condition rejects.
// A condition on other columns of that side counts only if it cannot itself fail.
func guardedKey(e plan.Expr, side plan.ColumnSet, earlier []plan.Expr) plan.Expr {
	if !analyze.MayFail(e) {
		return e
	}
	onKey, onSide := readsOnly(plan.Reads(e)), readsOnly(side)
	guards, _ := analyze.Partition(earlier, func(condition plan.Expr) bool {
		return !plan.IsVolatile(condition) && (onKey(condition) || onSide(condition) && !analyze.MayFail(condition))
	})
	return analyze.When(guards, e)
}

// carryConstants filters one side of a join by what is known of the column that it equals on the other:
// `a.k = b.k and a.k < 10` implies `b.k < 10`. A side whose unmatched rows are output gains nothing:
// `a left join (select * from b where k < 10) b using (k)` keeps all of a. Only comparisons are carried,
// since `a.k::text = '1.0'` says nothing of an equal b.k that is written 1.00.
func carryConstants(n plan.Node) plan.Node {
	old, ok := n.(*plan.Join)
	if !ok {
		return n
	}
	var toLeft, toRight []plan.Expr
	left, right := plan.Produces(old.Left), plan.Produces(old.Right)
	for _, condition := range old.On {
		key, isKey := analyze.AsKey(condition, left, right)
		leftColumn, leftIsColumn := key.Left.(plan.Column)
		rightColumn, rightIsColumn := key.Right.(plan.Column)
		if !isKey || !leftIsColumn || !rightIsColumn {
			continue
		}
		ofLeft, ofRight := boundsOn(old.Left, leftColumn), boundsOn(old.Right, rightColumn)
		if dropsUnmatchedLeft(old.Kind) {
			toLeft = append(toLeft, restate(ofRight, leftColumn, ofLeft)...)
		}
		if !old.Kind.PreservesRight() {
			toRight = append(toRight, restate(ofLeft, rightColumn, ofRight)...)
		}
	}
	return old.WithInputs([]plan.Node{push(old.Left, withoutRepeats(toLeft)), push(old.Right, withoutRepeats(toRight))})
}

// restate returns the bounds as conditions on another column, apart from those already known of it.
func restate(bounds []plan.Expr, column plan.Column, known []plan.Expr) []plan.Expr {
	var restated []plan.Expr
	for _, bound := range bounds {
		if e := bound.WithOperands(append([]plan.Expr{column}, bound.Operands()[1:]...)); !analyze.Has(known, e) {
			restated = append(restated, e)
		}
	}
	return restated
}

// boundsOn returns comparisons of the column with constants that hold of every row of n.
func boundsOn(n plan.Node, column plan.Column) []plan.Expr {
	switch n := n.(type) {
	case *plan.Filter:
		bounds, _ := analyze.Partition(n.Conditions, func(condition plan.Expr) bool { return isBoundOn(condition, column) })
		return append(bounds, boundsOn(n.Input, column)...)
	case *plan.Join:
		var bounds []plan.Expr
		if !n.Kind.PadsLeft() {
			bounds = boundsOn(n.Left, column)
		}
		if !n.Kind.PreservesLeft() {
			bounds = append(bounds, boundsOn(n.Right, column)...)
		}
		return bounds
	case *plan.Project, *plan.Aggregate, *plan.Window, *plan.Generate, *plan.Sort, *plan.Limit:
		return boundsOn(n.Inputs()[0], column)
	}
	return nil
}

func isBoundOn(condition plan.Expr, column plan.Column) bool {
	switch e := condition.(type) {
	case *plan.Compare:
		return analyze.Is(e.Left, column) && isConstant(e.Right) && e.Op != types.NotEqual && !e.Op.IsNullSafe()
	case *plan.InList:
		return analyze.Is(e.Arg, column)
	}
	return false
}
