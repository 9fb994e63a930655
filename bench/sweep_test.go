package main

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tenondb/tenon/internal/types"
)

func TestReferenceAgreesWithDuckDB(t *testing.T) {
	db, err := openDuckDB(t.Context(), inMemory)
	must(t, err)
	defer func() { must(t, db.close()) }()
	s := sweepSuite(0.002)
	must(t, runAll(t.Context(), db, s.data.statements...))
	for _, q := range s.queries {
		var want rows
		must(t, db.scan(t.Context(), q.sql, want.add))
		got, err := q.reference.answer(t.Context(), db)
		must(t, err)
		if err := compareRows(got, want); err != nil {
			t.Errorf("%s: %v", q.name, err)
		}
	}
}

// stalled is an engine that never finishes the query "x", and gives any other one row: a span from 1 to 1 of weight 1.
type stalled struct{ fake }

func (s stalled) scan(ctx context.Context, sql string, visit func([]types.Value)) error {
	if sql != "x" {
		visit(slices.Repeat([]types.Value{types.NewInt(types.Int, 1)}, 4))
		return nil
	}
	*s.log = append(*s.log, "stalled")
	<-ctx.Done()
	return ctx.Err()
}

func TestRunThatIsCutOffIsNotRepeated(t *testing.T) {
	for want, q := range map[string]query{"unchecked": {sql: "x"}, "results differ": {sql: "x", reference: &overlapReference{}}} {
		var duckDBLog, tenonLog []string
		c := newContest(fake{log: &tenonLog}, stalled{fake{log: &duckDBLog}}, fake{log: &duckDBLog})
		c.cutOff = time.Millisecond
		result := c.judge(t.Context(), q)
		if len(duckDBLog) != 1 || !strings.Contains(result.line(), want) || result.err == nil && !result.cutOff {
			t.Errorf("got %q after %q, want %q", result.line(), duckDBLog, want)
		}
	}
}

func TestBoundsAndGrowthAreReported(t *testing.T) {
	small := outcome{name: "small", tenon: time.Second, duckDB: 30 * time.Second, cutOff: true}
	large := outcome{name: "large", tenon: 12 * time.Second, tenthOfRows: "small"}
	if got := strings.Fields(small.line()); !slices.Equal(got, []string{"small", "1000.0", "over", "30", "s", ">30.00x"}) {
		t.Errorf("got %q", got)
	}
	want := "large takes 12.0x the time of small\ngeometric mean over 30.00x, worst over 30.00x (small)\n"
	if got := summary([]outcome{small, large}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
