package generate

import (
	"slices"

	"github.com/tenondb/tenon/internal/conformance/syntax"
)

// column is something that an expression can read: a column of a FROM item, or a key or an aggregate of a group.
type column struct {
	node node
	kind kind
	bond *syntax.Bond
	// private says that it would be invalid, or mean something else, in a subquery.
	private bool
}

// read returns one use of the column, which shrinks apart from the others.
func (c column) read() node { return c.kind.new("$", c.node) }

// scope is what can be named at some place in a query.
type scope struct {
	local, outer []column
	sources      []source
	// flat rules out subqueries.
	flat bool
}

// with returns the scope with other local columns.
func (s scope) with(local ...[]column) scope {
	s.local = slices.Concat(local...)
	return s
}

// inner returns the scope in which a subquery starts.
func (s scope) inner() scope {
	visible := slices.DeleteFunc(slices.Concat(s.outer, s.local), func(c column) bool { return c.private })
	return scope{outer: visible, sources: s.sources}
}

func ofKind(columns []column, k kind) []column {
	return slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return !c.kind.within(k) })
}

// columnsOf returns the columns of a FROM item.
func columnsOf(alias string, fields []*field) []column {
	columns := make([]column, len(fields))
	for i, f := range fields {
		columns[i] = column{node: syntax.New(alias + "." + f.name), kind: f.kind, bond: f.bond}
	}
	return columns
}

// outputs returns the columns of a query yet to be made, which will settle their kinds.
func (g *generator) outputs(n int) []*field {
	fields := make([]*field, n)
	for i := range fields {
		fields[i] = &field{name: g.name("c"), bond: new(syntax.Bond)}
	}
	return fields
}

// outputsOf is outputs for kinds that are given.
func (g *generator) outputsOf(kinds ...kind) []*field {
	fields := g.outputs(len(kinds))
	for i, k := range kinds {
		fields[i].kind = k
	}
	return fields
}
