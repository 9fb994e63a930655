package generate

import (
	"slices"

	"github.com/tenondb/tenon/internal/conformance/syntax"
)

// cardinality is how many rows a query may return.
type cardinality bool

const (
	anyRows cardinality = false
	oneRow  cardinality = true
)

// query returns a query with the given columns, and settles their kinds. Its scope has no local columns.
func (g *generator) query(s scope, out []*field, rows cardinality) node {
	var ctes []node
	for g.spend(9 + 20*len(ctes)) {
		definition, cte := g.cte(s)
		ctes, s.sources = append(ctes, definition), append(slices.Clip(s.sources), cte)
	}
	var body node
	switch {
	case g.spend(11):
		body = g.setOperation(s, out, rows)
	case len(s.outer) > 0 && g.chance(5):
		body = g.withoutFrom(s.with(s.outer), out)
	default:
		body = g.selection(s, out, rows)
	}
	if ctes == nil {
		return body
	}
	return queryRole.New("$$", syntax.Optional("with recursive $ ", commas(ctes...)), body)
}

func (g *generator) setOperation(s scope, out []*field, rows cardinality) node {
	before := g.work
	left := g.query(s, out, anyRows)
	leftWork := g.work
	g.work = before
	right := g.query(s, out, anyRows)
	g.work += leftWork
	operator := g.oneOf("union", "union", "union all", "union all", "union all", "intersect", "intersect all", "except", "except all")
	return queryRole.New("($) "+operator+" ($)$", left, right, g.ending(nil, out, rows))
}

// withoutFrom returns a SELECT of outer columns, which the scope must offer as its local ones.
func (g *generator) withoutFrom(s scope, out []*field) node {
	var filter node
	if g.chance(40) {
		filter = syntax.Optional(" where $", g.condition(s))
	}
	return queryRole.New("select $$", g.selectList(s, out), filter)
}

// selection returns one SELECT.
func (g *generator) selection(s scope, out []*field, rows cardinality) node {
	from, terms := g.from(s)
	s = s.with(from.columns)
	if len(s.outer) > 0 && g.chance(70) {
		terms = append(terms, g.link(s, s.local, s.outer))
	}
	for percent := 25 + 5*g.fuel; g.chance(percent); percent = 15 {
		terms = append(terms, g.condition(s))
	}
	input := syntax.New(" from $$", from.node, syntax.Optional(" where $", conjunction(terms)))

	switch {
	case rows == oneRow && g.chance(60), g.chance(6):
		return g.total(s, input, out)
	case g.chance(20):
		var clauses node
		s, clauses = g.groupBy(s, input)
		input = syntax.New("$$", input, clauses)
	}
	if g.chance(12) {
		s = g.windows(s)
	}
	list := g.selectList(s, out)
	switch {
	case g.chance(9):
		return queryRole.New("select $$$$", syntax.Optional("distinct "), list, input, g.ending(nil, out, rows))
	case g.chance(6):
		keys := out[:g.between(1, max(len(out)-1, 1))]
		return queryRole.New("select $$$ order by $$", syntax.Optional("distinct on ($) ", names(keys)), list, input, commas(g.sortKeys(out)...), g.limit(rows))
	case g.chance(50):
		hidden := syntax.Optional("$"+g.direction(), pick(g.dice, s.local).node)
		return queryRole.New("select $$$", list, input, g.ending(hidden, out, rows))
	}
	return queryRole.New("select $$$", list, input, g.ending(nil, out, rows))
}

func (g *generator) selectList(s scope, out []*field) node {
	items := make([]node, len(out))
	for i, f := range out {
		if c := pick(g.dice, s.local); f.kind == unsettled {
			if f.kind = c.kind; g.chance(60) {
				items[i] = g.operand(s, c)
			}
		}
		switch {
		case items[i] != nil:
		case g.spend(15):
			items[i] = g.scalarSubquery(s, f.kind)
		default:
			items[i] = g.value(s, f.kind)
		}
	}
	return labelled(items, out)
}

func labelled(values []node, out []*field) node {
	items := make([]node, len(out))
	for i, f := range out {
		items[i] = f.bond.Optional("$ as "+f.name, values[i])
	}
	return commas(items...)
}

// ending returns ORDER BY and LIMIT, or nil. The first sort key may be nil too.
func (g *generator) ending(first node, out []*field, rows cardinality) node {
	if rows == anyRows && g.chance(75) {
		return nil
	}
	keys := append([]node{first}, g.sortKeys(sample(g.dice, out, len(out)))...)
	return syntax.Optional(" order by $$", commas(keys...), g.limit(rows))
}

func (g *generator) sortKeys(fields []*field) (keys []node) {
	for _, f := range fields {
		keys = append(keys, f.bond.Optional(f.name+"$", syntax.Optional(g.direction())))
	}
	return keys
}

func (g *generator) direction() string {
	return g.oneOf("", "", "", " desc", " desc", " nulls first", " desc nulls last")
}

func (g *generator) limit(rows cardinality) node {
	var limit, offset node
	switch {
	case rows == oneRow:
		limit = syntax.New(" limit 1")
	case g.chance(2):
		limit = syntax.Optional(" limit 0")
	case g.chance(8):
		limit = syntax.Optional(" fetch first " + g.digit(1, 3) + " rows only")
	case g.chance(60):
		limit = syntax.Optional(" limit " + g.digit(1, 4))
	}
	if g.chance(20) {
		offset = syntax.Optional(" offset " + g.digit(0, 2))
	}
	return syntax.New("$$", limit, offset)
}
