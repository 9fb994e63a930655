package optimize_test

import (
	"testing"

	"github.com/tenondb/tenon/internal/optimize"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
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

func TestCaseGuardsItsSubquery(t *testing.T) {
	const key = "CASE WHEN t.b <> 0 THEN 10 / t.b ELSE NULL::integer END = u.a"
	shapes{
		"select case when b <> 0 then (select count(*) from u where u.a = 10 / t.b) end from t": "Left(t, Group(u; u.a); " + key + "; on t.b <> 0)",
		"select case when b <> 0 then (select b from u where u.a = 10 / t.b) end from t":        "Single(t, u; " + key + "; on t.b <> 0)",
	}.check(t, asWritten)
}

func TestUnnestRefusesWhatIsNotExact(t *testing.T) {
	for _, subquery := range []string{
		"(select count(*) from u where u.a < t.a)",
		"(select sum(u.b + t.b) from u)",
		"(select distinct b from u where u.a < t.a)",
		"(select count(*) from u where u.a = t.a and random() < 0.5)",
		"(select count(*) from u where u.n::text < t.s group by n)",
		"(select b from u where u.a = t.a order by b limit 1)",
		"(select r - r from (select random() r from u where u.a = t.a) s)",
		"exists (select from u where u.a = t.a offset 1)",
		"exists (select from u left join v on v.a = t.a where v.b is null)",
		"exists (select from u full join (select * from v where v.a = t.a) v using (b))",
		"exists (select from u where not exists (select from v where v.a = u.a and v.b = t.b))",
		"(select count(*) from u where exists (select from v where v.a = u.a and v.b = t.b))",
		"a in (select u.a + t.b from u)",
	} {
		t.Run(subquery, func(t *testing.T) {
			var columns plan.Columns
			d := emptyTables(t)
			_, err := optimize.Plan(d.Bind("select "+subquery+" from t", &columns), &columns, d.Estimator(), optimize.Options{})
			if err == nil || sqlerr.From(err).Code != sqlerr.FeatureNotSupported {
				t.Errorf("got error %v", err)
			}
		})
	}
}
