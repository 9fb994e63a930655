package estimate

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

// leastUnmatched is the share of its rows that an anti join is taken to keep even if all keys seem to have a match:
// whoever wrote it expects some not to.
const leastUnmatched = 0.1

// keySide describes the keys of one input of a join, taken together.
type keySide struct {
	// rows counts those whose keys can match, which are not NULL.
	rows     float64
	distinct float64
	// widest is the most distinct values of any one key.
	widest float64
	// sourceRows is the size of the largest source that a key comes from, before any filter.
	sourceRows float64
	// guessed says that a key comes from a file, whose distinct values are unknown.
	guessed bool
}

func (e *Estimator) joinRows(n *plan.Join) float64 {
	leftRows := e.Rows(n.Left)
	if n.Kind == plan.Mark || n.Kind == plan.Single || n.Kind == plan.Nearest && n.Count == 1 {
		return leftRows
	}
	keys, others := e.splitConditions(n)
	left := e.describeKeys(n.Left, keys, func(key plan.JoinKey) plan.Expr { return key.Left })
	right := e.describeKeys(n.Right, keys, func(key plan.JoinKey) plan.Expr { return key.Right })
	domain := keyDomain(left, right)
	pairs := left.rows * right.rows / domain
	ranges, others := analyze.Partition(others, func(condition plan.Expr) bool { return e.isRangeAcross(n, condition) })
	passing := e.rangesShare(n, ranges, pairs, len(keys) > 0) * guessAll(others, func(x plan.Expr) float64 {
		if plan.Reads(x).Within(e.produces(n.Right)) {
			return e.Distinct(n.Right, x)
		}
		return e.Distinct(n.Left, x)
	})
	matched := func(side, other keySide) float64 {
		offered := min(other.distinct, other.rows, domain)
		return side.rows * offered / domain * atLeastOnce(passing, other.rows/offered)
	}
	rows := pairs * passing
	switch n.Kind {
	case plan.Semi:
		return matched(left, right)
	case plan.Anti:
		return max(leftRows-matched(left, right), leftRows*leastUnmatched)
	case plan.Nearest:
		rows = min(rows, matched(left, right)*float64(n.Count))
	}
	if n.Kind.PreservesLeft() {
		rows += leftRows - matched(left, right)
	}
	if n.Kind.PreservesRight() {
		rows += e.Rows(n.Right) - matched(right, left)
	}
	return rows
}

// splitConditions returns the equalities between n's sides, wherever n holds them, and its other conditions.
func (e *Estimator) splitConditions(n *plan.Join) (keys []plan.JoinKey, others []plan.Expr) {
	keys = slices.Concat(n.Keys, n.In)
	for _, condition := range n.On {
		if key, ok := analyze.AsKey(condition, e.produces(n.Left), e.produces(n.Right)); ok {
			keys = append(keys, key)
		} else {
			others = append(others, condition)
		}
	}
	return keys, others
}

func (e *Estimator) describeKeys(n plan.Node, keys []plan.JoinKey, pick func(plan.JoinKey) plan.Expr) keySide {
	side := keySide{rows: e.Rows(n), distinct: 1, widest: 1, sourceRows: 1}
	for _, key := range keys {
		x := pick(key)
		distinct := e.Distinct(n, x)
		for _, column := range columnsOf(x) {
			source := e.originOf(n, column)
			side.sourceRows = max(side.sourceRows, e.size(source.relation()))
			if _, ok := source.node.(*plan.FileScan); ok {
				side.guessed, distinct = true, e.Rows(n)
			}
			if table, field := e.stored(source.columnOf); table != nil && !key.NullSafe && analyze.Is(x, column) {
				side.rows = max(side.rows*(1-table.Column(field).NullShare), 1)
			}
		}
		side.distinct, side.widest = min(side.distinct*distinct, mostRows), max(side.widest, distinct)
	}
	return side
}

// keyDomain estimates among how many values the keys of both sides are spread.
// Where statistics cannot tell, as for files and for keys of several columns, which are seldom independent,
// the smaller source is taken to hold a unique key to which the larger refers.
func keyDomain(left, right keySide) float64 {
	referenced := min(left.sourceRows, right.sourceRows)
	if left.guessed || right.guessed {
		return referenced
	}
	return min(max(left.distinct, right.distinct), max(referenced, left.widest, right.widest))
}
