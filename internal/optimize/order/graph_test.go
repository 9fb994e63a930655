package order

import (
	"math"
	"testing"

	"github.com/tenondb/tenon/internal/optimize/estimate"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// residues returns so many rows with a column for each modulus, which has that many values.
func (g *generator) residues(rows int, moduli ...int) *plan.Project {
	series := &plan.Series{Column: g.columns.New("i", types.Int.Type()), Start: integer(1), Stop: integer(rows), Step: integer(1)}
	n := &plan.Project{Input: series}
	for _, modulus := range moduli {
		n.Columns = append(n.Columns, g.columns.New("k", series.Column.T))
		n.Values = append(n.Values, &plan.Call{Name: "%", Args: []plan.Expr{series.Column, integer(modulus)}, T: series.Column.T})
	}
	return n
}

func innerJoin(a, b, c plan.Node, on ...plan.Expr) plan.Node {
	return &plan.Join{Kind: plan.Inner, Left: &plan.Join{Kind: plan.Inner, Left: a, Right: b}, Right: c, On: on}
}

func checkRowsInEveryOrder(t *testing.T, n plan.Node, want float64) {
	t.Helper()
	g := graphOf(n)
	eachTree(g, g.trees, func(*step) bool { return true }, func(tree *tree) {
		if math.Abs(tree.rows-want) > want/100 {
			t.Errorf("%s: got %g rows, want %g", describe(g.assemble(tree)), tree.rows, want)
		}
	})
}

func TestClassCountsOnceHoweverOftenItIsWritten(t *testing.T) {
	g := newGenerator(0)
	a, b, c := g.residues(1000, 100), g.residues(500, 100), g.residues(100, 100)
	x, y, z := a.Columns[0], b.Columns[0], c.Columns[0]
	checkRowsInEveryOrder(t, innerJoin(a, b, c, equal(x, y), equal(y, z), equal(z, x)), 100*10*5)
}

func TestPartsOfAKeyAreNotIndependent(t *testing.T) {
	g := newGenerator(0)
	sales, stock, items := g.residues(8000, 400, 200), g.residues(400, 400, 200), g.residues(400, 400)
	key := []plan.Expr{equal(sales.Columns[0], stock.Columns[0]), equal(sales.Columns[1], stock.Columns[1])}
	together := estimate.New(nil).Rows(&plan.Join{Kind: plan.Inner, Left: sales, Right: stock, On: key})
	if independent := 8000.0 / 200; together < 2*independent {
		t.Fatalf("the estimate of %g rows does not tell the two apart", together)
	}
	// Each sale has one item, so that join changes nothing.
	checkRowsInEveryOrder(t, innerJoin(sales, stock, items, append(key, equal(items.Columns[0], sales.Columns[0]))...), together)
}

func TestOnlyTinyInputsAreCrossedByChoice(t *testing.T) {
	for rows, want := range map[int]bool{5: true, 500: false} {
		g := newGenerator(0)
		fact, a, b := g.residues(1_000_000, 1_000_000, 1_000_000), g.residues(rows, rows), g.residues(rows, rows)
		graph := graphOf(innerJoin(fact, a, b, equal(fact.Columns[0], a.Columns[0]), equal(fact.Columns[1], b.Columns[0])))
		if got := graph.windowOn(graph.joinGreedily(), 3).neighbors[1]&(1<<2) != 0; got != want {
			t.Errorf("with %d rows, the product is weighed = %v", rows, got)
		}
	}
}
