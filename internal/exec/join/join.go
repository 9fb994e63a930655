// Package join is the one operator behind every kind of join, with either side as the build.
//
//	build   rows ──► keys ──► key index ──► position links, sorted if there are bounds
//	                             │               │
//	probe   batch ─► keys ──► run heads ──► runs, narrowed ──► pairs ──► join filter ──► outer tracker ──► output
//
// The index, links and filter together are a lookup. A join has one, or one for each arm of an OR.
//
// A position is the number of a build row, from 1. Position 0 is no row: an index returns it for a key that it
// lacks, and in a join that pads the build side it holds the NULLs. The output is views of the probe batch and of
// the build columns at those positions, so a column is gathered only if something reads it.
//
// With no keys every build row is in one run, and the same code is a vectorized nested loop, or with
// that run sorted, a range join or a merge join.
package join

import (
	"slices"
	"sync"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/vector"
)

// Join is the state that workers share. Its Builder is the sink of the build side's pipeline;
// once that has finished, the Join is an operator in the probe side's.
type Join struct {
	query *exec.Query
	node  *plan.Join
	// rowMemory holds the build's columns, which a table written from the join may share, and region all else.
	rowMemory, region *memory.Region

	// keys lists the node's Keys and then its In, as do probeKeys and the build's key columns.
	keys      []plan.JoinKey
	probeKeys eval.List
	// pairColumns is what the join filter reads: the probe's columns and then the build's.
	pairColumns []plan.Column

	build buildRows
	// plain returns the lookup for the join's own condition, which paths need only when one fails.
	plain   func() (*lookup, error)
	paths   []path
	only    *lookup  // the plain one, if there are no paths
	matched *tracker // nil unless the build side is preserved
	nearest *nearest // nil unless the join is Nearest
	doubts  *doubts  // nil unless the join is null-aware
}

// New prepares a join.
func New(q *exec.Query, n *plan.Join) (*Join, error) {
	probe, build := n.Sides()
	j := &Join{
		query: q, node: n, rowMemory: q.Memory.Child(), region: q.Memory.Child(),
		keys:        slices.Concat(n.Keys, n.In),
		pairColumns: slices.Concat(probe.Output(), build.Output()),
	}
	j.plain = sync.OnceValues(func() (*lookup, error) { return j.newLookup(j.plainSpec()) })
	var err error
	j.probeKeys, err = eval.CompileList(keyExprs(j.keys, !n.BuildLeft), probe.Output())
	return j, err
}

// Close frees the build once the probe's pipeline has ended.
func (j *Join) Close() {
	j.rowMemory.Drop()
	j.region.Drop()
}

// OutputsNothing reports, after the build, that the probe side need not be read at all.
func (j *Join) OutputsNothing() bool {
	return j.build.count == 0 && (!j.preservesProbe() || j.node.Kind == plan.Semi)
}

// IsReusable reports whether one build can serve several probes, since none leaves a mark on it.
func (j *Join) IsReusable() bool { return !j.preservesBuild() }

func (j *Join) probeColumns() []plan.Column {
	return j.pairColumns[:len(j.pairColumns)-len(j.build.columns)]
}
func (j *Join) buildColumns() []plan.Column { return j.pairColumns[len(j.probeColumns()):] }

func (j *Join) buildColumn(c plan.Column) *vector.Vector {
	return j.build.columns[plan.IndexOf(j.buildColumns(), c)]
}

// matchesOnce reports whether a search gives each probe row at most one match.
func (j *Join) matchesOnce() bool {
	return j.only != nil && j.only.links == nil || j.node.Kind == plan.Nearest && j.node.Count == 1
}

func keyExprs(keys []plan.JoinKey, left bool) []plan.Expr {
	return plan.Map(keys, func(key plan.JoinKey) plan.Expr {
		if left {
			return key.Left
		}
		return key.Right
	})
}

// isExistence reports whether the join only asks if a left row has a match.
func (j *Join) isExistence() bool { return !j.node.Kind.OutputsRight() }

func (j *Join) preservesProbe() bool { return j.preserves(!j.node.BuildLeft) }
func (j *Join) preservesBuild() bool { return j.preserves(j.node.BuildLeft) }

func (j *Join) preserves(left bool) bool {
	if left {
		return j.node.Kind.PreservesLeft()
	}
	return j.node.Kind.PreservesRight()
}
