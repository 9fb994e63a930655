package bind

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
)

func nodesOf[T plan.Node](t *testing.T, sql string) (found []T) {
	t.Helper()
	plan.Walk(newCatalog(t).mustBind(t, sql).(*Query).Root, func(n plan.Node) {
		if wanted, ok := n.(T); ok {
			found = append(found, wanted)
		}
	})
	return found
}

func TestWhichItemsOfWithAreShared(t *testing.T) {
	for sql, want := range map[string]int{
		"with w as (select a from t) select 1":                              0,
		"with w as (select a from t) select * from w":                       0,
		"with w as materialized (select a from t) select * from w":          0,
		"with w as not materialized (select a from t) select * from w, w x": 0,
		"with w as (select a from t), x as (select from w, w y) table w":    0,
		"with w as (select a from t) select * from w, w x":                  1,
		"with w as not materialized (select random()) select * from w":      1,
	} {
		if got := len(nodesOf[*plan.With](t, sql)); got != want {
			t.Errorf("%s: %d items are shared, want %d", sql, got, want)
		}
	}
}

func TestAChainOfItemsThatDoublesStaysSmall(t *testing.T) {
	const links = 60
	for _, mode := range []string{"", "not materialized"} {
		sql := "with w0 as (select a from t)"
		for i := range links {
			sql += fmt.Sprintf(", w%d as %s (select x.a from w%d x, w%[3]d y)", i+1, mode, i)
		}
		if joins := len(nodesOf[*plan.Join](t, fmt.Sprintf("%s table w%d", sql, links))); joins < links || joins > maxLevels {
			t.Errorf("%q: got %d joins", mode, joins)
		}
	}
}

func TestAChainOfUnionsIsOneAppend(t *testing.T) {
	const half = 750
	sql := "select 1" + strings.Repeat(" union all select a from t", half) + strings.Repeat(" union select 2.5", half)
	if appends := nodesOf[*plan.Append](t, sql); len(appends) != 1 || len(appends[0].Branches) != 2*half+1 {
		t.Errorf("got %d Appends", len(appends))
	}
}

func TestAnyOverOneColumnIsNotDependent(t *testing.T) {
	for _, operator := range []string{"< any", "<= all", "> all", ">= any", "<> any", "= all"} {
		if joins := nodesOf[*plan.Join](t, "select a "+operator+" (select i from v) from t"); len(joins) != 1 || joins[0].Dependent {
			t.Errorf("%s tries every pair of rows", operator)
		}
	}
}

func TestUnsupportedQueries(t *testing.T) {
	catalog := newCatalog(t)
	for sql, name := range map[string]string{
		"with w as (delete from t returning a) table w":                            "data-modifying",
		"with recursive w (c) as (select 'a'::bpchar union table w) table w":       "char with no length",
		"(select a from t for share) union select 1":                               "FOR SHARE",
		`select c collate "en_US" from t`:                                          "en_US",
		"create table w as select t from t":                                        "record as a column",
		"create table w (a numeric[] primary key)":                                 "unique key",
		"select array_agg(array[a]) from t":                                        "dimension",
		"select array(select array[1])":                                            "dimension",
		"select (array[1])[1][1]":                                                  "dimension",
		"select '{{1}}'::int[]":                                                    "dimension",
		"select '(1)'::record":                                                     "input of a record",
		"select pg_typeof(t) from t":                                               "pg_typeof",
		"select * from unnest(array[row(1)])":                                      "returns records",
		"select r = r from (values (row(1)), (row(1, 2))) v (r)":                   "fields differ",
		"with recursive w (c) as (select array[1.0] union table w) table w":        "recursive UNION",
		"select 1 from t asof join u on t.a >= u.a and (select t.a + u.a) is null": "both sides",
	} {
		if _, err := catalog.bind(t, sql); !hasCode(err, sqlerr.FeatureNotSupported) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v, want 0A000 naming %s", sql, err, name)
		}
	}
}
