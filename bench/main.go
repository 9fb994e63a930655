// Command bench times Tenon beside DuckDB, in one run and on the same cores.
//
//	suite ─► data as Parquet, cached ─► load each engine ─► compare results ─► take turns ─► ratios
//
// It is a module of its own, so that DuckDB and cgo stay out of the product. README.md gives the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"syscall"
	"time"
)

type options struct {
	query          *regexp.Regexp
	scale          float64
	nodes, threads int
	hash           bool
	runs           int
	timeout        time.Duration
	tenonOnly      bool
	cpuProfile     string
	cache          string
	generateOnly   bool
}

const usage = `usage: go run . [flags] [SUITE...]

A suite is equi (the default), range, sweep, materialize, analytic, tpch, tpcds, csv, parquet, or the path of a .sql file.

`

func main() {
	if len(os.Args) == 4 && os.Args[1] == duckDBCommand {
		exit(runAsDuckDB(os.Args[2], os.Args[3]))
	}
	o, suites := parseFlags()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o, suites)
	stop()
	exit(err)
}

func exit(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func parseFlags() (o options, suites []string) {
	o.query = regexp.MustCompile("")
	flag.Func("query", "run only the queries whose names match `regexp`", func(text string) (err error) {
		o.query, err = regexp.Compile(text)
		return err
	})
	flag.Float64Var(&o.scale, "sf", 1, "scale `factor` of sweep, tpch, tpcds, csv and parquet")
	flag.IntVar(&o.nodes, "nodes", 1, "Tenon's data nodes")
	flag.IntVar(&o.threads, "threads", runtime.GOMAXPROCS(0), "threads of each engine")
	flag.BoolVar(&o.hash, "hash", false, "distribute Tenon's tables by hash on their first column")
	flag.IntVar(&o.runs, "runs", 5, "timed runs of each query, after one warm-up")
	flag.DurationVar(&o.timeout, "timeout", time.Minute, "limit on each run of a query")
	flag.BoolVar(&o.tenonOnly, "tenon-only", false, "time Tenon alone, without checking its results")
	flag.StringVar(&o.cpuProfile, "cpuprofile", "", "write a profile of Tenon's timed runs to `file`")
	flag.StringVar(&o.cache, "cache", "", "keep generated data in `directory` (default: tenon-bench in the user's cache)")
	flag.BoolVar(&o.generateOnly, "generate", false, "only generate the data, and print where it is")
	flag.Usage = func() {
		fmt.Fprint(os.Stderr, usage)
		flag.PrintDefaults()
	}
	flag.Parse()
	if o.scale <= 0 || o.nodes < 1 || o.threads < 1 || o.runs < 1 || o.timeout <= 0 {
		fmt.Fprintln(os.Stderr, "bench: -sf, -nodes, -threads, -runs and -timeout must be positive")
		os.Exit(2)
	}
	if flag.NArg() == 0 {
		return o, []string{"equi"}
	}
	return o, flag.Args()
}

func run(ctx context.Context, o options, names []string) error {
	var suites []suite
	for _, name := range names {
		s, err := findSuite(ctx, name, o.scale)
		if err != nil {
			return err
		}
		if s = s.only(o.query); len(s.queries) == 0 {
			return fmt.Errorf("no query of %s matches %q", s.name, o.query)
		}
		if s.wholeProcess && (o.hash || o.cpuProfile != "") {
			return fmt.Errorf("-hash and -cpuprofile do not apply to %s, which runs the tenon command on files", s.name)
		}
		suites = append(suites, s)
	}
	profiler := &profiler{path: o.cpuProfile}
	var failures []error
	for _, s := range suites {
		if err := runSuite(ctx, o, s, profiler); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", s.name, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	return errors.Join(append(failures, profiler.write())...)
}

func runSuite(ctx context.Context, o options, s suite, profiler *profiler) (err error) {
	directory, err := s.data.generate(ctx, o.cache)
	if err != nil {
		return err
	}
	if o.generateOnly {
		fmt.Println(directory)
		return nil
	}
	c := &contest{runs: o.runs, timeout: o.timeout, cutOff: s.cutOff, tenonTables: s.tenonTables, profiler: profiler}
	defer func() { err = errors.Join(err, c.close()) }()
	enter := c.enterLoaded
	if s.wholeProcess {
		enter = c.enterProcesses
	}
	if err := enter(ctx, o, directory); err != nil {
		return err
	}
	fmt.Print(heading(s, o))
	var outcomes []outcome
	for _, q := range s.queries {
		result := c.judge(ctx, q)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		fmt.Println(result.line())
		outcomes = append(outcomes, result)
	}
	fmt.Print(summary(outcomes))
	return failure(outcomes)
}

// progress tells the user about a slow step that is not timed.
func progress(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"...\n", args...) }
