package runtimefilter

import "github.com/tenondb/tenon/internal/plan"

// Serves reports whether a join of some kind, with keys and the given build side, filters its probe side.
func Serves(kind plan.JoinKind, buildLeft bool) bool {
	return dropsUnmatchedProbeRows(&plan.Join{Kind: kind, BuildLeft: buildLeft})
}
