package order

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/optimize/estimate"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first seed of the random trees")
	seeds     = flag.Uint64("seeds", 1500, "how many random trees to try")
)

// generator makes random plans over tiny tables with many NULLs.
type generator struct {
	*rand.Rand
	columns plan.Columns
	tables  int
	// kinds are those that its joins may have.
	kinds []plan.JoinKind
}

func newGenerator(seed uint64) *generator {
	mixes := [][]plan.JoinKind{
		{plan.Inner, plan.Inner, plan.Left, plan.Left, plan.Right, plan.Full, plan.Semi, plan.Anti, plan.Mark, plan.Single},
		{plan.Left, plan.Right, plan.Full, plan.Full},
		{plan.Inner, plan.Left, plan.Right, plan.Full},
		{plan.Inner, plan.Inner, plan.Inner, plan.Left, plan.Semi},
	}
	return &generator{Rand: rand.New(rand.NewPCG(seed, 0)), kinds: mixes[seed%uint64(len(mixes))]}
}

func integer(i int) plan.Expr { return &plan.Const{Value: types.NewInt(types.Int, int64(i))} }

func (g *generator) table(rows int) *plan.Values {
	name, t := string(rune('a'+g.tables)), types.Int.Type()
	g.tables++
	n := &plan.Values{Columns: []plan.Column{g.columns.New(name+".x", t), g.columns.New(name+".y", t)}}
	for range rows {
		n.Rows = append(n.Rows, plan.Map(n.Columns, func(plan.Column) plan.Expr {
			if g.IntN(6) == 0 {
				return analyze.Null(t)
			}
			return integer(g.IntN(3))
		}))
	}
	return n
}

func (g *generator) column(n plan.Node) plan.Column {
	columns := slices.DeleteFunc(slices.Clone(n.Output()), func(c plan.Column) bool { return c.T.ID == types.Bool })
	return columns[g.IntN(len(columns))]
}

// conditions returns one condition between two inputs, which may be the same, or one with its guard.
func (g *generator) conditions(left, right plan.Node) []plan.Expr {
	a, b := g.column(left), g.column(right)
	compare := func(op types.Comparison, a, b plan.Expr) plan.Expr { return &plan.Compare{Op: op, Left: a, Right: b} }
	either := func(a, b plan.Expr) []plan.Expr { return []plan.Expr{&plan.Or{Args: []plan.Expr{a, b}}} }
	switch g.IntN(16) {
	case 0:
		return []plan.Expr{compare(types.NotDistinct, a, b)}
	case 1:
		return []plan.Expr{compare(types.LessEqual, a, b)}
	case 2:
		return []plan.Expr{compare(types.Equal, &plan.Coalesce{Args: []plan.Expr{a, g.column(left)}, T: a.T}, b)}
	case 3:
		return []plan.Expr{compare(types.Equal, a, &plan.Coalesce{Args: []plan.Expr{b, integer(1)}, T: a.T})}
	case 4:
		return either(equal(a, b), &plan.IsNull{Arg: g.column(left)})
	case 5:
		return []plan.Expr{compare(types.Distinct, []plan.Column{a, b}[g.IntN(2)], integer(0))}
	case 6:
		quotient := &plan.Call{Name: "/", Args: []plan.Expr{b, a}, T: a.T}
		return []plan.Expr{compare(types.Distinct, a, integer(0)), compare(types.LessEqual, quotient, integer(1))}
	case 7, 8:
		if i := slices.IndexFunc(left.Output(), func(c plan.Column) bool { return c.T.ID == types.Bool }); i >= 0 {
			return either(left.Output()[i], equal(a, b))
		}
	}
	return []plan.Expr{equal(a, b)}
}

func (g *generator) tree(leaves int) plan.Node {
	if leaves == 1 {
		return g.table([]int{0, 1, 2, 3, 3, 3, 4, 4}[g.IntN(8)])
	}
	split := 1 + g.IntN(leaves-1)
	n := &plan.Join{Kind: g.kinds[g.IntN(len(g.kinds))], Left: g.tree(split), Right: g.tree(leaves - split)}
	for range []int{0, 1, 1, 1, 1, 1, 1, 2}[g.IntN(8)] {
		n.On = append(n.On, g.conditions(n.Left, n.Right)...)
	}
	if n.Kind == plan.Mark {
		n.Mark = g.columns.New("mark", types.Bool.Type())
	}
	if (n.Kind == plan.Mark || n.Kind == plan.Anti) && g.IntN(2) == 0 {
		n.In = []plan.JoinKey{{Left: g.column(n.Left), Right: g.column(n.Right)}}
	}
	if g.IntN(8) == 0 {
		return analyze.Where(n, g.conditions(n, n))
	}
	return n
}

func graphOf(n plan.Node) *graph {
	return (&planner{estimate.New(nil), 1}).graphOf(n, countLeaves(n), plan.Produces(n))
}

// anyTree makes joins at random among all that the graph allows, cross products too, and returns nil at a dead end.
func anyTree(g *graph, random *rand.Rand) *tree {
	trees := slices.Clone(g.trees)
	for len(trees) > 1 {
		var steps []step
		for i, a := range trees {
			for _, b := range trees[:i] {
				if s := (step{}); g.join(&s, a, b, 0) {
					steps = append(steps, s)
				}
			}
		}
		if steps == nil {
			return nil
		}
		s := steps[random.IntN(len(steps))]
		trees = append(slices.DeleteFunc(trees, func(t *tree) bool { return t == s.left || t == s.right }), g.grow(&s))
	}
	return trees[0]
}

var kindNames = [...]string{"inner", "left", "right", "full", "semi", "anti", "mark", "single", "nearest"}

func describe(n plan.Node) string {
	switch n := n.(type) {
	case *plan.Join:
		return fmt.Sprintf("(%s %s %s on %s)", describe(n.Left), kindNames[n.Kind], describe(n.Right), plan.FormatList(n.Exprs()))
	case *plan.Filter:
		return fmt.Sprintf("%s{%s}", describe(n.Input), plan.FormatList(n.Conditions))
	}
	name, _, _ := strings.Cut(n.Output()[0].Name, ".")
	return name
}

func TestEveryAllowedOrderHasTheWrittenAnswer(t *testing.T) {
	compared := uint64(0)
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		random := newGenerator(seed)
		written := random.tree(3 + random.IntN(5))
		var x reference
		want := x.answer(written)
		if x.failed {
			continue
		}
		fail := func(fault string) {
			t.Fatalf("%s\n%s\ngo test ./internal/optimize/order -run %s -seed %d -seeds 1", describe(written), fault, t.Name(), seed)
		}
		orders := []plan.Node{Joins(written, estimate.New(nil), 1+2*random.IntN(2))}
		for g := graphOf(written); len(orders) < 5; {
			tree := anyTree(g, random.Rand)
			if tree == nil {
				fail("some allowed joins lead to a dead end")
			}
			orders = append(orders, g.assemble(tree))
		}
		for _, ordered := range orders {
			if err := plan.Validate(ordered); err != nil {
				fail(describe(ordered) + "\n" + err.Error())
			}
			if got := x.answer(ordered); x.failed || !slices.Equal(got, want) {
				fail(fmt.Sprintf("%s\nfailed: %v\n got %v\nwant %v", describe(ordered), x.failed, got, want))
			}
		}
		if len(want) > 0 {
			compared++
		}
	}
	if compared < *seeds/2 {
		t.Errorf("only %d of %d trees had rows", compared, *seeds)
	}
}
