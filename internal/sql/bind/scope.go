package bind

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sql/parse"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// label is the name of a column or a relation.
type label struct {
	name string
	// fromFile marks a name that SQL did not choose, which a query may write in any case.
	fromFile bool
}

// resembles reports whether a name as written can mean l, when nothing has exactly that name.
func (l label) resembles(name string) bool {
	return l.fromFile && strings.EqualFold(parse.Truncate(l.name), name)
}

func (l label) labelled() label { return l }

// named returns the candidates that a name means.
func named[T interface{ labelled() label }](candidates []T, name string) []T {
	var exact, alike []T
	for _, candidate := range candidates {
		if l := candidate.labelled(); l.name == name {
			exact = append(exact, candidate)
		} else if l.resembles(name) {
			alike = append(alike, candidate)
		}
	}
	if exact != nil {
		return exact
	}
	return alike
}

// field is a column that a query can name. The merged column of a join with USING may be more than a plan.Column.
type field struct {
	label
	expr plan.Expr
	// origin is "table.column", for errors.
	origin string
	// addedTo is the item of WITH whose SEARCH or CYCLE made the field, if any did.
	addedTo *cte
}

func typedFields(fields []field) []types.Field {
	return plan.Map(fields, func(f field) types.Field { return types.Field{Name: f.name, Type: f.expr.Type()} })
}

// relation is something in FROM that has a name.
type relation struct {
	label
	fields []field
	// original is the name that an alias has replaced.
	original string
	// marker is nil, or the column of its presence.
	marker plan.Expr
	// table is set for a stored table.
	table *plan.Table
}

// scope is what a part of FROM makes visible.
type scope struct {
	// relations are for qualified names, and fields for the others and for *.
	relations []*relation
	fields    []field
}

// beside returns the scope of a cross join. It extends s in place, so it must not be called twice on one scope.
func (s scope) beside(other scope) (scope, error) {
	for _, r := range other.relations {
		if slices.ContainsFunc(s.relations, func(mine *relation) bool { return mine.name == r.name }) {
			return scope{}, sqlerr.New(sqlerr.DuplicateAlias, `table name "%s" specified more than once`, r.name)
		}
	}
	return scope{append(s.relations, other.relations...), append(s.fields, other.fields...)}, nil
}

// rewrite applies f to everything that s makes visible. It may meet an expression twice.
func (s scope) rewrite(f func(plan.Expr) plan.Expr) {
	rewriteAll := func(fields []field) {
		for i := range fields {
			fields[i].expr = f(fields[i].expr)
		}
	}
	rewriteAll(s.fields)
	for _, r := range s.relations {
		if rewriteAll(r.fields); r.marker != nil {
			r.marker = f(r.marker)
		}
	}
}

// column binds a reference to a column.
func (c *clause) column(ref *ast.ColumnRef) (plan.Expr, error) {
	if isStar(ref) {
		return nil, errorAt(ref.Location, sqlerr.SyntaxError, `syntax error at or near "*"`)
	}
	owner, f, err := c.findColumn(ref)
	if err != nil {
		return nil, err
	}
	c.read(owner, f, ref.Location)
	return f.expr, nil
}

func isStar(ref *ast.ColumnRef) bool { return ref.Fields[len(ref.Fields)-1].GetAStar() != nil }

// findColumn returns a field, and the clause that has it in scope: c, or one that encloses c's query.
func (c *clause) findColumn(ref *ast.ColumnRef) (*clause, field, error) {
	path := words(ref.Fields)
	name := path[len(path)-1]
	owner, visible, written := c, c.scope.fields, `"`+name+`"`
	var matches []field
	if len(path) == 1 {
		matches = named(visible, name)
	} else {
		var r *relation
		var err error
		if owner, r, err = c.findRelation(ref); err != nil {
			return nil, field{}, err
		}
		visible, written = r.fields, path[len(path)-2]+"."+name
		if matches = named(visible, name); name == presenceName {
			return owner, r.presence(), nil
		}
	}
	for len(path) == 1 && matches == nil && owner.outer != nil {
		owner = owner.outer
		matches = named(owner.scope.fields, name)
	}
	switch {
	case len(matches) == 1:
		return owner, matches[0], nil
	case len(matches) > 1:
		return nil, field{}, errorAt(ref.Location, sqlerr.AmbiguousColumn, `column reference "%s" is ambiguous`, name)
	case slices.Contains(foreignColumns, name) && len(visible) > 0:
		return nil, field{}, unsupported(ref.Location, "the system column "+name)
	}
	err := errorAt(ref.Location, sqlerr.UndefinedColumn, "column %s does not exist", written)
	if i := slices.IndexFunc(visible, func(f field) bool { return strings.EqualFold(f.name, name) }); i >= 0 {
		err = err.WithHint(`Perhaps you meant to reference the column "%s".`, visible[i].origin)
	}
	return nil, field{}, err
}

// findRelation returns the relation that qualifies a column or a *, and the clause that has it in scope.
func (c *clause) findRelation(ref *ast.ColumnRef) (*clause, *relation, error) {
	path := words(ref.Fields[:len(ref.Fields)-1])
	if len(path) > 2 {
		return nil, nil, unsupported(ref.Location, "a name qualified by a database")
	}
	name := path[len(path)-1]
	for owner := c; owner != nil; owner = owner.outer {
		switch matches := named(owner.scope.relations, name); {
		case len(matches) > 1:
			return nil, nil, errorAt(ref.Location, sqlerr.AmbiguousAlias, `table reference "%s" is ambiguous`, name)
		case len(matches) == 1 && (len(path) == 1 || matches[0].isIn(path[0])):
			return owner, matches[0], nil
		}
	}
	return nil, nil, c.missingRelation(name).At(int(ref.Location))
}

// isIn reports whether r is a table of the schema, under its own name.
func (r *relation) isIn(schemaName string) bool {
	schema, known := schemas[schemaName]
	return known && r.table != nil && r.table.Name == r.name && r.table.Temporary == (schema == Temporary)
}

func (c *clause) missingRelation(name string) *sqlerr.Error {
	invalid := sqlerr.New(sqlerr.UndefinedTable, `invalid reference to FROM-clause entry for table "%s"`, name)
	for owner := c; owner != nil; owner = owner.outer {
		for _, r := range owner.relations {
			switch {
			case r.name == name:
				return invalid.WithHint(
					`There is an entry for table "%s", but it cannot be referenced from this part of the query.`, name)
			case r.original == name:
				return invalid.WithHint(`Perhaps you meant to reference the table alias "%s".`, r.name)
			}
		}
	}
	return sqlerr.New(sqlerr.UndefinedTable, `missing FROM-clause entry for table "%s"`, name)
}
