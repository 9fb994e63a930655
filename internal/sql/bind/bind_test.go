package bind

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

func TestUnsupported(t *testing.T) {
	catalog := newCatalog(t)
	for sql, name := range map[string]string{
		"select 1 into w":            "SELECT INTO",
		"select a from t for update": "FOR UPDATE",
		"select * from t asof join lateral (select t.a) s on t.b >= s.a": "LATERAL",
		"select * from t natural asof join u":                            "NATURAL",
		"select * from t asof join u on t.a >= u.a and t.a - u.a < 5":    "ASOF JOIN",
		"select * from t tablesample system (1)":                         "TABLESAMPLE",
		"select * from pg_class":                                         "pg_class",
		"select xc_node_id from t":                                       "xc_node_id",
		"select array[[1]]":                                              "array",
		"select b'1'":                                                    "bit string",
		"select '1'::json":                                               "json",
		"select 1::numeric(39)":                                          "precision",
		"select to_json(1)":                                              "to_json",
		"insert into t values (1) returning a":                           "RETURNING",
		"insert into t values (1) on conflict do nothing":                "ON CONFLICT",
		"insert into orders values (1)":                                  "file",
		"create table w (a int check (a > 0))":                           "CHECK",
		"create table w (a int references t)":                            "FOREIGN KEY",
		"create table w (a int not null not enforced)":                   "NOT ENFORCED",
		"create table w (a serial)":                                      "serial",
		"select '[0:0]={1}'::int[]":                                      "array",
		"create table w (a int) partition by hash (a)":                   "PARTITION BY",
		"create table w (a int) with (fillfactor = 70)":                  "fillfactor",
		"create temp table w on commit drop as select 1":                 "ON COMMIT DROP",
		"create materialized view w as select 1":                         "MATERIALIZED VIEW",
		"alter table t add x int":                                        "ALTER TABLE",
		"update t set a = 1":                                             "UPDATE",
		"begin":                                                          "transaction",
		"set local x = 1":                                                "SET LOCAL",
		"explain analyze select 1":                                       "EXPLAIN ANALYZE",
		"explain performance select 1":                                   "EXPLAIN PERFORMANCE",
		"explain (format json) select 1":                                 "FORMAT JSON",
	} {
		if _, err := catalog.bind(t, sql); !hasCode(err, sqlerr.FeatureNotSupported) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v, want 0A000 naming %s", sql, err, name)
		}
	}
}

func hasCode(err error, code sqlerr.Code) bool { return err != nil && sqlerr.From(err).Code == code }

func TestStatements(t *testing.T) {
	catalog := newCatalog(t)
	ints := []types.Field{{Name: "a", Type: types.Int.Type()}, {Name: "b", Type: types.Int.Type()}}
	for sql, want := range map[string]Statement{
		"create table if not exists pg_temp.w (a int default null, b int not null) with (orientation = row) distribute by hash(b, a)": &CreateTable{
			Table:       plan.Table{Name: "w", Temporary: true, Fields: ints, NotNull: []int{1}, Layout: plan.ByHash, HashFields: []int{1, 0}},
			IfNotExists: true,
		},
		"create unlogged table w (a) distribute by replication as select 1, 2 b with no data": &CreateTable{
			Table: plan.Table{Name: "w", Fields: ints, Layout: plan.ByReplication},
		},
		"drop table if exists x, public.y, nope.q, pg_temp.z cascade": &Drop{
			Kind: TableKind, Cascade: true,
			Names: []TableName{{AnySchema, "x"}, {Public, "y"}, {Temporary, "z"}}, IfExists: true,
		},
		`set "Some_Name" to on`:   &Set{Name: "some_name", Value: "on"},
		"set x = -1, 2.5, '10MB'": &Set{Name: "x", Value: "-1, 2.5, 10MB"},
		"set x to default":        &Set{Name: "x", Reset: true},
		"reset x":                 &Set{Name: "x", Reset: true},
		"reset all":               &Set{ResetAll: true},
		"show all":                &Show{"all"},
		"analyze t (a), orders":   &Analyze{},
	} {
		if got := catalog.mustBind(t, sql); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", sql, got, want)
		}
	}
	explain := catalog.mustBind(t, "explain (verbose, costs off, analyze false) create table w distribute by hash(a) as table t").(*Explain)
	if !explain.Verbose || explain.Costs || explain.Statement.(*CreateTable).Table.Layout != plan.ByHash {
		t.Errorf("got %+v", explain)
	}
}

func TestPositionsAreWithinTheScript(t *testing.T) {
	catalog := newCatalog(t)
	for _, script := range []string{
		"select 'é'; select nope",
		"select 'é'; create table w (a int) distribute by hash(a, nope)",
		"select 'é'; create table w distribute by hash(a) as select nope",
	} {
		_, err := catalog.bind(t, script)
		if !hasCode(err, sqlerr.UndefinedColumn) || sqlerr.From(err).Position != strings.Index(script, "nope")+1 {
			t.Errorf("%s: got %#v", script, err)
		}
	}
}

func TestNamesFromFiles(t *testing.T) {
	catalog := newCatalog(t)
	for sql, want := range map[string]string{
		`select customerid, "CustomerID", orders.CUSTOMERID, "Orders"."Note" from orders`:              "CustomerID CustomerID CustomerID Note",
		`select s.customerid from (select * from "my-data") s group by customerid order by customerid`: "CustomerID",
		`select customerid, a from orders join read_csv('x') using (customerid, a)`:                    "CustomerID A",
		`select a, c from orders natural join t`:                                                       "A c",
		`select a, c from t natural join orders`:                                                       "a c",
		`select x, a from orders o (x)`:                                                                "x A",
	} {
		fields := catalog.mustBind(t, sql).(*Query).Fields
		if got := strings.Join(plan.Map(fields, func(f types.Field) string { return f.Name }), " "); got != want {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
	if _, err := catalog.bind(t, "select note from orders"); !hasCode(err, sqlerr.AmbiguousColumn) {
		t.Errorf("got %v for a name that two columns resemble", err)
	}
	create := catalog.mustBind(t, "create table w distribute by hash(a) as select customerid, a from orders").(*CreateTable)
	if !slices.Equal(create.Table.HashFields, []int{1}) {
		t.Errorf("hashed on %v", create.Table.HashFields)
	}
}

func TestTableFunctionArguments(t *testing.T) {
	catalog := newCatalog(t)
	catalog.mustBind(t, "select * from read_csv('a' || '*', header => false, names => array['x', 'y'], delim := ';'), table_skewness('t', 'a', 5)")
	options := []plan.FileOption{
		{Name: "header", Values: []string{"false"}}, {Name: "names", Values: []string{"x", "y"}}, {Name: "delim", Values: []string{";"}},
	}
	if catalog.pattern != "a*" || !reflect.DeepEqual(catalog.options, options) {
		t.Errorf("read %q with %v", catalog.pattern, catalog.options)
	}
	if want := []types.Value{types.NewText("t"), types.NewText("a"), types.NewInt(types.BigInt, 5)}; !slices.Equal(catalog.args, want) {
		t.Errorf("called with %v", catalog.args)
	}
	for call, code := range map[string]sqlerr.Code{
		"read_csv()":     sqlerr.UndefinedFunction,
		"read_csv(1)":    sqlerr.UndefinedFunction,
		"read_csv(null)": sqlerr.NullValueNotAllowed,
		"read_csv('a', header => true, header => true)": sqlerr.SyntaxError,
		"table_skewness('t', 'a', 1, 2)":                sqlerr.UndefinedFunction,
	} {
		if _, err := catalog.bind(t, "select * from "+call); !hasCode(err, code) {
			t.Errorf("%s: got %v, want %s", call, err, code)
		}
	}
}

func TestLimitsOnSize(t *testing.T) {
	catalog := newCatalog(t)
	for _, sql := range []string{
		"select 1 from t" + strings.Repeat(", (select)", maxLevels+1),
		"select 1" + strings.Repeat(", (select 1)", maxLevels+1),
		"select " + strings.Repeat("nullif(", 60) + "a" + strings.Repeat(", 1)", 60) + " from t",
		"select " + strings.Repeat("(", 60) + "ok" + strings.Repeat(" between true and true)", 60) + " from v",
	} {
		if _, err := catalog.bind(t, sql); !hasCode(err, sqlerr.StatementTooComplex) {
			t.Errorf("%.60s: got %v, want 54001", sql, err)
		}
	}
	const rows = 20_000
	insert := catalog.mustBind(t, "insert into u values (0, 0, '')"+strings.Repeat(", (1, 2.5, 'x')", rows-1)).(*Insert)
	if got := len(insert.Source.(*plan.Values).Rows); got != rows {
		t.Errorf("got %d rows, want %d", got, rows)
	}
}
