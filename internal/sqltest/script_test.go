package sqltest

import (
	"slices"
	"strconv"
	"testing"
)

func TestScriptSurvivesRewriting(t *testing.T) {
	const text = "-- @large\ncreate table t (k int) distribute by {hash(k) | replication};\n\n-- why\nselect k\nfrom t;\n> k:int4\n"
	s, err := parseScript(text)
	if err != nil || s.String() != text || !s.large {
		t.Fatalf("parsed as %+v: %v", s, err)
	}
	if layouts := s.layouts(); len(layouts) != 2 || layouts[1].statements[0].sql != "create table t (k int) distribute by replication;" {
		t.Errorf("layouts are %+v", layouts)
	}
	if got := s.statements[0].forPostgres(); got != "create table t (k int);" {
		t.Errorf("PostgreSQL would get %q", got)
	}
}

func TestMalformedScripts(t *testing.T) {
	for _, text := range []string{"select 1", "> 1", "select 1;\n\n> 1", "-- @strems\nselect 1;", "-- @streams 1 0\nselect 1;"} {
		if _, err := parseScript(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestIsOrdered(t *testing.T) {
	for sql, want := range map[string]bool{
		"select a from t ORDER\nBY abs(a) limit 1;":        true,
		"select ')' from t order by '(';":                  true,
		"select * from (select a from t order by (a)) s;":  false,
		`select 'order by' as "order by" from orders byx;`: false,
	} {
		if got := IsOrdered(sql); got != want {
			t.Errorf("IsOrdered(%q) = %v", sql, got)
		}
	}
}

func TestDigest(t *testing.T) {
	digest := func(ordered bool, last ...[2]int) []string {
		r := result{ordered: ordered, header: rowMark}
		for _, row := range append(make([][2]int, maxListedRows), last...) {
			r.addValue([]byte(strconv.Itoa(row[0])))
			r.addValue([]byte(strconv.Itoa(row[1])))
			r.endRow()
		}
		return r.answer()
	}
	a, b := [2]int{1, 2}, [2]int{3, 4}
	if !slices.Equal(digest(false, a, b), digest(false, b, a)) {
		t.Error("order changes an unordered digest")
	}
	if slices.Equal(digest(true, a, b), digest(true, b, a)) {
		t.Error("order does not change an ordered digest")
	}
	if slices.Equal(digest(false, a, b), digest(false, [2]int{1, 4}, [2]int{3, 2})) {
		t.Error("rows can swap values unseen")
	}
	if slices.Equal(digest(false, a, a), digest(false, b, b)) {
		t.Error("repeated rows cancel out")
	}
}
