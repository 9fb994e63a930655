package generate

import (
	"slices"
	"strconv"

	"github.com/tenondb/tenon/internal/conformance/syntax"
)

// cte returns an item of a WITH RECURSIVE clause, and the source that it defines.
func (g *generator) cte(s scope) (node, source) {
	before := g.work
	cte := source{name: g.name("w"), fields: g.outputs(g.between(1, 3)), isCTE: true}
	var body node
	if g.chance(30) {
		body = g.recursion(s, &cte)
	} else {
		body = g.query(s, cte.fields, anyRows)
	}
	cte.rows, g.work = g.work/before, before
	hint := syntax.Optional(g.oneOf("", "", "", "materialized ", "not materialized "))
	return syntax.Optional(cte.name+" as $($)", hint, body), cte
}

// recursion adds a column that counts the steps, and stops on it. Neither can be shrunk away.
func (g *generator) recursion(s scope, cte *source) node {
	out, counter := cte.fields, &field{name: g.name("c"), kind: integer}
	cte.fields = append(slices.Clip(out), counter)

	start := g.item(s)
	var first []node
	for _, f := range out {
		c := pick(g.dice, start.columns)
		f.kind = c.kind
		first = append(first, syntax.New("$::"+kinds[f.kind].widest, g.operand(s.with(start.columns), c)))
	}

	steps, from := g.between(1, 3), g.scan(*cte)
	depth := from.columns[len(out)].node
	if g.chance(75) {
		t := g.source(s.sources)
		for step := 1; step < steps; step++ {
			if g.work*t.rows > maxWork {
				steps = step
			} else {
				g.work *= max(t.rows, 1)
			}
		}
		from = g.join(s, from, g.oneOf("join", "join", "left join"), g.scan(t))
	}
	s = s.with(from.columns)
	var next []node
	for _, f := range out {
		next = append(next, syntax.New("$::"+kinds[f.kind].widest, g.value(s, f.kind)))
	}
	var filter node
	if g.chance(25) {
		filter = syntax.Optional(" and $", g.condition(s))
	}
	return syntax.New("select $ from $ "+g.oneOf("union", "union all")+" select $ from $ where $ < "+strconv.Itoa(steps)+"$",
		labelled(append(first, syntax.New("0")), cte.fields), start.node,
		labelled(append(next, syntax.New("$ + 1", depth)), cte.fields), from.node, depth, filter)
}
