// Package generate makes random schemas, and random queries over them, from a seed.
//
// Every query has one right answer, and keeps to that as it is shrunk:
//
//   - LIMIT, DISTINCT ON, the last ORDER BY and whatever counts rows in a window sort on every column that shows.
//   - Nothing tells apart values that are equal, such as 1.0 and 1.00 or 0 and -0, but the final output.
//   - Floats are not added up, and no expression can fail, since a plan decides which rows reach it.
//
// Values come from small pools, so that joins find partners.
package generate

import (
	"math/rand/v2"
	"strconv"

	"github.com/tenondb/tenon/internal/conformance/syntax"
)

// node is short for the type of nearly everything here.
type node = *syntax.Node

// The roles other than those of values, which go by kind.
var (
	queryRole    = new(syntax.Role)
	relationRole = new(syntax.Role)
	joinRole     = &syntax.Role{Simplest: []string{"join", "left join"}}
)

// dice makes the random choices.
type dice struct{ *rand.Rand }

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

// between includes both ends.
func (d dice) between(low, high int) int { return low + d.IntN(high-low+1) }

func (d dice) digit(low, high int) string { return strconv.Itoa(d.between(low, high)) }

func (d dice) oneOf(texts ...string) string { return pick(d, texts) }

func pick[T any](d dice, items []T) T { return items[d.IntN(len(items))] }

// sample returns up to n different items, in a random order.
func sample[T any](d dice, items []T, n int) []T {
	var chosen []T
	for _, i := range d.Perm(len(items))[:min(n, len(items))] {
		chosen = append(chosen, items[i])
	}
	return chosen
}

// maxWork bounds the combinations of rows that a query could have to look at.
const maxWork = 20_000

// generator makes one query.
type generator struct {
	dice
	// fuel is how many more joins, subqueries, CTEs and set operations the query may have.
	fuel int
	// work is the product of the sizes of the tables around the part being made.
	work  int
	names int
}

// Query returns the query that has the given number.
func (s *Schema) Query(number int) *syntax.Node {
	g := &generator{dice: newDice(s.seed, 1+uint64(number)), work: 1}
	g.fuel = g.between(1, 7)
	return g.query(scope{sources: s.tables}, g.outputs(g.between(1, 4)), anyRows)
}

// spend takes a unit of fuel, with the given chance if there is any left.
func (g *generator) spend(percent int) bool {
	if g.fuel == 0 || !g.chance(percent) {
		return false
	}
	g.fuel--
	return true
}

// name returns an identifier that is new to the query, so that no reference can be captured.
func (g *generator) name(prefix string) string {
	g.names++
	return prefix + strconv.Itoa(g.names)
}

func commas(items ...node) node { return syntax.List(", ", items...) }
