package order

import (
	"cmp"
	"slices"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/optimize/distribute"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// class is columns that are all equal in the output, so that any two of them can serve as a key. A join of two trees
// applies one equality of it, however many are written between them.
//
// A compound class stands for a key of several columns, whose parts are seldom independent.
// It applies nothing, and only corrects their estimate.
type class struct {
	// members has one for each leaf. Those with the fewest values come first, and each is taken to have
	// only values that the later ones have too. So a tree has the values of its first member.
	members []member
	leaves  set
	// parts are the indexes of a compound's classes.
	parts []int
}

type member struct {
	leaf int
	// columns has one for each part of a compound, and otherwise just one.
	columns []plan.Column
	// withFirst is the share of pairs with the class's first member that are equal,
	// and withEarlier that with any other before it.
	withFirst, withEarlier float64
}

// share returns the share of pairs that are equal, between trees with those first members.
func (c *class) share(a, b int32) float64 {
	if min(a, b) == 0 {
		return c.members[max(a, b)].withFirst
	}
	return c.members[max(a, b)].withEarlier
}

func (c *class) memberIn(leaf int) member {
	return c.members[slices.IndexFunc(c.members, func(m member) bool { return m.leaf == leaf })]
}

func equatedColumns(e plan.Expr) (a, b plan.Column, ok bool) {
	compare, ok := e.(*plan.Compare)
	if !ok || compare.Op != types.Equal {
		return a, b, false
	}
	a, leftIsColumn := compare.Left.(plan.Column)
	b, rightIsColumn := compare.Right.(plan.Column)
	return a, b, leftIsColumn && rightIsColumn
}

func equal(a, b plan.Column) plan.Expr { return &plan.Compare{Op: types.Equal, Left: a, Right: b} }

// equalities sorts columns into groups, each named by one of its columns.
type equalities struct {
	parents map[plan.ColumnID]plan.ColumnID
	columns []plan.Column
}

func (q *equalities) add(a, b plan.Column) {
	if q.parents == nil {
		q.parents = map[plan.ColumnID]plan.ColumnID{}
	}
	for _, column := range []plan.Column{a, b} {
		if _, ok := q.parents[column.ID]; !ok {
			q.parents[column.ID], q.columns = column.ID, append(q.columns, column)
		}
	}
	q.parents[q.groupOf(b.ID)] = q.groupOf(a.ID)
}

func (q *equalities) groupOf(column plan.ColumnID) plan.ColumnID {
	if parent := q.parents[column]; parent != column {
		q.parents[column] = q.groupOf(parent)
	}
	return q.parents[column]
}

// numbered gives the number of each column's group, counting from zero, and how many groups there are.
func (q *equalities) numbered() (numbers map[plan.ColumnID]int, groups int) {
	numbers = map[plan.ColumnID]int{}
	for _, column := range q.columns {
		group := q.groupOf(column.ID)
		if _, ok := numbers[group]; !ok {
			numbers[group] = groups
			groups++
		}
		numbers[column.ID] = numbers[group]
	}
	return numbers, groups
}

// findClasses makes classes of the equalities between columns of two leaves, and returns the other conditions.
// One that must wait for an outer join is among those, since it does not hold of the leaves' own rows.
func (g *graph) findClasses() (others []condition) {
	var q equalities
	var written []condition
	for _, c := range g.conditions {
		if a, b, ok := equatedColumns(c.expr); ok && c.reads.count() == 2 && c.needs.within(c.reads) && !g.readsMark(c.expr) {
			q.add(a, b)
			written = append(written, c)
		} else {
			others = append(others, c)
		}
	}
	classOf, count := q.numbered()
	for range count {
		g.classes = append(g.classes, &class{leaves: newSet(g.size)})
	}
	for _, column := range q.columns {
		c, leaf := g.classes[classOf[column.ID]], g.owners[column.ID]
		if c.leaves.has(leaf) {
			g.filterLeaf(leaf, equal(c.memberIn(leaf).columns[0], column))
			continue
		}
		c.leaves.add(leaf)
		c.members = append(c.members, member{leaf: leaf, columns: []plan.Column{column}})
	}
	g.findCompounds(written, classOf)
	return others
}

func (g *graph) filterLeaf(leaf int, condition plan.Expr) {
	n, conditions := g.leaves[leaf], []plan.Expr{condition}
	if filter, ok := n.(*plan.Filter); ok {
		n, conditions = filter.Input, slices.Concat(filter.Conditions, conditions)
	}
	g.leaves[leaf] = analyze.Where(n, conditions)
}

// findCompounds adds a class for each combination of classes that is written between two leaves.
func (g *graph) findCompounds(written []condition, classOf map[plan.ColumnID]int) {
	partsBetween := map[[2]int][]int{}
	ends := func(c condition) [2]int { return [2]int(slices.Collect(c.reads.all())) }
	for _, c := range written {
		column, _, _ := equatedColumns(c.expr)
		partsBetween[ends(c)] = append(partsBetween[ends(c)], classOf[column.ID])
	}
	for _, c := range written {
		parts := slices.Compact(slices.Sorted(slices.Values(partsBetween[ends(c)])))
		if len(parts) < 2 || slices.ContainsFunc(g.classes, func(c *class) bool { return slices.Equal(c.parts, parts) }) {
			continue
		}
		compound := &class{parts: parts, leaves: g.classes[parts[0]].leaves}
		for _, part := range parts {
			compound.leaves = compound.leaves.intersection(g.classes[part].leaves)
		}
		for leaf := range compound.leaves.all() {
			columns := plan.Map(parts, func(part int) plan.Column { return g.classes[part].memberIn(leaf).columns[0] })
			compound.members = append(compound.members, member{leaf: leaf, columns: columns})
		}
		g.classes = append(g.classes, compound)
	}
}

// measure puts a class's members in order and estimates their shares.
func (g *graph) measure(c *class) {
	values := func(m member) float64 {
		if c.parts != nil {
			return g.Rows(g.leaves[m.leaf])
		}
		return g.Distinct(g.leaves[m.leaf], m.columns[0])
	}
	slices.SortStableFunc(c.members, func(a, b member) int { return cmp.Compare(values(a), values(b)) })
	first := c.members[0]
	for i := range c.members[1:] {
		m := &c.members[i+1]
		var on []plan.Expr
		for part, column := range m.columns {
			on = append(on, equal(first.columns[part], column))
		}
		m.withFirst = shareOfPairs(g.Estimator, g.leaves[first.leaf], g.leaves[m.leaf], on)
		if m.withEarlier = m.withFirst; c.parts == nil {
			m.withEarlier = 1 / values(*m)
		}
	}
}

// nameKeys gives a bit to each group of columns that joins of any kind equate. Beyond 64 groups, some share one.
func (g *graph) nameKeys() {
	var q equalities
	for _, op := range g.operators {
		for _, e := range op.written.Exprs() {
			if a, b, ok := equatedColumns(e); ok {
				q.add(a, b)
			}
		}
	}
	g.keyNumbers, g.keyCount = q.numbered()
}

func keyBit(number int) distribute.KeySet { return 1 << (number % 64) }

// keyOf returns the bit of an expression, or none unless it is a column that some join equates.
func (g *graph) keyOf(e plan.Expr) distribute.KeySet {
	if column, ok := e.(plan.Column); ok {
		if number, ok := g.keyNumbers[column.ID]; ok {
			return keyBit(number)
		}
	}
	return 0
}

// keysOf returns the bits of the keys on which a join could be partitioned.
func (g *graph) keysOf(n *plan.Join) (bits distribute.KeySet) {
	keys, _ := splitKeys(n)
	for _, key := range keys {
		bit := g.keyOf(key.Left) | g.keyOf(key.Right)
		if bits |= bit & -bit; bit == 0 {
			bits |= keyBit(g.keyCount)
			g.keyCount++
		}
	}
	return bits
}
