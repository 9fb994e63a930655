package estimate_test

import (
	"math/rand/v2"
	"testing"

	"github.com/tenondb/tenon/internal/optimize"
	"github.com/tenondb/tenon/internal/optimize/optimizetest"
)

// sale is a row of a fact table. Its days are five years of a calendar of two hundred, and half of it is of one kind.
type sale struct{ ticket, day, customer, item, kind, quantity int }

const (
	days, customers, items, kinds = 72_000, 140_000, 2000, 100
	firstYear                     = 100
)

func year(day int) int  { return day / 360 }
func month(day int) int { return day / 30 % 12 }

func star(t testing.TB) (*optimizetest.Database, []sale) {
	random := rand.New(rand.NewPCG(1, 2))
	sales := make([]sale, 200_000)
	for i := range sales {
		sales[i] = sale{
			i / 4, 360*firstYear + random.IntN(5*360), random.IntN(customers), random.IntN(items),
			random.IntN(2) * random.IntN(kinds), 1 + random.IntN(50),
		}
	}
	// Every tenth sale is returned.
	of := func(name string, every int, value func(sale) int) optimizetest.Column {
		return optimizetest.Int(name, func(row int) int { return value(sales[row*every]) })
	}
	ticket, item := func(s sale) int { return s.ticket }, func(s sale) int { return s.item }
	d, id := optimizetest.New(t), optimizetest.Serial("id")
	d.AddTable("sales", len(sales), of("ticket", 1, ticket), of("item", 1, item),
		of("day", 1, func(s sale) int { return s.day }), of("customer", 1, func(s sale) int { return s.customer }),
		of("kind", 1, func(s sale) int { return s.kind }), of("quantity", 1, func(s sale) int { return s.quantity }))
	d.AddTable("returns", len(sales)/10, of("ticket", 10, ticket), of("item", 10, item))
	d.AddTable("calendar", days, id, optimizetest.Int("y", year), optimizetest.Int("m", month))
	d.AddTable("customers", customers, id, optimizetest.Modulo("city", 500), optimizetest.Modulo("country", 5))
	d.AddTable("items", items, id, optimizetest.Modulo("brand", 200), optimizetest.Modulo("class", 20))
	d.AddTable("kinds", kinds, id, optimizetest.Serial("code"))
	return d, sales
}

func TestStarSchemaAgainstTrueCounts(t *testing.T) {
	d, sales := star(t)
	count := func(passes func(sale) bool) (rows int) {
		for _, s := range sales {
			if passes(s) {
				rows++
			}
		}
		return rows
	}
	groups := func(key, value func(sale) int, passes func(sum int) bool) (rows int) {
		sums := map[int]int{}
		for _, s := range sales {
			sums[key(s)] += value(s)
		}
		for _, sum := range sums {
			if passes(sum) {
				rows++
			}
		}
		return rows
	}
	customer, one := func(s sale) int { return s.customer }, func(sale) int { return 1 }
	const dated = "sales join calendar c on day = c.id "
	for _, c := range []struct {
		from   string
		rows   int
		factor float64
	}{
		{"calendar where y = 101 and m = 3", 30, 1.01},
		{dated, len(sales), 1.1},
		{dated + "where y = 101", count(func(s sale) bool { return year(s.day) == 101 }), 1.2},
		{dated + "where y = 101 and m = 3", count(func(s sale) bool { return year(s.day) == 101 && month(s.day) == 3 }), 1.5},
		{dated + "where m = 11", count(func(s sale) bool { return month(s.day) == 11 }), 1.3},
		{dated + "where m < 6", count(func(s sale) bool { return month(s.day) < 6 }), 1.2},
		{dated + "where y between 90 and 100", count(func(s sale) bool { return year(s.day) == 100 }), 1.2},
		{"sales where day in (select id from calendar where y = 101)", count(func(s sale) bool { return year(s.day) == 101 }), 1.2},
		{"sales join kinds k on kind = k.id where code = 0", count(func(s sale) bool { return s.kind == 0 }), 1.2},
		{
			"sales join customers c on customer = c.id where country = 1 and quantity <= 5",
			count(func(s sale) bool { return s.customer%5 == 1 && s.quantity <= 5 }), 1.3,
		},
		{
			dated + "join items i on item = i.id where y = 101 and brand < 20 and class < 10",
			count(func(s sale) bool { return year(s.day) == 101 && s.item%200 < 10 }), 1.4,
		},
		{
			"sales join items i on item = i.id where class = 1 and quantity < 10 or class = 2 and quantity > 45",
			count(func(s sale) bool { return s.item%20 == 1 && s.quantity < 10 || s.item%20 == 2 && s.quantity > 45 }), 2,
		},
		{"sales join returns using (ticket, item)", len(sales) / 10, 1.2},
		{"sales s left join returns r using (ticket, item) where r.item is null", len(sales) * 9 / 10, 1.2},
		{"customers c left join sales on customer = c.id and quantity = 1 where coalesce(kind, 0) = 0", customers - 2000, 1.1},

		{"customers group by city, country", 500, 1.1},
		{"customers group by country, id / 10000", 70, 1.2},
		{dated + "where y = 101 group by y, m", 12, 1.01},
		{dated + "group by c.id * 2", 5 * 360, 1.1},
		{"kinds k join customers c on country = k.id group by code", 5, 1.1},
		{"sales join items i on item = i.id group by item, brand, class", items, 1.1},
		{"sales group by customer having count(*) > 3", groups(customer, one, func(n int) bool { return n > 3 }), 2},
		{
			"sales group by customer having sum(quantity) > 100",
			groups(customer, func(s sale) int { return s.quantity }, func(sum int) bool { return sum > 100 }), 2,
		},
		{"(select row_number() over (partition by item order by day) n from sales) s where n <= 3", 3 * items, 1.2},
		{"(select item from sales union all select item from returns) u", len(sales) * 11 / 10, 1.01},
		{"(select item from sales union all select item from returns) u group by item", items, 1.1},
		{"(with w as materialized (select * from items where class = 3) select a.id from w a join w b using (brand)) s", 1000, 1.2},
	} {
		got := d.Estimator().Rows(d.Plan("select 1 from "+c.from, optimize.Options{}))
		if !within(got, float64(c.rows), c.factor) {
			t.Errorf("%s: got %.0f rows, want %d within a factor of %v", c.from, got, c.rows, c.factor)
		}
	}
	if got := d.Estimator().Rows(d.Plan("select 1 from "+dated+"where y = 3", optimize.Options{})); got > float64(len(sales))/1000 {
		t.Errorf("a year with no sales: got %.0f rows", got)
	}
}
