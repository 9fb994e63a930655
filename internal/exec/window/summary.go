package window

import (
	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/vector"
)

// An aggregate has two summaries of its terms, both tables of states.
//
// The tree serves any span. Its lowest level has a state for each block of fanout terms, the next for each block of
// those, and so on. A block that is not within one partition is in no frame, and is left empty.
//
// The checkpoints serve spans that begin with their partition, where rounding must be that of a single pass.
// Checkpoint i is the state of a partition just before term (i+1) × checkpointTerms.
const (
	// fanout trades the terms folded at a frame's edges against the tree's size. See BenchmarkWindow/wide.
	fanout = 32
	// checkpointTerms trades the terms folded again against the states kept. See BenchmarkWindow/running_float.
	checkpointTerms = 128
)

// addSpans adds spans of terms of any width.
func (s *states) addSpans(first int, terms spans) error {
	if s.isCheap(terms, 2*fanout) {
		return s.addTerms(first, terms)
	}
	tree, err := s.tree()
	if err != nil {
		return err
	}
	return s.descend(first, tree, 0, terms)
}

// addLevel adds spans of terms if level is 0, and otherwise of the blocks in tree[level-1].
func (s *states) addLevel(first int, tree []*vector.Batch, level int, all spans) error {
	if level == 0 {
		return s.addTerms(first, all)
	}
	return s.addSaved(first, tree[level-1], all)
}

// descend adds the ragged ends of spans from their own level, and the whole blocks between from the next.
func (s *states) descend(first int, tree []*vector.Batch, level int, all spans) error {
	if level == len(tree) || all.total() == 0 {
		return s.addLevel(first, tree, level, all)
	}
	inner, blocks := newSpans(s.arena, all.len()), newSpans(s.arena, all.len())
	for i, end := range all.end {
		from, to := uint32((int(all.start[i])+fanout-1)/fanout), end/fanout
		if from < to {
			inner.start[i], inner.end[i], blocks.start[i], blocks.end[i] = from*fanout, to*fanout, from, to
		} else {
			inner.start[i], inner.end[i], blocks.start[i], blocks.end[i] = end, end, 0, 0
		}
	}
	if err := s.addLevel(first, tree, level, spans{all.start, inner.start}); err != nil {
		return err
	}
	if err := s.descend(first, tree, level+1, blocks); err != nil {
		return err
	}
	return s.addLevel(first, tree, level, spans{inner.end, all.end})
}

func (g *aggregate) buildTree() (tree []*vector.Batch, err error) {
	const blocksPerTask = exec.MorselRows / fanout
	for width := fanout; width <= len(g.positions); width *= fanout {
		blocks := len(g.positions) / width
		level, err := collect(g.layout.query, g.layout.region, g.stateKinds(), (blocks+blocksPerTask-1)/blocksPerTask,
			func(w *exec.Worker, task int, next exec.Consumer) error {
				return g.foldBlocks(w, tree, width, task*blocksPerTask, min((task+1)*blocksPerTask, blocks), next)
			})
		if err != nil {
			return nil, err
		}
		tree = append(tree, level)
	}
	return tree, nil
}

// foldBlocks pushes some states of the tree's next level, each of which covers width terms.
func (g *aggregate) foldBlocks(w *exec.Worker, tree []*vector.Batch, width, from, to int, next exec.Consumer) error {
	region := w.Memory.Child()
	defer region.Drop()
	blocks, err := g.newStates(w, region, to-from)
	if err != nil {
		return err
	}
	children := newSpans(w.Arena, to-from)
	for i := range to - from {
		block := from + i
		children.start[i], children.end[i] = uint32(block*fanout), uint32(block*fanout)
		if int(g.partitions[g.partitions.at(block*width)+1]) >= (block+1)*width {
			children.end[i] += fanout
		}
	}
	if err := blocks.addLevel(0, tree, len(tree), children); err != nil {
		return err
	}
	state, err := blocks.state(0, to-from)
	if err != nil {
		return err
	}
	return next(state)
}

// addPrefixes adds spans that begin with their partitions to the first states, which are empty.
func (s *states) addPrefixes(terms spans) error {
	if s.isCheap(terms, checkpointTerms) {
		return s.addTerms(0, terms)
	}
	checkpoints, err := s.checkpoints()
	if err != nil {
		return err
	}
	saved, rest := newSpans(s.arena, terms.len()), vector.Scratch[uint32](s.arena, terms.len())
	for i, end := range terms.end {
		passed := end / checkpointTerms
		saved.start[i], saved.end[i], rest[i] = passed, passed, terms.start[i]
		if passed*checkpointTerms > terms.start[i] {
			saved.start[i], rest[i] = passed-1, passed*checkpointTerms
		}
	}
	if err := s.addSaved(0, checkpoints, saved); err != nil {
		return err
	}
	return s.addTerms(0, spans{rest, terms.end})
}

// buildCheckpoints gives each partition to the task of the morsel in which it begins.
func (g *aggregate) buildCheckpoints() (*vector.Batch, error) {
	terms := len(g.positions)
	nextPartition := func(term int) int { return int(g.partitions[g.partitions.at(term-1)+1]) }
	return collect(g.layout.query, g.layout.region, g.stateKinds(), exec.Morsels(terms), func(w *exec.Worker, morsel int, next exec.Consumer) error {
		from, to := exec.MorselRange(morsel, terms)
		return g.foldCheckpoints(w, nextPartition(from)/checkpointTerms, nextPartition(to)/checkpointTerms, next)
	})
}

// foldCheckpoints pushes a range of checkpoints, of which the first is its partition's first.
func (g *aggregate) foldCheckpoints(w *exec.Worker, from, to int, next exec.Consumer) error {
	region := w.Memory.Child()
	defer region.Drop()
	table := vector.NewBatchBuilder(region, g.stateKinds())
	var running *states
	fold := func(checkpoint int) (err error) {
		defer w.Arena.Release(w.Arena.Mark())
		terms := newSpans(w.Arena, 1)
		terms.start[0], terms.end[0] = uint32(checkpoint*checkpointTerms), uint32((checkpoint+1)*checkpointTerms)
		if first := g.partitions[g.partitions.at(int(terms.end[0])-1)]; first >= terms.start[0] {
			terms.start[0] = first
			if running, err = g.newStates(w, region, 1); err != nil {
				return err
			}
		}
		if err := running.addTerms(0, terms); err != nil {
			return err
		}
		return running.save(table, 0, 1)
	}
	for checkpoint := from; checkpoint < to; checkpoint++ {
		if err := fold(checkpoint); err != nil {
			return err
		}
	}
	return w.EmitBatch(table.Batch(), next)
}
