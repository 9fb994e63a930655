package generate

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tenondb/tenon/internal/conformance/syntax"
)

// Schema is a few small tables.
type Schema struct {
	// Script creates and fills them, with one statement to a line.
	Script *syntax.Node
	seed   uint64
	tables []source
}

// source is a table or a CTE.
type source struct {
	name   string
	fields []*field
	rows   int
	isCTE  bool
	// key is an integer column whose values differ, if there is one.
	key *field
}

// field is a column of a table, or of a query's result.
type field struct {
	name string
	kind kind
	// bond ties it to whatever must go if it goes.
	bond *syntax.Bond
}

// storedColumns are those that a table may have. A name has one family in all tables, for the sake of USING.
var storedColumns = []struct {
	name    string
	percent int
	types   []columnType
}{
	{"a", 100, integerTypes}, {"b", 100, integerTypes}, {"n", 90, fractionTypes},
	{"s", 80, textTypes}, {"d", 40, momentTypes}, {"f", 30, booleanTypes},
}

// NewSchema returns the schema of a seed.
func NewSchema(seed uint64) *Schema {
	d, s := newDice(seed, 0), &Schema{seed: seed}
	var scripts []node
	for i := range d.between(4, 6) {
		t := newTable(d, string(rune('p'+i)), d.between(3, 8))
		switch {
		case i < 3: // most queries are to return rows
		case d.chance(60):
			t.rows = d.between(0, 1)
		case d.chance(60):
			t.rows = d.between(15, 40)
		}
		scripts = append(scripts, syntax.Optional("$$", t.create(), t.inserts()))
		s.tables = append(s.tables, t.source)
	}
	s.Script = syntax.List("", scripts...)
	return s
}

// table is a source in the making.
type table struct {
	dice
	source
	types []columnType
	// unique is how many of the first columns are a primary key.
	unique int
}

func newTable(d dice, name string, rows int) *table {
	t := &table{dice: d, source: source{name: name, rows: rows}}
	for _, c := range storedColumns {
		if d.chance(c.percent) {
			t.types = append(t.types, pick(d, c.types))
			t.fields = append(t.fields, &field{c.name, t.types[len(t.types)-1].kind, new(syntax.Bond)})
		}
	}
	if t.unique = pick(d, []int{0, 0, 0, 0, 1, 1, 2}); t.unique == 1 {
		t.key = t.fields[0]
	}
	return t
}

func names(fields []*field) node {
	var items []node
	for _, f := range fields {
		items = append(items, f.bond.Optional(f.name))
	}
	return commas(items...)
}

func (t *table) create() node {
	var elements []node
	for i, f := range t.fields {
		elements = append(elements, f.bond.Optional(f.name+" "+t.types[i].name))
	}
	elements = append(elements, syntax.Optional(t.oneOf("primary key", "primary key", "unique")+" ($)", names(t.fields[:t.unique])))

	var layout node
	switch roll := t.IntN(10); {
	case roll < 3:
		layout = syntax.Optional(" distribute by hash($)", names(t.fields[:1]))
	case roll < 6:
		layout = syntax.Optional(" distribute by hash($)", names(sample(t.dice, t.fields, t.between(1, 2))))
	case roll < 8:
		layout = syntax.Optional(" distribute by replication")
	case roll < 9:
		layout = syntax.Optional(" distribute by roundrobin")
	}
	return syntax.New("create table "+t.name+" ($)$;\n", commas(elements...), layout)
}

// inserts has several statements, which gives a table several chunks and deals round robin to several nodes.
func (t *table) inserts() node {
	columns := make([][]string, len(t.fields))
	for i := range columns {
		columns[i] = t.values(t.types[i])
	}
	for row, key := range t.Perm(t.rows + 2)[:t.rows] {
		switch t.unique {
		case 1:
			columns[0][row] = strconv.Itoa(key)
		case 2:
			columns[0][row], columns[1][row] = strconv.Itoa(key/3), strconv.Itoa(key%3)
		}
	}
	var rows, statements []node
	for row := range t.rows {
		if t.unique == 0 && t.chance(15) {
			row = t.IntN(row + 1) // a duplicate
		}
		var values []node
		for i, f := range t.fields {
			values = append(values, f.bond.Optional(columns[i][row]))
		}
		rows = append(rows, syntax.Optional("($)", commas(values...)))
	}
	for chunk := range slices.Chunk(rows, t.between(1, t.rows+1)) {
		statements = append(statements, syntax.Optional(fmt.Sprintf("insert into %s values $;\n", t.name), commas(chunk...)))
	}
	return syntax.Optional("$", syntax.List("", statements...))
}

// values draws a column, with its own shares of NULLs, of rare values and of one hot value.
func (t *table) values(of columnType) []string {
	nulls, rare := pick(t.dice, []int{0, 0, 10, 15, 25, 50}), pick(t.dice, []int{0, 0, 15, 30})
	skew, hot := pick(t.dice, []int{0, 0, 0, 70}), pick(t.dice, of.common)
	values := make([]string, t.rows)
	for i := range values {
		switch {
		case t.chance(nulls):
			values[i] = "null"
		case t.chance(skew):
			values[i] = hot
		case t.chance(rare):
			values[i] = pick(t.dice, of.rare)
		default:
			values[i] = pick(t.dice, of.common)
		}
	}
	return values
}
