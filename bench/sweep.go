package main

import (
	"fmt"
	"slices"
	"time"
)

// sweepCutOff is how long DuckDB is given for one run of the sweep.
const sweepCutOff = 30 * time.Second

// sweepSuite joins events to intervals, from one row per key to all rows in one run, and from a tenth of the rows
// to ten times as many. Intervals are sized so that an event has a few matches throughout.
func sweepSuite(scale float64) suite {
	rows := max(int(scale*1e6), 10)
	s := suite{name: fmt.Sprintf("sweep (%d rows with %d)", rows, rows), data: dataset{name: "sweep", format: "parquet"}, cutOff: sweepCutOff}
	severalKeys := slices.DeleteFunc([]int{1, 10, 1000, 100_000}, func(perKey int) bool { return rows/perKey < 2 })
	for _, perKey := range append(severalKeys, rows) {
		tables := sweepTables{rows, rows / perKey}
		s.data.statements = append(s.data.statements, tables.create()...)
		for _, lengths := range []string{"uniform", "skewed", "spanning"} {
			for _, shape := range sweepShapes {
				s.queries = append(s.queries, tables.query(fmt.Sprintf("%s-%s-%d", shape, lengths, perKey), shape, lengths))
			}
		}
	}
	sizes := []sweepTables{{rows / 10, 1}, {rows, 1}, {rows * 10, 1}}
	s.data.statements = append(append(s.data.statements, sizes[0].create()...), sizes[2].create()...)
	s.tenonTables = []string{sizes[2].events(), sizes[2].spans()}
	for _, shape := range sweepShapes {
		previous := ""
		for _, tables := range sizes {
			q := tables.query(fmt.Sprintf("scaling-%s-%d", shape, tables.rows), shape, "uniform")
			q.tenthOfRows, q.tenonOnly, previous = previous, tables.rows > rows, q.name
			s.queries = append(s.queries, q)
		}
	}
	return s
}

var sweepShapes = []string{"point", "overlap"}

// sweepTables are events and spans, of so many rows each.
type sweepTables struct{ rows, keys int }

func (t sweepTables) events() string { return fmt.Sprintf("events_%d_%d", t.rows, t.keys) }
func (t sweepTables) spans() string  { return fmt.Sprintf("spans_%d_%d", t.rows, t.keys) }

// create spreads the spans of a key a step apart on average. Uniform lengths average two steps. Skewed ones do too,
// by a power law whose longest are some 60,000 times its shortest. Spanning ones are uniform,
// but for two in each key that cover everything.
func (t sweepTables) create() []string {
	const step = 1000
	extent := t.rows / t.keys * step
	return []string{
		fmt.Sprintf(`create table %s as
select (hash(i, 1) %% %d)::int k, (hash(i, 2) %% %d)::bigint t, t + (hash(i, 3) %% %d)::bigint t2, (hash(i, 4) %% 100)::int w
from range(%d) r(i)`, t.events(), t.keys, extent, 2*step, t.rows),
		fmt.Sprintf(`create table %s as
select (i %% %[2]d)::int k, (hash(i, 5) %% 100)::int v,
  (hash(i, 6) %% %[3]d)::bigint uniform_lo, uniform_lo + (hash(i, 7) %% %[4]d)::bigint uniform_hi,
  uniform_lo skewed_lo, uniform_lo + (%[4]d / 10 * pow((hash(i, 8) %% 1000000 + 1) / 1e6, -0.8))::bigint skewed_hi,
  if(i < 2 * %[2]d, 0, uniform_lo) spanning_lo, if(i < 2 * %[2]d, %[3]d, uniform_hi) spanning_hi
from range(%[5]d) r(i) order by hash(i, 9)`, t.spans(), t.keys, extent, 4*step, t.rows),
	}
}

// query leaves out the equality if there is only one key, which lets DuckDB use its inequality join.
func (t sweepTables) query(name, shape, lengths string) query {
	start, end, key := "t", "t2", "e.k = s.k and "
	if shape == "point" {
		end = start
	}
	if t.keys == 1 {
		key = ""
	}
	return query{
		name: name,
		sql: fmt.Sprintf("select count(*), sum(e.w * s.v) from %s e join %s s on %se.%s >= s.%[6]s_lo and e.%[5]s <= s.%[6]s_hi",
			t.events(), t.spans(), key, end, start, lengths),
		reference: &overlapReference{
			events: fmt.Sprintf("select k, %s, %s, w from %s", start, end, t.events()),
			spans:  fmt.Sprintf("select k, %[1]s_lo, %[1]s_hi, v from %s", lengths, t.spans()),
		},
	}
}
