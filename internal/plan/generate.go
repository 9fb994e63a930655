package plan

import "slices"

// Generate calls a set-returning function for each input row, and outputs that row beside each result, in order.
// In FROM its input is one row with no columns, and its arguments read what lies to its left as a subquery would.
type Generate struct {
	Input Node
	// Calls run side by side, and the shorter ones are padded with NULL.
	Calls []GenerateCall
	// Ordinality is empty, or the one bigint column that numbers each row's results from 1.
	Ordinality []Column
}

// GenerateCall is one set-returning function, which package function finds by its name and its arguments' types.
type GenerateCall struct {
	Name   string
	Args   []Expr
	Result Column
}

func (n *Generate) Output() []Column {
	return slices.Concat(n.Input.Output(), Map(n.Calls, func(call GenerateCall) Column { return call.Result }), n.Ordinality)
}

func (n *Generate) Inputs() []Node            { return []Node{n.Input} }
func (n *Generate) WithInputs(in []Node) Node { return &Generate{in[0], n.Calls, n.Ordinality} }

func (n *Generate) Exprs() []Expr {
	return slices.Concat(Map(n.Calls, func(call GenerateCall) []Expr { return call.Args })...)
}
