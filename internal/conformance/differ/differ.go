// Package differ runs generated queries in Tenon and in a reference, and shrinks those on which they differ.
//
// A run is a series of rounds with consecutive seeds. A round makes a schema, loads it into the reference and into
// five engines, of one to five nodes, and deals its queries out among them. A seed and a number name a query.
package differ

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tenondb/tenon/internal/conformance/compare"
	"github.com/tenondb/tenon/internal/conformance/generate"
	"github.com/tenondb/tenon/internal/sqltest"
)

// RoundQueries is how many queries run on one schema.
const RoundQueries = 100

const maxNodes = 5

// Reference is the database that is taken to be right.
type Reference interface {
	// Load replaces all tables with those of a script. It returns a *sqlerr.Error if the script is at fault.
	Load(ctx context.Context, script string) error
	AskAll(ctx context.Context, queries []string) ([]*sqltest.Outcome, error)
	Close() error
}

// Options describe a run.
type Options struct {
	Seed uint64
	// First is the number of the first query, and Queries how many there are.
	First, Queries int
	Workers        int
	// Timeout is for one query in Tenon, and ShrinkTime for all the work on one failure.
	Timeout, ShrinkTime time.Duration
	// Shown is how many failures of one verdict are shrunk and written to Output.
	Shown  int
	Output io.Writer
	// Trace writes each query out before it runs.
	Trace bool
	// OpenReference is called once for each worker.
	OpenReference func(context.Context) (Reference, error)

	// sabotage changes each query on its way to Tenon, to test the tester.
	sabotage func(sql string) string
}

// Run returns an error only if it could not finish.
func Run(ctx context.Context, options Options) (*Summary, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	summary := newSummary(options)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range options.Workers {
		workers.Go(func() {
			if err := work(ctx, options, summary, &next); err != nil {
				cancel(err)
			}
		})
	}
	workers.Wait()
	return summary, context.Cause(ctx)
}

type worker struct {
	Options
	summary   *Summary
	reference Reference
	// loaded is the script that made the reference's tables.
	loaded string
}

func work(ctx context.Context, options Options, summary *Summary, nextRound *atomic.Int64) (err error) {
	w := worker{Options: options, summary: summary}
	if w.reference, err = options.OpenReference(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.reference.Close()) }()
	for {
		round := int(nextRound.Add(1) - 1)
		first, end := max(w.First-round*RoundQueries, 0), min(w.First+w.Queries-round*RoundQueries, RoundQueries)
		if end <= 0 {
			return nil
		}
		seed := w.Seed + uint64(round)
		if err := w.round(ctx, seed, first, end); err != nil {
			return fmt.Errorf("seed %d: %w", seed, err)
		}
	}
}

func nodesFor(number int) int { return 1 + number%maxNodes }

func (w *worker) round(ctx context.Context, seed uint64, first, end int) error {
	schema := generate.NewSchema(seed)
	for start := first; start < min(first+maxNodes, end); start++ {
		var trials []*trial
		engine := schema.Engine(nodesFor(start))
		for number := start; number < end; number += maxNodes {
			trials = append(trials, &trial{seed: seed, number: number, schema: schema.Script, engine: engine, query: schema.Query(number)})
		}
		if err := w.run(ctx, trials); err != nil {
			return err
		}
		for _, t := range trials {
			if err := w.report(ctx, t); err != nil {
				return err
			}
		}
	}
	return nil
}

// report counts a trial, and shows it if it is a failure unlike those before.
func (w *worker) report(ctx context.Context, t *trial) error {
	if !w.summary.count(t) {
		return nil
	}
	small, err := w.shrink(ctx, t)
	if err != nil {
		return err
	}
	return w.summary.print(small.script())
}

// run fills in the outcomes of trials that share a schema and an engine.
func (w *worker) run(ctx context.Context, trials []*trial) error {
	script := trials[0].schema.String()
	if script != w.loaded {
		w.loaded = ""
		if err := w.reference.Load(ctx, script); err != nil {
			return err
		}
		w.loaded = script
	}
	queries := make([]string, len(trials))
	for i, t := range trials {
		queries[i] = t.query.String()
	}
	outcomes, err := w.reference.AskAll(ctx, queries)
	if err != nil {
		return err
	}
	var answered []*trial
	for i, t := range trials {
		if t.sql, t.want = queries[i], outcomes[i]; t.want.Err == nil {
			answered = append(answered, t)
		}
	}
	if len(answered) == 0 {
		return nil
	}
	return w.runInTenon(ctx, script, answered)
}

func (w *worker) runInTenon(ctx context.Context, script string, trials []*trial) error {
	engine := trials[0].engine
	engine.Config.MemoryLimit = memoryLimit
	tenon, err := sqltest.OpenTenon(engine.Config)
	if err != nil {
		return err
	}
	loading := tenon.Ask(ctx, engine.Settings.String()+script, w.Timeout)
	for i, t := range trials {
		if t.got = loading; loading.Err == nil {
			if t.got, err = w.ask(ctx, tenon, t); err != nil {
				return errors.Join(err, tenon.Close())
			}
		}
		t.finding = compare.Rules{Ordered: sqltest.IsOrdered(t.sql), AnySpelling: true}.Judge(t.got, t.want)
		if t.finding.Verdict == compare.TimedOut && i+1 < len(trials) { // it may have kept the session
			_ = tenon.Close() // it has failed already
			return cmp.Or(ctx.Err(), w.runInTenon(ctx, script, trials[i+1:]))
		}
	}
	if leak := tenon.Close(); leak != nil {
		return w.blameLeak(ctx, script, trials, leak)
	}
	return ctx.Err()
}

// memoryLimit is far more than any generated query needs.
const memoryLimit = 1 << 30

func (w *worker) ask(ctx context.Context, tenon *sqltest.Tenon, t *trial) (*sqltest.Outcome, error) {
	sql := t.sql
	if w.Trace {
		if err := w.summary.print(fmt.Sprintf("-- %s\n%s;\n", t.replay(), sql)); err != nil {
			return nil, err
		}
	}
	if w.sabotage != nil {
		sql = w.sabotage(sql)
	}
	return tenon.Ask(ctx, sql, w.Timeout), nil
}

// blameLeak runs the trials again, each on its own engine. If none leaks alone, the last takes the blame.
func (w *worker) blameLeak(ctx context.Context, script string, trials []*trial, leak error) error {
	if len(trials) > 1 {
		for _, t := range trials {
			if err := w.runInTenon(ctx, script, []*trial{t}); err != nil || t.finding.Verdict == compare.Crashed {
				return err
			}
		}
	}
	trials[len(trials)-1].finding = compare.Finding{Verdict: compare.Crashed, Cause: leak.Error()}
	return nil
}
