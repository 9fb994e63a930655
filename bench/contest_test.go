package main

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// fake is an engine that logs what it is asked, and answers with one number or with err.
type fake struct {
	name   string
	log    *[]string
	answer int64
	err    error
}

func (fake) close() error { return nil }

func (f fake) run(_ context.Context, sql string) error {
	*f.log = append(*f.log, f.name+": "+sql)
	return f.err
}

func (f fake) scan(ctx context.Context, sql string, visit func([]types.Value)) error {
	visit([]types.Value{types.NewInt(types.Int, f.answer)})
	return f.run(ctx, "scan "+sql)
}

func newContest(engines ...engine) *contest {
	return &contest{runs: 2, timeout: time.Hour, profiler: &profiler{}, engines: engines}
}

func TestEnginesAreComparedAndThenTakeTurns(t *testing.T) {
	const create, drop = "create temp table a as x", "drop table a"
	for q, want := range map[query][]string{
		{sql: "x", duckDB: "y"}: append([]string{"t: scan x", "m: scan y"}, slices.Repeat([]string{"t: x", "m: y", "f: y"}, 3)...),
		{sql: create}: append(
			[]string{"t: " + create, "t: scan select * from a", "t: " + drop, "m: " + create, "m: scan select * from a", "m: " + drop},
			slices.Repeat([]string{"t: " + create, "t: " + drop, "m: " + create, "m: " + drop, "f: " + create, "f: " + drop}, 3)...),
	} {
		var log []string
		must(t, newContest(fake{name: "t", log: &log}, fake{name: "m", log: &log}, fake{name: "f", log: &log}).judge(t.Context(), q).err)
		if !slices.Equal(log, want) {
			t.Errorf("got %q, want %q", log, want)
		}
	}
}

func TestQueriesThatAreNotTimed(t *testing.T) {
	for _, c := range []struct {
		tenon   fake
		timeout time.Duration
		want    string
		fails   bool
	}{
		{fake{answer: 1}, time.Hour, "results differ", true},
		{fake{err: sqlerr.Unsupported("LATERAL")}, time.Hour, "Tenon refused: LATERAL is not supported", false},
		{fake{err: sqlerr.New(sqlerr.DivisionByZero, "division by zero")}, time.Hour, "Tenon failed", true},
		{fake{err: errors.New("canceled")}, -1, "Tenon timed out", false},
	} {
		var log []string
		c.tenon.log = &log
		contest := newContest(c.tenon, fake{log: &log})
		contest.timeout = c.timeout
		result := contest.judge(t.Context(), query{sql: "x"})
		if !strings.Contains(result.line(), c.want) || (failure([]outcome{result}) != nil) != c.fails || len(log) > 2 {
			t.Errorf("got %q after %q, want %q", result.line(), log, c.want)
		}
	}
}
