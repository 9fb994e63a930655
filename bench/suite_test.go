package main

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/format/parquet"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestParseSuite(t *testing.T) {
	s, err := parseSuite("small", `-- A comment.

-- table: t
select 1 a,
       2 b;
-- query: first
-- Another.
CREATE TEMP TABLE ans as select a from t;
-- query: second
select b from t;
-- duckdb:
select b from t limit 1;
`)
	must(t, err)
	want := suite{
		name: "small",
		data: dataset{name: "small", format: "parquet", statements: []string{"create table \"t\" as select 1 a,\n       2 b"}},
		queries: []query{
			{name: "first", sql: "CREATE TEMP TABLE ans as select a from t"},
			{name: "second", sql: "select b from t", duckDB: "select b from t limit 1"},
		},
	}
	if !reflect.DeepEqual(s, want) {
		t.Fatalf("got %+v, want %+v", s, want)
	}
	if first, second := s.queries[0].madeTable(), s.queries[1].madeTable(); first != "ans" || second != "" {
		t.Errorf("the queries make tables %q and %q", first, second)
	}
	if got := s.only(regexp.MustCompile("^s")).queries; !reflect.DeepEqual(got, want.queries[1:]) {
		t.Errorf("the filter left %+v", got)
	}
}

func TestMalformedSuites(t *testing.T) {
	for text, want := range map[string]string{
		"select 1":                                     "line 1: SQL before",
		"-- table: t\nselect 1":                        "no queries",
		"-- query: a\n-- query: b\nselect 1":           "line 1: no SQL",
		"-- query:\nselect 1":                          "cannot name a query",
		"-- table: a/b\nselect 1":                      "cannot name a table",
		"-- query: a\nselect 1\n-- query: a\nselect 2": "line 3: query a is defined twice",
		"-- table: t\nselect 1\n-- duckdb:\nselect 2":  "must follow a query",
	} {
		if _, err := parseSuite("bad", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got error %v, want %q", text, err, want)
		}
	}
}

func TestBuiltInSuites(t *testing.T) {
	for name, want := range map[string]int{"equi": 12, "range": 7, "sweep": 36, "materialize": 5, "tpch": 22, "tpcds": 99, "csv": 1, "parquet": 1} {
		if s, err := findSuite(t.Context(), name, 1); err != nil || len(s.queries) != want {
			t.Errorf("%s has %d queries (%v), want %d", name, len(s.queries), err, want)
		}
	}
	if _, err := findSuite(t.Context(), "none", 1); err == nil {
		t.Error("an unknown suite was found")
	}
}

func TestCacheHoldsOnlyCompleteData(t *testing.T) {
	cache := t.TempDir()
	data := dataset{name: "d", format: "parquet", statements: []string{"create table t as from range(3)"}}
	directory, err := data.generate(t.Context(), cache)
	must(t, err)
	tables, err := tablesIn(directory)
	must(t, err)
	file, err := parquet.Open(tables[0].path)
	must(t, err)
	must(t, file.Close())
	if tables[0].name != "t" || file.Rows() != 3 {
		t.Errorf("table %s has %d rows", tables[0].name, file.Rows())
	}
	data.statements = append(data.statements, "select error('stop')")
	if _, err := data.generate(t.Context(), cache); err == nil {
		t.Error("a changed recipe was answered from the cache")
	}
	if entries, err := os.ReadDir(cache); err != nil || len(entries) != 1 {
		t.Errorf("the cache holds %v (%v)", entries, err)
	}
}
