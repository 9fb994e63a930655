package plan

import "slices"

// Append outputs the rows of each branch in turn: UNION ALL.
type Append struct {
	Branches []Branch
	// Columns are new: no branch has one of their IDs.
	Columns []Column
}

// Branch is an input whose column Sources[i] becomes its parent's column i. Both have the same type.
type Branch struct {
	Input   Node
	Sources []Column
}

func (n *Append) Output() []Column { return n.Columns }
func (n *Append) Inputs() []Node   { return Map(n.Branches, func(b Branch) Node { return b.Input }) }

func (n *Append) WithInputs(in []Node) Node {
	branches := slices.Clone(n.Branches)
	for i := range branches {
		branches[i].Input = in[i]
	}
	return &Append{branches, n.Columns}
}

func (n *Append) Exprs() []Expr {
	return slices.Concat(Map(n.Branches, func(b Branch) []Expr { return Exprs(b.Sources) })...)
}
