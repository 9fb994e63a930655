// Package statistics is what tables and files tell the planner of their contents, and the counters behind that.
//
// Nothing is measured until a plan asks, so a write pays nothing and no ANALYZE is needed. Every figure is an
// estimate: one that is wrong can make a plan slow, but never change its result.
package statistics

import "github.com/tenondb/tenon/internal/vector"

// WholeRows is the most rows of a source that are offered whole. A calendar of two centuries is within it.
const WholeRows = 1 << 17

// Source is a table or a set of files.
type Source interface {
	Rows() int64
	// Distinct estimates the combinations that the fields take, with NULL as one more value. Zero means unknown.
	Distinct(fields ...int) float64
	// Sample returns a field's values in up to vector.MaxRows rows, the same for every field, or nil. It is flat.
	Sample(field int) *vector.Vector
	// BlindSpot returns the share of rows that may pass a condition on the field with none of them in the sample.
	// That is one row's share, unless neighbours were sampled together and their values are alike.
	BlindSpot(field int) float64
	// Whole returns all of a field's values, cut into the same pieces for every field, or nil if they are too many.
	Whole(field int) []*vector.Vector
}
