package function

import (
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// Generator is a set-returning function, chosen for the types of its arguments.
type Generator struct {
	// Args are the types to cast to, as for a Scalar.
	Args   []types.Type
	Result types.Type

	readsNulls bool
	open       func() resultSet
}

// resultSet is the kernel of a set-returning function. It gives the results of one row at a time.
type resultSet interface {
	start(r row) error
	// fill writes the row's next results into out, from an index on, and returns the index after them.
	// If that is short of out's end there are no more. A numeric is written as a Decimal.
	fill(r row, out *vector.Vector, from int) (int, error)
}

var generators = func() registry {
	r := registry{}
	r.addSeries()
	r.addUnnest()
	r.addSplitTables()
	r.addRegexpSets()
	return r
}()

// addSet registers a set-returning function, which gives no rows for a NULL argument.
func (r registry) addSet(name string, result types.ID, open func() resultSet, parameters ...types.ID) {
	r[name] = append(r[name], overload{parameters: parameters, bindSet: func(args []types.Type) *Generator {
		return &Generator{Args: args, Result: result.Type(), open: open}
	}})
}

// IsGenerator reports whether the named function returns a set.
func IsGenerator(name string) bool { return len(generators[name]) > 0 }

// ResolveGenerator is Resolve for a set-returning function.
func ResolveGenerator(name string, args []types.Type) (*Generator, error) {
	chosen, cast, err := generators.resolve(name, args)
	if err != nil {
		return nil, err
	}
	g := chosen.bindSet(cast)
	g.readsNulls = chosen.readsNulls
	return g, nil
}

// Cursor is one worker's place among the results of a Generator, which it gathers into vectors.
// A row's results may span several vectors, and a vector may hold those of several rows.
type Cursor struct {
	generator *Generator
	set       resultSet
	row       row
	exhausted bool
	out       *vector.Vector
}

// Open returns a new cursor.
func (g *Generator) Open() *Cursor { return &Cursor{generator: g, set: g.open()} }

// Start moves to the first result of one row of flat arguments, which must last while its results are used.
func (c *Cursor) Start(args []*vector.Vector, at int) error {
	c.row = row{args, at}
	c.exhausted = !c.generator.readsNulls && c.row.anyNull()
	if c.exhausted {
		return nil
	}
	return c.set.start(c.row)
}

// Reserve begins a vector with room for so many results.
func (c *Cursor) Reserve(a *vector.Arena, rows int) {
	c.out = blankVector(a, c.generator.Result, rows)
}

// Fill writes the row's next results from an index on, as many as there is room for, and returns the index after them.
func (c *Cursor) Fill(from int) (int, error) {
	if c.exhausted {
		return from, nil
	}
	end, err := c.set.fill(c.row, c.out, from)
	c.exhausted = end < c.out.Len()
	return end, err
}

// Pad writes NULLs from one index up to another.
func (c *Cursor) Pad(from, to int) {
	for i := from; i < to; i++ {
		c.out.Nulls[i] = true
	}
}

// Results ends the vector at so many rows, and returns it.
func (c *Cursor) Results(a *vector.Arena, rows int) *vector.Vector {
	return filledVector(a, c.out, rows)
}
