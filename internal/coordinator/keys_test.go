package coordinator

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tenondb/tenon/internal/sqlerr"
)

func failure(t *testing.T, s *Session, script string) *sqlerr.Error {
	t.Helper()
	err := s.Run(t.Context(), script, &recorder{})
	if err == nil {
		t.Fatalf("%s succeeded", script)
	}
	return sqlerr.From(err)
}

func TestOnlyOneSessionInsertsEachKey(t *testing.T) {
	const sessions, blocks = 4, 200
	s := open(t, Config{Nodes: 3, Threads: 4})
	query(t, s, "create table t (k int primary key, who int) distribute by roundrobin")
	var inserted atomic.Int64
	var writers sync.WaitGroup
	for who := range sessions {
		writers.Go(func() {
			own := s.engine.NewSession()
			defer own.Close()
			for block := range blocks {
				err := own.Run(t.Context(), fmt.Sprintf("insert into t select 10 * %d + g, %d from generate_series(0, 9) g", block, who), &recorder{})
				if err == nil {
					inserted.Add(1)
				} else if sqlerr.From(err).Code != sqlerr.UniqueViolation {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	if inserted.Load() != blocks {
		t.Errorf("%d statements succeeded, want %d", inserted.Load(), blocks)
	}
	expect(t, s, "select count(*), min(n), max(n) from (select count(*) n from t group by k / 10, who) s", "200|10|10")
}

func TestKeysHoldWhileTablesAreIndexedAndDropped(t *testing.T) {
	s := open(t, Config{Nodes: 2})
	var sessions sync.WaitGroup
	for _, script := range []string{
		"create table t (k int); create unique index u on t (k)",
		"insert into t values (1); insert into t values (2), (3)",
		"create temp view v as select * from t; select * from v",
		"drop table t cascade",
	} {
		sessions.Go(func() {
			own := s.engine.NewSession()
			defer own.Close()
			for range 300 {
				if err := own.Run(t.Context(), script, &recorder{}); err != nil && sqlerr.From(err).Code == sqlerr.InternalError {
					t.Errorf("%s: %v", script, err)
				}
			}
		})
	}
	sessions.Wait()
}

func TestDuplicateIsNamed(t *testing.T) {
	s := open(t, Config{})
	query(t, s, `create table t (a int, "B" text, unique nulls not distinct (a, "B")); insert into t values (1, null), (1, 'x')`)
	for script, want := range map[string][2]string{
		"insert into t values (1, null)": {`duplicate key value violates unique constraint "t_a_B_key"`, `Key (a, "B")=(1, null) already exists.`},
		"create unique index on t (a)":   {`could not create unique index "t_a_idx"`, "Key (a)=(1) is duplicated."},
	} {
		if err := failure(t, s, script); [2]string{err.Message, err.Detail} != want {
			t.Errorf("%s: got %q and %q, want %q", script, err.Message, err.Detail, want)
		}
	}
}

func TestIndexIsChargedAndFreed(t *testing.T) {
	const rows = 300_000
	s := open(t, Config{Nodes: 3, Threads: 4})
	query(t, s, fmt.Sprintf("create table t as select g k from generate_series(1, %d) g", rows))
	plain := s.engine.MemoryUsed()
	query(t, s, "create unique index u on t (k)")
	indexed := s.engine.MemoryUsed()
	if added := indexed - plain; added < 8*rows || added > 20*rows {
		t.Errorf("an index of %d rows took %d bytes", rows, added)
	}
	// The first fits the index as it is, and the second does not.
	for _, added := range []int{20_000, rows} {
		expectError(t, s, fmt.Sprintf("insert into t select -g from generate_series(-1, %d) g", added), sqlerr.UniqueViolation)
		if used := s.engine.MemoryUsed(); used != indexed {
			t.Errorf("a failed insert left %d bytes", used-indexed)
		}
	}
	query(t, s, "drop index u")
	if used := s.engine.MemoryUsed(); used != plain {
		t.Errorf("a dropped index left %d bytes", used-plain)
	}
}

func TestPrimaryKeyIsTheDefaultDistribution(t *testing.T) {
	s := open(t, Config{Nodes: 3})
	query(t, s, `create table hashed (k int) distribute by hash(k); create table keyed (k int primary key);
		create table dealt (k int primary key) distribute by roundrobin;
		insert into hashed select generate_series(1, 100); insert into keyed table hashed; insert into dealt select generate_series(1, 100)`)
	expect(t, s, "select * from table_skewness('keyed')", query(t, s, "select * from table_skewness('hashed')")...)
	expect(t, s, "select max(num) from table_skewness('dealt')", "100")
}

func TestUnsupportedConstraints(t *testing.T) {
	s := open(t, Config{})
	query(t, s, "create table t (a int); create view v as table t")
	for _, script := range []string{
		"create unique index on t ((a + 1))", "create unique index on t (a) where a > 0", "insert into v values (1)",
		"create table w (a int unique deferrable)", "create table w (a int, unique (a) initially deferred)",
		"create table w (a int references t)", "create table w (a int check (a > 0))",
		"create view w as table t with check option", "set time zone 'Europe/Paris'",
	} {
		expectError(t, s, script, sqlerr.FeatureNotSupported)
	}
	expect(t, s, "set time zone 'gmt'; set datestyle = iso, mdy; set time zone local; show timezone", "UTC")
}
