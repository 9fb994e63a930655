package window

import (
	"sync"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/vector"
)

// aggregate is an aggregate function over a frame. It needs only the function's folds, and states that merge.
//
// Its terms are the rows that pass its filter, numbered in the window's order. Narrow frames are folded term by term.
// Wide ones share their work with their neighbors (chain.go), and take long runs of terms from a summary (summary.go).
type aggregate struct {
	*function.Aggregate
	frame *frame
	// operands are its arguments, and filter is nil or its FILTER.
	operands []operand
	filter   operand

	layout *layout
	args   []*vector.Vector
	// positions[t] is where args hold term t.
	positions []uint32
	// termsBefore counts the terms before each place. It is nil if every row is a term.
	termsBefore []uint32
	// partitions are runs of terms, some of which may be empty.
	partitions runs
	// The summaries are built when a frame first needs them.
	tree        func() ([]*vector.Batch, error)
	checkpoints func() (*vector.Batch, error)
}

func (op *Window) aggregateFor(c plan.WindowCall, f *frame) (call, error) {
	resolved, err := function.ResolveAggregate(c.Name, plan.Map(c.Args, plan.Expr.Type))
	if err != nil {
		return nil, err
	}
	g := &aggregate{Aggregate: resolved, frame: f}
	if g.operands, g.filter, err = op.store.operands(c); err != nil {
		return nil, err
	}
	op.aggregates = append(op.aggregates, g)
	return g.compute, nil
}

func (g *aggregate) prepare(l *layout) error {
	g.layout, g.positions, g.partitions = l, l.positions, l.partitions
	g.args = plan.Map(g.operands, func(o operand) *vector.Vector { return o(l.rows) })
	g.tree, g.checkpoints = sync.OnceValues(g.buildTree), sync.OnceValues(g.buildCheckpoints)
	if g.filter == nil {
		return nil
	}
	return g.numberTerms(l)
}

// numberTerms leaves out the rows that fail the filter.
func (g *aggregate) numberTerms(l *layout) error {
	filter := g.filter(l.rows)
	passes, err := memory.MakeZeroed[bool](l.region, l.rows.Rows)
	if err != nil {
		return err
	}
	defer memory.Free(l.region, passes)
	err = l.query.EachBatch(len(passes), func(w *exec.Worker, from, to int) {
		for _, row := range w.Arena.True(w.Arena.View(filter, l.positions[from:to])) {
			passes[from+int(row)] = true
		}
	})
	if err != nil {
		return err
	}
	places, err := l.runsFrom(passes)
	if err != nil {
		return err
	}
	if g.termsBefore, err = memory.Make[uint32](l.region, len(passes)+1); err != nil {
		return err
	}
	if g.partitions, err = memory.Make[uint32](l.region, len(l.partitions)); err != nil {
		return err
	}
	g.termsBefore[0] = 0
	err = l.query.EachBatch(len(passes), func(w *exec.Worker, from, to int) {
		kernel.Shift(g.termsBefore[from+1:to+1], places.locate(w.Arena, from, to), 1)
	})
	if err != nil {
		return err
	}
	kernel.Gather(g.partitions, g.termsBefore, l.partitions)
	g.positions = places[:len(places)-1]
	return l.query.EachBatch(len(g.positions), func(w *exec.Worker, from, to int) {
		copy(g.positions[from:to], pick(w.Arena, l.positions, g.positions[from:to]))
	})
}

func (g *aggregate) compute(s *stretch) (*vector.Vector, error) {
	a := s.arena
	pieces, err := g.frame.pieces(s)
	if err != nil {
		return nil, err
	}
	if g.termsBefore != nil {
		for i, piece := range pieces {
			pieces[i] = spans{pick(a, g.termsBefore, piece.start), pick(a, g.termsBefore, piece.end)}
		}
	}
	firsts, frameOf := distinctFrames(a, pieces)
	results, err := g.newStates(s.worker, s.scratch, len(firsts))
	if err != nil {
		return nil, err
	}
	for i, piece := range pieces {
		// PostgreSQL keeps one running state for such frames, so their floats are added from left to right.
		inSequence := i == 0 && g.frame.Start.Kind == plan.UnboundedPreceding && g.Order == function.VariesWithOrder
		if err := results.addFrames(piece.pick(a, firsts), inSequence); err != nil {
			return nil, err
		}
	}
	state, err := results.state(0, len(firsts))
	if err != nil {
		return nil, err
	}
	finished, err := g.Finish(a, state.Columns)
	if err != nil || len(firsts) == s.len() {
		return finished, err
	}
	return a.View(finished, frameOf), nil
}

// distinctFrames numbers the frames that differ from the one before. It returns the first row of each, and each row's.
func distinctFrames(a *vector.Arena, pieces []spans) (firsts, frameOf []uint32) {
	rows := pieces[0].len()
	differs := vector.Zeroed[bool](a, rows)
	differs[0] = true
	for _, piece := range pieces {
		for i := 1; i < rows; i++ {
			differs[i] = differs[i] || piece.start[i] != piece.start[i-1] || piece.end[i] != piece.end[i-1]
		}
	}
	firsts = kernel.Positions(vector.Scratch[uint32](a, rows), differs, true)
	return firsts, runs(firsts).locate(a, 0, rows)
}
