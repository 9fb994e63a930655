package generate

import (
	"slices"

	"github.com/tenondb/tenon/internal/conformance/syntax"
)

// relation is a FROM item, which has at least one column.
type relation struct {
	node    node
	columns []column
}

// from returns a FROM clause, and the conditions for WHERE that tie its items together.
func (g *generator) from(s scope) (r relation, links []node) {
	if g.spend(6) {
		return g.usingJoins(s), nil
	}
	r = g.joinTree(s, 60)
	for g.spend(10) {
		var next relation
		if g.chance(35) {
			next = g.lateral(s.with(r.columns))
		} else {
			next = g.joinTree(s, 15)
			links = append(links, g.link(s, r.columns, next.columns))
		}
		r = relation{relationRole.New("$, $", r.node, next.node), slices.Concat(r.columns, next.columns)}
	}
	return r, links
}

// joinTree is a join with the given chance.
func (g *generator) joinTree(s scope, percent int) relation {
	if !g.spend(percent) {
		return g.item(s)
	}
	left := g.joinTree(s, 40)
	if g.chance(18) {
		right := g.lateral(s.with(left.columns))
		if g.chance(65) {
			return joined(left, g.oneOf("join", "left join"), right, boolean.new("true"))
		}
		return g.join(s, left, g.oneOf("join", "left join", "left join"), right)
	}
	right := g.joinTree(s, 20)
	if g.chance(6) {
		return relation{relationRole.New("($ cross join $)", left.node, right.node), slices.Concat(left.columns, right.columns)}
	}
	return g.join(s, left, g.joinKind(), right)
}

func (g *generator) joinKind() string {
	return g.oneOf("join", "join", "join", "left join", "left join", "left join", "right join", "full join")
}

func (g *generator) join(s scope, left relation, kind string, right relation) relation {
	s = s.with(left.columns, right.columns)
	var terms []node
	switch {
	case kind == "full join": // PostgreSQL has no method for one without an equality
		flat := s
		flat.flat = true
		terms = append(terms, g.equality(flat, left.columns, right.columns))
	case g.chance(6):
		terms = append(terms, g.condition(s))
	default:
		terms = append(terms, g.link(s, left.columns, right.columns))
	}
	if g.chance(15) {
		terms = append(terms, g.link(s, left.columns, right.columns))
	}
	if g.chance(20) {
		terms = append(terms, g.condition(s))
	}
	return joined(left, kind, right, boolean.new("$", conjunction(terms)))
}

func joined(left relation, kind string, right relation, on node) relation {
	return relation{relationRole.New("($ $ $ on $)", left.node, joinRole.New(kind), right.node, on), slices.Concat(left.columns, right.columns)}
}

// usingJoins joins tables on columns of one name. It is a whole FROM clause, so that the merged columns are unambiguous.
func (g *generator) usingJoins(s scope) relation {
	tables := slices.DeleteFunc(slices.Clone(s.sources), func(t source) bool { return t.isCTE })
	var chain []source
	for len(chain) < 2 || g.spend(30) {
		chain = append(chain, g.source(tables))
	}
	shared := slices.DeleteFunc(slices.Clone(chain[0].fields), func(f *field) bool {
		return slices.ContainsFunc(chain, func(t source) bool {
			return !slices.ContainsFunc(t.fields, func(other *field) bool { return other.name == f.name })
		})
	})
	var merged []column
	var keys []node
	for _, f := range sample(g.dice, shared, pick(g.dice, []int{1, 1, 1, 2})) {
		k := f.kind
		if k == decimal { // another table's may be a float
			k = number
		}
		merged, keys = append(merged, column{node: syntax.New(f.name), kind: k, private: true}), append(keys, syntax.Optional(f.name))
	}
	r := g.scan(chain[0])
	for _, t := range chain[1:] {
		next := g.scan(t)
		r.node = relationRole.New("$ $ $ using ($)", r.node, joinRole.New(g.oneOf(g.joinKind(), "full join")), next.node, commas(keys...))
		r.columns = append(r.columns, next.columns...)
	}
	r.columns = slices.Concat(merged, sample(g.dice, r.columns, 4))
	return r
}

// item returns anything but a join.
func (g *generator) item(s scope) relation {
	switch {
	case g.spend(20):
		return g.derived(s)
	case g.chance(3), len(s.outer) > 0 && g.chance(4):
		return g.values(s)
	case g.chance(2), len(s.outer) > 0 && g.chance(4):
		return g.series(s)
	}
	return g.scan(g.source(s.sources))
}

// lateral returns an item that may read the scope's local columns.
func (g *generator) lateral(s scope) relation {
	r := pick(g.dice, []func(scope) relation{g.derived, g.derived, g.derived, g.derived, g.values, g.series})(s.inner())
	return relation{relationRole.New("lateral $", r.node), r.columns}
}

// source picks one that the query can afford. It favours the newest CTE, which would otherwise go unread.
func (g *generator) source(sources []source) source {
	t := pick(g.dice, sources)
	if newest := sources[len(sources)-1]; newest.isCTE && g.chance(50) {
		t = newest
	}
	if g.work*t.rows > maxWork {
		t = slices.MinFunc(sources, func(a, b source) int { return a.rows - b.rows })
	}
	if g.work *= max(t.rows, 1); g.work > maxWork {
		g.fuel = 0
	}
	return t
}

func (g *generator) scan(t source) relation {
	alias := g.name("t")
	return relation{relationRole.New(t.name + " " + alias), columnsOf(alias, t.fields)}
}

func (g *generator) derived(s scope) relation {
	alias, out := g.name("t"), g.outputs(g.between(1, 3))
	query := g.query(s, out, anyRows)
	return relation{relationRole.New("($) "+alias, query), columnsOf(alias, out)}
}

func (g *generator) values(s scope) relation {
	alias, out := g.name("t"), g.outputsOf(integer, pick(g.dice, []kind{integer, decimal, number, text}))
	rows := make([]node, g.between(1, 3))
	for i := range rows {
		rows[i] = syntax.Optional("($)", commas(out[0].bond.Optional("$", g.value(s, out[0].kind)), out[1].bond.Optional("$", g.value(s, out[1].kind))))
	}
	g.work *= len(rows)
	return relation{relationRole.New("(values $) "+alias+" ($)", commas(rows...), names(out)), columnsOf(alias, out)}
}

// series bounds its ends with a remainder that shrinking leaves in place.
func (g *generator) series(s scope) relation {
	alias, out := g.name("t"), g.outputsOf(integer)
	end := syntax.New(g.digit(1, 4))
	if len(s.outer) > 0 {
		end = syntax.New("$ % 5", g.value(s, integer))
	}
	g.work *= 4
	return relation{relationRole.New("generate_series("+g.digit(0, 1)+", $) "+alias+" ($)", end, names(out)), columnsOf(alias, out)}
}
