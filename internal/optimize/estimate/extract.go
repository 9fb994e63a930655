package estimate

import (
	"slices"

	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/statistics"
	"github.com/tenondb/tenon/internal/vector"
)

const (
	// mostExtracts bounds the filters that one statement tries on data.
	mostExtracts = 256
	// A small source is filtered whole if its sample passes less than selectiveShare. One whose filter calls
	// a function, at a cost that is not known, must have at most wholeRowsWithCalls.
	selectiveShare     = 1.0 / 8
	wholeRowsWithCalls = 1 << 14
	// worstBlindSpot is the largest with which a sample is better than a guess.
	worstBlindSpot = 1.0 / 8
)

// extract is what the data shows of the rows of a scan that pass some conditions.
type extract struct {
	source     statistics.Source
	conditions []plan.Expr
	// share is above zero even if no row passed.
	share float64
	// sampled has the rows of the sample that passed, out of tried.
	sampled []uint32
	tried   int
	// exact says that every row was tried, and that passed has the outcome.
	exact  bool
	passed []passedRows
}

// passedRows is positions among the rows of one of a source's pieces, from from up to to.
type passedRows struct {
	piece, from, to int
	positions       []uint32
}

// extractOf tries conditions, which are over a scan's columns and not volatile. It returns nil if there are none,
// if the scan has no sample, or if one fails. Each pass of the optimizer makes new nodes, so they are not the key.
func (e *Estimator) extractOf(scan plan.Node, conditions []plan.Expr) *extract {
	if len(conditions) == 0 {
		return nil
	}
	columns := columnsOf(conditions...)
	earlier := e.extracts[columns[0].ID]
	i := slices.IndexFunc(earlier, func(x *extract) bool { return slices.EqualFunc(x.conditions, conditions, plan.Equal) })
	if i < 0 {
		if e.extracted++; e.extracted > mostExtracts {
			return nil
		}
		i, earlier = len(earlier), append(earlier, e.tryConditions(scan, conditions, columns))
		e.extracts[columns[0].ID] = earlier
	}
	if earlier[i].tried == 0 {
		return nil
	}
	return earlier[i]
}

func (e *Estimator) tryConditions(scan plan.Node, conditions []plan.Expr, columns []plan.Column) *extract {
	source, fields := e.fieldsOf(scan, columns)
	x := &extract{source: source, conditions: conditions}
	sample, blindSpot := sampleOf(source, fields)
	if sample == nil || blindSpot > max(worstBlindSpot, 1/float64(sample.Rows)) {
		return x
	}
	filter, err := eval.CompileFilter(conditions, columns)
	if err != nil {
		return x
	}
	a := vector.NewArena()
	defer a.Close()
	passed, err := filter.Select(a, sample)
	if err != nil {
		return x
	}
	x.sampled, x.tried, x.share = slices.Clone(passed), sample.Rows, float64(len(passed))/float64(sample.Rows)
	calls := plan.Contains(&plan.And{Args: conditions}, func(x plan.Expr) bool { _, ok := x.(*plan.Call); return ok })
	if rows := source.Rows(); rows <= vector.MaxRows || x.share < selectiveShare && (!calls || rows <= wholeRowsWithCalls) {
		x.tryWhole(a, filter, fields)
	}
	if x.share == 0 {
		guessed := guessAll(conditions, func(operand plan.Expr) float64 { return e.Distinct(scan, operand) })
		x.share = max(min(guessed, blindSpot/2), 0.5/float64(source.Rows()))
	}
	return x
}

// sampleOf returns the sample of some fields and their largest blind spot, or nil. The source may be nil.
func sampleOf(source statistics.Source, fields []int) (sample *vector.Batch, blindSpot float64) {
	if source == nil {
		return nil, 1
	}
	sample = &vector.Batch{}
	for _, field := range fields {
		values := source.Sample(field)
		if values == nil || values.Len() == 0 {
			return nil, 1
		}
		sample.Rows, sample.Columns = values.Len(), append(sample.Columns, values)
		blindSpot = max(blindSpot, source.BlindSpot(field))
	}
	return sample, blindSpot
}

// fairSample is sampleOf for a sample that is as good as random, and otherwise nil.
func fairSample(source statistics.Source, fields ...int) *vector.Batch {
	if sample, blindSpot := sampleOf(source, fields); sample != nil && blindSpot <= 1/float64(sample.Rows) {
		return sample
	}
	return nil
}

// wholeOf returns every row of some fields, or nil.
func wholeOf(source statistics.Source, fields []int) (pieces []*vector.Batch) {
	for _, field := range fields {
		whole := source.Whole(field)
		if whole == nil {
			return nil
		}
		for i, piece := range whole {
			if i == len(pieces) {
				pieces = append(pieces, &vector.Batch{Rows: piece.Len()})
			}
			pieces[i].Columns = append(pieces[i].Columns, piece)
		}
	}
	return pieces
}

func (x *extract) tryWhole(a *vector.Arena, filter eval.Filter, fields []int) {
	var passed []passedRows
	hits, tried := 0, 0
	for i, piece := range wholeOf(x.source, fields) {
		for from := 0; from < piece.Rows; from += vector.MaxRows {
			mark, to := a.Mark(), min(from+vector.MaxRows, piece.Rows)
			positions, err := filter.Select(a, a.SliceBatch(piece, from, to))
			if err != nil {
				return
			}
			if len(positions) > 0 {
				passed = append(passed, passedRows{i, from, to, slices.Clone(positions)})
			}
			hits, tried = hits+len(positions), tried+to-from
			a.Release(mark)
		}
	}
	if tried > 0 {
		x.exact, x.passed, x.share = true, passed, max(float64(hits), 0.5)/float64(tried)
	}
}

// visitPassed lends visit some fields of every row that passed, and reports whether it could. The extract may be nil.
func (x *extract) visitPassed(fields []int, visit func(*vector.Arena, *vector.Batch)) bool {
	if x == nil || !x.exact {
		return false
	}
	pieces := wholeOf(x.source, fields)
	if pieces == nil {
		return false
	}
	a := vector.NewArena()
	defer a.Close()
	for _, rows := range x.passed {
		mark := a.Mark()
		visit(a, a.Select(a.SliceBatch(pieces[rows.piece], rows.from, rows.to), rows.positions))
		a.Release(mark)
	}
	return true
}

// tally counts the values of some fields in the rows that passed, or returns nil if not all of those are known.
func (x *extract) tally(fields ...int) *statistics.Tally {
	var hashes []uint64
	if !x.visitPassed(fields, func(a *vector.Arena, b *vector.Batch) { hashes = append(hashes, a.Hash(0, b.Rows, b.Columns)...) }) {
		return nil
	}
	return statistics.NewTally(hashes)
}

// extractField is one field of the rows that passed.
type extractField struct {
	*extract
	field int
}

// tallyOf returns the values of a column in the rows that pass its scan's filter, or nil.
func (e *Estimator) tallyOf(o origin) *statistics.Tally {
	x := e.extractOf(o.node, o.conditions)
	if x == nil || !x.exact {
		return nil
	}
	_, field := e.stored(o.columnOf)
	return remember(e.tallies, extractField{x, field}, func() *statistics.Tally { return x.tally(field) })
}
