package plan

import (
	"cmp"
	"slices"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// Validate reports an internal error unless every column that a node reads comes from the proper input,
// or from the left of a Dependent join above it, no node outputs an ID twice or gives one a second meaning,
// and every join's paths are as JoinPath describes.
func Validate(n Node) error { return validate(n, ColumnSet{}) }

func validate(n Node, outer ColumnSet) error {
	join, _ := n.(*Join)
	available := outer
	for i, input := range n.Inputs() {
		scope := outer
		if i == 1 && join != nil && join.Dependent {
			scope = available
		}
		if err := validate(input, scope); err != nil {
			return err
		}
		produced := Produces(input)
		if _, isWith := n.(*With); !isWith && produced.Overlaps(available.Without(outer)) {
			return invalid(n, "has two inputs with a column in common")
		}
		available = available.Union(produced)
	}
	if err := validateReads(n, available, n.Exprs()...); err != nil {
		return err
	}
	var seen ColumnSet
	for _, column := range n.Output() {
		if seen.Has(column) {
			return invalid(n, "outputs "+column.Name+" twice")
		}
		seen.add(column.ID)
	}
	switch n := n.(type) {
	case *Join:
		return validateJoin(n, outer)
	case *Project:
		return validateDefinitions(n, available)
	}
	return nil
}

func validateReads(n Node, available ColumnSet, exprs ...Expr) error {
	var err error
	for _, e := range exprs {
		Contains(e, func(e Expr) bool {
			if column, ok := e.(Column); ok && !available.Has(column) {
				err = invalid(n, "reads "+column.Name+", which its input lacks")
			}
			return err != nil
		})
	}
	return err
}

func validateJoin(n *Join, outer ColumnSet) error {
	left, right := Produces(n.Left).Union(outer), Produces(n.Right).Union(outer)
	between := Map(slices.Concat(n.Keys, n.In), JoinKey.Condition)
	for _, path := range n.Paths {
		own := slices.Concat(Map(path.Keys, JoinKey.Condition), Map(path.Bounds, JoinBound.Condition))
		if slices.ContainsFunc(own, IsVolatile) {
			return invalid(n, "has a volatile key or bound in a path")
		}
		if fault := pathFault(n, path); fault != "" {
			return invalid(n, fault)
		}
		if err := validateReads(n, left.Union(right), path.Filter...); err != nil {
			return err
		}
		between = append(between, own...)
	}
	for _, comparison := range between {
		operands := comparison.Operands()
		if err := cmp.Or(validateReads(n, left, operands[0]), validateReads(n, right, operands[1])); err != nil {
			return err
		}
	}
	if n.BuildLeft && (n.Kind == Single || n.Kind == Nearest) {
		return invalid(n, "must build its right side")
	}
	if n.Ranks && (len(n.Order) == 0 || n.Count > MaxRanked) {
		return invalid(n, "ranks without an order, or too many matches")
	}
	return nil
}

// pathFault says what is wrong with a path's form, if anything.
func pathFault(n *Join, path JoinPath) string {
	switch {
	case len(n.Paths) > 1 && (n.Kind == Nearest && !n.Ranks || path.Merge):
		return "can have only one path"
	case path.Merge && mergeFault(n, path) != "":
		return mergeFault(n, path)
	}
	var sortedOn Expr
	if len(n.Order) > 0 && !n.Ranks {
		sortedOn = n.Order[0].Column
	}
	others := 0
	for _, bound := range path.Bounds {
		switch build, op, _ := bound.Sides(n.BuildLeft); {
		case !IsInequality(op):
			return "has a bound that is no inequality"
		case sortedOn == nil:
			sortedOn = build
		case !Equal(build, sortedOn):
			others++
		}
	}
	if others > 1 {
		return "has several bounds on what is not sorted"
	}
	return ""
}

func mergeFault(n *Join, path JoinPath) string {
	if len(path.Keys)+len(n.In) > 0 || len(n.Keys) == 0 || n.Kind == Nearest {
		return "merges on something other than its keys"
	}
	probe, _ := n.Sides()
	sorted, ok := probe.(*Sort)
	if !ok || !slices.EqualFunc(sorted.Keys, n.Keys, func(order SortKey, key JoinKey) bool {
		return !order.Descending && !key.NullSafe && (Equal(order.Column, key.Left) || Equal(order.Column, key.Right))
	}) {
		return "merges without a probe side sorted on plain keys"
	}
	return ""
}

// IsInequality reports whether op can be that of a JoinBound.
func IsInequality(op types.Comparison) bool { return op.Holds(-1) != op.Holds(1) }

func validateDefinitions(n *Project, available ColumnSet) error {
	if len(n.Columns) != len(n.Values) {
		return invalid(n, "lacks one value for each column")
	}
	for i, column := range n.Columns {
		if passed, ok := n.Values[i].(Column); available.Has(column) && (!ok || passed.ID != column.ID) {
			return invalid(n, "gives "+column.Name+" a second meaning")
		}
	}
	return nil
}

func invalid(n Node, fault string) error {
	return sqlerr.New(sqlerr.InternalError, "invalid plan: %T %s", n, fault)
}
