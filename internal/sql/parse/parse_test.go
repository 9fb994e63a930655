package parse

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
)

func mustParse(t *testing.T, script string) []Statement {
	t.Helper()
	statements, err := Script(script)
	if err != nil {
		t.Fatalf("%.80s: %v", script, err)
	}
	return statements
}

// In each script a ‸ stands before the byte at fault. For standard SQL, that and the message are PostgreSQL's.
func TestErrors(t *testing.T) {
	for _, c := range []struct {
		script  string
		code    sqlerr.Code
		message string
	}{
		{"select 1 +‸", "42601", "syntax error at end of input"},
		{"select 1 +‸; select 2", "42601", `syntax error at or near ";"`},
		{"select 'é€'; select 'ü' from ‸where", "42601", `syntax error at or near "where"`},
		{"select 'é', ‸'open", "42601", `unterminated quoted string at or near "'open"`},
		{"select * from (select a from t where ‸) s", "42601", `syntax error at or near ")"`},
		{"select 1 in (select 'é', (select 2 + ‸from t))", "42601", `syntax error at or near "from"`},
		{"select * from (values (1,‸,2)) v", "42601", `syntax error at or near ","`},
		{"select ((select 1) union select 2 from ‸)", "42601", `syntax error at or near ")"`},
		{"select * from (select 1 from‸", "42601", "syntax error at end of input"},
		{"select (1 ‸2)", "42601", `syntax error at or near "2"`},
		{"select 1‸) + (2", "42601", `syntax error at or near ")"`},
		{"\uFEFFselect ‸)", "42601", `syntax error at or near ")"`},
		{"select 1‸\x00; drop table t", "22021", `invalid byte sequence for encoding "UTF8": 0x00`},
		{"select '\uFFFD‸\xff'", "22021", `invalid byte sequence for encoding "UTF8": 0xff`},
		{"select * from a ‸asof right join b on true", "0A000", "ASOF RIGHT JOIN is not supported"},
		{"select * from a ‸ASOF FULL OUTER JOIN b on true", "0A000", "ASOF FULL JOIN is not supported"},
		{"select * from a left ‸asof join b on true", "42601", `syntax error at or near "ASOF"`},
		{"select * from (select 1) ‸Semi /* c */ join b on true", "0A000", "SEMI JOIN is not supported"},
		{"select * from a x left ‸anti join b on true", "0A000", "ANTI JOIN is not supported"},
		{"create table t (a int) distribute by ‸magic", "42601", `syntax error at or near "magic"`},
		{"create table t (a int) distribute by hash(‸)", "42601", `syntax error at or near ")"`},
		{"create table t (a int) distribute by hash(a ‸b)", "42601", `syntax error at or near "b"`},
		{"create table t (a int) distribute by hash‸", "42601", "syntax error at end of input"},
		{"create table t (a int) distribute by ‸range(a)", "0A000", "DISTRIBUTE BY RANGE is not supported"},
		{"create table t (a int) distributed randomly ‸distributed randomly", "42601", `syntax error at or near "distributed"`},
		{"create table t distribute by hash(\"é\") as select ‸)", "42601", `syntax error at or near ")"`},
		{"create table t (a int) with (orientation = ‸slanted)", "22023", `invalid value for option "orientation": slanted`},
	} {
		_, err := Script(strings.Replace(c.script, "‸", "", 1))
		if err == nil {
			t.Errorf("%q parsed", c.script)
			continue
		}
		got, position := sqlerr.From(err), strings.Index(c.script, "‸")+1
		if got.Code != c.code || got.Message != c.message || got.Position != position {
			t.Errorf("%q: got %s %q at %d, want %s %q at %d", c.script, got.Code, got.Message, got.Position, c.code, c.message, position)
		}
	}
}

func TestJoinWordsAsNames(t *testing.T) {
	mustParse(t, `select * from semi join anti join asof on true on true;
		select * from a as semi join b "anti" join c on x = asof join d on d.semi join e on true on true`)
}

func TestAsOfMarksItsOwnJoin(t *testing.T) {
	statements := mustParse(t, `select (select 1 from a asof join yes1 on true)
		from a as asof join no1 on true ASOF /* c */ LEFT OUTER JOIN yes2 using (t) full join no2 on x = asof
		left join no3 on true, (asof asof inner join yes3 on true) cross join no4`)
	joins := joinsIn(statements[0].Tree)
	for _, join := range joins {
		name := join.Rarg.GetRangeVar().GetRelname()
		if IsAsOf(join) != strings.HasPrefix(name, "yes") {
			t.Errorf("the join with %s: IsAsOf is %v", name, IsAsOf(join))
		}
	}
	if len(joins) != 7 {
		t.Errorf("found %d joins", len(joins))
	}
}

func TestStatementsAndOffsets(t *testing.T) {
	script := "\uFEFF;; select ';é' -- ;\n; /* ; */ select marker; -- end"
	statements := mustParse(t, script)
	if len(statements) != 2 {
		t.Fatalf("got %d statements, want 2", len(statements))
	}
	second := statements[1]
	at := second.Offset + int(second.Tree.GetSelectStmt().TargetList[0].GetResTarget().Location)
	if want := strings.Index(script, "marker"); at != want {
		t.Errorf("the column is at %d, want %d", at, want)
	}
	if before, err := Script("select 1; select 2; selec 3; select 4"); len(before) != 2 || err == nil {
		t.Errorf("got %d statements and %v, want 2 and an error", len(before), err)
	}
}

func TestDistribution(t *testing.T) {
	for _, c := range []struct {
		script  string
		layout  plan.Layout
		columns []string
	}{
		{"create table t (a int)", plan.ByRoundRobin, nil},
		{`create table t (a int) DISTRIBUTE BY HASH (A, "B""c", year);`, plan.ByHash, []string{"a", `B"c`, "year"}},
		{"create temp table t (a int) with (orientation = row, compression = no) distribute /**/ by replication", plan.ByReplication, nil},
		{"create table t with (ORIENTATION = 'COLUMN') distribute by roundrobin as select 1", plan.ByRoundRobin, nil},
		{"explain (verbose) create unlogged table t distribute by hash(a) as select 1 a", plan.ByHash, []string{"a"}},
		{"create table t as select 1 a distributed by (a)", plan.ByHash, []string{"a"}},
		{"create table distributed (a int) distributed replicated", plan.ByReplication, nil},
		{"create table t as select 'distribute by replication' distributed randomly", plan.ByRoundRobin, nil},
		{"select distributed replicated from t", plan.ByRoundRobin, nil},
	} {
		got := mustParse(t, c.script)[0].Distribution
		if got.Layout != c.layout || !slices.Equal(plan.Map(got.Columns, func(n Name) string { return n.Text }), c.columns) {
			t.Errorf("%s: got %+v", c.script, got)
		}
	}
}

func TestExplainPerformance(t *testing.T) {
	statements := mustParse(t, "explain PERFORMANCE select 1; explain select performance")
	if !statements[0].Performance || statements[0].Tree.GetExplainStmt() == nil || statements[1].Performance {
		t.Errorf("got %+v", statements)
	}
}

func TestWarnings(t *testing.T) {
	long := strings.Repeat("é", 32)
	script := "select /* plain */ '/*+ no */'; select /*+ leading(a b) */ 1 as " + long
	statements := mustParse(t, script)
	want := []*sqlerr.Error{
		{Code: "01000", Message: "unused hint: leading(a b)", Position: strings.Index(script, "/*+ l") + 1},
		{Code: "42622", Message: `identifier "` + long + `" will be truncated to "` + long[:62] + `"`},
	}
	if len(statements[0].Warnings) != 0 || !reflect.DeepEqual(statements[1].Warnings, want) {
		t.Errorf("got %v and %v, want none and %v", statements[0].Warnings, statements[1].Warnings, want)
	}
}
