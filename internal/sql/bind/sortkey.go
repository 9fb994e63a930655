package bind

import (
	"slices"
	"strings"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// A plan compares, hashes and sorts texts, arrays and records as bytes. A char with no length holds trailing blanks
// that must not count, and an array may hold 1.0 where an equal one has 1.00. So whatever does one of those things
// to such a value is given a key in its place.

func needsKey(t types.Type) bool { return t.HoldsPadding() || t.NeedsKey() }

// sortKey returns an expression that a plan compares as e's values should be.
func sortKey(e plan.Expr) plan.Expr {
	switch {
	case e.Type().NeedsKey():
		return &plan.Call{Name: function.SortKey, Args: []plan.Expr{e}, T: types.Bytea.Type()}
	case !e.Type().HoldsPadding():
		return e
	}
	switch e := e.(type) {
	case *plan.Cast:
		if e.Arg.Type().ID == types.Char {
			return sortKey(e.Arg)
		}
	case *plan.Const:
		value := e.Value
		value.Type, value.Text = types.Text.Type(), strings.TrimRight(value.Text, " ")
		return constantOf(value)
	}
	return &plan.Cast{Arg: e, T: types.Text.Type()}
}

// isPadded reports whether one expression is another, of type char(n), with its padding.
func isPadded(padded, e plan.Expr) bool {
	cast, ok := padded.(*plan.Cast)
	return ok && cast.T.HoldsPadding() && cast.Arg.Type().ID == types.Char && plan.Equal(cast.Arg, e)
}

// keyColumn returns a column that compares as the given one should, and the input with that column in it.
func (b *binder) keyColumn(input plan.Node, column plan.Column) (plan.Node, plan.Column) {
	if !needsKey(column.T) {
		return input, column
	}
	value := sortKey(column)
	key := b.columns.New(column.Name, value.Type())
	return step{column: key, operands: []plan.Expr{value}}.apply(input), key
}

// groupBy returns an Aggregate that outputs the columns and the calls' results, in no set order and perhaps more.
// A column that needs a key is passed on as the group's least spelling.
func (b *binder) groupBy(input plan.Node, columns []plan.Column, calls []plan.AggregateCall) *plan.Aggregate {
	n := &plan.Aggregate{Input: input, GroupBy: slices.Clone(columns), Calls: slices.Clone(calls)}
	for i, column := range columns {
		if n.Input, n.GroupBy[i] = b.keyColumn(n.Input, column); n.GroupBy[i] != column {
			n.Calls = append(n.Calls, plan.AggregateCall{Name: "min", Args: []plan.Expr{column}, Result: column})
		}
	}
	return n
}

// keyedExtreme returns what min or max is to read in place of a value that needs a key, and how to get the value back.
func keyedExtreme(value plan.Expr) (keyed plan.Expr, restore func(plan.Expr) plan.Expr) {
	wrap, unwrap := function.WithSortKey, function.WithoutSortKey
	if value.Type().HoldsPadding() {
		wrap, unwrap = function.CharToKey, function.KeyToChar
	}
	return &plan.Call{Name: wrap, Args: []plan.Expr{value}, T: types.Text.Type()}, func(extreme plan.Expr) plan.Expr {
		return &plan.Call{Name: unwrap, Args: []plan.Expr{extreme}, T: value.Type().Plain()}
	}
}

// withoutLength gives a function's result that is a char(n) the type that it has in SQL, where it holds its padding.
func withoutLength(e plan.Expr) plan.Expr {
	if t := e.Type(); t.ID != types.Char || t.HoldsPadding() {
		return e
	}
	return &plan.Cast{Arg: e, T: types.Char.Type()}
}
