package optimize_test

import (
	"testing"

	"github.com/tenondb/tenon/internal/plan"
)

func TestUnnest(t *testing.T) {
	const where = "select 1 from t where "
	shapes{
		where + "exists (select distinct b from u where u.a < t.a order by 1 limit 1)":              "Semi(t, u; on u.a < t.a)",
		where + "exists (select from u join v on v.a = u.a and v.b = t.b)":                          "Semi(t, Inner(u, v; u.a = v.a); t.b = v.b)",
		where + "exists (select from (select * from u where b = t.b) u left join v using (a))":      "Semi(t, Left(u, v; u.a = v.a); t.b = u.b)",
		where + "exists (select from u where exists (select from v where v.a = u.a and v.b = t.b))": "Semi(t, Inner(u, v; u.a = v.a); t.b = v.b)",
		where + "exists (select from u where u.a = t.a and u.b not in (select b from v))":           "Semi(t, Anti(u, v; in u.b = v.b); t.a = u.a)",
		where + "exists (select from u where u.a = t.a group by b having count(*) > 1)":             "Semi(t, Group(u; u.b, u.a){*}; t.a = u.a)",
		where + "exists (select count(*) from u where u.a < t.a)":                                   "t",
		where + "a not in (select a from u where u.b = t.b)":                                        "Anti(t, u; t.b = u.b; in t.a = u.a)",
		where + "a in (select u.a + t.b from u)":                                                    "Semi(t, u; on t.a = u.a + t.b)",
		where + "a not in (select u.a + t.b from u)":                                                "Anti(t, u; on t.a = u.a + t.b IS DISTINCT FROM false)",
		where + "b < (select max(b) from u where u.a = t.a)":                                        "Inner(t, Group(u; u.a); t.a = u.a; on t.b < max*)",
		// The rows with no group have a count too.
		where + "(select count(*) from u where u.a = t.a) = 0":     "Left(t, Group(u; u.a); t.a = u.a){COALESCE* = 0}",
		"select (select b from u where u.a = t.a) from t":          "Single(t, u; t.a = u.a)",
		"select (select distinct b from u where u.a = t.a) from t": "Single(t, Group(u; u.b, u.a); t.a = u.a)",
		"select (select t.a + 1) from t":                           "t",
	}.check(t, asWritten)
}

func TestLimitBecomesNearest(t *testing.T) {
	const latest = " lateral (select * from u where u.a = t.a and u.b <= t.b order by b desc limit 1) s "
	const nearest = "Nearest(t, u; t.a = u.a; on u.b <= t.b)"
	shapes{
		"select s.n from t left join" + latest + "on true":                                       nearest,
		"select s.n from t," + latest:                                                            nearest + "{*u.a IS*NULL}",
		"select s.n from t left join" + latest + "on true where s.b > 0":                         nearest + "{u.b > 0}",
		"select s.n from t left join" + latest + "on true where t.n is null":                     "Nearest(t{t.n IS NULL}, u; *)",
		"select s.n from t left join" + latest + "on true where t.a = 1":                         "Nearest(t{t.a = 1}, u{u.a = 1}; *)",
		"select s.n from t left join" + latest + "on true where s.a is null":                     nearest + "{u.a IS NULL}",
		"select t.n from t left join" + latest + "on true":                                       "t",
		"select (select n from u where u.a = t.a and u.b <= t.b order by b desc limit 1) from t": nearest,
		"select (select max(b) from u where u.a = t.a and u.b <= t.b) from t":                    "Nearest(t, u{*}; t.a = u.a; on u.b <= t.b)",
		"select u.n from t asof left join u on t.a = u.a and u.b <= t.b and u.n is null":         "Nearest(t, u{u.n IS NULL}; t.a = u.a; on t.b >= u.b)",
		"select s.n from t, lateral (select t.n + u.n as n from u order by b limit 2) s":         "Inner(t, Limit(Top2(u)))",
	}.check(t, asWritten)
}

func TestCaseGuardsItsSubquery(t *testing.T) {
	const key = "CASE WHEN t.b <> 0 THEN 10 / t.b ELSE NULL::integer END = u.a"
	shapes{
		"select case when b <> 0 then exists (select from u where u.a = 10 / t.b) end from t":   "Mark(t, u; " + key + "; on t.b <> 0)",
		"select case when b <> 0 then exists (select from u where u.a = t.b) end from t":        "Mark(t, u; t.b = u.a)",
		"select case when b <> 0 then (select count(*) from u where u.a = 10 / t.b) end from t": "Left(t, Group(u; u.a); " + key + "; on t.b <> 0)",
		"select case when b <> 0 then (select b from u where u.a = 10 / t.b) end from t":        "Single(t, u; " + key + "; on t.b <> 0)",
	}.check(t, asWritten)
}

func TestUnnestUsesADomainOnlyWhereItMust(t *testing.T) {
	for subquery, want := range map[string]bool{
		"(select count(*) from u where u.a = t.a and u.d < date '2020-01-01' + 31)":       false,
		"(select count(*) from u where u.a = t.a and b = 1 or u.a = t.a and s = 'x')":     false,
		"(select b from u where u.a = t.a order by b limit 1 offset 1)":                   false,
		"(select max(r) from (select rank() over (order by b) r from u where a = t.a) w)": false,
		"(select max(b) from u where u.a < t.a)":                                          false,
		"(select count(*) from u where u.a < t.a)":                                        true,
		"(select sum(u.b + t.b) from u)":                                                  true,
		"(select sum(10 / b) from u where u.a = t.a)":                                     true,
		"(select count(*) from u where u.a = t.a and random() < 0.5)":                     true,
		"(select b from u order by abs(u.a - t.a) limit 1)":                               true,
		"exists (select from u left join v on v.a = t.a where v.b is null)":               true,
	} {
		if got := len(nodesOf[*plan.With](emptyTables(t).Plan("select "+subquery+" from t", asWritten))) > 0; got != want {
			t.Errorf("%s uses a domain: %t, want %t", subquery, got, want)
		}
	}
}
