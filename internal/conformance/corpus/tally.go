package corpus

import (
	"fmt"
	"math"
	"strings"

	"github.com/tenondb/tenon/internal/conformance/compare"
)

// Tally is how one script went on one number of nodes.
type Tally struct {
	Script string
	Nodes  int
	// Queries counts the statements that PostgreSQL answers with a result.
	Queries [compare.Verdicts]int
	// The other statements have no part in the share. Unwritten ones fail in Tenon alone, and lenient ones in
	// PostgreSQL alone. Broken ones crash Tenon or time out.
	Unwritten, Lenient, Broken int
}

// Faults counts the wrong answers, timeouts and crashes.
func (t *Tally) Faults() int {
	return t.Queries[compare.Wrong] + t.Queries[compare.TimedOut] + t.Queries[compare.Crashed] + t.Broken
}

// Heading is the line above a table of tallies.
func Heading() string {
	var verdicts strings.Builder
	for v := range compare.Verdicts {
		fmt.Fprintf(&verdicts, "  %s", v)
	}
	return fmt.Sprintf("%-24s nodes  queries%s    share  unwritten  lenient  broken", "script", &verdicts)
}

// String returns a line of the table. The share is rounded down.
func (t *Tally) String() string {
	var verdicts strings.Builder
	total := 0
	for v := range compare.Verdicts {
		total += t.Queries[v]
		fmt.Fprintf(&verdicts, "  %*d", len(v.String()), t.Queries[v])
	}
	share := math.Floor(1e4*float64(t.Queries[compare.Agrees])/float64(max(total, 1))) / 100
	return fmt.Sprintf("%-24s %5d  %7d%s  %6.2f%%  %9d  %7d  %6d", t.Script, t.Nodes, total, &verdicts, share, t.Unwritten, t.Lenient, t.Broken)
}
