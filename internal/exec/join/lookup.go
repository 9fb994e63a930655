package join

import (
	"slices"
	"sync/atomic"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/vector"
)

// lookupSpec says which build rows match a probe row.
type lookupSpec struct {
	// keys must be equal. Their values are the first of build, and the first of a probe batch's keys.
	keys  []plan.JoinKey
	build []*vector.Vector
	// order may be nil. Its bounds must hold.
	order      *runOrder
	conditions []plan.Expr
	// only, if not nil, picks the rows to index among some positions.
	only func(a *vector.Arena, from, to int) []bool
}

// lookup finds those rows. Apart from resume, it does not change once built.
type lookup struct {
	lookupSpec
	rows   *buildRows
	codec  *keyCodec
	index  keyIndex
	runs   int
	links  *links // nil if no run has a second row that matters
	filter eval.Filter
	// collides says that some run holds different keys with one hash. Then every pair's keys are compared,
	// and otherwise only those of a probe row and its run's head.
	collides bool
	// resume is for a semi or anti join that builds its left side: all rows from a place in the links
	// up to resume[place] are marked.
	resume []uint32
}

func (j *Join) newLookup(spec lookupSpec) (_ *lookup, err error) {
	l := &lookup{lookupSpec: spec, rows: &j.build, codec: newKeyCodec(spec.keys, spec.build)}
	anyRowWillDo := j.isExistence() && !j.node.BuildLeft && len(l.conditions) == 0 && l.order == nil
	if l.index, err = newKeyIndex(j.query, j.region, l.codec.largest, j.build.count, !anyRowWillDo); err != nil {
		return nil, err
	}
	heads, err := memory.Make[uint32](j.region, j.build.count+1)
	if err != nil {
		return nil, err
	}
	defer memory.Free(j.region, heads)
	repeats, err := l.insertRows(j.query, heads)
	if err == nil && repeats && l.codec.hashed {
		l.collides, err = l.findCollision(j.query, heads)
	}
	if err != nil {
		return nil, err
	}
	mustSort := l.order != nil && !l.order.isOptional()
	if repeats && (!anyRowWillDo || l.collides) || mustSort {
		if err := j.link(l, heads, mustSort); err != nil {
			return nil, err
		}
	} else {
		l.scanRuns()
	}
	l.filter, err = eval.CompileFilter(l.conditions, j.pairColumns)
	return l, err
}

// insertRows fills the index and sets the head of each position. It reports whether any key repeats.
func (l *lookup) insertRows(q *exec.Query, heads []uint32) (bool, error) {
	var runs, indexed atomic.Int64
	var bounded []*boundedColumn
	if l.order != nil {
		bounded = l.order.bounded()
	}
	heads[0] = 0
	err := l.rows.eachBatch(q, func(w *exec.Worker, from, to int) {
		a := w.Arena
		columns := slice(a, l.build, from, to)
		words := l.codec.encode(w, to-from, columns)
		if l.only != nil {
			kernel.ClearWhere(words, l.only(a, from, to), false)
		}
		for _, c := range bounded {
			kernel.ClearWhere(words, a.Slice(c.values, from, to).Nulls, true) // NULL is within no bound
		}
		l.index.insert(a, heads[from:to], words, uint32(from))
		var first, all int
		for i, head := range heads[from:to] {
			first += kernel.Bit(head == uint32(from+i))
			all += kernel.Bit(head != 0)
		}
		runs.Add(int64(first))
		indexed.Add(int64(all))
	})
	l.runs = int(runs.Load())
	return indexed.Load() > runs.Load(), err
}

// findCollision reports whether any row's keys differ from those of its run's head.
func (l *lookup) findCollision(q *exec.Query, heads []uint32) (bool, error) {
	var found atomic.Bool
	err := l.rows.eachBatch(q, func(w *exec.Worker, from, to int) {
		rows := nonZero(w.Arena, heads[from:to])
		if kernel.Count(l.codec.equal(w.Arena, slice(w.Arena, l.build, from, to), l.build, rows)) < rows.len() {
			found.Store(true)
		}
	})
	return found.Load(), err
}

// link lists each run's rows, sorted if that is needed or pays.
func (j *Join) link(l *lookup, heads []uint32, mustSort bool) error {
	links, ranks, err := j.measureRuns(heads, l.runs)
	if err != nil {
		return err
	}
	defer memory.Free(j.region, ranks)
	l.links = links
	if j.isExistence() && j.node.BuildLeft {
		if l.resume, err = zeroed[uint32](j.query, j.region, len(heads)); err != nil {
			return err
		}
	}
	// The threshold follows the batch size, so that tests with tiny batches sort tiny runs.
	if mustSort || l.order != nil && int(links.longest) > min(plan.LongestScannedRun, j.query.BatchRows/4) {
		return j.sortRuns(l.order, links, heads)
	}
	l.scanRuns()
	return j.fillRuns(links, heads, ranks)
}

// scanRuns leaves any bounds to the join filter.
func (l *lookup) scanRuns() {
	if l.order != nil {
		l.order, l.conditions = nil, slices.Concat(l.order.asConditions, l.conditions)
	}
}
