package analyze

import "github.com/tenondb/tenon/internal/plan"

// Definitions gives the expressions that some columns stand for.
type Definitions map[plan.ColumnID]plan.Expr

// DefinedBy returns the columns that a projection computes, as opposed to those that it passes on.
func DefinedBy(n *plan.Project) Definitions {
	defined := Definitions{}
	for i, column := range n.Columns {
		if !Is(n.Values[i], column) {
			defined[column.ID] = n.Values[i]
		}
	}
	return defined
}

// Renaming returns the definitions under which each of from stands for the column beside it in to.
func Renaming(from, to []plan.Column) Definitions {
	names := Definitions{}
	for i, column := range from {
		names[column.ID] = to[i]
	}
	return names
}

// Is reports whether e merely reads the column.
func Is(e plan.Expr, column plan.Column) bool {
	read, ok := e.(plan.Column)
	return ok && read.ID == column.ID
}

// Expand returns e with each defined column replaced by its definition.
func (d Definitions) Expand(e plan.Expr) plan.Expr {
	if len(d) == 0 {
		return e
	}
	return plan.Rewrite(e, func(e plan.Expr) plan.Expr {
		if column, ok := e.(plan.Column); ok && d[column.ID] != nil {
			return d[column.ID]
		}
		return e
	})
}

// ExpandAll is Expand for each expression.
func (d Definitions) ExpandAll(exprs []plan.Expr) []plan.Expr { return plan.Map(exprs, d.Expand) }

// Size counts the operators and operands of e. Passes bound it, since stacked definitions can double it at each step.
func Size(e plan.Expr) int {
	size := 1
	for _, operand := range e.Operands() {
		size += Size(operand)
	}
	return size
}

// MapKeys returns the keys with f applied to both sides of each.
func MapKeys(keys []plan.JoinKey, f func(plan.Expr) plan.Expr) []plan.JoinKey {
	return plan.Map(keys, func(key plan.JoinKey) plan.JoinKey {
		return plan.JoinKey{Left: f(key.Left), Right: f(key.Right), NullSafe: key.NullSafe}
	})
}

// MapCalls returns the calls with f applied to their arguments and filters.
func MapCalls(calls []plan.AggregateCall, f func(plan.Expr) plan.Expr) []plan.AggregateCall {
	return plan.Map(calls, func(call plan.AggregateCall) plan.AggregateCall { return call.MapExprs(f) })
}
