package plan

import "github.com/tenondb/tenon/internal/types"

// JoinPath finds some of a join's matches: the pairs of which the join's Keys, and these Keys, Bounds and Filter,
// are all true. Each match is found by exactly one of the join's paths.
//
// A path's keys and bounds are computed for every row, even one that On would never have reached. A row for which
// that fails falls back on On, so a path can neither raise an error nor change a result. None of it is volatile.
type JoinPath struct {
	Keys []JoinKey
	// Bounds compare at most two expressions over the build side. Runs are sorted on that of the first bound,
	// or on the Order of a Nearest join without Ranks. Any other is searched through a tree, and has only one bound.
	Bounds []JoinBound
	Filter []Expr
	// Merge finds equal keys by sorting in place of hashing. It is for a path with no keys of its own,
	// in a join with no null-safe key whose probe side is sorted on the keys, ascending.
	Merge bool
}

// LongestScannedRun is the rows per key up to which a join tests each row against the bounds,
// since that costs less than sorting and searching them.
const LongestScannedRun = 12

// JoinBound is an inequality, as Compare has it, between an expression over the left input and one over the right.
type JoinBound struct {
	Op          types.Comparison
	Left, Right Expr
}

// Condition returns the bound as an expression.
func (b JoinBound) Condition() Expr { return &Compare{b.Op, b.Left, b.Right} }

// Sides returns the bound as "build op probe".
func (b JoinBound) Sides(buildLeft bool) (build Expr, op types.Comparison, probe Expr) {
	if buildLeft {
		return b.Left, b.Op, b.Right
	}
	return b.Right, b.Op.Flipped(), b.Left
}
