package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// contest holds the engines that run one suite.
type contest struct {
	runs     int
	timeout  time.Duration
	profiler *profiler
	// cutOff and tenonTables are the suite's.
	cutOff      time.Duration
	tenonTables []string

	// engines are Tenon, then each form of DuckDB. The first of those gives the expected results.
	engines []engine
	scratch string // a directory that close removes
}

func (c *contest) close() error {
	var failures []error
	for _, e := range c.engines {
		failures = append(failures, e.close())
	}
	return errors.Join(append(failures, os.RemoveAll(c.scratch))...)
}

// enterLoaded loads a dataset into Tenon, and into DuckDB both in memory and as a file.
func (c *contest) enterLoaded(ctx context.Context, o options, directory string) error {
	tables, err := tablesIn(directory)
	if err != nil {
		return err
	}
	t, err := openTenon(o.nodes, o.threads)
	if err != nil {
		return err
	}
	c.engines = append(c.engines, t)
	progress("loading Tenon")
	if err := t.load(ctx, tables, o.hash); err != nil || o.tenonOnly {
		return err
	}
	if c.scratch, err = os.MkdirTemp("", "tenon-bench-"); err != nil {
		return err
	}
	progress("loading DuckDB")
	tables = slices.DeleteFunc(tables, func(t table) bool { return slices.Contains(c.tenonTables, t.name) })
	for _, path := range []string{inMemory, filepath.Join(c.scratch, "tables.duckdb")} {
		db, err := openDuckDB(ctx, path)
		if err != nil {
			return err
		}
		c.engines = append(c.engines, db)
		if err := errors.Join(db.configure(ctx, o.threads), db.load(ctx, tables)); err != nil {
			return err
		}
	}
	// A database file's tables take their lasting, compressed form at a checkpoint.
	return c.engines[len(c.engines)-1].run(ctx, "checkpoint")
}

// enterProcesses sets the tenon command against this program acting as DuckDB's.
func (c *contest) enterProcesses(ctx context.Context, o options, directory string) (err error) {
	if c.scratch, err = os.MkdirTemp("", "tenon-bench-"); err != nil {
		return err
	}
	binary, threads := filepath.Join(c.scratch, "tenon.exe"), strconv.Itoa(o.threads)
	progress("building tenon")
	if err := buildTenon(ctx, binary); err != nil {
		return err
	}
	c.engines = []engine{process{directory, []string{binary, "--nodes", strconv.Itoa(o.nodes), "--threads", threads, "--csv", "-c"}}}
	if o.tenonOnly {
		return nil
	}
	self, err := os.Executable()
	c.engines = append(c.engines, process{directory, []string{self, duckDBCommand, threads}})
	return err
}

// The reasons for which a query has no times but does not fail the run.
var (
	errRefused  = errors.New("refused")
	errTimedOut = errors.New("timed out")
)

// slowRun is the time beyond which, in a suite with a cut-off, DuckDB's first run is its only one.
const slowRun = 3 * time.Second

// judge compares the engines' results and then, if they agree, times them.
func (c *contest) judge(ctx context.Context, q query) outcome {
	result, engines := outcome{name: q.name, tenthOfRows: q.tenthOfRows}, len(c.engines)
	if engines > 1 && q.tenonOnly {
		result.unchecked, engines = true, 1
	}
	if engines > 1 {
		if result.err = c.check(ctx, q, &result); result.err != nil {
			return result
		}
		if result.duckDB != 0 {
			engines = 1
		}
	}
	times := make([][]time.Duration, engines)
	for round := range 1 + c.runs {
		for i := range engines {
			elapsed, err := c.time(ctx, i, q, round > 0)
			if err != nil {
				return outcome{name: q.name, err: err}
			}
			times[i] = append(times[i], elapsed)
		}
	}
	medians := make([]time.Duration, len(times))
	for i := range times {
		medians[i] = median(times[i][1:])
	}
	if result.tenon = medians[0]; len(medians) > 1 {
		result.duckDB = slices.Min(medians[1:])
	}
	return result
}

// check compares Tenon's result with DuckDB's. If that run of DuckDB is to be its only one, result gets its time.
func (c *contest) check(ctx context.Context, q query, result *outcome) error {
	got, err := c.ask(ctx, 0, q)
	if err != nil {
		return err
	}
	start := time.Now()
	want, err := c.ask(ctx, 1, q)
	switch elapsed := time.Since(start); {
	case c.cutOff == 0:
	case errors.Is(err, errTimedOut):
		result.duckDB, result.cutOff = c.limit(1), true
		if result.unchecked = q.reference == nil; result.unchecked {
			return nil
		}
		want.rows, err = q.reference.answer(ctx, c.engines[1])
	case elapsed > slowRun:
		result.duckDB = elapsed
	}
	if err != nil {
		return err
	}
	if err := errors.Join(compareRows(got.rows, want.rows), compareDigests(got.digest, want.digest)); err != nil {
		return fmt.Errorf("results differ: %w", err)
	}
	return nil
}

// answer is a query's rows, or the digest of the table that it makes.
type answer struct {
	rows   rows
	digest digest
}

func (c *contest) ask(ctx context.Context, engine int, q query) (a answer, err error) {
	e := c.engines[engine]
	if made := q.madeTable(); made == "" {
		err = c.attempt(ctx, engine, q, func(ctx context.Context, sql string) error { return e.scan(ctx, sql, a.rows.add) })
	} else if err = c.attempt(ctx, engine, q, e.run); err == nil {
		err = errors.Join(e.scan(ctx, "select * from "+made, a.digest.add), c.tidy(ctx, engine, q))
	}
	return a, err
}

// limit returns how long an engine may take for one run.
func (c *contest) limit(engine int) time.Duration {
	if engine > 0 && c.cutOff > 0 {
		return min(c.cutOff, c.timeout)
	}
	return c.timeout
}

func (c *contest) time(ctx context.Context, engine int, q query, counts bool) (elapsed time.Duration, err error) {
	profiled := counts && engine == 0
	if profiled {
		if err := c.profiler.start(); err != nil {
			return 0, err
		}
	}
	err = c.attempt(ctx, engine, q, func(ctx context.Context, sql string) error {
		start := time.Now()
		err := c.engines[engine].run(ctx, sql)
		elapsed = time.Since(start)
		return err
	})
	if profiled {
		err = errors.Join(err, c.profiler.stop())
	}
	if err != nil {
		return 0, err
	}
	return elapsed, c.tidy(ctx, engine, q)
}

// attempt gives do an engine's spelling of a query, and the time limit.
func (c *contest) attempt(ctx context.Context, engine int, q query, do func(ctx context.Context, sql string) error) error {
	name, sql := "Tenon", q.sql
	if engine > 0 {
		name, sql = "DuckDB", q.forDuckDB()
	}
	ctx, cancel := context.WithTimeout(ctx, c.limit(engine))
	defer cancel()
	switch err := do(ctx, sql); {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("%s %w after %v", name, errTimedOut, c.limit(engine))
	case engine == 0 && isRefusal(err):
		return fmt.Errorf("%s %w: %w", name, errRefused, err)
	default:
		return fmt.Errorf("%s failed: %w", name, err)
	}
}

// isRefusal reports whether Tenon would not take a statement, as opposed to failing while it ran.
// Class 42 has the unknown syntax and functions.
func isRefusal(err error) bool {
	code := sqlerr.From(err).Code
	return code == sqlerr.FeatureNotSupported || strings.HasPrefix(string(code), "42")
}

// tidy drops the table that a query made.
func (c *contest) tidy(ctx context.Context, engine int, q query) error {
	if made := q.madeTable(); made != "" {
		return c.engines[engine].run(ctx, "drop table "+made)
	}
	return nil
}
