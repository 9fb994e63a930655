package join

import (
	"sync/atomic"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/vector"
)

// lookup finds the build rows that match a probe row on some of the keys and on a filter.
// Apart from resume, it does not change once built.
type lookup struct {
	build  *buildRows
	codec  *keyCodec
	index  keyIndex
	links  *links // nil if no run has a second row that matters
	runs   int
	filter eval.Filter
	// collides says that some run holds different keys with one hash. Then every pair's keys are compared,
	// and otherwise only those of a probe row and its run's head.
	collides bool
	// resume is for a semi or anti join that builds its left side: by the last place of each run in links,
	// a place before which all of the run's rows are marked.
	resume []uint32
}

// newLookup indexes the build on its first keys. If only is not nil, it picks the rows to index from their keys.
func (j *Join) newLookup(keys int, conditions []plan.Expr, only func(a *vector.Arena, keys []*vector.Vector) []bool) (*lookup, error) {
	filter, err := eval.CompileFilter(conditions, j.pairColumns)
	if err != nil {
		return nil, err
	}
	l := &lookup{build: &j.build, codec: newKeyCodec(j.keys[:keys], j.build.keys), filter: filter}
	anyRowWillDo := j.isExistence() && !j.node.BuildLeft && len(filter) == 0
	if l.index, err = newKeyIndex(j.query, j.region, l.codec.largest, j.build.count, !anyRowWillDo); err != nil {
		return nil, err
	}
	heads, err := memory.Make[uint32](j.region, j.build.count+1)
	if err != nil {
		return nil, err
	}
	defer memory.Free(j.region, heads)

	var runs, repeats atomic.Int64
	err = j.build.eachBatch(j.query, func(w *exec.Worker, from, to int) {
		columns := slice(w.Arena, j.build.keys, from, to)
		words := l.codec.encode(w, to-from, columns)
		if only != nil {
			kernel.ClearWhere(words, only(w.Arena, columns), false)
		}
		l.index.insert(heads[from:to], words, uint32(from))
		first, later := countHeads(heads[from:to], uint32(from))
		runs.Add(int64(first))
		repeats.Add(int64(later))
	})
	if l.runs = int(runs.Load()); err != nil || repeats.Load() == 0 {
		return l, err
	}
	if l.codec.hashed {
		if l.collides, err = l.findCollision(j.query, heads); err != nil {
			return nil, err
		}
	}
	if anyRowWillDo && !l.collides {
		return l, nil
	}
	if l.links, err = j.newLinks(heads, l.runs); err != nil {
		return nil, err
	}
	if j.isExistence() && j.node.BuildLeft {
		l.resume, err = zeroed[uint32](j.query, j.region, j.build.count)
	}
	return l, err
}

// countHeads returns how many of the rows at consecutive positions start a run, and how many continue one.
func countHeads(heads []uint32, position uint32) (first, later int) {
	indexed := 0
	for i, head := range heads {
		first += kernel.Bit(head == position+uint32(i))
		indexed += kernel.Bit(head != 0)
	}
	return first, indexed - first
}

// findCollision reports whether any row's keys differ from those of its run's head.
func (l *lookup) findCollision(q *exec.Query, heads []uint32) (bool, error) {
	var found atomic.Bool
	err := l.build.eachBatch(q, func(w *exec.Worker, from, to int) {
		rows := nonZero(w.Arena, heads[from:to])
		if kernel.Count(l.codec.equal(w.Arena, slice(w.Arena, l.build.keys, from, to), l.build.keys, rows)) < rows.len() {
			found.Store(true)
		}
	})
	return found.Load(), err
}

// probeBatch is a batch of the probe side with its keys.
type probeBatch struct {
	*vector.Batch
	keys []*vector.Vector
}

// heads pairs each probe row that has a run with the head of that run.
func (l *lookup) heads(w *exec.Worker, in probeBatch) pairs {
	a := w.Arena
	heads := vector.Scratch[uint32](a, in.Rows)
	l.index.find(a, heads, l.codec.encode(w, in.Rows, in.keys))
	found := nonZero(a, heads)
	if l.codec.hashed && !l.collides {
		return l.withEqualKeys(a, in, found)
	}
	return found
}

func (l *lookup) withEqualKeys(a *vector.Arena, in probeBatch, candidates pairs) pairs {
	same := l.codec.equal(a, in.keys, l.build.keys, candidates)
	if kernel.Count(same) == len(same) {
		return candidates
	}
	return candidates.keep(a, kernel.Positions(vector.Scratch[uint32](a, len(same)), same, true))
}

// accept is the join filter: it returns the candidates that match.
func (l *lookup) accept(a *vector.Arena, in probeBatch, candidates pairs) (pairs, error) {
	if l.collides {
		candidates = l.withEqualKeys(a, in, candidates)
	}
	if len(l.filter) == 0 || candidates.len() == 0 {
		return candidates, nil
	}
	passed, err := l.filter.Select(a, candidates.view(a, in.Batch, l.build.columns, false))
	return candidates.keep(a, passed), err
}

// search is a way to go through the matches of a batch.
type search struct {
	// visit takes some matches. It borrows them, and may allocate from the arena.
	visit func(matches pairs) error
	// prune, if not nil, removes candidates that no longer matter, before each round.
	prune func(*runs)
	// breadthFirst tries a few candidates of every row in a round, which suits a search that stops at the first match.
	breadthFirst bool
}

// search visits the matches of a batch, at most a batch's worth at a time.
func (l *lookup) search(w *exec.Worker, in probeBatch, s search) error {
	a := w.Arena
	round := func(candidates pairs) error {
		matches, err := l.accept(a, in, candidates)
		if err != nil || matches.len() == 0 {
			return err
		}
		return s.visit(matches)
	}
	heads := l.heads(w, in)
	if l.links == nil {
		return round(heads)
	}
	remaining := l.links.runsOf(a, heads)
	for {
		if s.prune != nil {
			s.prune(remaining)
			remaining.dropEmpty()
		}
		if len(remaining.probe) == 0 {
			return nil
		}
		if err := w.Interrupted(); err != nil {
			return err
		}
		perRun := w.BatchRows
		if s.breadthFirst {
			perRun = max(1, w.BatchRows/len(remaining.probe))
		}
		mark := a.Mark()
		err := round(remaining.take(a, w.BatchRows, perRun))
		a.Release(mark)
		if err != nil {
			return err
		}
	}
}
