package plan

import (
	"slices"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/types"
)

// Phase says which part of an aggregation a node does.
type Phase uint8

// A Partial aggregation outputs each call's State, and may give a group more than once. A Final one reads that in
// place of the arguments, of which it uses only the types. It may group on fewer columns.
const (
	Complete Phase = iota
	Partial
	Final
)

// Aggregate outputs GroupBy and then its calls: a row per group, or exactly one row if GroupBy is empty.
// With no calls it is DISTINCT.
type Aggregate struct {
	Input   Node
	GroupBy []Column
	Calls   []AggregateCall
	Phase   Phase
}

// AggregateCall is one aggregate function, which package function finds by its name and its arguments' types.
type AggregateCall struct {
	Name string
	// Args is empty for count(*).
	Args []Expr
	// Distinct and Order occur only in a Complete aggregation.
	Distinct bool
	Order    []AggregateOrder
	// Filter is nil, or picks the rows that the call sees.
	Filter Expr
	Result Column
	State  []Column
}

// AggregateOrder is one key of the order in which a call sees its rows.
type AggregateOrder struct {
	Key                    Expr
	Descending, NullsFirst bool
}

func (n *Aggregate) Output() []Column {
	output := slices.Clone(n.GroupBy)
	for _, call := range n.Calls {
		if n.Phase == Partial {
			output = append(output, call.State...)
		} else {
			output = append(output, call.Result)
		}
	}
	return output
}

func (n *Aggregate) Inputs() []Node            { return []Node{n.Input} }
func (n *Aggregate) WithInputs(in []Node) Node { return &Aggregate{in[0], n.GroupBy, n.Calls, n.Phase} }

func (n *Aggregate) Exprs() []Expr {
	exprs := Exprs(n.GroupBy)
	for _, call := range n.Calls {
		if n.Phase == Final {
			exprs = append(exprs, Exprs(call.State)...)
			continue
		}
		call.MapExprs(func(e Expr) Expr { exprs = append(exprs, e); return e })
	}
	return exprs
}

// MapExprs returns the call with f applied to its arguments, its order and its filter.
func (c AggregateCall) MapExprs(f func(Expr) Expr) AggregateCall {
	c.Args = Map(c.Args, f)
	c.Order = Map(c.Order, func(o AggregateOrder) AggregateOrder { o.Key = f(o.Key); return o })
	c.Filter = mapOptional(c.Filter, f)
	return c
}

// ArgTypes returns the types by which the function is found.
func (c AggregateCall) ArgTypes() []types.Type { return Map(c.Args, Expr.Type) }

// OfNoRows returns the call's result over an empty input.
func (c AggregateCall) OfNoRows() types.Value {
	if c.Name == "count" {
		return types.NewInt(types.BigInt, 0)
	}
	return types.Null(c.Result.T)
}

// SeesOrder reports whether the call's result shows the order in which its input arrives.
func (c AggregateCall) SeesOrder() bool { return c.Name == "string_agg" && len(c.Order) == 0 }

// WithState returns the calls of a Complete aggregation as two phases share them,
// or false if one of them needs its rows as they are.
func WithState(calls []AggregateCall, columns *Columns) ([]AggregateCall, bool) {
	calls = slices.Clone(calls)
	for i, call := range calls {
		resolved, err := function.ResolveAggregate(call.Name, call.ArgTypes())
		if call.Distinct || len(call.Order) > 0 || err != nil {
			return nil, false
		}
		calls[i].State = Map(resolved.State, func(t types.Type) Column { return columns.New(call.Result.Name, t) })
	}
	return calls, true
}

// String returns the call as SQL text.
func (c AggregateCall) String() string {
	args := FormatList(c.Args)
	switch {
	case len(c.Args) == 0:
		args = "*"
	case c.Distinct:
		args = "DISTINCT " + args
	}
	if c.Filter != nil {
		return c.Name + "(" + args + ") FILTER (WHERE " + Format(c.Filter) + ")"
	}
	return c.Name + "(" + args + ")"
}
