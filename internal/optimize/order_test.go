package optimize_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/optimize"
	"github.com/tenondb/tenon/internal/optimize/optimizetest"
	"github.com/tenondb/tenon/internal/plan"
)

func star(t *testing.T) *optimizetest.Database {
	d := optimizetest.New(t)
	id, tag := optimizetest.Serial("id"), optimizetest.Modulo("tag", 10)
	d.AddTable("fact", 30_000, id, optimizetest.Modulo("shop", 50), optimizetest.Modulo("item", 400), optimizetest.Modulo("day", 101))
	d.AddTable("shop", 50, id, tag)
	d.AddTable("item", 400, id, tag)
	d.AddTable("day", 101, id, tag)
	d.AddTable("essay", 300, id, optimizetest.Text("body", func(int) string { return strings.Repeat("x", 500) }))
	return d
}

// pipeline writes the joins of a plan as "probe < build".
func pipeline(n plan.Node) string {
	switch n := n.(type) {
	case *plan.Scan:
		return n.Table.Name
	case *plan.Join:
		probe, build := n.Sides()
		if len(nodesOf[*plan.Join](build)) > 0 {
			return pipeline(probe) + " < (" + pipeline(build) + ")"
		}
		return pipeline(probe) + " < " + pipeline(build)
	}
	return pipeline(n.Inputs()[0])
}

const starJoin = `select count(*) from shop, day, item, fact
	where fact.shop = shop.id and fact.item = item.id and fact.day = day.id and shop.tag < 8 and item.tag < 2 and day.tag < 5`

func TestJoinOrderAndBuildSides(t *testing.T) {
	d := star(t)
	for query, want := range map[string]string{
		// The runtime filter of day thins the rows before they meet shop.
		starJoin: "fact < item < shop < day",
		// The two small tables are joined by an equality that the query only implies.
		"select 1 from shop, fact, day where shop.id = fact.shop and fact.shop = day.id": "fact < (day < shop)",

		// No cross product is built.
		"select 1 from item a, item b, item c, item d": "item < item < item < item",
		"select 1 from shop, day, item, fact":          "fact < shop < day < item",

		"select 1 from shop left join fact on fact.shop = shop.id":                     "fact < shop",
		"select 1 from shop full join fact on fact.shop = shop.id":                     "fact < shop",
		"select 1 from shop where id not in (select shop from fact)":                   "fact < shop",
		"select 1 from shop where exists (select from fact where fact.shop > shop.id)": "fact < shop",
		"select 1 from item join fact on fact.item = item.id where fact.id < 30":       "item < fact",
		"select 1 from item join essay using (id)":                                     "item < essay",
		"select body from item join essay using (id)":                                  "essay < item",
		"select (select fact.day from fact where fact.id = shop.id) from shop":         "shop < fact",
	} {
		if got := pipeline(d.Plan(query, optimize.Options{})); got != want {
			t.Errorf("%s\n got %s\nwant %s", query, got, want)
		}
	}
}

func TestCostsDecideTheOrder(t *testing.T) {
	d := star(t)
	const repeated = "exists (select from fact f where f.day = fact.day and f.id <> fact.id)"
	for query, want := range map[string]string{
		// A semi join rises above a join that drops most rows, and then holds them. It stays beneath one that adds rows.
		"select 1 from fact join item on fact.item = item.id where item.id < 2 and " + repeated:                   "fact < (fact < item)",
		"select 1 from fact join item on fact.shop = item.id where item.tag in (select id from day where id < 2)": "fact < (item < day)",
		// A left join waits for the inner one, and a small one is made before the large one that pads it.
		"select 1 from fact left join day on fact.day = day.id join item on fact.item = item.id where item.tag < 1": "fact < item < day",
		"select day.id from fact left join item on fact.item = item.id left join day on item.tag = day.id":          "fact < (item < day)",
		// An aggregate streams, though it is the smaller side, so that a runtime filter thins its input.
		"select 1 from (select shop, max(id) from fact group by shop) g join item on g.shop = item.tag + 7 where item.id < 20": "fact < item",
	} {
		if got := pipeline(d.Plan(query, optimize.Options{})); got != want {
			t.Errorf("%s\n got %s\nwant %s", query, got, want)
		}
	}
}

func TestBuildSidesOfRangeJoins(t *testing.T) {
	d := star(t)
	const exists = "select 1 from item where exists (select from fact where "
	for query, want := range map[string]string{
		// The larger side is built for the sake of a band, unless it is far larger or its runs are short.
		"select 1 from day join shop on day.id between shop.tag and shop.id":                       "shop < day",
		"select 1 from day join shop on shop.id between day.tag and day.id":                        "day < shop",
		"select 1 from fact join shop on fact.id between shop.tag and shop.id":                     "fact < shop",
		"select 1 from day join shop on day.id = shop.id and day.tag between shop.tag and shop.id": "day < shop",
		exists + "fact.id > item.id)":                                                                  "item < fact",
		exists + "fact.id > item.id and fact.day = item.tag)":                                          "fact < item",
		exists + "fact.id = item.id or fact.day = item.tag)":                                           "fact < item",
		"select f.id from shop, lateral (select id from fact where id < shop.id order by 1 limit 1) f": "shop < fact",
	} {
		if got := pipeline(d.Plan(query, optimize.Options{})); got != want {
			t.Errorf("%s\n got %s\nwant %s", query, got, want)
		}
	}
}

func TestHotKeyIsNotHeldForASemiJoin(t *testing.T) {
	d := optimizetest.New(t)
	hot := optimizetest.Int("hot", func(row int) int { return row * min(row%3, 1) })
	d.AddTable("few", 3000, optimizetest.Serial("id"), hot)
	d.AddTable("many", 9000, optimizetest.Serial("id"), hot)
	for condition, want := range map[string]string{
		"few.hot = many.hot and few.id < many.id": "few < many",
		"few.id = many.id and few.hot < many.hot": "many < few",
	} {
		if got := pipeline(d.Plan("select 1 from few where exists (select from many where "+condition+")", optimize.Options{})); got != want {
			t.Errorf("%s: got %s, want %s", condition, got, want)
		}
	}
}

// Costed as a nested loop, the OR would come after the join on tag, which multiplies the rows.
func TestOrIsCostedByItsOutput(t *testing.T) {
	root := star(t).Plan("select 1 from day, item a, item b where day.tag = a.tag and (a.id = b.id or a.id + 1 = b.id)", optimize.Options{})
	if got := shape(root); !matches(got, "*Inner(item, item; on *") {
		t.Errorf("got %s", got)
	}
}

func TestKeepJoinOrderStillPicksBuildSides(t *testing.T) {
	if got, want := pipeline(star(t).Plan(starJoin, asWritten)), "day < shop < item < fact"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTiesBuildTheRight(t *testing.T) {
	if got := pipeline(emptyTables(t).Plan("select * from t join u on t.a = u.a", optimize.Options{})); got != "t < u" {
		t.Errorf("got %s", got)
	}
}

func TestOrderKeepsEveryCondition(t *testing.T) {
	shapes{
		"select 1 from t, u, v where t.a = v.a and t.b = v.a and u.a = v.a": "*t{t.a = t.b}*",
		"select 1 from t, u, v where t.a + u.a = v.a and t.b < u.b":         "Inner(Inner(t, u; on t.b < u.b), v; t.a + u.a = v.a)",
		"select 1 from t, u, v where t.a = v.a":                             "Inner(Inner(t, v; t.a = v.a), u)",
		"select 1 from t join u on random() < 0.5 join v on v.a = t.a":      "Inner(Inner(t, u; on random*), v; t.a = v.a)",
	}.check(t, optimize.Options{})
}

func TestManyTablesNeedNoCrossProduct(t *testing.T) {
	const tables = 64
	for name, condition := range map[string]func(i int) string{
		"chain":  func(i int) string { return fmt.Sprintf("t%d.tag = t%d.id", i-1, i) },
		"clique": func(i int) string { return fmt.Sprintf("t%d.id = t%d.id", i-1, i) },
		"star":   func(i int) string { return fmt.Sprintf("t0.id + %d = t%d.id", i, i) },
	} {
		var from, where []string
		for i := range tables {
			from = append(from, fmt.Sprintf("%s t%d", []string{"shop", "item", "day"}[i%3], i*29%tables))
			if i > 0 {
				where = append(where, condition(i))
			}
		}
		root := star(t).Plan("select 1 from "+strings.Join(from, ", ")+" where t7.id = 3 and "+strings.Join(where, " and "), optimize.Options{})
		joins := nodesOf[*plan.Join](root)
		if len(joins) != tables-1 || slices.ContainsFunc(joins, func(join *plan.Join) bool { return len(join.Keys) != 1 }) {
			t.Errorf("%s: got %s", name, shape(root))
		}
	}
}
