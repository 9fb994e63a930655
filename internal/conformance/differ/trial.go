package differ

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/tenondb/tenon/internal/conformance/compare"
	"github.com/tenondb/tenon/internal/conformance/generate"
	"github.com/tenondb/tenon/internal/conformance/syntax"
	"github.com/tenondb/tenon/internal/coordinator"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/sqltest"
)

// trial is one query on one engine.
type trial struct {
	seed          uint64
	number        int
	schema, query *syntax.Node
	engine        generate.Engine

	sql string
	// got and finding mean nothing if the reference rejects the query.
	want, got *sqltest.Outcome
	finding   compare.Finding
}

func (t *trial) failed() bool { return t.want.Err == nil && t.finding.Verdict != compare.Agrees }

var particulars = regexp.MustCompile(`"[^"]*"|\b\d{1,4}\b`)

// symptom is what failures with one cause are likely to share.
func (t *trial) symptom() string {
	if t.finding.Verdict == compare.Wrong {
		return t.finding.Verdict.String()
	}
	return t.finding.Verdict.String() + ": " + particulars.ReplaceAllString(t.finding.Cause, "_")
}

func (t *trial) replay() string {
	return fmt.Sprintf("go run ./internal/conformance random --seed %d --first %d --queries 1", t.seed, t.number)
}

// script returns the trial in sqltest's format, with the reference's answer.
func (t *trial) script() string {
	notes := fmt.Sprintf("%s: %s\n%s\nnodes %d, threads %d", t.finding.Verdict, t.finding.Cause, t.replay(), t.engine.Config.Nodes, t.engine.Config.Threads)
	if stress := t.engine.Config.Stress; stress != (coordinator.Stress{}) {
		notes += fmt.Sprintf(", stress %+v", stress)
	}
	if t.got.Err == nil {
		notes += "\nTenon's answer:\n" + t.got.Answer(t.sql)
	}
	return fmt.Sprintf("-- %s\n%s%s%s;\n%s\n\n", strings.ReplaceAll(notes, "\n", "\n-- "), t.engine.Settings, t.schema, t.sql, t.want.Answer(t.sql))
}

// simplerEngines each take away one thing that a failure may not need.
var simplerEngines = []func(*coordinator.Config){
	func(c *coordinator.Config) { c.Nodes = 1 },
	func(c *coordinator.Config) { c.Nodes = min(c.Nodes, 3) },
	func(c *coordinator.Config) { c.Threads = 1 },
	func(c *coordinator.Config) { c.Stress.BatchRows = 0 },
	func(c *coordinator.Config) { c.Stress.ConstantHash = false },
	func(c *coordinator.Config) { c.Stress.NoOptimizer = false },
	func(c *coordinator.Config) { c.Stress.EarlyWork = false },
	func(c *coordinator.Config) { c.Stress.Serialize = false },
}

// shrink returns the smallest trial with the same symptom that it finds in the time allowed.
func (w *worker) shrink(ctx context.Context, failure *trial) (_ *trial, err error) {
	// Trees shrink in place, and the round still needs its own.
	schema, best := generate.NewSchema(failure.seed), *failure
	best.schema, best.query, best.engine = schema.Script, schema.Query(best.number), schema.Engine(best.engine.Config.Nodes)

	deadline := time.Now().Add(w.ShrinkTime)
	try := func(candidate trial) bool {
		if err != nil || time.Now().After(deadline) {
			return false
		}
		if err = w.run(ctx, []*trial{&candidate}); err != nil {
			if _, invalid := errors.AsType[*sqlerr.Error](err); invalid {
				err = nil
			}
			return false
		}
		same := candidate.failed() && candidate.symptom() == failure.symptom()
		if same {
			best = candidate
		}
		return same
	}
	for shrunk := true; shrunk; {
		shrunk = false
		for _, simplify := range simplerEngines {
			candidate := best
			simplify(&candidate.engine.Config)
			shrunk = candidate.engine.Config != best.engine.Config && try(candidate) || shrunk
		}
		for _, tree := range []*syntax.Node{best.engine.Settings, best.query, best.schema} {
			shrunk = syntax.Shrink(tree, func() bool { return best.query.String() != "" && try(best) }) || shrunk
		}
	}
	return &best, err
}
