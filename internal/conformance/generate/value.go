package generate

import (
	"slices"
	"strings"
)

// value returns an expression within a kind.
func (g *generator) value(s scope, k kind) node {
	candidates := ofKind(s.local, k)
	if outer := ofKind(s.outer, k); len(outer) > 0 && (len(candidates) == 0 || g.chance(20)) {
		candidates = outer
	}
	switch {
	case !s.flat && g.spend(10):
		return g.scalarSubquery(s, k)
	case k == boolean && len(s.local) > 0 && g.chance(60):
		return g.condition(s)
	case len(candidates) > 0 && g.chance(75):
		return pick(g.dice, candidates).read()
	case len(candidates) > 0 && g.chance(65):
		return g.around(s, pick(g.dice, candidates), k)
	case len(s.local) > 0 && g.chance(50):
		return g.convert(s, pick(g.dice, s.local), k)
	}
	return g.literal(k)
}

func (g *generator) literal(k kind) node {
	if g.chance(6) {
		return k.new("null::" + kinds[k].widest)
	}
	return k.new(pick(g.dice, kinds[k].literals))
}

// operand returns a column, or now and then an expression of its kind that reads it.
func (g *generator) operand(s scope, c column) node {
	if g.chance(80) {
		return c.read()
	}
	return g.around(s, c, c.kind)
}

// operations keep a kind. Each $ after the first takes another value of it.
var operations = [...][]string{
	integer: {"($ + 1)", "($ - 1)", "($ + $)", "($ - $)", "($ * 2)", "($ / 2)", "($ % 2)", "($ % 3)", "(- $)", "abs($)", "$::bigint"},
	decimal: {"($ + 0.5)", "($ + $)", "($ - $)", "($ * 2)", "(- $)", "round($::numeric)", "$::numeric", "$::numeric(30,1)"},
	number:  {"($ + 1)", "($ - $)", "($ * 2)", "(- $)", "abs($)", "$::float8", "$::real"},
	text:    {"($ || 'b')", "($::text || $)", "lower($)", "left($, 1)", "rtrim($)", "$::text", "$::varchar", "$::char(3)"},
	moment:  {"($ + interval '1 day')", "($ - interval '12 hours')", "($::date + 1)", "$::date", "$::timestamp"},
	boolean: {"(not $)", "($ and $)", "($ or $)", "($ is true)", "($ is not false)"},
}

// choices serve any kind. Most are not NULL for a NULL, which matters beneath an outer join.
var choices = []string{"coalesce($, $)", "coalesce($, $)", "nullif($, $)", "greatest($, $)", "least($, $)"}

// around returns an expression that reads a column, within a kind that holds it.
func (g *generator) around(s scope, c column, k kind) node {
	x, form := c.read(), pick(g.dice, operations[k])
	switch {
	case len(s.local) > 0 && g.chance(10):
		return k.new("case when $ then $ else $ end", g.condition(s), x, g.value(s, k))
	case g.chance(35):
		form = pick(g.dice, choices)
	}
	if strings.Count(form, "$") == 1 {
		return k.new(form, x)
	}
	return k.new(form, x, g.value(g.besides(s, c), k))
}

// besides mostly takes a column out of a scope, since little is learnt from comparing it with itself.
func (g *generator) besides(s scope, c column) scope {
	if g.chance(10) {
		return s
	}
	return s.with(slices.DeleteFunc(slices.Clone(s.local), func(other column) bool { return other.node == c.node }))
}

// convert returns an expression within a kind that depends on a column of any kind.
func (g *generator) convert(s scope, c column, k kind) node {
	switch {
	case c.kind == text && integer.within(k):
		return k.new("length($)", c.read())
	case c.kind == boolean && integer.within(k):
		return k.new("$::int", c.read())
	case c.kind == moment && integer.within(k):
		return k.new("($::date - date '2024-02-28')", c.read())
	case c.kind == integer && k == text:
		return k.new("$::text", c.read())
	case c.kind == integer && k == moment:
		return k.new("(date '2024-02-28' + ($ % 5)::int)", c.read())
	}
	return k.new("case when $ then $ else $ end", g.test(s, c), g.literal(k), g.literal(k))
}
