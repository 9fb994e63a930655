package generate

import (
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/sql/parse"
)

func TestQueriesParseAndReplay(t *testing.T) {
	var all strings.Builder
	for seed := range uint64(20) {
		schema := NewSchema(seed)
		for number := range 50 {
			script := func(s *Schema) string {
				return s.Engine(3).Settings.String() + s.Script.String() + s.Query(number).String()
			}
			text := script(schema)
			if _, err := parse.Script(text); err != nil {
				t.Fatalf("seed %d, query %d: %v\n%s", seed, number, err, text)
			}
			if text != script(NewSchema(seed)) {
				t.Fatalf("seed %d, query %d differs when it is made alone", seed, number)
			}
			all.WriteString(text)
		}
	}
	for _, feature := range []string{
		"by hash", "by replication", "by roundrobin", "primary key", "'NaN'", "'-0'",
		"right join", "full join", "cross join", " using ", "lateral (", "lateral generate_series", "(values",
		"not exists", "not in (select", " any (", " all (", "with recursive", "not materialized", "intersect all", "except",
		"distinct on", "rollup", "grouping sets", "filter (", "string_agg", "row_number", "range between", " offset ",
	} {
		if !strings.Contains(all.String(), feature) {
			t.Errorf("nothing has %q", feature)
		}
	}
}
