package coordinator

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// recorder keeps the rows of a script's results, with a bar between values.
type recorder struct {
	fields  []types.Field
	results int
	rows    []string
	onRows  func()
}

func (r *recorder) Columns(fields []types.Field) error {
	r.fields = fields
	r.results++
	return nil
}

func (r *recorder) Rows(b *vector.Batch) error {
	for row := range b.Rows {
		cells := make([]string, len(b.Columns))
		for i, column := range b.Columns {
			if !column.IsNull(row) {
				cells[i] = column.Value(r.fields[i].Type, row).String()
			}
		}
		r.rows = append(r.rows, strings.Join(cells, "|"))
	}
	if r.onRows != nil {
		r.onRows()
	}
	return nil
}

func (r *recorder) Notice(*sqlerr.Error) {}
func (r *recorder) Done(string) error    { return nil }

// open returns a session whose engine must hold no memory once the test has closed it.
func open(t *testing.T, config Config) *Session {
	t.Helper()
	engine, err := Open(config)
	if err != nil {
		t.Fatal(err)
	}
	session := engine.NewSession()
	t.Cleanup(func() {
		session.Close()
		if engine.Close(); engine.MemoryUsed() != 0 {
			t.Errorf("%d bytes leaked", engine.MemoryUsed())
		}
	})
	return session
}

func query(t *testing.T, s *Session, script string) []string {
	t.Helper()
	var out recorder
	if err := s.Run(t.Context(), script, &out); err != nil {
		t.Errorf("%s: %v", script, err)
	}
	return out.rows
}

func expect(t *testing.T, s *Session, script string, want ...string) {
	t.Helper()
	if got := query(t, s, script); !slices.Equal(got, want) {
		t.Errorf("%s\n got %q\nwant %q", script, got[:min(len(got), 20)], want[:min(len(want), 20)])
	}
}

func expectError(t *testing.T, s *Session, script string, want sqlerr.Code) {
	t.Helper()
	if err := s.Run(t.Context(), script, &recorder{}); err == nil || sqlerr.From(err).Code != want {
		t.Errorf("%s: got %v, want SQLSTATE %s", script, err, want)
	}
}

func onOneAndThreeNodes(t *testing.T, test func(*testing.T, *Session)) {
	for _, nodes := range []int{1, 3} {
		t.Run(fmt.Sprint(nodes, " nodes"), func(t *testing.T) { test(t, open(t, Config{Nodes: nodes, Threads: 4})) })
	}
}

func TestLateValueWidensColumnBeforeAnyRowIsSent(t *testing.T) {
	const rows = 400_000
	var text strings.Builder
	text.WriteString("id,amount,code\n")
	for i := range rows {
		fmt.Fprintf(&text, "%d,%d,%d\n", i, i%7, i%5)
	}
	text.WriteString("-1,0.5,A1\n")
	path := filepath.Join(t.TempDir(), "late.csv")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	onOneAndThreeNodes(t, func(t *testing.T, s *Session) {
		if err := s.AttachFile("late", path); err != nil {
			t.Fatal(err)
		}
		expect(t, s, "select amount from late where id = -1", "0.5")
		expect(t, s, "select id from late where code = 'A1'", "-1")
		// Each of these would be over, with amount a bigint, long before the last row.
		expect(t, s, "select round(amount / 2, 1) from late where id = 1 limit 1", "0.5")
		expect(t, s, "select count(1 / (amount / 2)) from late where amount > 0 and id < 7", "7")
		// No row of the file is needed, but its type is.
		expect(t, s, "select x / 2 > 1 from (select 3 x, 'a' src union all select amount, 'b' from late) u where src = 'a'", "t")
		expect(t, s, "select case when false then amount else 3 end / 2 > 1 from late where id = 1", "t")
		expect(t, s, "create table half as select amount / 2 as h from late where id = 1 limit 1; select h = 0.5 from half", "t")
		expect(t, s, "create table copied as select * from late; select count(*), max(code) from copied", "400001|A1")

		// The second result is too large to hold back.
		for _, script := range []string{"select code from late", "select code, repeat('x', 100) from late"} {
			var out recorder
			err := s.Run(t.Context(), script, &out)
			if err != nil || out.results != 1 || len(out.rows) != rows+1 || out.fields[0].Type.ID != types.Text {
				t.Errorf("%s: %d results, %d rows, fields %v, error %v", script, out.results, len(out.rows), out.fields, err)
			}
		}
	})
}

func TestOneNodeKeepsTheOrderOfRows(t *testing.T) {
	s := open(t, Config{Threads: 4})
	var want []string
	for i := 300_000; i > 0; i -= 1000 {
		want = append(want, fmt.Sprint(i))
	}
	expect(t, s, "select g from generate_series(300000, 1, -1) g where g % 1000 = 0", want...)
	expect(t, s, "create table t as select g from generate_series(1, 300000) g order by g desc; select g from t where g % 1000 = 0", want...)
}

func TestFailedStatementLeavesNothing(t *testing.T) {
	onOneAndThreeNodes(t, func(t *testing.T, s *Session) {
		query(t, s, "create table t (a int not null, b text) distribute by hash(a); insert into t select g, 'v' || g from generate_series(1, 100000) g")
		before := s.engine.MemoryUsed()
		expectError(t, s, "insert into t select nullif(a, 99999), b from t", sqlerr.NotNullViolation)
		expectError(t, s, "create table u as select 1 / (x.a - 99999) from t x join t y on x.b = y.b", sqlerr.DivisionByZero)
		expectError(t, s, "drop table t, missing", sqlerr.UndefinedTable)
		expectError(t, s, "select * from u", sqlerr.UndefinedTable)
		expect(t, s, "select count(*) from t", "100000")
		if after := s.engine.MemoryUsed(); after != before {
			t.Errorf("memory went from %d to %d bytes", before, after)
		}
	})
}

func TestDroppedTableIsFreedBeyondWhatIsShared(t *testing.T) {
	s := open(t, Config{})
	query(t, s, "create table whole as select g, 'row number ' || g as label from generate_series(1, 700000) g")
	before := s.engine.MemoryUsed()
	expect(t, s, "create table part as select * from whole where g <= 40000; drop table whole; select count(*), max(label) from part", "40000|row number 9999")
	if after := s.engine.MemoryUsed(); after > before/8 {
		t.Errorf("%d of %d bytes remain in use", after, before)
	}
}

func TestLongTextRepeatedByAJoinFitsAStream(t *testing.T) {
	s := open(t, Config{Nodes: 3, MemoryLimit: 50 << 20})
	expect(t, s, `create table docs as select 1 as k, repeat('x', 100000) as doc; create table f as select 1 as k from generate_series(1, 2048);
		select count(doc) from (select doc from docs join f using (k) offset 1) s`, "2047")
}

func TestMemoryLimitFailsOnlyTheStatement(t *testing.T) {
	s := open(t, Config{Nodes: 3, MemoryLimit: 16 << 20})
	expectError(t, s, "select count(*) from generate_series(1, 9000000) a join generate_series(1, 9000000) b on a = b", sqlerr.OutOfMemory)
	expect(t, s, "select count(*) from generate_series(1, 9000000) a join generate_series(1, 90) b on a = b", "90")
}

func TestLimitAndCancelStopEveryNode(t *testing.T) {
	onOneAndThreeNodes(t, func(t *testing.T, s *Session) {
		const endless = "select x.a from t x, t y, t z where x.a + y.a <> z.a"
		query(t, s, "create table t distribute by hash(a) as select g as a from generate_series(1, 100000) g")
		expect(t, s, "select count(*) from ("+endless+" limit 5) s", "5")
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		if err := s.Run(ctx, endless, &recorder{onRows: cancel}); err == nil || sqlerr.From(err).Code != sqlerr.QueryCanceled {
			t.Errorf("cancelling gave %v", err)
		}
	})
}

func TestConcurrentInsertsAllTakeEffect(t *testing.T) {
	onOneAndThreeNodes(t, func(t *testing.T, s *Session) {
		query(t, s, "create table t (writer int, n int, label text)")
		var writers sync.WaitGroup
		for writer := range 4 {
			writers.Go(func() {
				own := s.engine.NewSession()
				defer own.Close()
				for n := range 100 {
					expect(t, own, fmt.Sprintf("insert into t values (%d, %d, 'n%[2]d'); select count(*) from t where writer = %[1]d", writer, n), fmt.Sprint(n+1))
				}
			})
		}
		writers.Wait()
		expect(t, s, "select count(*), sum(n) from t where label = 'n' || n", "400|19800")
	})
}

func TestTemporaryTableBelongsToItsSession(t *testing.T) {
	s := open(t, Config{})
	other := s.engine.NewSession()
	defer other.Close()
	expect(t, s, "create table t as select 1 as a; create temp table t as select 2 as a; table t; table public.t", "2", "1")
	expect(t, other, "table t", "1")
}

func TestTableSkewness(t *testing.T) {
	s := open(t, Config{Nodes: 3})
	query(t, s, `create table t distribute by hash(a) as select g as a, 7 as b from generate_series(1, 30000) g;
		create table copies distribute by replication as select * from t;
		create table dealt (a int); insert into dealt values (1); insert into dealt values (2); insert into dealt values (3)`)
	expect(t, s, "select num, ratio from table_skewness('t', 'b')", "30000|100.000%")
	expect(t, s, "select num from table_skewness('t', 'b', 50)", "50")
	expect(t, s, "select count(*), sum(num), min(num) > 9500 from table_skewness('T', 'a, b')", "3|30000|t")
	expect(t, s, "select * from table_skewness('copies')", "datanode1|30000|33.333%", "datanode2|30000|33.333%", "datanode3|30000|33.333%")
	expect(t, s, "select num from table_skewness('dealt')", "1", "1", "1")
	expect(t, s, "select 'datanode' || (seqnum + 1), num, ratio from table_skewness('t', 'a')", query(t, s, "select * from table_skewness('t')")...)
	expectError(t, s, "select * from table_skewness('missing')", sqlerr.UndefinedTable)
	expectError(t, s, "select * from table_skewness('t', 'missing')", sqlerr.UndefinedColumn)
}

func TestSettings(t *testing.T) {
	s := open(t, Config{})
	expect(t, s, "set join_distribution_type = 'BROADCAST'; show join_distribution_type; reset join_distribution_type; show join_distribution_type", "broadcast", "automatic")
	expect(t, s, "set join_max_broadcast_table_size = '2GB'; show join_max_broadcast_table_size; reset all; show join_max_broadcast_table_size", "2GB", "100MB")
	expectError(t, s, "set enable_hashjoin = maybe", sqlerr.InvalidParameterValue)
	expectError(t, s, "set no_such_setting = 1", sqlerr.UndefinedObject)
	expect(t, s, "show enable_hashjoin", "on")
}

func TestSettingsShapeStreams(t *testing.T) {
	s := open(t, Config{Nodes: 3})
	query(t, s, `create table big distribute by hash(a) as select g as a, g as b from generate_series(1, 10000) g;
		create table tiny distribute by hash(a) as select g as a, g as b from generate_series(1, 10) g`)
	const smallJoin, largeJoin = "big join tiny on big.b = tiny.b", "big x join big y on x.b = y.b"
	for _, c := range []struct{ setting, from, want string }{
		{"reset all", smallJoin, "GATHER BROADCAST"},
		{"set join_distribution_type = partitioned", smallJoin, "GATHER REDISTRIBUTE REDISTRIBUTE"},
		{"set join_max_broadcast_table_size = 0", smallJoin, "GATHER REDISTRIBUTE REDISTRIBUTE"},
		{"set join_distribution_type = partitioned", "big cross join tiny", "GATHER BROADCAST"},
		{"reset all", largeJoin, "GATHER REDISTRIBUTE REDISTRIBUTE"},
		{"set join_distribution_type = broadcast", largeJoin, "GATHER BROADCAST"},
		{"set join_distribution_type = broadcast", "big x full join big y on x.b = y.b", "GATHER REDISTRIBUTE REDISTRIBUTE"},
		{"reset all", "big join tiny using (a)", "Data Node Scan All datanodes"},
		{"set enable_fast_query_shipping = off", "big join tiny using (a)", "GATHER"},
		{"reset all", "big where a = 5 order by b", "Data Node Scan Node/s: datanode"},
		{"reset all", "(select a, count(*) from big group by a) s", "Data Node Scan All datanodes"},
		{"reset all", "(select b, count(*) from big group by b) s", "GATHER REDISTRIBUTE"},
	} {
		var got []string
		for _, line := range query(t, s, "reset all; "+c.setting+"; explain select * from "+c.from) {
			for _, word := range []string{"GATHER", "REDISTRIBUTE", "BROADCAST", "All datanodes", "Node/s: datanode"} {
				if strings.Contains(line, word) && (strings.Contains(line, "->") || strings.Contains(line, "Node/s")) {
					got = append(got, word)
				}
			}
			if strings.Contains(line, "->  Data Node Scan") {
				got = append(got, "Data Node Scan")
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s; %s: got %q, want %q", c.setting, c.from, got, c.want)
		}
	}
}
