package generate

import "github.com/tenondb/tenon/internal/conformance/syntax"

// condition returns a boolean expression. The scope must have local columns.
func (g *generator) condition(s scope) node {
	switch {
	case !s.flat && g.spend(40):
		return g.subqueryCondition(s)
	case g.chance(15):
		return boolean.new(g.oneOf("($ or $)", "($ or $)", "($ and $)"), g.condition(s), g.condition(s))
	case g.chance(6):
		return boolean.new(g.oneOf("(not $)", "($ is not true)", "($ is not false)", "($ is null)"), g.condition(s))
	case len(s.outer) > 0 && g.chance(8):
		return g.test(s, pick(g.dice, s.outer))
	case len(s.outer) > 0 && g.chance(25):
		return g.link(s, s.local, s.outer)
	}
	return g.test(s, pick(g.dice, s.local))
}

func (g *generator) comparison() string {
	return g.oneOf("=", "<>", "<", "<=", "<=", ">", ">=", ">=")
}

// test returns a condition that reads a column.
func (g *generator) test(s scope, c column) node {
	x, k := g.operand(s, c), c.kind
	s = g.besides(s, c)
	switch roll := g.IntN(20); {
	case roll < 3:
		return boolean.new("($ is "+g.oneOf("null", "not null", "not null")+")", x)
	case roll < 5:
		return boolean.new("($ "+g.oneOf("in", "not in")+" ($, $))", x, g.literal(k), g.value(s, k))
	case roll < 6:
		return boolean.new("($ "+g.oneOf("between symmetric", "not between")+" $ and $)", x, g.literal(k), g.value(s, k))
	case roll < 8:
		return boolean.new("($ is "+g.oneOf("", "", "not ")+"distinct from $)", x, g.value(s, k.family()))
	case roll < 11 && k == text:
		return boolean.new("($::text like "+g.oneOf("'a%'", "'%b'", "'_'")+")", x)
	case roll < 15:
		return boolean.new("($ "+g.comparison()+" $)", x, g.literal(k))
	}
	return boolean.new("($ "+g.comparison()+" $)", x, g.value(s, k.family()))
}

// pair returns a value from each side, both of one family. Often they are the first columns that will do,
// on which tables tend to be distributed.
func (g *generator) pair(s scope, left, right []column) (l, r node, family kind) {
	from := pick(g.dice, left)
	if g.chance(30) {
		from = left[0]
	}
	family, s.outer = from.kind.family(), nil
	l, partners := g.operand(s.with(left), from), ofKind(right, family)
	switch {
	case len(partners) == 0:
		return l, g.convert(s.with(right), pick(g.dice, right), from.kind), family
	case g.chance(30):
		return l, g.operand(s.with(right), partners[0]), family
	}
	return l, g.operand(s.with(right), pick(g.dice, partners)), family
}

func (g *generator) equality(s scope, left, right []column) node {
	l, r, _ := g.pair(s, left, right)
	if g.chance(50) {
		l, r = r, l
	}
	return boolean.new("($ = $)", l, r)
}

// link returns a condition between two sets of columns, in one of the forms for which joins have a method.
func (g *generator) link(s scope, left, right []column) node {
	switch {
	case g.chance(50):
		return g.equality(s, left, right)
	case g.chance(16):
		return boolean.new("($ or $)", g.link(s, left, right), g.link(s, left, right))
	case g.chance(6):
		common := g.equality(s, left, right)
		return boolean.new("($ and $ or $ and $)", common, g.test(s, pick(g.dice, left)), g.test(s, pick(g.dice, right)), common)
	case g.chance(30):
		left, right = right, left
	}
	l, r, family := g.pair(s, left, right)
	switch roll := g.IntN(20); {
	case roll < 4:
		return boolean.new("($ is not distinct from $)", l, r)
	case roll < 5:
		return boolean.new("($ = $ or $ is null and $ is null)", l, r, l, r)
	case roll < 6:
		return boolean.new("($ is null or $ < $)", r, l, r)
	case roll < 7:
		return boolean.new("($ in ($, $))", l, r, g.value(s.with(right), family))
	case roll < 9:
		return boolean.new("($ between $ and $)", l, r, g.value(s.with(right), family))
	case roll < 11 && family == number:
		return boolean.new("($ between $ - 1 and $ + 1)", l, r, r)
	case roll < 13 && family == number:
		return boolean.new(g.oneOf("(abs($ - $) <= 1)", "($ - $ < 2)"), l, r)
	}
	return boolean.new("($ "+g.comparison()+" $)", l, r)
}

func conjunction(terms []node) node {
	var items []node
	for _, term := range terms {
		items = append(items, syntax.Optional("$", term))
	}
	return syntax.List(" and ", items...)
}
