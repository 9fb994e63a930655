package optimize_test

import (
	"fmt"
	"testing"

	"github.com/tenondb/tenon/internal/optimize/optimizetest"
	"github.com/tenondb/tenon/internal/plan"
)

func salesAndCustomers(t *testing.T) *optimizetest.Database {
	d := optimizetest.New(t)
	d.AddTable("s", 20_000, optimizetest.Serial("id"), optimizetest.Modulo("c", 50), optimizetest.Modulo("units", 7))
	d.AddTable("c", 50, optimizetest.Serial("id"), optimizetest.Text("name", func(row int) string { return fmt.Sprint(row) }))
	return d
}

func TestAggregateEarly(t *testing.T) {
	const early, late = "Group(*(Group(s; s.c), c; *)*)", "Group(*(s, c; *)*)"
	for query, want := range map[string]string{
		"select name, sum(units) from s join c on c.id = s.c group by name":                early,
		"select name, count(*) from s left join c on c.id = s.c group by name":             early,
		"select name, sum(units) from s join c on c.id = s.id group by name":               late,
		"select name, sum(10 / units) from s join c on c.id = s.c group by name":           late,
		"select name, count(distinct units) from s join c on c.id = s.c group by name":     late,
		"select name, sum(units) from s right join c on c.id = s.c group by name":          late,
		"select sum(units) from s join c on c.id = s.c and random() < 0.5 group by c.name": late,
	} {
		if got := shape(salesAndCustomers(t).Plan(query, asWritten)); !matches(got, want) {
			t.Errorf("%s\n got %s\nwant %s", query, got, want)
		}
	}
}

func TestComputeEarly(t *testing.T) {
	for query, want := range map[string]bool{
		"select s.id, name like '1%' from s join c on c.id = s.c":      true,
		"select s.id, name like '1%' from s left join c on c.id = s.c": false,
		"select s.id, name::int > 1 from s join c on c.id = s.c":       false,
	} {
		join := nodesOf[*plan.Join](salesAndCustomers(t).Plan(query, asWritten))[0]
		if _, got := join.Right.(*plan.Project); got != want {
			t.Errorf("%s computes on the small side: %t, want %t", query, got, want)
		}
	}
}
