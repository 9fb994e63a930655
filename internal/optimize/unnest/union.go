package unnest

import (
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

// liftAppend binds all the branches to the same columns, so that one set of conditions serves them all.
func (s *subquery) liftAppend(n *plan.Append, d demand) lifted {
	var columns plan.ColumnSet
	inputs := plan.Map(n.Inputs(), func(input plan.Node) lifted {
		l := s.lift(input, demand{detail: min(d.detail, distinctRows)})
		columns = columns.Union(l.reads())
		return l
	})
	var k keyed
	union := &plan.Append{}
	for i, input := range inputs {
		k = s.bindTo(input, columns)
		union.Branches = append(union.Branches, k.branch(n.Branches[i]))
	}
	keys := s.copies(k.keys)
	union.Columns = slices.Concat(n.Columns, keys)
	return k.with(union, keys).lifted()
}

// branch returns the bound rows of a branch, with the keys after its sources.
func (k keyed) branch(b plan.Branch) plan.Branch {
	return plan.Branch{Input: k.node, Sources: slices.Concat(b.Sources, k.keys)}
}

// liftWith moves a definition out to the whole join, with the rows for all outer rows if it reads them.
func (s *subquery) liftWith(n *plan.With, d demand) lifted {
	with := *n
	if s.isCorrelated(n.Definition) {
		k := s.bind(s.lift(n.Definition, demand{}))
		with.Definition, s.shared[n.ID] = k.node, k
	}
	s.definitions = append(s.definitions, &with)
	return s.lift(n.Body, d)
}

func (s *subquery) liftSharedScan(n *plan.SharedScan) lifted {
	k := s.shared[n.ID]
	keys := s.copies(k.keys)
	return k.with(&plan.SharedScan{ID: n.ID, Name: n.Name, Columns: slices.Concat(n.Columns, keys), Sources: slices.Concat(n.Sources, k.keys)}, keys).lifted()
}

// liftRecursive runs the recursions of all outer rows side by side, each row carrying its keys from round to round.
func (s *subquery) liftRecursive(n *plan.Recursive) lifted {
	defer func(was bool) { s.inRecursion = was }(s.inRecursion)
	s.inRecursion = true
	columns := s.reads(n)
	first := s.bindTo(s.lift(n.First.Input, demand{}), columns)
	keys := s.copies(first.keys)
	s.shared[n.ID] = first.with(nil, keys)

	// What the step defines may read the last round, and so stays inside it.
	before := len(s.definitions)
	step := s.bindTo(s.lift(n.Step.Input, demand{}), columns)
	step.node, s.definitions = analyze.Around(s.definitions[before:], step.node), s.definitions[:before]

	recursive := *n
	recursive.First, recursive.Step, recursive.Columns = first.branch(n.First), step.branch(n.Step), slices.Concat(n.Columns, keys)
	return first.with(&recursive, keys).lifted()
}
