package estimate

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

// leastUnmatched is the share of its rows that an anti join is taken to keep even if all keys seem to have a match:
// whoever wrote it expects some not to.
const leastUnmatched = 0.1

// joinFigures counts a join's matching pairs, and the rows of each side that are in one.
type joinFigures struct{ pairs, matchedLeft, matchedRight float64 }

// keySide describes the keys of one input of a join, taken together.
type keySide struct {
	// rows counts those whose keys can match, which are not NULL.
	rows float64
	values
	// sourceRows is the size of the largest source that a key comes from, before any filter.
	sourceRows float64
	// guessed says that a key comes from a file whose distinct values are unknown.
	guessed bool
}

func (e *Estimator) joinRows(n *plan.Join) float64 {
	leftRows := e.Rows(n.Left)
	if n.Kind == plan.Mark || n.Kind == plan.Single || n.Kind == plan.Nearest && n.Count == 1 {
		return leftRows
	}
	f := e.figuresOf(n)
	rows := f.pairs
	switch n.Kind {
	case plan.Semi:
		return f.matchedLeft
	case plan.Anti:
		return max(leftRows-f.matchedLeft, leftRows*leastUnmatched)
	case plan.Nearest:
		rows = min(rows, f.matchedLeft*float64(n.Count))
	}
	if n.Kind.PreservesLeft() {
		rows += leftRows - f.matchedLeft
	}
	if n.Kind.PreservesRight() {
		rows += e.Rows(n.Right) - f.matchedRight
	}
	return rows
}

// paddedShare estimates the share of a join's rows that have NULLs in place of one of its inputs.
func (e *Estimator) paddedShare(n *plan.Join, input plan.Node) float64 {
	switch {
	case input == n.Right && n.Kind.PadsRight():
		return min((e.Rows(n.Left)-e.figuresOf(n).matchedLeft)/e.Rows(n), 1)
	case input == n.Left && n.Kind.PadsLeft():
		return min((e.Rows(n.Right)-e.figuresOf(n).matchedRight)/e.Rows(n), 1)
	}
	return 0
}

func (e *Estimator) figuresOf(n *plan.Join) joinFigures {
	return remember(e.joins, n, func() joinFigures {
		on := e.conditionsOf(n)
		left := e.describeKeys(n.Left, on.keys, func(key plan.JoinKey) plan.Expr { return key.Left })
		right := e.describeKeys(n.Right, on.keys, func(key plan.JoinKey) plan.Expr { return key.Right })
		domain := e.keyDomain(n, left, right)
		pairs := left.rows * right.rows / domain
		ranges, others := analyze.Partition(on.others, func(condition plan.Expr) bool { return e.isRangeAcross(n, condition) })
		passing := e.rangesShare(n, ranges, pairs, len(on.keys) > 0) * e.selectivity(n, others)
		matched := func(side, other keySide) float64 {
			offered := min(other.present, other.rows, domain)
			return side.rows * offered / domain * atLeastOnce(passing, other.rows/offered)
		}
		return joinFigures{pairs * passing, matched(left, right), matched(right, left)}
	})
}

// joinConditions is the equalities between a join's sides, wherever it holds them, and its other conditions.
type joinConditions struct {
	keys   []plan.JoinKey
	others []plan.Expr
}

func (e *Estimator) conditionsOf(n *plan.Join) joinConditions {
	return remember(e.conditions, n, func() (on joinConditions) {
		on.keys = slices.Concat(n.Keys, n.In)
		for _, condition := range n.On {
			if key, ok := analyze.AsKey(condition, e.produces(n.Left), e.produces(n.Right)); ok {
				on.keys = append(on.keys, key)
			} else {
				on.others = append(on.others, condition)
			}
		}
		return on
	})
}

// partnerOf returns what a column equals in every row of a join's output, and the input that has that, or nil.
func (e *Estimator) partnerOf(n *plan.Join, column plan.Column) (plan.Node, plan.Expr) {
	if n.Kind == plan.Inner || n.Kind == plan.Semi {
		for _, key := range e.conditionsOf(n).keys {
			if analyze.Is(key.Left, column) {
				return n.Right, key.Right
			}
			if analyze.Is(key.Right, column) {
				return n.Left, key.Left
			}
		}
	}
	return nil, nil
}

func (e *Estimator) describeKeys(n plan.Node, keys []plan.JoinKey, pick func(plan.JoinKey) plan.Expr) keySide {
	side := keySide{rows: e.Rows(n), values: allPresent(1), sourceRows: 1}
	var families []family
	widest := 1.0
	for _, key := range keys {
		x := uncast(pick(key))
		v := e.valuesOf(n, x)
		for _, column := range columnsOf(x) {
			o := e.originOf(n, column)
			side.sourceRows = max(side.sourceRows, e.size(o.largest().relation()))
			if _, ok := o.node.(*plan.FileScan); ok && e.storedDistinct(o.columnOf) == 0 {
				side.guessed, v = true, allPresent(e.Rows(n))
			}
		}
		side.present, widest = min(side.present*v.present, mostRows), max(widest, v.domain)
		column, ok := x.(plan.Column)
		if !ok {
			side.domain = min(side.domain*v.domain, mostRows)
			continue
		}
		o := e.originOf(n, column)
		families = addToFamily(families, *o.largest(), v.domain)
		if !key.NullSafe && !o.reshaped && !plan.Reads(o.conditions...).Has(o.column) {
			side.rows = max(side.rows*(1-e.nullShare(o.columnOf))*(1-o.padded), 1)
		}
	}
	for _, f := range families {
		side.domain = min(side.domain*e.combinations(f), mostRows)
	}
	// Keys from several relations are seldom as independent as their product has it.
	side.domain = min(side.domain, max(side.sourceRows, side.rows, widest))
	side.present = min(side.present, side.domain)
	return side
}

// keyDomain estimates among how many values the keys of both sides are spread.
// Where nothing is known of them, the smaller source is taken to hold a unique key to which the larger refers.
func (e *Estimator) keyDomain(n *plan.Join, left, right keySide) float64 {
	if left.guessed || right.guessed {
		return min(left.sourceRows, right.sourceRows)
	}
	domain, keys := max(left.domain, right.domain), e.conditionsOf(n).keys
	if len(keys) == 0 {
		return domain
	}
	leftColumn, leftPlain := keys[0].Left.(plan.Column)
	rightColumn, rightPlain := keys[0].Right.(plan.Column)
	if !leftPlain || !rightPlain {
		return domain
	}
	leftOrigin, rightOrigin := e.originOf(n.Left, leftColumn), e.originOf(n.Right, rightColumn)
	if e.sameField(leftOrigin.columnOf, rightOrigin.columnOf) {
		// The two sides of a self join tend to keep the same rows.
		domain = max(min(left.present, left.rows), min(right.present, right.rows))
	}
	if len(keys) > 1 {
		return domain
	}
	return e.matchedDomain(leftOrigin, rightOrigin, domain)
}

func (e *Estimator) sameField(a, b columnOf) bool {
	aSource, aField := e.stored(a)
	bSource, bField := e.stored(b)
	return aSource != nil && aSource == bSource && aField == bField
}
