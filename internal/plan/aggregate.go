package plan

import (
	"slices"
	"strings"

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
	// Distinct never occurs in a Final aggregation. In a Partial one it removes the duplicates within that node's input.
	Distinct bool
	// Order occurs only in a Complete aggregation. With Distinct its keys are among the arguments.
	// An ordered-set aggregate sorts on its last argument, with NULLs last.
	Order []AggregateOrder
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

// resolved returns the call's function. One that cannot be found has no traits, and fails when the plan is run.
func (c AggregateCall) resolved() *function.Aggregate {
	found, err := function.ResolveAggregate(c.Name, c.ArgTypes())
	if err != nil {
		return &function.Aggregate{}
	}
	return found
}

// OfNoRows returns the call's result over an empty input.
func (c AggregateCall) OfNoRows() types.Value {
	if c.resolved().Counts {
		return types.NewInt(types.BigInt, 0)
	}
	return types.Null(c.Result.T)
}

// SeesOrder reports whether the call's result shows the order in which its input arrives.
func (c AggregateCall) SeesOrder() bool {
	return len(c.Order) == 0 && c.resolved().Order == function.ShowsOrder
}

// VariesWithOrder reports whether the same rows in another order can give another result, as ties in Order can.
func (c AggregateCall) VariesWithOrder() bool { return c.resolved().Order != function.IgnoresOrder }

// WithState returns the calls of a Complete aggregation as two phases share them,
// or false if one of them needs its rows as they are.
func WithState(calls []AggregateCall, columns *Columns) ([]AggregateCall, bool) {
	calls = slices.Clone(calls)
	for i, call := range calls {
		if call.Distinct || len(call.Order) > 0 || call.SeesOrder() {
			return nil, false
		}
		calls[i].State = Map(call.resolved().State, func(t types.Type) Column { return columns.New(call.Result.Name, t) })
	}
	return calls, true
}

// String returns the call as SQL text.
func (c AggregateCall) String() string {
	args, order := FormatList(c.Args), "ORDER BY "+strings.Join(Map(c.Order, AggregateOrder.String), ", ")
	switch {
	case len(c.Args) == 0:
		args = "*"
	case c.resolved().Order == function.WithinGroup:
		args = FormatList(c.Args[:len(c.Args)-1]) + ") WITHIN GROUP (" + order
	case len(c.Order) > 0:
		args += " " + order
	}
	if c.Distinct {
		args = "DISTINCT " + args
	}
	if c.Filter != nil {
		return c.Name + "(" + args + ") FILTER (WHERE " + Format(c.Filter) + ")"
	}
	return c.Name + "(" + args + ")"
}

// String returns the key as SQL text.
func (o AggregateOrder) String() string {
	text := Format(o.Key)
	if o.Descending {
		text += " DESC"
	}
	switch {
	case o.NullsFirst == o.Descending:
		return text
	case o.NullsFirst:
		return text + " NULLS FIRST"
	}
	return text + " NULLS LAST"
}
