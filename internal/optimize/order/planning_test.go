package order_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/optimize"
	"github.com/tenondb/tenon/internal/optimize/optimizetest"
	"github.com/tenondb/tenon/internal/plan"
)

// shapes give the join of the i-th table to those before it.
var shapes = []struct {
	name string
	join func(i int) string
}{
	{"chain", func(i int) string { return fmt.Sprintf("join %s on t%d.a = t%d.id", table(i), i-1, i) }},
	{"clique", func(i int) string { return fmt.Sprintf("join %s on t%d.id = t%d.id", table(i), i-1, i) }},
	{"star", func(i int) string { return fmt.Sprintf("join %s on t0.a + %d = t%[2]d.id", table(i), i) }},
	{"snowflake", func(i int) string {
		return fmt.Sprintf("join %s on t%d.%c = t%d.id", table(i), (i-1)/3, 'a'+i%3, i)
	}},
	{"outer", func(i int) string { return fmt.Sprintf("left join %s on t%d.a = t%d.id", table(i), i/4, i) }},
}

func table(i int) string {
	return fmt.Sprintf("%s t%d", []string{"large", "small", "middling", "small"}[i%4], i)
}

func database(t testing.TB) *optimizetest.Database {
	d := optimizetest.New(t)
	for name, rows := range map[string]int{"small": 100, "middling": 3000, "large": 50_000} {
		d.AddTable(name, rows, optimizetest.Serial("id"), optimizetest.Modulo("a", 97), optimizetest.Modulo("b", 2500), optimizetest.Modulo("c", 11))
	}
	return d
}

func query(tables int, join func(int) string) string {
	clauses := []string{"select count(*) from", table(0)}
	for i := 1; i < tables; i++ {
		clauses = append(clauses, join(i))
	}
	return strings.Join(append(clauses, "where t0.c < 3"), " ")
}

func TestMoreTablesThanAWordHasBits(t *testing.T) {
	const tables = 150
	d := database(t)
	for _, shape := range shapes {
		keyed := 0
		plan.Walk(d.Plan(query(tables, shape.join), optimize.Options{Nodes: 3}), func(n plan.Node) {
			if join, ok := n.(*plan.Join); ok && len(join.Keys) == 1 {
				keyed++
			}
		})
		if keyed != tables-1 {
			t.Errorf("%s: %d joins have one key", shape.name, keyed)
		}
	}
}

func BenchmarkPlanning(b *testing.B) {
	d := database(b)
	for _, shape := range shapes {
		for _, tables := range []int{8, 17, 64, 1000} {
			b.Run(fmt.Sprint(shape.name, "/", tables), func(b *testing.B) {
				text := query(tables, shape.join)
				for b.Loop() {
					var columns plan.Columns
					if _, err := optimize.Plan(d.Bind(text, &columns), &columns, d.Estimator(), optimize.Options{Nodes: 3}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
