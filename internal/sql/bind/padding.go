package bind

import (
	"slices"
	"strings"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// A plan compares, hashes and sorts every text type as bytes. A char with no length holds trailing blanks that
// must not count, so whatever does one of those things to it is given the value without them.

// unpadded returns an expression whose bytes compare as e's values do.
func unpadded(e plan.Expr) plan.Expr {
	if !e.Type().HoldsPadding() {
		return e
	}
	switch e := e.(type) {
	case *plan.Cast:
		if e.Arg.Type().ID == types.Char {
			return unpadded(e.Arg)
		}
	case *plan.Const:
		value := e.Value
		value.Type, value.Text = types.Text.Type(), strings.TrimRight(value.Text, " ")
		return constantOf(value)
	}
	return &plan.Cast{Arg: e, T: types.Text.Type()}
}

// keyColumn returns a column that compares as the given one should, and the input with that column in it.
func (b *binder) keyColumn(input plan.Node, column plan.Column) (plan.Node, plan.Column) {
	if !column.T.HoldsPadding() {
		return input, column
	}
	value := unpadded(column)
	key := b.columns.New(column.Name, value.Type())
	return step{column: key, operands: []plan.Expr{value}}.apply(input), key
}

// groupBy returns an Aggregate that outputs the columns and the calls' results, in no set order and perhaps more.
// A column that holds padding is passed on as the group's shortest spelling.
func (b *binder) groupBy(input plan.Node, columns []plan.Column, calls []plan.AggregateCall) *plan.Aggregate {
	n := &plan.Aggregate{Input: input, GroupBy: slices.Clone(columns), Calls: slices.Clone(calls)}
	for i, column := range columns {
		if n.Input, n.GroupBy[i] = b.keyColumn(n.Input, column); n.GroupBy[i] != column {
			n.Calls = append(n.Calls, plan.AggregateCall{Name: "min", Args: []plan.Expr{column}, Result: column})
		}
	}
	return n
}

// extremeOfChars binds min or max of a char, which keeps its padding. Add returns the column of a call's result.
func extremeOfChars(call plan.AggregateCall, add func(plan.AggregateCall, types.Type) plan.Column) plan.Expr {
	if t := call.Args[0].Type(); !t.HoldsPadding() {
		return withoutLength(add(call, t))
	}
	text := types.Text.Type()
	call.Args = []plan.Expr{&plan.Call{Name: function.CharToKey, Args: call.Args, T: text}}
	return &plan.Call{Name: function.KeyToChar, Args: []plan.Expr{add(call, text)}, T: types.Char.Type()}
}

// withoutLength gives an aggregate's result that is a char(n) the type that it has in SQL, where it holds its padding.
func withoutLength(result plan.Column) plan.Expr {
	if result.T.ID != types.Char || result.T.HoldsPadding() {
		return result
	}
	return &plan.Cast{Arg: result, T: types.Char.Type()}
}
