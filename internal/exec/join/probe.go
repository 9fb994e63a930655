package join

import (
	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/vector"
)

// prober is one worker's part in the probe.
type prober struct {
	*Join
	worker *exec.Worker
	next   exec.Consumer
}

// Open implements exec.Operator.
func (j *Join) Open(w *exec.Worker, next exec.Consumer) (exec.Consumer, error) {
	p := &prober{j, w, next}
	probe := p.outputPairs
	switch {
	case j.isExistence() && j.node.BuildLeft:
		probe = p.judgeBuildRows
	case j.isExistence():
		probe = p.judgeProbeRows
	case j.preservesProbe() && j.matchesOnce():
		probe = p.extendRows
	case j.preservesProbe():
		probe = p.outputPairsAndUnmatched
	}
	return func(b *vector.Batch) error {
		keys, err := j.probeKeys.Eval(w.Arena, b)
		if err != nil {
			return err
		}
		return probe(probeBatch{b, keys})
	}, nil
}

// output pushes pairs, in which position 0 pads the build side.
func (p *prober) output(in probeBatch, rows pairs) error {
	if rows.len() == 0 {
		return nil
	}
	return p.next(rows.view(p.worker.Arena, in.Batch, p.build.columns, p.node.BuildLeft))
}

// outputPairs serves a join that drops unmatched probe rows.
func (p *prober) outputPairs(in probeBatch) error {
	return p.eachMatch(in, func(matches pairs) error {
		p.matched.mark(matches.build)
		return p.output(in, matches)
	})
}

// extendRows serves an outer join with at most one match a row, whose output is the probe batch with more columns.
func (p *prober) extendRows(in probeBatch) error {
	partners := vector.Zeroed[uint32](p.worker.Arena, in.Rows)
	err := p.eachMatch(in, func(matches pairs) error {
		p.matched.mark(matches.build)
		if matches.probe == nil {
			partners = matches.build
		} else {
			kernel.Scatter(partners, matches.build, matches.probe)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return p.output(in, pairs{build: partners})
}

var errSecondRow = sqlerr.New(sqlerr.CardinalityViolation, "more than one row returned by a subquery used as an expression")

// outputPairsAndUnmatched serves the other outer joins.
func (p *prober) outputPairsAndUnmatched(in probeBatch) error {
	a := p.worker.Arena
	matched, total := vector.Zeroed[bool](a, in.Rows), 0
	err := p.eachMatch(in, func(matches pairs) error {
		matches.flag(matched)
		if total += matches.len(); p.node.Kind == plan.Single && total > kernel.Count(matched) {
			return errSecondRow
		}
		p.matched.mark(matches.build)
		return p.output(in, matches)
	})
	if err != nil {
		return err
	}
	unmatched := kernel.Positions(vector.Scratch[uint32](a, in.Rows), matched, false)
	return p.output(in, pairs{probe: unmatched, build: vector.Zeroed[uint32](a, len(unmatched))})
}
