package bind

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/plan"
)

// outline writes a plan on one line, leaving out projections that only pass columns on.
func outline(n plan.Node) string {
	inputs := strings.Join(plan.Map(n.Inputs(), outline), ", ")
	head := strings.TrimPrefix(fmt.Sprintf("%T", n), "*plan.")
	exprs := n.Exprs()
	switch n := n.(type) {
	case *plan.Scan:
		return n.Table.Name
	case *plan.Project:
		exprs = slices.DeleteFunc(slices.Clone(exprs), func(e plan.Expr) bool { _, passed := e.(plan.Column); return passed })
		if len(exprs) == 0 {
			return inputs
		}
	case *plan.Join:
		head = []string{"Inner", "Left", "Right", "Full", "Semi", "Anti", "Mark", "Single"}[n.Kind]
		if n.Dependent {
			head = "Dependent" + head
		}
	case *plan.Limit:
		head += fmt.Sprintf(" %d after %d", n.Count, n.Offset)
	}
	return fmt.Sprintf("%s[%s](%s)", head, spellAll(exprs), inputs)
}

func spellAll(exprs []plan.Expr) string { return strings.Join(plan.Map(exprs, spell), ", ") }

func spell(e plan.Expr) string {
	head := strings.TrimPrefix(fmt.Sprintf("%T", e), "*plan.")
	switch e := e.(type) {
	case plan.Column:
		return e.Name
	case *plan.Const:
		if e.Value.Null {
			return "null"
		}
		return e.Value.String()
	case *plan.Cast:
		return spell(e.Arg) + "::" + e.T.String()
	case *plan.Compare:
		return spell(e.Left) + " " + e.Op.String() + " " + spell(e.Right)
	case *plan.InList:
		return spell(e.Arg) + " in " + spellAll(plan.Map(e.Values, constantOf))
	case *plan.Call:
		head = e.Name
	}
	return head + "(" + spellAll(e.Operands()) + ")"
}

func TestPlans(t *testing.T) {
	catalog := newCatalog(t)
	for _, c := range []struct{ sql, want string }{
		{"select a from t where a in (select i from v) and b > 1",
			"Filter[subquery](Mark[t.a = v.i](Filter[t.b > 1](t), v))"},
		{"select a <> all (select f from v) from t",
			"Project[Not(subquery)](Mark[t.a::double precision = v.f](t, v))"},
		{"select exists (select from u where exists (select from v where i = t.a)) from t",
			"DependentMark[](t, Filter[subquery](DependentMark[](u, Filter[v.i = t.a](v))))"},
		{"select from t join u on t.a = u.a and t.a + u.a in (select i from v)",
			"Filter[subquery](Mark[+(t.a, u.a) = v.i](Inner[t.a = u.a](t, u), v))"},
		{"select from t left join u on t.a in (select i from v) and u.a = (select i from v)",
			"Left[subquery, u.a = v.i](Mark[t.a = v.i](t, v), Single[](u, v))"},
		{"select case when a > 0 then (select i from v) end from t",
			"Project[Case(t.a > 0, v.i, null)](Single[t.a > 0](t, v))"},
		{"select a = 0 or 1 / a in (select i from v) from t",
			"Project[Or(t.a = 0, subquery)](Mark[Case(t.a = 0 IS DISTINCT FROM t, /(1, t.a), null) = v.i, t.a = 0 IS DISTINCT FROM t](t, v))"},
		{"select from v where random() between r and f",
			"Filter[?column? >= v.r::double precision, ?column? <= v.f](Project[random()](v))"},
		{"select a not between symmetric 1 and 2 from t",
			"Project[And(Or(t.a < 1, t.a > 2), Or(t.a < 2, t.a > 1))](t)"},
		{"select from t where a not in (1, 1 + 1, null) and a in (b, 2)",
			"Filter[Not(t.a in 1, 2, null), Or(t.a = t.b, t.a = 2)](t)"},
		{"select x.a from t x full join t y using (a) where a = 1",
			"Filter[Coalesce(x.a, y.a) = 1](Full[x.a = y.a](t, t))"},
		{"select (a + 1) * 2, sum(b), a + 1 k from t group by k having sum(b) is null",
			"Project[*(k, 2)](Filter[IsNull(sum)](Aggregate[k, t.b](Project[+(t.a, 1)](t))))"},
		{"select distinct a from t order by 1 limit 1.5 offset 3",
			"Limit 2 after 3[](Sort[t.a](Aggregate[t.a](t)))"},
		{"insert into u (d, b) values ('x', 1.005), (1, default)",
			"Project[null](Values[x, 1.01, 1, null]())"},
	} {
		root, _ := planOf(catalog.mustBind(t, c.sql))
		if got := outline(root); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.sql, got, c.want)
		}
	}
}

// The answers are PostgreSQL's.
func TestConstants(t *testing.T) {
	catalog := newCatalog(t)
	for sql, want := range map[string]string{
		"interval '3' day":                                 "3 days",
		"interval '-1.5' day":                              "-1 days",
		"interval '14 months 3 days' year":                 "1 year",
		"interval '1-2' year to month":                     "1 year 2 mons",
		"interval '1 2:03:04' day to minute":               "1 day 02:03:00",
		"interval '90' minute":                             "01:30:00",
		"'abcd'::varchar(2)":                               "ab",
		"1.50::numeric(3,2) = '1.504'":                     "f",
		"coalesce(null::numeric(3,1), '1.25')":             "1.25",
		"0.1::real in (0.1, 0.2)":                          "t",
		"0.1::real in (0.1)":                               "f",
		"(1, null) <> (2, 1)":                              "t",
		"(1, null) is not null":                            "f",
		"null::boolean is not false":                       "t",
		"case when false then 100000::smallint else 1 end": "1",
	} {
		value, err := eval.Constant(catalog.mustBind(t, "select "+sql).(*Query).Root.Exprs()[0])
		if err != nil || value.String() != want {
			t.Errorf("%s: got %v, %v, want %s", sql, value, err, want)
		}
	}
}
