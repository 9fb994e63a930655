package window

import (
	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/vector"
)

// states is some numbered states of an aggregate, on one worker. Whatever is added to a state goes after what it has.
// A method that takes spans and a first state adds span i to state first+i.
type states struct {
	*aggregate
	worker       *exec.Worker
	arena        *vector.Arena
	region       *memory.Region
	accumulators []function.Accumulator
}

func (g *aggregate) newStates(w *exec.Worker, region *memory.Region, count int) (*states, error) {
	s := &states{aggregate: g, worker: w, arena: w.Arena, region: region}
	for _, fold := range g.Folds {
		accumulator := fold.NewAccumulator(region)
		if err := accumulator.Grow(count); err != nil {
			return nil, err
		}
		s.accumulators = append(s.accumulators, accumulator)
	}
	return s, nil
}

func (g *aggregate) stateKinds() []vector.Kind { return plan.Map(g.State, vector.KindOf) }

// state returns a range of the states, which is valid until they next change.
func (s *states) state(from, to int) (_ *vector.Batch, err error) {
	b := s.arena.Batch(to-from, len(s.accumulators))
	for i, accumulator := range s.accumulators {
		if b.Columns[i], err = accumulator.State(s.arena, from, to); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// save appends a range of the states to a table.
func (s *states) save(table *vector.BatchBuilder, from, to int) error {
	b, err := s.state(from, to)
	if err != nil {
		return err
	}
	return table.Append(s.arena, b)
}

// addTerms folds in spans of terms, one term after another.
func (s *states) addTerms(first int, terms spans) error {
	return s.expand(first, terms, func(targets, terms []uint32) error {
		in := function.FoldInput{Rows: len(terms), Groups: targets}
		if len(s.args) > 0 {
			positions := pick(s.arena, s.positions, terms)
			in.Values = s.arena.View(s.args[0], positions)
			if len(s.args) > 1 {
				in.Second = s.arena.View(s.args[1], positions)
			}
		}
		for _, accumulator := range s.accumulators {
			if err := accumulator.Update(s.arena, in); err != nil {
				return err
			}
		}
		return nil
	})
}

// addSaved merges in spans of the rows of a table of states.
func (s *states) addSaved(first int, table *vector.Batch, rows spans) error {
	return s.expand(first, rows, func(targets, rows []uint32) error { return s.merge(targets, table, rows) })
}

// merge adds rows[i] of a table to state targets[i].
func (s *states) merge(targets []uint32, table *vector.Batch, rows []uint32) error {
	for i, accumulator := range s.accumulators {
		in := function.FoldInput{Rows: len(rows), Groups: targets, Values: s.arena.View(table.Columns[i], rows)}
		if err := accumulator.Merge(s.arena, in); err != nil {
			return err
		}
	}
	return nil
}

// expand visits every number in the spans along with the state that it is for, a batch at a time.
func (s *states) expand(first int, all spans, visit func(targets, numbers []uint32) error) error {
	a := s.arena
	defer a.Release(a.Mark())
	targets, numbers, held := vector.Scratch[uint32](a, vector.MaxRows), vector.Scratch[uint32](a, vector.MaxRows), 0
	flush := func(count int) error {
		if err := s.worker.Interrupted(); err != nil || count == 0 {
			return err
		}
		defer a.Release(a.Mark())
		return visit(targets[:count], numbers[:count])
	}
	for i, end := range all.end {
		for number := all.start[i]; number < end; number++ {
			*kernel.At(targets, held), *kernel.At(numbers, held) = uint32(first+i), number
			if held++; held == vector.MaxRows {
				if err := flush(held); err != nil {
					return err
				}
				held = 0
			}
		}
	}
	return flush(held)
}

// isCheap reports whether the spans cost little to add one by one: either each is narrow, or all together are few.
func (s *states) isCheap(all spans, narrow int) bool {
	return all.total() <= max(narrow*all.len(), 4*s.worker.BatchRows)
}
