package plan

import (
	"slices"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// Validate reports an internal error unless every column that a node reads comes from the proper input,
// or from the left of a Dependent join above it, and no node outputs an ID twice or gives one a second meaning.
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
		if produced.Overlaps(available.Without(outer)) {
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
		return validateKeys(n, outer)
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

func validateKeys(n *Join, outer ColumnSet) error {
	left, right := Produces(n.Left).Union(outer), Produces(n.Right).Union(outer)
	for _, key := range slices.Concat(n.Keys, n.In) {
		if err := validateReads(n, left, key.Left); err != nil {
			return err
		}
		if err := validateReads(n, right, key.Right); err != nil {
			return err
		}
	}
	return nil
}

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
