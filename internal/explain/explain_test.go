package explain_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/explain"
	"github.com/tenondb/tenon/internal/optimize"
	"github.com/tenondb/tenon/internal/optimize/access"
	"github.com/tenondb/tenon/internal/optimize/optimizetest"
	"github.com/tenondb/tenon/internal/plan"
)

func database(t *testing.T) *optimizetest.Database {
	d := optimizetest.New(t)
	d.AddTable("orders", 50_000, optimizetest.Serial("id"), optimizetest.Modulo("customer_id", 400))
	d.AddTable("customers", 400, optimizetest.Serial("id"), optimizetest.Text("name", func(int) string { return "somebody" }))
	d.AddTable("表\n\x1b", 0, optimizetest.Text("s", nil))
	d.AddFile("in/*.csv", 5, optimizetest.Serial("id"))
	return d
}

func expect(t *testing.T, got []string, want string) {
	t.Helper()
	if text := "\n" + strings.Join(got, "\n"); text != want {
		t.Errorf("got:%s\nwant:%s", text, want)
	}
}

// joinOf returns the topmost join of a query's plan.
func joinOf(d *optimizetest.Database, query string) plan.Join {
	n := d.Plan(query, optimize.Options{})
	for len(n.Inputs()) == 1 {
		n = n.Inputs()[0]
	}
	return *n.(*plan.Join)
}

const leftJoin = "select * from orders left join customers on orders.customer_id = customers.id"

func TestTable(t *testing.T) {
	d := database(t)
	join := joinOf(d, leftJoin)
	join.Left = &plan.Stream{Input: join.Left, Kind: plan.Redistribute, From: plan.AllNodes, Keys: []plan.Expr{join.Keys[0].Left}}
	root := &plan.Stream{Input: &join, Kind: plan.Gather, From: plan.AllNodes}
	expect(t, explain.Text(root, d.Estimator(), explain.Options{Nodes: 3, Costs: true}), `
  id |                operation                | E-rows | E-memory | E-width | E-costs
 ----+-----------------------------------------+--------+----------+---------+---------
   1 | ->  Streaming (type: GATHER)            |  50000 |          |      20 | 938.00
   2 |    ->  Hash Left Join (3, 5)            |  50000 | 1MB      |      20 | 538.00
   3 |       ->  Streaming(type: REDISTRIBUTE) |  50000 | 2MB      |       8 | 285.00
   4 |          ->  Seq Scan on orders         |  50000 | 1MB      |       8 | 125.00
   5 |       ->  Hash                          |    400 | 1MB      |      12 | 3.00
   6 |          ->  Seq Scan on customers      |    400 | 1MB      |      12 | 1.00

 Predicate Information (identified by plan id)
 ---------------------------------------------
   2 --Hash Left Join (3, 5)
         Hash Cond: (orders.customer_id = customers.id)
   3 --Streaming(type: REDISTRIBUTE)
         Distribute Key: orders.customer_id`)
}

func TestShippedPlan(t *testing.T) {
	d := database(t)
	join := joinOf(d, "select * from customers left join orders on orders.customer_id = customers.id and orders.id > customers.id")
	key := join.Keys[0]
	join.Left = &plan.HashShare{Input: join.Left, Keys: []plan.Expr{key.Left}}
	join.Right = &plan.RuntimeFilter{Input: join.Right, Uses: []plan.FilterUse{{ID: 1, Key: key.Right}}}
	join.Filters = []plan.FilterSource{{ID: 1}}
	root := &plan.Stream{Input: &join, Kind: plan.Gather, From: plan.AllNodes, Shipped: true}
	expect(t, explain.Text(root, d.Estimator(), explain.Options{Nodes: 3}), `
  id |                         operation
 ----+-----------------------------------------------------------
   1 | ->  Data Node Scan
   2 |    ->  Hash Right Join (3, 4)
   3 |       ->  Seq Scan on orders
   4 |       ->  Hash
   5 |          ->  Seq Scan on customers (Hash By customers.id)

 Predicate Information (identified by plan id)
 ---------------------------------------------
   1 --Data Node Scan
         Node/s: All datanodes
   2 --Hash Right Join (3, 4)
         Hash Cond: (orders.customer_id = customers.id)
         Join Filter: (orders.id > customers.id)
         Builds Runtime Filter: #1 from customers.id
   3 --Seq Scan on orders
         Runtime Filter: #1 on orders.customer_id`)

	root.From = 1
	if lines := explain.Text(root, d.Estimator(), explain.Options{Nodes: 3}); lines[11] != "         Node/s: datanode2" {
		t.Errorf("got %q", lines[11])
	}
}

func TestComputedColumnsShowTheirDefinitions(t *testing.T) {
	d := database(t)
	root := d.Plan(`select id % 7, count(*) from orders o where customer_id in (1, 2) and id > 5
		group by 1 having sum(id + 1) is not null order by 2 desc, 1 nulls first limit 3`, optimize.Options{})
	expect(t, explain.Text(root, d.Estimator(), explain.Options{}), `
  id |             operation
 ----+-----------------------------------
   1 | ->  Limit
   2 |    ->  Sort
   3 |       ->  HashAggregate
   4 |          ->  Seq Scan on orders o

 Predicate Information (identified by plan id)
 ---------------------------------------------
   2 --Sort
         Sort Key: count(*) DESC, (o.id % 7) NULLS FIRST
         Top Rows: 3
   3 --HashAggregate
         Group By Key: (o.id % 7)
         Filter: (sum((o.id + 1)) IS NOT NULL)
   4 --Seq Scan on orders o
         Filter: ((o.id > 5) AND (o.customer_id = ANY ('{1,2}'::integer[])))`)
}

func TestOperationNames(t *testing.T) {
	d := database(t)
	for query, want := range map[string]string{
		"select from orders join customers using (id)":                                  "Hash Join (2, 3)",
		"select from customers right join orders using (id)":                            "Hash Left Join (2, 3)",
		"select from customers full join orders using (id)":                             "Hash Full Join (2, 3)",
		"select from orders where id in (select id from customers)":                     "Hash Semi Join (2, 3)",
		"select from customers where id in (select id from orders)":                     "Hash Right Semi Join (2, 3)",
		"select from orders where id not in (select id from customers)":                 "Hash Anti Join (2, 3) (Null-Aware)",
		"select id in (select id from customers) from orders":                           "Hash Mark Join (2, 3) (Null-Aware)",
		"select from customers c where not exists (select from orders where id = c.id)": "Hash Right Anti Join (2, 3)",
		"select (select id from customers) from orders":                                 "Nested Loop Single Join (2, 3)",
		"select from orders, customers":                                                 "Nested Loop (2, 3)",
		"select from customers, orders":                                                 "Materialize",
		"select from orders o left join customers c on o.id < c.id":                     "Nested Loop Left Join (2, 3)",
		"select count(*) from orders":                                                   "Aggregate",
		"select from read_csv('in/*.csv') f":                                            "CSV Scan on f",
		"select from generate_series(1, 3)":                                             "Function Scan on generate_series",
		"values (1), (2)":                                                               "Values Scan",
		"select 1":                                                                      "Result",
	} {
		text := strings.Join(explain.Text(d.Plan(query, optimize.Options{}), d.Estimator(), explain.Options{}), "\n") + "\n"
		if !strings.Contains(text, "->  "+want+"\n") {
			t.Errorf("%s lacks %s:\n%s", query, want, text)
		}
	}
}

func TestJoinMethods(t *testing.T) {
	d := database(t)
	const from = "select * from orders o "
	for _, c := range []struct {
		query string
		merge bool
		want  string
	}{
		{from + "left join customers c on c.id between o.id and o.customer_id and c.name <> o.id::text", false, `
   1 --Range Left Join (2, 3)
         Range Cond: ((c.id >= o.id) AND (c.id <= o.customer_id))
         Sorted On: c.id
         Join Filter: (c.name <> (o.id)::text)`},
		{from + "join customers c on o.customer_id = c.id and o.id < length(c.name)", false, `
   1 --Hash Range Join (2, 3)
         Hash Cond: (o.customer_id = c.id)
         Range Cond: (length(c.name) > o.id)
         Sorted On: length(c.name)`},
		{from + "join customers c on c.id in (o.id, o.customer_id)", false, `
   1 --Hash Join (2, 3)
         Hash Cond: (o.id = c.id)
         Hash Cond: (o.customer_id = c.id)
         Join Filter: ((c.id = o.id) IS DISTINCT FROM true)`},
		{from + "left join lateral (select * from customers c where c.id <= o.id order by c.id desc limit 2) l on true", false, `
   1 --As-of Join (2, 3)
         Range Cond: (c.id <= o.id)
         Sorted On: c.id DESC
         Nearest Rows: 2`},
		{from + "full join customers c on o.id + 1 = c.id", true, `
   1 --Merge Full Join (2, 4)
         Merge Cond: ((o.id + 1) = c.id)
         Sorted On: c.id
   2 --Sort
         Sort Key: (o.id + 1)`},
	} {
		var columns plan.Columns
		e := d.Estimator()
		root, err := optimize.Plan(d.Bind(c.query, &columns), &columns, e, optimize.Options{})
		if err != nil {
			t.Fatal(err)
		}
		lines := explain.Text(access.Place(root, &columns, e, access.Options{Merge: c.merge}), e, explain.Options{})
		expect(t, lines[slices.Index(lines, "")+3:], c.want)
	}
}

func TestControlCharactersAreEscaped(t *testing.T) {
	d := database(t)
	root := d.Plan("select from \"表\n\x1b\" where s = 'it''s\r\u202e'", optimize.Options{})
	expect(t, explain.Text(root, d.Estimator(), explain.Options{}), `
  id |        operation
 ----+--------------------------
   1 | ->  Seq Scan on 表\n\x1b

 Predicate Information (identified by plan id)
 ---------------------------------------------
   1 --Seq Scan on 表\n\x1b
         Filter: (表\n\x1b.s = 'it''s\r\u202e'::text)`)
}
