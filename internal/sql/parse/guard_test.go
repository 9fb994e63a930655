package parse

import (
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// shape is a statement that grows by repeating before and after around its core.
type shape struct{ start, before, core, after string }

func (s shape) repeated(n int) string {
	return s.start + strings.Repeat(s.before, n) + s.core + strings.Repeat(s.after, n)
}

func expectRefused(t *testing.T, script string) {
	t.Helper()
	if _, err := Script(script); err == nil || sqlerr.From(err).Code != sqlerr.StatementTooComplex {
		t.Errorf("%.80s: got %v, want 54001", script, err)
	}
}

func TestDeepShapes(t *testing.T) {
	for _, s := range []shape{
		{"select ", "(", "1", ")"},
		{"select ", "abs(", "1", ")"},
		{"select ", "(select ", "1", ")"},
		{"select ", "array[", "1", "]"},
		{"select ", "not ", "true", ""},
		{"select ", "- ", "a", ""},
		{"select ", "", "1", " + 1"},
		{"select ", "", "1", "::int"},
		{"select ", "", "1", " at time zone a"},
		{"select ", "", "1", " between 1 and 2 isnull"},
		{"select ", "", "1", " + t.or"},
		{"select ", "case when a then ", "1", " end"},
		{"select ", "case when t.end then ", "1", " end"},
		{"select 1", "", "", " union select 1, 2"},
		{"select * from t", " join t", "", " on a and b"},
		{"select * from t", "", "", " join t using (a, b)"},
	} {
		mustParse(t, s.repeated(200))
		expectRefused(t, s.repeated(maxDepth+1))
	}
	expectRefused(t, "select "+strings.Repeat("(", 100_000))
}

func TestExponentialShapes(t *testing.T) {
	for _, s := range []shape{
		{"select ", "((select ", "1", ") + 1)"},
		{"select * from ", "((select * from ", "t", ") x join u on true)"},
		{"select ", "substring(", "a", ", 1)"},
		{"select ", "overlay(", "a", ", 1)"},
		{"select ", "json_object(", "a", ", 1)"},
	} {
		mustParse(t, s.repeated(8))
		expectRefused(t, s.repeated(60))
	}
	// These are exponential only because they fail.
	expectRefused(t, shape{"select ", "((select ", "1 1", "))"}.repeated(60))
	expectRefused(t, shape{"select ", "substring(", "", ""}.repeated(60))
}

func TestLongFlatShapes(t *testing.T) {
	for _, s := range []shape{
		{"insert into t values (0)", "", "", ", (-1 + 2, 'x'::text, null)"},
		{"select a in (0", ", -1", ")", ""},
		{"select a = 0", "", "", " or a = 1 and b between 1 and 2"},
		{"select case", " when a = 1 then b + 1", " end", ""},
		{"select 0", "", "", ", ((select 1) + 1)"},
		{"", "select 1 + 1; ", "", ""},
	} {
		mustParse(t, s.repeated(maxDepth+1))
	}
	mustParse(t, shape{"select * from ", "(", "(select 1) s", " join t on true)"}.repeated(100))
}
