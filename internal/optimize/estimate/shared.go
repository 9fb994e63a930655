package estimate

import "github.com/tenondb/tenon/internal/plan"

// recursiveRounds is how many times a recursive step is taken to run.
const recursiveRounds = 10

// Define says what the SharedScans of a With read from now on. Those that were never defined get a guess.
func (e *Estimator) Define(with *plan.With) { e.define(with.ID, with.Definition) }

func (e *Estimator) define(id plan.SharedID, rows plan.Node) {
	if e.shared[id] == rows {
		return
	}
	e.shared[id] = rows
	if e.consulted[id] {
		e.answers = newAnswers()
	}
}

// sharedRows returns the node whose rows n reads, or nil.
func (e *Estimator) sharedRows(n *plan.SharedScan) plan.Node {
	e.consulted[n.ID] = true
	return e.shared[n.ID]
}

// body returns the body of a With, whose scans it defines unless they have been.
func (e *Estimator) body(with *plan.With) plan.Node {
	if e.shared[with.ID] == nil {
		e.Define(with)
	}
	return with.Body
}

// recursiveRows takes every round to be like the first.
func (e *Estimator) recursiveRows(n *plan.Recursive) float64 {
	if e.shared[n.ID] == nil {
		e.define(n.ID, &plan.Project{Input: n.First.Input, Columns: n.Columns, Values: plan.Exprs(n.First.Sources)})
	}
	return e.Rows(n.First.Input) + recursiveRounds*e.Rows(n.Step.Input)
}
