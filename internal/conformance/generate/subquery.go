package generate

import "github.com/tenondb/tenon/internal/conformance/syntax"

// subquery returns a query that may read the scope's columns, and runs apart from what follows it.
func (g *generator) subquery(s scope, out []*field, rows cardinality) node {
	defer func(work int) { g.work = work }(g.work)
	return g.query(s.inner(), out, rows)
}

func (g *generator) scalarSubquery(s scope, k kind) node {
	for _, t := range s.sources {
		if t.key != nil && g.chance(10) {
			return g.lookup(s, t, k)
		}
	}
	return k.new("($)", g.subquery(s, g.outputsOf(k), oneRow))
}

// lookup returns a scalar subquery that has at most one row only because of a key.
func (g *generator) lookup(s scope, t source, k kind) node {
	alias := g.name("t")
	inner := s.inner().with(columnsOf(alias, t.fields))
	return k.new("(select $ from "+t.name+" "+alias+" where "+alias+"."+t.key.name+" = $)", g.value(inner, k), g.value(s.inner(), integer))
}

func (g *generator) subqueryCondition(s scope) node {
	c := pick(g.dice, s.local)
	x, k := g.operand(s, c), c.kind
	if g.chance(40) {
		k = k.family()
	}
	switch roll := g.IntN(20); {
	case roll < 6:
		return boolean.new("("+g.oneOf("", "not ")+"exists ($))", g.subquery(s, g.outputs(1), anyRows))
	case roll < 11:
		return boolean.new("($ "+g.oneOf("in", "not in")+" ($))", x, g.subquery(s, g.outputsOf(k), anyRows))
	case roll < 14:
		return boolean.new("($ "+g.comparison()+g.oneOf(" any", " all")+" ($))", x, g.subquery(s, g.outputsOf(k), anyRows))
	case roll < 17:
		return boolean.new("($ "+g.comparison()+" $)", x, g.scalarSubquery(s, k))
	}
	second := pick(g.dice, s.local)
	out := g.outputsOf(k, second.kind)
	row := syntax.New("($)", commas(out[0].bond.Optional("$", x), out[1].bond.Optional("$", g.operand(s, second))))
	switch {
	case g.chance(50):
		return boolean.new("($ "+g.oneOf("in", "not in", "not in")+" ($))", row, g.subquery(s, out, anyRows))
	case g.chance(60):
		return boolean.new("($ "+g.comparison()+g.oneOf(" any", " all")+" ($))", row, g.subquery(s, out, anyRows))
	}
	return boolean.new("($ "+g.comparison()+" ($))", row, g.subquery(s, out, oneRow))
}
