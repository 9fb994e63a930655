package unnest

import (
	"maps"
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// keyed is part of a subquery computed for all outer rows at once. The rows for one of them are those
// in which each of keys is not distinct from the outer expression beside it.
type keyed struct {
	node  plan.Node
	keys  []plan.Column
	outer []plan.Expr
}

// lifted returns the part with its keys as conditions.
func (k keyed) lifted() lifted { return lifted{node: k.node, conditions: same(k.keys, k.outer)} }

// with returns another node that has the same keys under other names.
func (k keyed) with(node plan.Node, keys []plan.Column) keyed { return keyed{node, keys, k.outer} }

// inside returns e reading keys in place of outer columns.
func (k keyed) inside(e plan.Expr) plan.Expr {
	names := analyze.Definitions{}
	for i, outer := range k.outer {
		if column, ok := outer.(plan.Column); ok {
			names[column.ID] = k.keys[i]
		}
	}
	return names.Expand(e)
}

// same returns the conditions that each key is not distinct from its value.
func same(keys []plan.Column, values []plan.Expr) []plan.Expr {
	conditions := make([]plan.Expr, len(keys))
	for i, key := range keys {
		conditions[i] = &plan.Compare{Op: types.NotDistinct, Left: key, Right: values[i]}
	}
	return conditions
}

// reads returns the columns that l's conditions and deferred values read.
func (l lifted) reads() plan.ColumnSet {
	return plan.Reads(slices.AppendSeq(slices.Clone(l.conditions), maps.Values(l.deferred))...)
}

// bind computes l for each distinct value of the outer columns that it or the expressions read.
func (s *subquery) bind(l lifted, exprs ...plan.Expr) keyed {
	return s.bindTo(l, l.reads().Union(plan.Reads(exprs...)))
}

// bindTo is bind for given columns, which include all that l reads of the outer row.
// Parts that are bound to the same columns have their keys in the same order.
func (s *subquery) bindTo(l lifted, columns plan.ColumnSet) keyed {
	k := s.domain(columns)
	on, later := s.splitAtFailure(l.conditions)
	if isOneRow(l.node) {
		k.node = analyze.Where(k.node, plan.Map(l.conditions, k.inside))
	} else if k.node = (&plan.Join{Kind: plan.Inner, Left: l.node, Right: k.node, On: plan.Map(on, k.inside)}); len(later) > 0 {
		k.node = analyze.Where(plan.Fence(k.node), plan.Map(later, k.inside))
	}
	deferred := l.deferredColumns()
	values := plan.Map(deferred, func(c plan.Column) plan.Expr { return k.inside(l.deferred[c.ID]) })
	if slices.ContainsFunc(values, analyze.MayFail) {
		k.node = plan.Fence(k.node)
	}
	k.node = analyze.Extend(k.node, deferred, values)
	return k
}

// splitAtFailure holds back the conditions that would otherwise sink to a scan, and fail there on a row
// that no outer row asks for, and those that they may guard.
func (s *subquery) splitAtFailure(conditions []plan.Expr) (safe, later []plan.Expr) {
	for _, condition := range conditions {
		if analyze.MayFail(condition) && (len(later) > 0 || !s.readsOuter(condition)) {
			later = append(later, condition)
		} else {
			safe = append(safe, condition)
		}
	}
	return safe, later
}

// domain returns the distinct values of some outer columns, among the outer rows that reach the subquery.
func (s *subquery) domain(columns plan.ColumnSet) keyed {
	var k keyed
	for _, column := range columns.Pick(s.outer.Output()) {
		k.outer = append(k.outer, column)
		if analyze.HasSpellings(column.T) {
			// 1.0 and 1.00 are not distinct, but a subquery can tell them apart.
			k.outer = append(k.outer, &plan.Cast{Arg: column, T: types.Text.Type()})
		}
	}
	rows, names := s.reachingRows()
	k.outer = append(k.outer, plan.Exprs(s.rowNumber)...)
	k.keys = plan.Map(k.outer, func(e plan.Expr) plan.Column { return s.columns.New(plan.Format(e), e.Type()) })
	k.node = &plan.Aggregate{Input: &plan.Project{Input: rows, Columns: k.keys, Values: names.ExpandAll(k.outer)}, GroupBy: k.keys}
	return k
}

// reachingRows reads the outer rows that pass the guards a second time, and gives the new name of each column.
func (s *subquery) reachingRows() (plan.Node, analyze.Definitions) {
	shared := s.shareOuter()
	copied := s.copies(shared.Columns)
	names := analyze.Renaming(shared.Columns, copied)
	return analyze.Where(&plan.SharedScan{ID: shared.ID, Name: shared.Name, Columns: copied, Sources: shared.Sources}, names.ExpandAll(s.guards)), names
}

// shareOuter makes the outer rows readable twice. Computing them twice could give other rows.
func (s *subquery) shareOuter() *plan.SharedScan {
	if s.outer == plan.Node(s.sharedOuter) {
		return s.sharedOuter
	}
	// No condition from above can enter shared rows later.
	rows := analyze.Where(s.outer, s.wanted())
	if s.isVolatile {
		s.rowNumber = []plan.Column{s.columns.New("row", types.BigInt.Type())}
		rows = plan.RowNumber(rows, nil, nil, s.rowNumber[0])
	}
	with := &plan.With{ID: s.columns.NewShared(), Name: "outer", Definition: rows}
	s.definitions = append(s.definitions, with)
	s.sharedOuter = &plan.SharedScan{ID: with.ID, Name: with.Name, Columns: rows.Output(), Sources: rows.Output()}
	s.setOuter(s.sharedOuter)
	return s.sharedOuter
}

// copies returns new columns like the given ones.
func (s *subquery) copies(columns []plan.Column) []plan.Column {
	return plan.Map(columns, func(c plan.Column) plan.Column { return s.columns.New(c.Name, c.T) })
}
