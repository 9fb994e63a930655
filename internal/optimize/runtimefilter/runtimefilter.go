// Package runtimefilter lets each join's finished build filter the scans beneath its probe side.
//
// A filter goes as far down as it can within its fragment. There, every row that it sees is bound for
// this node's part of the build, so that part alone is enough to judge it.
package runtimefilter

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/optimize/estimate"
	"github.com/tenondb/tenon/internal/plan"
)

// Place returns the plan, whose streams are already placed, with runtime filters.
func Place(root plan.Node, e *estimate.Estimator) plan.Node {
	var last plan.FilterID
	return plan.Transform(root, func(n plan.Node) plan.Node {
		original, ok := n.(*plan.Join)
		if !ok || !Serves(original.Kind, original.BuildLeft) {
			return n
		}
		join := *original
		probe := &join.Left
		if join.BuildLeft {
			probe = &join.Right
		}
		unfiltered, build := original.Sides()
		for i, key := range join.Keys {
			last++
			d := descent{use: plan.FilterUse{ID: last, Key: key.Left}, nullSafe: key.NullSafe, adjacent: true, estimator: e}
			buildKey := key.Right
			if join.BuildLeft {
				d.use.Key, buildKey = key.Right, key.Left
			}
			distinct := e.Distinct(unfiltered, d.use.Key)
			d.share = e.Distinct(build, buildKey) / distinct
			*probe = d.into(*probe)
			join.Filters = append(join.Filters, plan.FilterSource{ID: last, Key: i, ProbeDistinct: distinct, Adjacent: d.adjacent})
		}
		return &join
	})
}

// Serves reports whether a join with keys filters its probe side, as it may if it drops the rows there that have no match.
func Serves(kind plan.JoinKind, buildLeft bool) bool {
	if buildLeft {
		return !kind.PreservesRight()
	}
	return !kind.PreservesLeft() || kind == plan.Semi
}

// descent is one filter on its way down.
type descent struct {
	use      plan.FilterUse
	nullSafe bool
	adjacent bool
	// share is how many of the probe's rows are expected to find a match.
	share     float64
	estimator *estimate.Estimator
}

// manyLeft is the share of rows that costs about as much to pick out as all of them cost to look up.
const manyLeft = 0.2

// into returns n with the filter at or beneath its top.
func (d *descent) into(n plan.Node) plan.Node {
	if filter, ok := n.(*plan.RuntimeFilter); ok {
		return &plan.RuntimeFilter{Input: filter.Input, Uses: append(slices.Clip(filter.Uses), d.use)}
	}
	if _, ok := n.(*plan.Materialize); ok {
		return n // a join keeps it as its build from round to round only if nothing lies between them
	}
	if union, ok := n.(*plan.Append); ok {
		key := d.use.Key
		return union.WithInputs(plan.Map(union.Branches, func(b plan.Branch) plan.Node {
			d.use.Key = analyze.Renaming(union.Columns, b.Sources).Expand(key)
			return d.into(b.Input)
		}))
	}
	side := d.passage(n)
	if side < 0 {
		return &plan.RuntimeFilter{Input: n, Uses: []plan.FilterUse{d.use}}
	}
	return plan.WithInput(n, side, d.into(n.Inputs()[side]))
}

// passage returns the input of n in which the filter has the same effect as above n, or -1.
func (d *descent) passage(n plan.Node) int {
	reads := plan.Reads(d.use.Key)
	_, isColumn := d.use.Key.(plan.Column)
	switch n := n.(type) {
	case *plan.Filter:
		if len(n.Input.Inputs()) > 0 {
			return 0
		}
		// A scan's own conditions are cheaper, so they go first unless they leave many more rows.
		if isColumn && d.estimator.Rows(n) > d.estimator.Rows(n.Input)*max(manyLeft, d.share/manyLeft) {
			d.adjacent = false
			return 0
		}
	case *plan.HashShare:
		return 0
	case *plan.Sort:
		if n.Top == 0 {
			return 0
		}
	case *plan.Project:
		if key, ok := beneath(n, d.use.Key); ok {
			d.use.Key = key
			return 0
		}
	case *plan.Aggregate:
		if isColumn && reads.Within(plan.SetOf(n.GroupBy...)) {
			d.adjacent = false
			return 0
		}
	case *plan.Window:
		if isColumn && reads.Within(plan.SetOf(n.PartitionBy...)) {
			d.adjacent = false
			return 0
		}
	case *plan.Join:
		// Dropping a row of a padded side leaves a padded row in its place, which the upper join must reject too.
		rejectsPadding := isColumn && !d.nullSafe
		// Where matches are counted, a dropped one would hide an error or let the next take its place.
		countsMatches := n.Kind == plan.Single || n.Kind == plan.Nearest
		switch {
		case reads.Within(plan.Produces(n.Left)) && (!n.Kind.PadsLeft() || rejectsPadding):
			d.adjacent = false
			return 0
		case reads.Within(plan.Produces(n.Right)) && (!n.Kind.PadsRight() || rejectsPadding) && n.Kind.OutputsRight() && !countsMatches:
			d.adjacent = false
			return 1
		}
	}
	return -1
}

// beneath rewrites a key over a projection's input, if the projection only passes on or renames what it reads.
func beneath(n *plan.Project, key plan.Expr) (plan.Expr, bool) {
	ok := true
	key = plan.Rewrite(key, func(e plan.Expr) plan.Expr {
		if column, isColumn := e.(plan.Column); isColumn {
			e = n.Values[plan.IndexOf(n.Columns, column)]
			_, isColumn = e.(plan.Column)
			ok = ok && isColumn
		}
		return e
	})
	return key, ok
}
