package estimate_test

import (
	"fmt"
	"testing"

	"github.com/tenondb/tenon/internal/optimize"
	"github.com/tenondb/tenon/internal/optimize/optimizetest"
	"github.com/tenondb/tenon/internal/plan"
)

// The true counts in these tests follow from how the columns are filled.
func database(t *testing.T) *optimizetest.Database {
	d := optimizetest.New(t)
	id := optimizetest.Serial("id")
	d.AddTable("fact", 40_000, id, optimizetest.Modulo("dim", 1000), optimizetest.Modulo("ten", 10), optimizetest.Modulo("seven", 7),
		optimizetest.Int("skewed", func(row int) int { return max(row-36_000, 0) }),
		optimizetest.Int("sparse", func(row int) int { return row%2000 - 1000 }),
		optimizetest.Text("name", func(row int) string { return fmt.Sprintf("name-%05d", row) }))
	d.AddTable("dim", 1000, id, optimizetest.Modulo("ten", 10), optimizetest.Int("block", func(row int) int { return row / 100 }))
	d.AddTable("empty", 0, id)
	d.AddFile("orders.csv", 500_000, optimizetest.Serial("customer"))
	d.AddFile("customers.csv", 2000, id)
	return d
}

func within(got, want, factor float64) bool { return got <= want*factor && got >= want/factor }

func TestRows(t *testing.T) {
	d := database(t)
	for _, c := range []struct {
		from         string
		rows, factor float64
	}{
		{"fact", 40_000, 1},
		{"empty", 10, 1},
		{"empty a join empty b using (id)", 10, 1},
		{"(values (1), (2), (3)) v", 3, 1},
		{"generate_series(1, 1000, 3)", 334, 1},
		{"generate_series(10, 1, -2)", 5, 1},
		{"generate_series(1.0, -1.0, -0.5)", 5, 1},
		{"generate_series(timestamp '2020-01-01', timestamp '2020-01-03', interval '1 hour')", 49, 1},
		{"fact limit 7", 7, 1},
		{"dim offset 990", 10, 1},

		// The sample sees skew, correlation and patterns.
		{"fact where skewed = 0", 36_001, 1.1},
		{"fact where id < 4000 and name < 'name-04000'", 4000, 1.3},
		{"fact where name like '%7'", 4000, 1.3},
		{"fact where sparse is null", 20_000, 1.1},
		{"dim where block = 3", 100, 1},
		// Formulas take over where it sees nothing, or fails.
		{"fact where id = 12345", 1, 2},
		{"fact where 100 / ten > 20", 16_000, 2},
		{"fact where ten = 3 and random() < 0.3", 1200, 1.5},

		{"fact join dim on fact.dim = dim.id", 40_000, 1.2},
		{"fact join dim on fact.dim = dim.id where block = 3", 4000, 1.2},
		{"fact join dim on fact.dim = dim.id where dim.id < 100", 4000, 1.3},
		{"fact join dim on fact.sparse = dim.id", 20_000, 1.2},
		{"fact join dim on fact.ten = dim.ten", 4_000_000, 1.2},
		{"fact join dim on fact.dim = dim.id and fact.ten = dim.ten", 40_000, 1.2},
		{"fact join dim on fact.id % 1000 = dim.id", 40_000, 1.2},
		{"fact a join fact b using (name)", 40_000, 1.2},
		{"fact left join dim on fact.dim = dim.id and block = 3", 40_000, 1.2},
		{"fact full join dim on fact.id = dim.id", 40_000, 1.2},
		{"dim a, dim b", 1_000_000, 1},
		{"dim a join dim b on a.id < b.id", 499_500, 2},
		{"dim a join dim b on a.id > b.id + 900", 4950, 1.5},
		{"dim a join dim b on a.id between b.id and b.id + 9", 9955, 1.5},
		{"dim a join dim b on abs(a.id - b.id) <= 2", 4994, 1.5},
		{"dim a join dim b on a.id < b.id and a.ten > b.ten", 222_750, 1.2},
		{"fact a join fact b on a.id between b.id and b.id + 1", 79_999, 4},
		{"dim a join dim b on a.ten = b.ten and a.id between b.id and b.id + 99", 9550, 1.5},
		{"fact join dim on fact.dim = dim.id or fact.id = dim.id", 40_000, 1.2},
		{"fact asof left join dim on fact.id >= dim.id", 40_000, 1},
		{"dim, lateral (select id from fact where fact.dim = dim.id order by id limit 3) s", 3000, 1.2},
		{"fact where dim in (select id from dim where block < 3)", 12_000, 1.2},
		{"fact where dim not in (select id from dim where block < 3)", 28_000, 1.2},
		{"dim where exists (select from fact where fact.dim = dim.id)", 1000, 1.2},
		{"read_csv('orders.csv') o join read_csv('customers.csv') c on o.customer = c.id", 500_000, 1},
		{"read_csv('orders.csv') o join dim on o.customer = dim.id where block = 3", 50_000, 1.2},

		{"(select count(*) from fact) s", 1, 1},
		{"fact group by dim", 1000, 1.2},
		{"fact group by ten, seven", 70, 1.2},
		{"fact group by id, name", 40_000, 1.2},
		{"fact group by id % 5", 5, 1},
		{"fact where seven = 0 group by dim", 1000, 1.2},
		{"fact where dim < 100 group by dim", 100, 1.3},
		{"fact where ten in (1, 2) group by ten", 2, 1.1},
		{"fact join dim on fact.dim = dim.id group by dim.id, block", 1000, 1.2},
		{"(select dim.id from fact left join dim on fact.id = dim.id where dim.id is null) s group by id", 1, 1},
	} {
		if got := d.Estimator().Rows(d.Plan("select 1 from "+c.from, optimize.Options{})); !within(got, c.rows, c.factor) {
			t.Errorf("%s: got %.0f rows, want %.0f within a factor of %v", c.from, got, c.rows, c.factor)
		}
	}
}

func TestWidth(t *testing.T) {
	d := database(t)
	for query, want := range map[string]float64{
		"select id, name from fact":                             4 + 10,
		"select name, name, count(*) from fact group by name":   10 + 10 + 8,
		"select id > 0, id::float8, id::numeric(9, 2) from dim": 1 + 8 + 8,
	} {
		if got := d.Estimator().Width(d.Plan(query, optimize.Options{})); got != want {
			t.Errorf("%s: got width %v, want %v", query, got, want)
		}
	}
}

func TestDistributionChangesNoFigure(t *testing.T) {
	d := database(t)
	scan := d.Plan("select ten from fact", optimize.Options{})
	groupBy, key := scan.Output(), scan.Output()[0]
	partial := &plan.Aggregate{Input: scan, GroupBy: groupBy, Phase: plan.Partial}
	moved := &plan.Stream{Input: partial, Kind: plan.Redistribute, Keys: []plan.Expr{key}}
	for n, rows := range map[plan.Node]float64{
		&plan.Stream{Input: scan, Kind: plan.Broadcast}:                    40_000,
		&plan.HashShare{Input: scan, Keys: []plan.Expr{key}}:               40_000,
		&plan.RuntimeFilter{Input: scan}:                                   40_000,
		&plan.Aggregate{Input: moved, GroupBy: groupBy, Phase: plan.Final}: 10,
		partial: 10,
	} {
		if e := d.Estimator(); e.Rows(n) != rows || e.Distinct(n, key) != 10 || e.Width(n) != 4 {
			t.Errorf("%T: got %v rows, %v values and width %v", n, e.Rows(n), e.Distinct(n, key), e.Width(n))
		}
	}
}
