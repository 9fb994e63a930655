package access_test

import (
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/optimize"
	"github.com/tenondb/tenon/internal/optimize/access"
	"github.com/tenondb/tenon/internal/optimize/optimizetest"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// database has two tables with the same columns. s is so much smaller that it is the build.
func database(t *testing.T) *optimizetest.Database {
	money := types.Type{ID: types.Numeric, Size: 9, Scale: 2}
	columns := []optimizetest.Column{
		optimizetest.Modulo("k", 2), optimizetest.Serial("a"), optimizetest.Serial("b"), optimizetest.Serial("c"),
		optimizetest.Nulls("big", types.BigInt), optimizetest.Nulls("n", types.Numeric),
		{Field: types.Field{Name: "m", Type: money}, Value: func(int) types.Value { return types.Null(money) }},
		optimizetest.Nulls("f", types.Double), optimizetest.Nulls("r", types.Real), optimizetest.Nulls("x", types.Text),
		optimizetest.Nulls("d", types.Date), optimizetest.Nulls("t", types.Timestamp), optimizetest.Nulls("u", types.Timestamp),
		optimizetest.Nulls("i", types.Interval),
	}
	d := optimizetest.New(t)
	d.AddTable("e", 2000, columns...)
	d.AddTable("s", 100, columns...)
	return d
}

// joinOf returns the one join of a query, with its paths.
func joinOf(t *testing.T, d *optimizetest.Database, query string, o access.Options) (join *plan.Join) {
	t.Helper()
	var columns plan.Columns
	e := d.Estimator()
	root, err := optimize.Plan(d.Bind(query, &columns), &columns, e, optimize.Options{})
	if err != nil {
		t.Fatal(err)
	}
	root = access.Place(root, &columns, e, o)
	if err := plan.Validate(root); err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	plan.Walk(root, func(n plan.Node) {
		if found, ok := n.(*plan.Join); ok {
			join = found
		}
	})
	return join
}

var noise = strings.NewReplacer("(", "", ")", "", "'", "", "::bigint", "", "::interval", "", "::double precision", "", "::real", "",
	"::numeric", "", "::integer", "", " IS DISTINCT FROM true", " fails")

// describe writes each path as "keys, bounds; filter", without parentheses or casts.
func describe(n *plan.Join) string {
	return noise.Replace(strings.Join(plan.Map(n.Paths, func(path plan.JoinPath) string {
		search := plan.Map(path.Keys, plan.JoinKey.Condition)
		for _, bound := range path.Bounds {
			build, op, probe := bound.Sides(n.BuildLeft)
			search = append(search, &plan.Compare{Op: op, Left: build, Right: probe})
		}
		text := plan.FormatList(search)
		if path.Merge {
			text = strings.TrimSpace("merge " + text)
		}
		if n.Ranks {
			text = "ranked " + text
		}
		return strings.TrimSuffix(text+"; "+plan.FormatList(path.Filter), "; ")
	}), " | "))
}

// check compares the paths for each condition. A final * stands for the rest, and "" for no path.
func check(t *testing.T, template string, o access.Options, cases map[string]string) {
	t.Helper()
	d := database(t)
	for condition, want := range cases {
		got := describe(joinOf(t, d, strings.Replace(template, "?", condition, 1), o))
		if prefix, open := strings.CutSuffix(want, "*"); got != want && (!open || !strings.HasPrefix(got, prefix)) {
			t.Errorf("%s\n got %s\nwant %s", condition, got, want)
		}
	}
}

const inner = "select from e join s on ?"

func TestExactBounds(t *testing.T) {
	check(t, inner, access.Options{}, map[string]string{
		"e.a < s.a": "s.a > e.a",
		"e.k = s.k and s.x <= e.x and e.b <> s.b": "s.x <= e.x; e.b <> s.b",
		"s.a between e.a and e.b * 2":             "s.a >= e.a, s.a <= e.b * 2",
		"e.a <= s.b and e.a >= s.a":               "s.a <= e.a, s.b >= e.a",
		"e.a < s.a and e.b < s.b":                 "s.a > e.a, s.b > e.b",
		"e.a < s.a and e.b < s.a":                 "s.a > e.a, s.a > e.b",
		"e.c < s.c and e.t between s.t and s.u":   "s.t <= e.t, s.u >= e.t; e.c < s.c",
		"e.c < s.c and s.t between e.t and e.u":   "s.t >= e.t, s.t <= e.u; e.c < s.c",
		"e.f < s.f and e.t <= s.u and s.t <= e.u": "s.t <= e.u, s.u >= e.t; e.f < s.f",
		"e.t < s.t + interval '1 month'":          "s.t + 1 mon > e.t",
		"e.a = s.a":                               "",
		"e.a <> s.a":                              "",
		"e.a * s.a < 5":                           "",
		"e.a < s.a + random()":                    "",
	})
	check(t, "select from e where a not in (select a from s where ?)", access.Options{}, map[string]string{"s.b < e.b": "s.b < e.b", "s.b <> e.b": ""})
}

func TestGuardsGoWithTheirBounds(t *testing.T) {
	check(t, "select from e full join s on ?", access.Options{}, map[string]string{
		"e.k = 1 and e.a < s.a":        "s.a > CASE WHEN e.k = 1 THEN e.a ELSE NULL END; e.k = 1",
		"s.k = 1 and e.a < s.a":        "s.a > e.a; s.k = 1",
		"s.b <> 0 and e.a < s.a / s.b": "CASE WHEN s.b <> 0 THEN s.a / s.b ELSE NULL END > e.a; s.b <> 0",
	})
}

func TestImpliedBounds(t *testing.T) {
	check(t, inner, access.Options{}, map[string]string{
		"abs(e.a - s.a) < 5":               "s.a >= e.a - 5, s.a <= e.a + 5; abse.a - s.a < 5",
		"abs(e.a - s.a) <= 2.5":            "s.a >= e.a - 2, s.a <= e.a + 2; *",
		"abs(e.a - s.a) <= s.b":            "s.a - s.b <= e.a, s.a + s.b >= e.a; *",
		"e.a - s.a between 1 and e.b":      "s.a <= e.a - 1, s.a >= e.a - e.b; *",
		"e.a + s.a > 3":                    "s.a >= 3 - e.a; e.a + s.a > 3",
		"e.a between s.a - 5 and s.a + 5":  "s.a <= e.a + 5, s.a >= e.a - 5; e.a >= s.a - 5, e.a <= s.a + 5",
		"e.a between s.a and s.a + 5":      "s.a <= e.a, s.a >= e.a - 5; e.a <= s.a + 5",
		"s.big - e.big <= 7":               "s.big <= CASE WHEN e.big > 9223372036854775800 THEN 9223372036854775807 ELSE e.big + 7 END; *",
		"e.m between s.m - 1 and s.m + .5": "s.m <= e.m + 1, s.m >= e.m - 0.5; *",
		"abs(e.n - s.n) <= 0.5":            "s.n >= e.n - 0.501, s.n <= e.n + 0.501; *",
		"abs(e.f - s.f) <= 1":              "s.f >= e.f - 1.0000000000000002, s.f <= e.f + 1.0000000000000002; *",
		"abs(e.r - s.r) <= 1":              "s.r >= e.r - 1.0000001, s.r <= e.r + 1.0000001; *",
		"s.f - e.f between 1 and 2":        "s.f >= e.f + 0.9999999999999999, s.f <= e.f + 2.0000000000000004; *",
		"abs(e.d - s.d) <= 3":              "s.d >= e.d - 3, s.d <= e.d + 3; *",
		"e.t - s.t < interval '1 month'":   "s.t >= e.t - 30 days; *",

		"e.t between s.t and s.t + interval '5 min'": "s.t <= e.t, s.t >= e.t - 00:05:00; *",
		"(e.t, e.u) overlaps (s.t, s.u)":             "leasts.t, s.u <= greateste.t, e.u, greatests.t, s.u >= leaste.t, e.u; overlaps*",
	})
}

func TestBoundsThatAreNotImplied(t *testing.T) {
	check(t, inner, access.Options{}, map[string]string{
		"abs(e.a - s.a) >= 5":        "",
		"e.a - s.a < e.b - s.b":      "",
		"e.f - s.f >= 1":             "",
		"abs(e.f - s.f) <= e.r":      "",
		"abs(e.f - s.f) <= 'NaN'":    "",
		"abs(e.n - s.n) <= e.m":      "",
		"e.t - s.t < e.i":            "",
		"e.t + s.i < e.u":            "",
		"e.d - s.d < e.big":          "",
		"(e.a - s.a)::smallint <= 5": "",

		"e.f between s.f - 1 and s.f + 1":              "s.f - 1 <= e.f, s.f + 1 >= e.f",
		"e.n between s.n - 1 and s.n + 1":              "s.n - 1 <= e.n, s.n + 1 >= e.n",
		"e.t between s.t and s.t + interval '1 month'": "s.t <= e.t, s.t + 1 mon >= e.t",
	})
}

func TestArms(t *testing.T) {
	check(t, inner, access.Options{}, map[string]string{
		"e.a = s.a or s.b = e.b":                    "e.a = s.a | e.b = s.b; e.a = s.a fails",
		"e.a in (s.a, s.b)":                         "e.a = s.a | e.a = s.b; e.a = s.a fails",
		"e.a is not distinct from s.a or e.b < s.b": "e.a IS NOT DISTINCT FROM s.a | s.b > e.b; *",
		"e.a not between s.a and s.b":               "s.a > e.a | s.b < e.a; e.a < s.a fails",
		"e.a = s.a or e.a is null":                  "e.a = s.a | e.a IS NULL = true; e.a = s.a fails",
		"e.k = s.k and (e.a = s.a or e.b = s.b)":    "e.a = s.a | e.b = s.b; e.a = s.a fails",
		"e.c < s.c and (e.a = s.a or e.b = s.b)":    "e.a = s.a, s.c > e.c | e.b = s.b, s.c > e.c; e.a = s.a fails",
		"e.a = s.a and e.c <> s.c or e.b = s.b":     "e.a = s.a; e.c <> s.c | e.b = s.b; e.a = s.a fails OR e.c <> s.c fails",

		"e.c = s.c and (e.a = s.a or e.b = s.b)":               "",
		"e.a = s.a or e.b <> s.b":                              "",
		"e.a = 1 or s.a = 2":                                   "",
		"e.a = s.a or e.b = s.b and random() < 0.5":            "",
		"s.c between e.a and e.b and (e.a < s.a or e.b < s.b)": "s.c >= e.a, s.c <= e.b; e.a < s.a OR e.b < s.b",
	})
}

const asOf = "select l.b from e left join lateral (select s.b from s where ? order by s.t desc limit 1) l on true"

func TestNearestSearchesItsOrder(t *testing.T) {
	check(t, asOf, access.Options{}, map[string]string{
		"s.k = e.k and s.t <= e.t":                    "s.t <= e.t",
		"s.t <= e.t and e.t - s.t < interval '1 day'": "s.t <= e.t, s.t >= e.t - 1 day; e.t - s.t < 1 day",
		"s.a between e.a and e.b and s.t < e.t":       "s.t < e.t, s.a >= e.a; s.a <= e.b",
		"s.t <= e.t and (s.a = e.a or s.b = e.b)":     "s.t <= e.t; s.a = e.a OR s.b = e.b",
	})
}

func TestNarrowestBoundsAreSearched(t *testing.T) {
	const wide, narrow = "s.a between e.a - 1500 and e.a + 1500", "s.b between e.b - 1 and e.b + 1"
	check(t, inner, access.Options{}, map[string]string{
		wide + " and " + narrow:                 "s.b >= e.b - 1, s.b <= e.b + 1; *",
		narrow + " and " + wide:                 "s.b >= e.b - 1, s.b <= e.b + 1; *",
		wide + " and e.b between s.b and s.c":   "s.b <= e.b, s.c >= e.b; *",
		"e.b between s.b and s.c and " + narrow: "s.b <= e.b, s.b >= e.b - 1, s.b <= e.b + 1; *",
	})
}

func TestOpenEnds(t *testing.T) {
	const top, bottom = "2147483647", "-2147483648"
	check(t, inner, access.Options{}, map[string]string{
		"e.a < s.a or s.a is null":                "COALESCEs.a, " + top + " >= COALESCEe.a, " + top + "; *",
		"e.a < s.a or s.a is null or e.a is null": "COALESCEs.a, " + top + " >= COALESCEe.a, " + bottom + "; *",
		"e.a < coalesce(s.a, e.b)":                "COALESCEs.a, " + top + " >= e.a; *",
		"greatest(e.a, s.a) < e.b":                "COALESCEs.a, " + bottom + " <= e.b; *",
		"e.a < s.a or s.b is null":                "s.a > e.a | true = s.b IS NULL; *",
		"least(e.a, s.a) < e.b":                   "",
		"greatest(e.x, s.x) < e.x":                "",
		"e.a < coalesce(e.b, s.a)":                "",
	})
}

func TestSecondsBetweenTimestamps(t *testing.T) {
	check(t, inner, access.Options{}, map[string]string{
		"extract(epoch from e.t - s.t) < 2":       "s.t >= e.t - 00:00:02.000002; *",
		"date_part('epoch', e.t - s.t) > 2":       "s.t <= e.t - 00:00:01.999998; *",
		"abs(extract(epoch from s.t - e.t)) <= 5": "s.t <= e.t + 00:00:05.000002, s.t >= e.t + -00:00:05.000002; *",
		"abs(extract(epoch from e.t - s.t)) > 5":  "",
		"extract(second from e.t - s.t) < 2":      "",
		"extract(epoch from e.t - s.t) < e.a":     "",
		"extract(epoch from e.i - s.i) < 2":       "",
	})
}

func TestNearestRanksFewMatches(t *testing.T) {
	const few = "select l.b from s left join lateral (select e.b from e where ?) l on true"
	check(t, few, access.Options{}, map[string]string{
		"e.a between s.a and s.b order by e.c limit 1":        "ranked e.a >= s.a, e.a <= s.b",
		"e.a = s.a or e.b = s.b order by e.c limit 2":         "ranked s.a = e.a | ranked s.b = e.b; *",
		"e.a between s.a and s.b order by e.c limit 65":       "e.a >= s.a; e.a <= s.b",
		"e.a between s.a and s.b + 1500 order by e.c limit 1": "e.a >= s.a; e.a <= s.b + 1500",
		"e.a between s.a and s.b order by e.a limit 1":        "e.a >= s.a, e.a <= s.b",
	})
	const unsampled = "select l.h from s left join lateral (select h from generate_series(1, 999) g, generate_series(1, 9) h where ? order by h limit 1) l on true"
	for condition, want := range map[string]bool{"g between s.a and s.b": true, "g > s.a and g <> s.b": false} {
		d := database(t)
		var columns plan.Columns
		root := access.Place(d.Plan(strings.Replace(unsampled, "?", condition, 1), optimize.Options{}), &columns, d.Estimator(), access.Options{})
		ranks := false
		plan.Walk(root, func(n plan.Node) {
			join, ok := n.(*plan.Join)
			ranks = ranks || ok && join.Ranks
		})
		if ranks != want {
			t.Errorf("%s: ranks is %t", condition, ranks)
		}
	}
}

func TestNearestOrdersByACastThatKeepsOrder(t *testing.T) {
	for condition, want := range map[string]types.ID{
		"s.d <= e.t order by s.d":               types.Timestamp,
		"s.big <= e.n order by s.big":           types.Numeric,
		"s.big <= e.f order by s.big":           types.BigInt,
		"s.d <= e.t and s.d > e.d order by s.d": types.Date,
	} {
		join := joinOf(t, database(t), "select (select s.b from s where "+condition+" limit 1) from e", access.Options{})
		if got := join.Order[0].Column.T.ID; got != want {
			t.Errorf("%s: ordered by a %v, want %v", condition, got, want)
		}
	}
}

func TestNoBounds(t *testing.T) {
	o := access.Options{NoBounds: true}
	check(t, inner, o, map[string]string{
		"e.a < s.a":                              "",
		"e.a = s.a or e.b < s.b":                 "",
		"e.c < s.c and (e.a = s.a or e.b = s.b)": "e.a = s.a; e.c < s.c | e.b = s.b; e.c < s.c, e.a = s.a fails",
	})
	check(t, asOf, o, map[string]string{"s.t <= e.t": ""})
}

func TestMerge(t *testing.T) {
	o := access.Options{Merge: true}
	check(t, "select * from s full join e on ?", o, map[string]string{
		"e.a = s.a":                                  "merge",
		"e.a + 1 = s.a and e.b < s.b":                "merge s.b > e.b",
		"e.a = s.a and e.b is not distinct from s.b": "merge; s.b IS NOT DISTINCT FROM e.b",
		"e.b is not distinct from s.b":               "",
		"e.b < s.b":                                  "s.b > e.b",
	})
	check(t, "select from e where a not in (select a from s where ?)", o, map[string]string{"s.b = e.b": ""})
	check(t, asOf, o, map[string]string{"s.k = e.k and s.t <= e.t": "s.t <= e.t"})
}
