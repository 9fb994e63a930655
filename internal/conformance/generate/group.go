package generate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tenondb/tenon/internal/conformance/syntax"
)

// total returns a SELECT that aggregates all of its input.
func (g *generator) total(s scope, input node, out []*field) node {
	var aggregates []column
	items := make([]node, len(out))
	for i, f := range out {
		if f.kind == unsettled {
			f.kind = g.aggregateKind(s)
		}
		aggregates = append(aggregates, g.aggregate(s, f.kind))
		items[i] = g.operand(s.with(aggregates), aggregates[i])
	}
	return queryRole.New("select $$$", labelled(items, out), input, g.having(s.with(aggregates), 10))
}

var (
	equates     = regexp.MustCompile(` (=|in|using) `)
	hasSubquery = regexp.MustCompile(`select |\bw\d`)
)

// groupBy returns GROUP BY and HAVING, and the scope of what follows them.
func (g *generator) groupBy(s scope, input node) (grouped scope, clauses node) {
	columns, grouping := sample(g.dice, s.local, g.between(1, 3)), g.chance(25)
	var keys []node
	for i, c := range columns {
		if !grouping && g.chance(20) {
			flat := scope{local: s.local, flat: true}
			columns[i] = column{node: syntax.New("$", g.around(flat, c, c.kind)), kind: c.kind, private: true}
		}
		// PostgreSQL 15 confuses two keys of grouping sets that a subquery defines alike.
		if grouping && i > 0 && hasSubquery.MatchString(input.String()) {
			columns[i] = column{node: syntax.New("coalesce($"+strings.Repeat(", $", i)+")", slices.Repeat([]node{c.node}, i+1)...), kind: c.kind, private: true}
		}
		keys = append(keys, syntax.Optional("$", columns[i].node))
	}
	by := commas(keys...)
	if grouping {
		by = g.groupingSets(keys)
		// PostgreSQL 15 skips a sort on a key that its input equates with something, though a grouping set has made
		// it NULL since. It does not see through a COALESCE.
		if equates.MatchString(input.String()) {
			for i, c := range columns {
				columns[i].node = syntax.New("coalesce($)", c.node)
			}
		}
		columns = append(columns, column{node: integer.new("grouping($)", commas(keys...)), kind: integer, private: true})
	}
	for range g.between(1, 3) {
		columns = append(columns, g.aggregate(s, g.aggregateKind(s)))
	}
	grouped = s.with(columns)
	return grouped, syntax.New("$$", syntax.Optional(" group by $", by), g.having(grouped, 30))
}

// groupingSets uses each key.
func (g *generator) groupingSets(keys []node) node {
	switch {
	case len(keys) > 1 && g.chance(25):
		return commas(keys[0], syntax.Optional("$", g.groupingSets(keys[1:])))
	case g.chance(60):
		return syntax.New(g.oneOf("rollup", "cube")+" ($)", commas(keys...))
	}
	var sets []node
	for _, key := range keys {
		sets = append(sets, syntax.Optional("($)", commas(append(sample(g.dice, keys, g.between(0, 1)), key)...)))
	}
	for g.chance(40) {
		sets = append(sets, syntax.Optional("()"))
	}
	return syntax.New("grouping sets ($)", commas(sets...))
}

func (g *generator) having(s scope, percent int) node {
	if !g.chance(percent) {
		return nil
	}
	return syntax.Optional(" having $", g.condition(s))
}

func (g *generator) aggregateKind(s scope) kind {
	return pick(g.dice, []kind{integer, decimal, pick(g.dice, s.local).kind})
}

// argument returns a value that reads a local column. An aggregate of outer columns alone would be the outer query's.
func (g *generator) argument(s scope, k kind) node {
	candidates := ofKind(s.local, k)
	switch {
	case len(candidates) == 0:
		return g.convert(s, pick(g.dice, s.local), k)
	case len(s.outer) > 0 && g.chance(25), g.chance(10):
		return g.around(s, pick(g.dice, candidates), k)
	}
	return g.operand(s, pick(g.dice, candidates))
}

// aggregate returns a call within a kind.
func (g *generator) aggregate(s scope, k kind) column {
	if c := pick(g.dice, s.local); c.kind.within(k) && k != boolean && !c.private && g.chance(25) {
		// Written in a subquery, this is still the aggregate of the query that has its column.
		return column{node: k.new(g.oneOf("min", "max")+"($)", c.node), kind: k}
	}
	var distinct node
	if g.chance(20) {
		distinct = syntax.Optional("distinct ")
	}
	var call node
	switch {
	case k == text && g.chance(40):
		x := syntax.New("$::text", g.argument(s, text))
		call = k.new("string_agg($$, ',' order by $"+g.direction()+")$", distinct, x, x, g.filter(s))
	case k != text && g.chance(5):
		call = k.new(g.oneOf("percentile_disc(0.5)", "mode()")+" within group (order by $)$", g.argument(s, k), g.filter(s))
	default:
		call = g.plainCall(s, k, distinct, nil)
	}
	return column{node: call, kind: k, private: true}
}

// plainCall returns an aggregate that the order of its rows does not affect. DISTINCT and OVER may be nil.
func (g *generator) plainCall(s scope, k kind, distinct, over node) node {
	call := func(form string, of kind) node { return k.new(form, distinct, g.argument(s, of), g.filter(s), over) }
	switch {
	case k == boolean:
		return call(g.oneOf("bool_and", "bool_or")+"($$)$$", k)
	case k > number || g.chance(25):
		return call(g.oneOf("min", "max")+"($$)$$", k)
	case k != integer && g.chance(55):
		return call("sum($$)$$", decimal)
	case k != integer && g.chance(40):
		return call("round(avg($$)$$, 2)", decimal)
	case g.chance(50):
		return k.new("count(*)$$", g.filter(s), over)
	}
	return call("count($$)$$", pick(g.dice, s.local).kind)
}

func (g *generator) filter(s scope) node {
	if !g.chance(15) {
		return nil
	}
	return syntax.Optional(" filter (where $)", g.test(s, pick(g.dice, s.local)))
}
