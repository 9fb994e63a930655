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
	probe  func(probeBatch) error
}

// Open implements exec.Operator.
func (j *Join) Open(w *exec.Worker, next exec.Consumer) (exec.Consumer, error) {
	p := &prober{Join: j, worker: w, next: next}
	switch {
	case j.isExistence() && j.node.BuildLeft:
		p.probe = p.judgeBuildRows
	case j.isExistence():
		p.probe = p.judgeProbeRows
	case j.preservesProbe() && j.matchesOnce():
		p.probe = p.extendRows
	case j.preservesProbe():
		p.probe = p.outputPairsAndUnmatched
	default:
		p.probe = p.outputPairs
	}
	return p.push, nil
}

func (p *prober) push(b *vector.Batch) error {
	a := p.worker.Arena
	keys, err := p.probeKeys.Eval(a, b)
	if err != nil {
		return err
	}
	if p.only != nil && !p.preservesProbe() && p.doubts == nil && len(keys) > 0 && p.only.codec.rulesOut(keys[0]) {
		return nil
	}
	in, computed := p.withPathValues(a, probeBatch{Batch: b, keys: keys})
	if computed || b.Rows == 1 {
		return p.probe(in)
	}
	// Halving finds the few rows that can take no path.
	for _, half := range [][2]int{{0, b.Rows / 2}, {b.Rows / 2, b.Rows}} {
		mark := a.Mark()
		err := p.push(a.SliceBatch(b, half[0], half[1]))
		if a.Release(mark); err != nil {
			return err
		}
	}
	return nil
}

// eachMatch visits the matches of a batch that count: all of them, unless the join is Nearest.
func (p *prober) eachMatch(in probeBatch, visit func(matches pairs) error) error {
	if p.nearest != nil {
		return p.eachNearest(in, visit)
	}
	return p.searchAll(in, search{visit: visit})
}

func (p *prober) searchAll(in probeBatch, s search) error {
	return p.eachLookup(in, func(l *lookup, in probeBatch) error { return l.search(p.worker, in, s) })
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
