package plan

import (
	"math"
	"slices"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// Map returns f of each element.
func Map[From, To any](elements []From, f func(From) To) []To {
	mapped := make([]To, len(elements))
	for i, element := range elements {
		mapped[i] = f(element)
	}
	return mapped
}

// Exprs returns the expressions that read the columns.
func Exprs(columns []Column) []Expr { return Map(columns, func(c Column) Expr { return c }) }

// Kinds returns how each expression's values are held.
func Kinds[E Expr](exprs []E) []vector.Kind {
	return Map(exprs, func(e E) vector.Kind { return vector.KindOf(e.Type()) })
}

// Contains reports whether e or any expression within it satisfies the test.
func Contains(e Expr, test func(Expr) bool) bool {
	return test(e) || slices.ContainsFunc(e.Operands(), func(operand Expr) bool { return Contains(operand, test) })
}

// Rewrite applies f to every expression within e and then to e.
func Rewrite(e Expr, f func(Expr) Expr) Expr {
	if operands := e.Operands(); len(operands) > 0 {
		e = e.WithOperands(Map(operands, func(operand Expr) Expr { return Rewrite(operand, f) }))
	}
	return f(e)
}

// Replace returns e with each part that is written like old replaced.
func Replace(e, old, replacement Expr) Expr {
	return Rewrite(e, func(part Expr) Expr {
		if Equal(part, old) {
			return replacement
		}
		return part
	})
}

// IsVolatile reports whether e can differ between two evaluations on the same row.
func IsVolatile(e Expr) bool {
	return Contains(e, func(e Expr) bool {
		call, ok := e.(*Call)
		return ok && function.IsVolatile(call.Name)
	})
}

// Draws reports whether n itself evaluates anything volatile.
func Draws(n Node) bool { return slices.ContainsFunc(n.Exprs(), IsVolatile) }

// Equal reports whether two expressions are written alike.
func Equal(a, b Expr) bool {
	return a.Type() == b.Type() && sameOperator(a, b) && slices.EqualFunc(a.Operands(), b.Operands(), Equal)
}

func sameOperator(a, b Expr) bool {
	switch a := a.(type) {
	case Column:
		b, ok := b.(Column)
		return ok && a.ID == b.ID
	case *Const:
		b, ok := b.(*Const)
		return ok && sameValue(a.Value, b.Value)
	case *Call:
		b, ok := b.(*Call)
		return ok && a.Name == b.Name
	case *Cast:
		b, ok := b.(*Cast)
		return ok && (a.Explicit == b.Explicit || a.T.Size == 0)
	case *Compare:
		b, ok := b.(*Compare)
		return ok && a.Op == b.Op
	case *InList:
		b, ok := b.(*InList)
		return ok && slices.EqualFunc(a.Values, b.Values, sameValue)
	case *And:
		return is[*And](b)
	case *Or:
		return is[*Or](b)
	case *Not:
		return is[*Not](b)
	case *IsNull:
		return is[*IsNull](b)
	case *Case:
		return is[*Case](b)
	case *Coalesce:
		return is[*Coalesce](b)
	}
	return a == b
}

func is[T Expr](e Expr) bool {
	_, ok := e.(T)
	return ok
}

// sameValue tells -0 from 0, and finds NaN the same as itself.
func sameValue(a, b types.Value) bool {
	sameFloat := math.Float64bits(a.Float) == math.Float64bits(b.Float)
	a.Float, b.Float = 0, 0
	return sameFloat && a == b
}

// Conjuncts splits e at its ANDs.
func Conjuncts(e Expr) []Expr {
	and, ok := e.(*And)
	if !ok {
		return []Expr{e}
	}
	return slices.Concat(Map(and.Args, Conjuncts)...)
}

// Over is n.WithInputs, but returns n itself if it has those inputs, since the estimator remembers its answers by node.
func Over(n Node, inputs []Node) Node {
	if slices.Equal(inputs, n.Inputs()) {
		return n
	}
	return n.WithInputs(inputs)
}

// WithInput returns a copy of n with another i-th input.
func WithInput(n Node, i int, input Node) Node {
	inputs := slices.Clone(n.Inputs())
	inputs[i] = input
	return n.WithInputs(inputs)
}

// Transform applies f to every node beneath n and then to n.
func Transform(n Node, f func(Node) Node) Node {
	if inputs := n.Inputs(); len(inputs) > 0 {
		n = n.WithInputs(Map(inputs, func(input Node) Node { return Transform(input, f) }))
	}
	return f(n)
}

// Walk calls visit for n and then for every node beneath it.
func Walk(n Node, visit func(Node)) {
	visit(n)
	for _, input := range n.Inputs() {
		Walk(input, visit)
	}
}
