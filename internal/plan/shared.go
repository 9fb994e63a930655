package plan

import "slices"

// SharedID identifies, within one statement, rows that are computed once and may be read many times.
type SharedID int32

// NewShared returns an unused ID.
func (c *Columns) NewShared() SharedID {
	c.lastShared++
	return c.lastShared
}

// With outputs the rows of Body, in which SharedScans read the rows of Definition.
// It may stand anywhere, and in a subquery its definition may read the outer row.
type With struct {
	ID SharedID
	// Name is for EXPLAIN only.
	Name             string
	Definition, Body Node
	// Site is where Definition runs and its rows are kept, if Apart makes it a fragment of its own.
	Site  Site
	Apart bool
}

// SharedScan reads the rows of the With above it or, within a Recursive's step, those of the last round.
// Columns[i] is their column Sources[i].
type SharedScan struct {
	ID               SharedID
	Name             string
	Columns, Sources []Column
}

// Recursive outputs First, and then Step again and again until a round has no rows.
// The Sources of a SharedScan with its ID are among its Columns.
type Recursive struct {
	ID          SharedID
	Name        string
	First, Step Branch
	Columns     []Column
	// Distinct drops each row that has been output before: UNION, and not UNION ALL.
	Distinct bool
}

// Materialize marks a part of a Recursive's step that is the same in every round, and so runs once.
type Materialize struct{ Input Node }

func (n *With) Output() []Column        { return n.Body.Output() }
func (n *SharedScan) Output() []Column  { return n.Columns }
func (n *Recursive) Output() []Column   { return n.Columns }
func (n *Materialize) Output() []Column { return n.Input.Output() }

func (n *With) Inputs() []Node        { return []Node{n.Definition, n.Body} }
func (n *SharedScan) Inputs() []Node  { return nil }
func (n *Recursive) Inputs() []Node   { return []Node{n.First.Input, n.Step.Input} }
func (n *Materialize) Inputs() []Node { return []Node{n.Input} }

func (n *SharedScan) WithInputs([]Node) Node     { return n }
func (n *Materialize) WithInputs(in []Node) Node { return &Materialize{in[0]} }

func (n *With) WithInputs(in []Node) Node {
	with := *n
	with.Definition, with.Body = in[0], in[1]
	return &with
}

func (n *Recursive) WithInputs(in []Node) Node {
	recursive := *n
	recursive.First.Input, recursive.Step.Input = in[0], in[1]
	return &recursive
}

func (n *With) Exprs() []Expr        { return nil }
func (n *SharedScan) Exprs() []Expr  { return nil }
func (n *Recursive) Exprs() []Expr   { return Exprs(slices.Concat(n.First.Sources, n.Step.Sources)) }
func (n *Materialize) Exprs() []Expr { return nil }

// ScansOf returns the scans within n of any of the shared rows.
func ScansOf(n Node, ids ...SharedID) (scans []*SharedScan) {
	Walk(n, func(n Node) {
		if scan, ok := n.(*SharedScan); ok && slices.Contains(ids, scan.ID) {
			scans = append(scans, scan)
		}
	})
	return scans
}
