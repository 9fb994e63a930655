package generate

import "github.com/tenondb/tenon/internal/conformance/syntax"

// windows returns a scope of a few of the local columns, and of window functions over them.
//
// The functions that count rows share one window, which sorts on all of those columns. So rows that tie are alike in
// all that shows, and it does not matter which of them gets which number.
func (g *generator) windows(s scope) scope {
	s = s.with(sample(g.dice, s.local, g.between(1, 3)))
	var keys []node
	for _, c := range s.local {
		keys = append(keys, c.bond.Optional("$"+g.direction(), c.node))
	}
	total := syntax.New(" over ($order by $$)", g.partition(s), commas(keys...), g.frame("rows", "rows", "groups"))

	var calls []column
	for range g.between(1, 3) {
		k := g.aggregateKind(s)
		c := column{kind: k, private: true}
		if g.chance(50) {
			c.node = g.countingCall(s, k, total)
		} else {
			c.node = g.peerCall(s, k)
		}
		calls = append(calls, c)
	}
	return s.with(s.local, calls, calls)
}

// countingCall returns a call that depends on the order of ties.
func (g *generator) countingCall(s scope, k kind, over node) node {
	switch {
	case k == integer && g.chance(60):
		return k.new(g.oneOf("row_number()", "row_number()", "ntile(2)", "ntile(3)")+"$", over)
	case g.chance(60):
		return k.new(g.oneOf("lag($)$", "lead($)$", "lag($, 2)$", "first_value($)$", "last_value($)$", "nth_value($, 2)$"), g.argument(s, k), over)
	}
	return g.plainCall(s, k, nil, over)
}

// peerCall returns a call that treats ties alike, over a window of its own.
func (g *generator) peerCall(s scope, k kind) node {
	key := pick(g.dice, s.local)
	var order node
	if g.chance(70) {
		units := "groups"
		if key.kind.within(decimal) {
			units = "range"
		}
		order = syntax.Optional("order by $"+g.direction()+"$", key.read(), g.frame(units, "groups"))
	}
	over := syntax.New(" over ($$)", g.partition(s), order)
	switch {
	case k == integer && g.chance(50):
		return k.new(g.oneOf("rank()", "dense_rank()")+"$", over)
	case k == number && g.chance(30):
		return k.new(g.oneOf("percent_rank()", "cume_dist()")+"$", over)
	}
	return g.plainCall(s, k, nil, over)
}

func (g *generator) partition(s scope) node {
	var keys []node
	for _, c := range sample(g.dice, s.local, pick(g.dice, []int{0, 1, 1, 1, 2})) {
		keys = append(keys, syntax.Optional("$", g.operand(s, c)))
	}
	return syntax.Optional("partition by $ ", commas(keys...))
}

// frameBounds are in order: a frame may not end before it starts.
var frameBounds = []string{"unbounded preceding", "2 preceding", "1 preceding", "current row", "1 following", "2 following", "unbounded following"}

func (g *generator) frame(units ...string) node {
	if g.chance(45) {
		return nil
	}
	last := len(frameBounds) - 1
	start := g.between(0, last-2)
	end := g.between(max(start, 1), last)
	exclude := g.oneOf("", "", "", "", "", " exclude current row", " exclude group", " exclude ties")
	// PostgreSQL 15's nth_value and its kin take the current row to be in a frame that excludes ties.
	if current := last / 2; exclude == " exclude ties" && (start > current || end < current) {
		exclude = " exclude group"
	}
	return syntax.Optional(" "+g.oneOf(units...)+" between "+frameBounds[start]+" and "+frameBounds[end]+"$", syntax.Optional(exclude))
}
