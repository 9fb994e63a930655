package differ

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tenondb/tenon/internal/conformance/compare"
	"github.com/tenondb/tenon/internal/coordinator"
	"github.com/tenondb/tenon/internal/sqltest"
)

// standIn is Tenon as its own reference. That says nothing of Tenon, but shows what the tester does with a difference.
type standIn struct{ tenon *sqltest.Tenon }

func (s *standIn) Load(ctx context.Context, script string) (err error) {
	if err := s.Close(); err != nil {
		return err
	}
	if s.tenon, err = sqltest.OpenTenon(coordinator.Config{}); err != nil {
		return err
	}
	if o := s.tenon.Ask(ctx, script, time.Minute); o.Err != nil {
		return o.Err
	}
	return nil
}

func (s *standIn) AskAll(ctx context.Context, queries []string) (outcomes []*sqltest.Outcome, _ error) {
	for _, sql := range queries {
		outcomes = append(outcomes, s.tenon.Ask(ctx, sql, time.Minute))
	}
	return outcomes, nil
}

func (s *standIn) Close() error {
	if s.tenon == nil {
		return nil
	}
	return s.tenon.Close()
}

func TestPlantedFaultIsCaughtAndShrunk(t *testing.T) {
	run := func(seed uint64, first, queries int) (*Summary, string) {
		var output strings.Builder
		summary, err := Run(t.Context(), Options{
			Seed: seed, First: first, Queries: queries, Workers: 1, Timeout: time.Minute, ShrinkTime: time.Hour, Shown: 1, Output: &output,
			OpenReference: func(context.Context) (Reference, error) { return new(standIn), nil },
			sabotage:      func(sql string) string { return strings.ReplaceAll(sql, "full join", "left join") },
		})
		if err != nil {
			t.Fatal(err)
		}
		return summary, output.String()
	}
	summary, script := run(1, 0, RoundQueries)
	if wrong := summary.Verdicts[compare.Wrong]; wrong == 0 || wrong != summary.Failures() || wrong > RoundQueries/4 {
		t.Fatalf("only the queries with a full join should be wrong:\n%s\n%s", summary, script)
	}

	statements := regexp.MustCompile(`(?m)^(--|>).*\n`).ReplaceAllString(script, "")
	if !strings.Contains(statements, "full join") || !strings.Contains(script, "-- nodes 1, threads 1\n") ||
		strings.Contains(statements, "set ") || strings.Contains(statements, "distribute") || len(statements) > 300 {
		t.Errorf("this is not shrunk to the fault:\n%s", script)
	}

	var seed uint64
	var first int
	if _, err := fmt.Sscanf(script[strings.Index(script, "--seed"):], "--seed %d --first %d", &seed, &first); err != nil {
		t.Fatal(err)
	}
	if _, replayed := run(seed, first, 1); replayed != script {
		t.Errorf("the replay gives\n%s\nin place of\n%s", replayed, script)
	}
	t.Log(script)
}
