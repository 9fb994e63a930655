package optimize_test

import (
	"slices"
	"testing"

	"github.com/tenondb/tenon/internal/optimize"
	"github.com/tenondb/tenon/internal/plan"
)

// In each test, the cases after the blank line are those in which the rule must not fire.

func TestSimplify(t *testing.T) {
	shapes{
		"select a from t where a > 1 + 2":                                  "t{t.a > 3}",
		"select a from t where 3 < a and true":                             "t{t.a > 3}",
		"select a from t where a > 1 or 1 = 1":                             "t",
		"select a from t where a = null":                                   "Values0",
		"select a from t where not (a < 1 or b = 2)":                       "t{t.a >= 1, t.b <> 2}",
		"select a from t where (a > 1) is true":                            "t{t.a > 1}",
		"select a from t where case when 1 > 2 then a else b end = 1":      "t{t.b = 1}",
		"select a from t where d < date '2020-01-31' + interval '1 month'": "t{t.d < '2020-02-29'::date}",
		"select a from t where a > 1 and a > 1":                            "t{t.a > 1}",

		"select a from t where d < timestamp '2020-01-31 12:00'":  "t{t.d <= '2020-01-31'::date}",
		"select a from t where a > 1 / 0":                         "t{t.a > 1 / 0}",
		"select a from t where (a > 1 and null) is null":          "t{t.a > 1 AND NULL::boolean IS NULL}",
		"select a from t where random() < 0.5 and random() < 0.5": "t{random < *, random < *}",
	}.check(t, asWritten)
}

func TestConditionOrder(t *testing.T) {
	shapes{
		"select a from t where s like 'x%' and a > 1 and b = 2": "t{t.b = 2, t.a > 1, t.s ~~ *}",
		"select a from t where a / b > 1 and b <> 0":            "t{t.b <> 0, t.a / t.b > 1}",

		"select a from t where s like '1%' and s::int = 1":                      "t{t.s ~~ *, t.s::integer = 1}",
		"select a from (select * from t where s like '1%') t where s::int = 1":  "t{t.s ~~ *, t.s::integer = 1}",
		"select t.a from t join u on t.s like '1%' where t.s::int = 1":          "Inner(t{t.s ~~ *, t.s::integer = 1}, u)",
		"select t.a from t, u where (t.b <> 0 or random() > 2) and 1 / t.b = 1": "Inner(t, u){* OR *, 1 / t.b = 1}",
		"select t.a from t left join u on t.b <> 0 and t.a / t.b = u.a":         "Left(t, u; CASE WHEN t.b <> 0 THEN t.a / t.b ELSE NULL::integer END = u.a; on t.b <> 0)",
		"select (select u.a from u where u.a = t.a and 1 / u.b > 0) from t":     "Single(t, u; t.a = u.a; on 1 / u.b > 0)",
	}.check(t, asWritten)
}

func TestOr(t *testing.T) {
	shapes{
		"select 1 from t, u where t.a = u.a and t.b = 1 or t.a = u.a and u.b = 2": "Inner(t, u; t.a = u.a; on t.b = 1 OR u.b = 2)",
		"select 1 from t where a = 1 or a = 1 and b = 2":                          "t{t.a = 1}",
		"select 1 from t join u on u.n is null and t.a is null or t.a = u.n":      "Inner(t, u; t.a::numeric IS NOT DISTINCT FROM u.n)",
		"select 1 from t join u on t.a = u.a or t.a is null and u.a is null":      "Inner(t, u; t.a IS NOT DISTINCT FROM u.a)",

		"select 1 from t where b > 0 and a / b > 1 or b < 0 and a / b > 1":   "t{t.b > 0 AND t.a / t.b > 1 OR t.b < 0 AND t.a / t.b > 1}",
		"select 1 from t join u on t.a = u.a or t.a is null and u.b is null": "Inner(t, u; on *)",
	}.check(t, asWritten)
}

func TestPushdown(t *testing.T) {
	shapes{
		"select 1 from t, u where t.a = u.a and t.b = 1 and u.b = 2 and t.s < u.s": "Inner(t{t.b = 1}, u{u.b = 2}; t.a = u.a; on t.s < u.s)",
		"select 1 from t left join u on u.b = 2 where t.b = 1":                     "Left(t{t.b = 1}, u{u.b = 2})",
		"select 1 from t right join u on t.b = 1 where u.b = 2":                    "Right(t{t.b = 1}, u{u.b = 2})",
		"select x from (select a + 1 as x from t) s where x = 2":                   "t{t.a + 1 = 2}",
		"select a from t group by a having a = 1 and count(*) > 2":                 "Group(t{t.a = 1}; t.a){count* > 2}",
		"select n from t group by n having n > 1.5":                                "Group(t{t.n > 1.5}; t.n)",
		"select a from (select a from t order by a) s where a = 1":                 "Sort(t{t.a = 1})",

		"select 1 from t left join u on t.b = 1":                       "Left(t, u; on t.b = 1)",
		"select 1 from t left join u on t.a = u.a where u.b is null":   "Left(t, u; t.a = u.a){u.b IS NULL}",
		"select 1 from t full join u on t.a = u.a and t.b = 1":         "Full(t, u; t.a = u.a; on t.b = 1)",
		"select 1 from t, u where t.a > random()":                      "Inner(t, u){* > random}",
		"select r from (select random() r from t) s where r < 0.5":     "t{*r* < *}",
		"select a from (select a from t limit 3) s where a = 1":        "Limit(t){t.a = 1}",
		"select count(*) from t having 1 / 0 > 0":                      "Group(t){1 / 0 > 0}",
		"select n from t group by n having n::text = '1.0'":            "Group(t; t.n){*}",
		"select 1 from t where not exists (select from u where t.b=1)": "Anti(t, Limit(u); on t.b = 1)",
	}.check(t, asWritten)
}

func TestExistsStopsAtItsFirstRow(t *testing.T) {
	for _, o := range []optimize.Options{asWritten, {NoRewrites: true}} {
		shapes{
			"select exists (select distinct a from u order by a) from t": "Mark(t, Limit(u))",
			"select exists (select from u offset 2) from t":              "Mark(t, Limit(Limit(u)))",
			"select exists (select from u where u.a < t.a) from t":       "Mark(t, u; on *)",
			"select exists (select from u where random() < t.a) from t":  "Mark(t, u; on *)",
			"select a in (select a from u) from t":                       "Mark(t, u; in *)",
		}.check(t, o)
	}
}

func TestFenceKeepsConditionsOutAndLeavesNoNode(t *testing.T) {
	shapes{
		"select 1 from (select t.s from t join u using (a) offset 0) x where s::int = 3": "Inner(t, u; t.a = u.a){*}",
	}.check(t, asWritten)
}

func TestSemiJoins(t *testing.T) {
	shapes{
		"select 1 from t where exists (select from u where u.a = t.a and t.b = 1)":     "Semi(t{t.b = 1}, u; t.a = u.a)",
		"select 1 from t where not exists (select from u where u.a = t.a and u.b = 1)": "Anti(t, u{u.b = 1}; t.a = u.a)",
		"select 1 from t where a in (select a from u) and b = 1":                       "Semi(t{t.b = 1}, u; t.a = u.a)",
		"select 1 from t where a not in (select a from u)":                             "Anti(t, u; in t.a = u.a)",
		"select 1 from t, u where t.a = u.a and u.b in (select b from v)":              "Inner(t, Semi(u, v; u.b = v.b); t.a = u.a)",
		"select 1 from t left join u on t.a = u.a where t.b in (select b from v)":      "Left(Semi(t, v; t.b = v.b), u; t.a = u.a)",
		"select t.a, u.b from t left join u on t.a = u.a where u.a is null":            "Anti(t, u; t.a = u.a)",

		"select 1 from t where a in (select a from u) or b = 1":                                     "Mark(t, u; in t.a = u.a){*}",
		"select 1 from t, u where t.b + u.b in (select b from v)":                                   "Semi(Inner(t, u), v; t.b + u.b = v.b)",
		"select 1 from t left join u on t.a = u.a where not exists (select from v where v.b = u.b)": "Anti(Left(t, u; t.a = u.a), v; u.b = v.b)",
		"select 1 from t left join u on t.a is not distinct from u.a where u.a is null":             "Left(t, u; *){u.a IS NULL}",
	}.check(t, asWritten)
}

func TestOuterToInner(t *testing.T) {
	shapes{
		"select 1 from t left join u on t.a = u.a where u.b = 1":                  "Inner(t, u{u.b = 1}; t.a = u.a)",
		"select 1 from t left join u on t.a = u.a where u.b is not null":          "Inner(t, u{u.b IS NOT NULL}; t.a = u.a)",
		"select 1 from t full join u on t.a = u.a where t.b = 1":                  "Left(t{t.b = 1}, u; t.a = u.a)",
		"select 1 from t full join u on t.a = u.a where u.b = 1 or u.s = 'x'":     "Right(t, u{*}; t.a = u.a)",
		"select 1 from t left join u on t.a = u.a join v on v.b = u.b":            "Inner(Inner(t, u; t.a = u.a), v; u.b = v.b)",
		"select 1 from t left join u on t.a = u.a where u.b in (select b from v)": "Inner(t, Semi(u, v; u.b = v.b); t.a = u.a)",
		"select 1 from t where a = (select max(a) from u)":                        "Inner(t, Group(u); t.a = *)",

		"select 1 from t left join u on t.a = u.a where t.b > coalesce(u.b, 0)":           "Left(t, u; t.a = u.a){*}",
		"select 1 from t left join u on t.a = u.a where u.b = 1 or t.b = 1":               "Left(t, u; t.a = u.a){*}",
		"select 1 from t left join u on t.a = u.a left join v on v.b = u.b":               "Left(Left(t, u; t.a = u.a), v; u.b = v.b)",
		"select 1 from t left join u on t.a = u.a join v on v.b is not distinct from u.b": "Inner(Left(t, u; t.a = u.a), v; *)",
		"select 1 from t where a = (select max(a) from u group by b)":                     "Single(t, Group(u; u.b)){*}",
	}.check(t, asWritten)
}

func TestCarryConstants(t *testing.T) {
	shapes{
		"select 1 from t, u, v where t.a = u.a and u.a = v.a and v.a = 1": "Inner(Inner(t{t.a = 1}, u{u.a = 1}; *), v{v.a = 1}; *)",
		"select 1 from t left join u on t.a = u.a where t.a < 5":          "Left(t{t.a < 5}, u{u.a < 5}; t.a = u.a)",
		"select 1 from t where a in (select a from u where a in (1, 2))":  "Semi(t{t.a = ANY *}, u{u.a = ANY *}; t.a = u.a)",

		"select 1 from t left join u on t.a = u.a and u.a = 1":                "Left(t, u{u.a = 1}; t.a = u.a)",
		"select 1 from t where a = 1 and a not in (select a from u)":          "Anti(t{t.a = 1}, u; in t.a = u.a)",
		"select 1 from t join u on t.n = u.n where t.n::text = '1.0'":         "Inner(t{*}, u; t.n = u.n)",
		"select 1 from (select * from t where a = 1) t full join u using (a)": "Full(t{t.a = 1}, u; t.a = u.a)",
	}.check(t, asWritten)
}

func TestKeys(t *testing.T) {
	shapes{
		"select 1 from t join u on u.a = t.a + 1 and t.s is not distinct from u.s": "Inner(t, u; *t.a + 1 = u.a*)",

		"select 1 from t join u on t.a = u.a + random()": "Inner(t, u; on *)",
		"select 1 from t join u on t.a + u.a = u.b":      "Inner(t, u; on t.a + u.a = u.b)",
	}.check(t, asWritten)
}

func TestSorts(t *testing.T) {
	shapes{
		"select a + 1 from t order by b limit 3 offset 2":            "Limit(Top5(t))",
		"select count(*) from (select a from t order by a) s":        "Group(t)",
		"select a from (select a, b from t order by b) s order by a": "Sort(t)",

		"select a from t order by a offset 2":                                     "Limit(Sort(t))",
		"select a from t order by a limit 9223372036854775807 offset 2":           "Limit(Sort(t))",
		"select sum(a) from (select a from t order by a limit 3) s":               "Group(Limit(Top3(t)))",
		"select a from (select a from t order by a) s where random() < 1 limit 3": "Limit(Sort(t){*})",
	}.check(t, asWritten)
}

func TestOptions(t *testing.T) {
	shapes{
		"select 1 from t join u on t.a = u.a and u.b = 1 + 1 where t.b = 1": "Inner(t, u; t.a = u.a; on u.b = 1 + 1){t.b = 1}",
		"select 1 from t where exists (select from u where u.a = t.a)":      "Mark(t, u; t.a = u.a){*}",
	}.check(t, optimize.Options{NoRewrites: true})
	shapes{
		"select 1 from t join u on t.a = u.a":              "Inner(t, u; on t.a = u.a)",
		"select 1 from t where a in (select a from u)":     "Semi(t, u; on t.a = u.a)",
		"select 1 from t where a not in (select a from u)": "Anti(t, u; in t.a = u.a)",
	}.check(t, optimize.Options{NoHashJoin: true})
}

func nodesOf[T plan.Node](root plan.Node) (found []T) {
	plan.Walk(root, func(n plan.Node) {
		if match, ok := n.(T); ok {
			found = append(found, match)
		}
	})
	return found
}

func TestColumnsArePruned(t *testing.T) {
	root := emptyTables(t).Plan("select u.s from t join u on t.a = u.a join v on v.b = t.b where u.b > 0", asWritten)
	var inputs []string
	for _, join := range nodesOf[*plan.Join](root) {
		inputs = append(inputs, list(plan.Exprs(join.Left.Output())), list(plan.Exprs(join.Right.Output())))
	}
	if want := []string{"t.b, u.s", "v.b", "t.a, t.b", "u.a, u.s"}; !slices.Equal(inputs, want) {
		t.Errorf("the joins are handed %q, want %q", inputs, want)
	}
	if scan := nodesOf[*plan.Scan](root)[1]; !slices.Equal(scan.Fields, []int{0, 1, 2}) {
		t.Errorf("u is read in fields %v", scan.Fields)
	}
	shapes{
		"select a from (select a, (select b from u), exists (select from v) from t) s": "t",
		"select 1 from (select count(*) from t) s":                                     "Values1",

		"select count(*) from (select distinct a, b from t) s": "Group(Group(t; t.a, t.b))",
		"select t.a from t left join u on t.a = u.a":           "Left(t, u; t.a = u.a)",
	}.check(t, asWritten)
}

func TestProjectionsMerge(t *testing.T) {
	for query, want := range map[string]int{
		"select x + 1 from (select y * 2 as x from (select a - 1 as y from t) s) s": 1,
		"select x + x from (select a as x from t) s":                                1,

		"select x + x from (select a * 2 as x from t) s": 2,
		"select r - r from (select random() r from t) s": 2,
	} {
		if got := len(nodesOf[*plan.Project](emptyTables(t).Plan(query, asWritten))); got != want {
			t.Errorf("%s has %d projections, want %d", query, got, want)
		}
	}
}

func TestOutputKeepsItsOrder(t *testing.T) {
	for _, query := range []string{
		"select * from t, u, v where t.a = v.a and u.b = v.b",
		"select b, a, b, (select count(*) from u where u.a = t.a) from t order by s",
		"select * from t left join u on t.a = u.a where u.a is null",
		"select * from t where false",
	} {
		for _, o := range []optimize.Options{{}, {NoRewrites: true}} {
			var columns plan.Columns
			d := emptyTables(t)
			bound := d.Bind(query, &columns)
			if root, err := optimize.Plan(bound, &columns, d.Estimator(), o); err != nil || !slices.Equal(root.Output(), bound.Output()) {
				t.Errorf("%s with %+v changed its columns; error: %v", query, o, err)
			}
		}
	}
}

func TestNoStatisticsWithoutJoins(t *testing.T) {
	d := emptyTables(t)
	if d.Plan("select a from t where b = 1 order by s limit 1", optimize.Options{}); d.Consulted > 0 {
		t.Errorf("consulted a table %d times", d.Consulted)
	}
}

func TestConditionsPassUnionsAndWindows(t *testing.T) {
	const ranked = "select * from (select a, b, rank() over (partition by a order by b) r from t) s where "
	shapes{
		"select * from (select a from t union all select b from u) s where a = 1": "Append(t{t.a = 1}, u{u.b = 1})",
		ranked + "a = 1":  "Window(t{t.a = 1})",
		ranked + "b = 1":  "Window(t){t.b = 1}",
		ranked + "r <= 3": "Window3(t){*}",
		ranked + "r >= 3": "Window(t){*}",
		"select * from (select rank() over w r, count(*) over w from t window w as (order by b)) s where r = 1": "Window(t){*}",
	}.check(t, asWritten)
}

func TestImpliedByOr(t *testing.T) {
	const or = "t.a = u.a and (t.b = 1 and u.b = 2 or t.b = 3 and u.b = 4)"
	shapes{
		"select from t join u on " + or:                                            "Inner(t{t.b = 1 OR t.b = 3}, u{u.b = 2 OR u.b = 4}; *)",
		"select from t left join u on " + or:                                       "Left(t, u{u.b = 2 OR u.b = 4}; *)",
		"select from t join u on t.b = 1 and u.b = 2 or u.b = 4":                   "Inner(t, u{u.b = 2 OR u.b = 4}; *)",
		"select from t join u on u.a = 1 and 1 / t.b = 1 or t.b = 3 and u.s = t.s": "Inner(t, u; *)",
	}.check(t, asWritten)
}

func TestSharedRowsAreFilteredForAllReaders(t *testing.T) {
	const with = "with s as (select a, count(*) n from t group by a) select from s x, s y where "
	shapes{
		with + "x.a = 1 and y.a = 2": "With(Group(t{t.a = 1 OR t.a = 2}; t.a), *)",
		with + "x.a = 1":             "With(Group(t; t.a), *)",
	}.check(t, asWritten)
}

func TestRoundsShareWhatDoesNotChange(t *testing.T) {
	const start = "with recursive r(a) as (select 1 union "
	shapes{
		start + "select b from r join t using (a)) table r":                                        "Recursive(Values1, Inner(Shared, Materialize(t); *))",
		start + "select b from r join (select * from t where random() < 0.5) t using (a)) table r": "*Recursive(Values1, Inner(Shared, Materialize(t){*}; *))*",
	}.check(t, asWritten)
}

func TestUnreadLeftJoin(t *testing.T) {
	const join = "select t.a from t left join (select distinct a, b from u) u on t.a = u.a"
	shapes{
		join + " and t.b = u.b": "t",
		join:                    "Left(t, *)",
	}.check(t, asWritten)
}
