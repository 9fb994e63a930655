package corpus

import (
	"slices"
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/conformance/compare"
	"github.com/tenondb/tenon/internal/sqltest"
)

func TestSplitLogicTest(t *testing.T) {
	got := splitLogicTest("", `hash-threshold 8

statement ok
create table t (a int)

skipif postgresql # why
query I
select 1

onlyif sqlite
halt

skipif mysql
query I rowsort label
select
  2
----
query

halt

query I
select 3
`)
	if want := []statement{{"", 4, "create table t (a int)"}, {"", 15, "select\n  2"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSplitPsql(t *testing.T) {
	got, err := splitPsql("", `-- it's; a comment
select ';'; select $x$;$x$;
\d t
copy t from stdin;
it's	\N
\.
COPY t (a) FROM STDIN NULL 'nil';
nil
\.
create function f() returns int begin atomic select case when true then 1 end; end;
create rule r as on insert to t do (select 1; select 2)`)
	want := []statement{
		{"", 2, "select ';'"}, {"", 2, "select $x$;$x$"}, {"", 4, "insert into t values\n(e'it''s', null)"},
		{"", 7, "insert into t (a) values\n(null)"},
		{"", 10, "create function f() returns int begin atomic select case when true then 1 end; end"},
		{"", 11, "create rule r as on insert to t do (select 1; select 2)"},
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, want %v; error: %v", got, want, err)
	}
}

func TestRankingAllowsOnlyTies(t *testing.T) {
	// This is OFFSET 1 LIMIT 3, where a and b tie, and so do d and e.
	r := ranking{rows: []sqltest.Row{{"a", "1"}, {"b", "1"}, {"c", "3"}, {"d", "4"}, {"e", "4"}}, offset: 1, count: 3}
	for rows, want := range map[string]bool{"bcd": true, "ace": true, "abc": false, "cbd": false, "bc": false, "bcde": false, "bcx": false} {
		answer := &sqltest.Outcome{Columns: []string{"x:text"}}
		for value := range strings.SplitSeq(rows, "") {
			answer.Rows = append(answer.Rows, sqltest.Row{value})
		}
		if got := r.allows(answer); got != want {
			t.Errorf("allows(%s) = %v", rows, got)
		}
	}
}

func TestSortKeys(t *testing.T) {
	query := parse("select a, b as x from t order by x desc, 1, a + b nulls first").GetSelectStmt()
	keys, added := sortKeys(query, []string{"a:int4", "x:int4"})
	got := strings.Join(strings.Fields(strings.Join(keys, " , ")), " ")
	if want := "c1 desc , c0 , c2 nulls first"; got != want || added != 1 || len(query.TargetList) != 3 {
		t.Errorf("got %q with %d added, want %q with 1", got, added, want)
	}
}

func TestDivergenceSpreadsAndHeals(t *testing.T) {
	d := divergence{}
	d.note(parse("update t set a = (select a from clean)"), 1, true, false)
	d.note(parse("create table derived as select * from t"), 2, true, true)
	d.note(parse("create function f() returns int as 'select 1' language sql"), 3, true, false)
	d.note(parse("create index on clean (a)"), 4, true, false)
	d.note(parse("drop table t"), 5, true, true)
	for sql, want := range map[string]bool{"table t": false, "table clean": false, "table derived": true, "select f()": true} {
		if _, got := d.blame(parse(sql)); got != want {
			t.Errorf("%s has diverged: %v", sql, got)
		}
	}
}

func TestShareIsRoundedDown(t *testing.T) {
	tally := Tally{Queries: [compare.Verdicts]int{compare.Agrees: 99_999, compare.Undetermined: 1}}
	if line := tally.String(); !strings.Contains(line, " 99.99%") || len(line) != len(Heading()) {
		t.Errorf("the table is\n%s\n%s", Heading(), line)
	}
}
