package join

import (
	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/vector"
)

// probeBatch is a batch of the probe side with its keys.
type probeBatch struct {
	*vector.Batch
	keys []*vector.Vector
	// paths holds the keys for each path's lookup. It is nil if the batch takes no path.
	paths [][]*vector.Vector
}

// search is a way to go through the matches of a batch.
type search struct {
	// visit takes some matches. It borrows them, and may allocate from the arena.
	visit func(matches pairs) error
	// prune, if not nil, removes candidates that no longer matter, before each round.
	prune func(*runs)
	// enough, if not 0, says that a probe row is done after so many matches.
	// Each round then tries a few candidates of every row, in place of all those of a few.
	enough uint32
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
	if l.links == nil || heads.len() == 0 {
		return round(heads)
	}
	remaining := l.links.runsOf(a, heads)
	if l.order != nil {
		l.order.narrow(a, in, remaining)
	}
	if s.enough == 1 && len(l.filter) == 0 && !l.collides && remaining.tree == nil {
		return round(remaining.firsts(a))
	}
	if l.order != nil {
		remaining.dropEmpty()
	}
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
		if s.enough > 0 {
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

// heads pairs each probe row that has a run with the head of that run.
func (l *lookup) heads(w *exec.Worker, in probeBatch) pairs {
	a := w.Arena
	if len(l.keys) == 1 && l.codec.hashed && 2*in.keys[0].Root().Len() <= in.Rows {
		// Look up each entry of a small dictionary, in place of each row.
		dictionary, codes := a.Resolve(in.keys[0])
		entries := a.Batch(dictionary.Len(), 1)
		entries.Columns[0] = dictionary
		heads := vector.Scratch[uint32](a, in.Rows)
		kernel.Gather(heads, l.heads(w, probeBatch{Batch: entries, keys: entries.Columns}).partners(a, entries.Rows), codes)
		return nonZero(a, heads)
	}
	heads := vector.Scratch[uint32](a, in.Rows)
	l.index.find(a, heads, l.codec.encode(w, in.Rows, in.keys))
	found := nonZero(a, heads)
	if l.codec.hashed && !l.collides {
		return l.withEqualKeys(a, in, found)
	}
	return found
}

func (l *lookup) withEqualKeys(a *vector.Arena, in probeBatch, candidates pairs) pairs {
	same := l.codec.equal(a, in.keys, l.build, candidates)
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
	return candidates.where(a, l.filter, in.Batch, l.rows.columns)
}
