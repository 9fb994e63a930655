package order

import (
	"slices"
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// sketch reads a plan over the tables a to d from words in postfix order:
//
//	left:a=b     a left join of the last two plans, with conditions that commas part
//	where:m      a filter on the last plan
//	a=b  a~b     a.x equals b.x, or is not distinct from it
//	a/b  a?      a condition that may fail, and one that is volatile
//	m            the mark
func sketch(text string) plan.Node {
	g := newGenerator(0)
	tables := []*plan.Values{g.table(2), g.table(2), g.table(2), g.table(2)}
	mark := g.columns.New("mark", types.Bool.Type())
	condition := func(text string) plan.Expr {
		if text == "m" {
			return mark
		}
		a := tables[text[0]-'a'].Columns[0]
		if text[1] == '?' {
			return &plan.Compare{Op: types.Less, Left: a, Right: &plan.Call{Name: "random", T: types.Double.Type()}}
		}
		switch b := tables[text[2]-'a'].Columns[0]; text[1] {
		case '~':
			return &plan.Compare{Op: types.NotDistinct, Left: a, Right: b}
		case '/':
			return &plan.Compare{Op: types.Less, Left: &plan.Call{Name: "/", Args: []plan.Expr{a, b}, T: a.T}, Right: integer(1)}
		default:
			return equal(a, b)
		}
	}
	var stack []plan.Node
	for word := range strings.FieldsSeq(text) {
		name, conditions, isOperator := strings.Cut(word, ":")
		if !isOperator {
			stack = append(stack, tables[name[0]-'a'])
			continue
		}
		on, last := plan.Map(strings.Split(conditions, ","), condition), len(stack)-1
		if name == "where" {
			stack[last] = &plan.Filter{Input: stack[last], Conditions: on}
			continue
		}
		kind := plan.JoinKind(slices.Index(kindNames[:], name))
		stack = append(stack[:last-1], &plan.Join{Kind: kind, Left: stack[last-1], Right: stack[last], On: on, Mark: mark})
	}
	return stack[0]
}

// eachTree visits every tree that the graph allows and whose steps are all accepted, some of them more than once.
func eachTree(g *graph, trees []*tree, accepts func(*step) bool, visit func(*tree)) {
	if len(trees) == 1 {
		visit(trees[0])
	}
	for i, a := range trees {
		for _, b := range trees[:i] {
			if s := (step{}); g.join(&s, a, b, 0) && accepts(&s) {
				rest := slices.DeleteFunc(slices.Clone(trees), func(t *tree) bool { return t == a || t == b })
				eachTree(g, append(rest, g.grow(&s)), accepts, visit)
			}
		}
	}
}

// canJoinAlone reports whether some order of a plan has a join of just the named tables.
func canJoinAlone(n plan.Node, names string) (can bool) {
	g := graphOf(n)
	eachTree(g, g.trees, func(*step) bool { return true }, func(t *tree) {
		plan.Walk(g.assemble(t), func(n plan.Node) {
			var beneath []string
			plan.Walk(n, func(n plan.Node) {
				if len(n.Inputs()) == 0 {
					beneath = append(beneath, describe(n))
				}
			})
			can = can || strings.Join(slices.Sorted(slices.Values(beneath)), "") == names
		})
	})
	return can
}

func TestConflicts(t *testing.T) {
	for _, c := range []struct {
		rule, first      string
		allowed, refused []string
	}{
		{"an inner join associates with all but a full one", "bc",
			[]string{"a b inner:a=b c inner:b~c", "a b inner:a=b c left:b~c", "a b inner:a=b c semi:b=c", "a b inner:a=b c anti:b=c", "a b inner:a=b c mark:b=c"},
			[]string{"a b inner:a=b c full:b=c"}},
		{"a left join associates with a left one that rejects its padding", "bc",
			[]string{"a b left:a~b c left:b=c", "b a right:a=b c left:b=c", "c a b left:a=b right:b=c"},
			[]string{"a b left:a=b c left:b~c", "a b left:a=b c inner:b~c", "a b left:a=b c anti:b=c", "a b left:a=b c mark:b=c", "a b left:a=b c full:b=c"}},
		{"and back", "ab",
			[]string{"a b c left:b=c left:a=b", "a b c left:b=c full:a=b", "a b c semi:b=c inner:a=b"},
			[]string{"a b c left:b~c left:a=b", "a b c inner:b=c left:a=b", "a b c semi:b=c left:a=b", "a b c full:b=c left:a=b", "a b c left:b=c semi:a=b"}},
		{"a full join associates with outer joins that reject the middle", "bc",
			[]string{"a b full:a~b c left:b=c", "a b full:a=b c full:b=c"},
			[]string{"a b full:a=b c left:b~c", "a b full:a~b c full:b=c", "a b full:a=b c full:b~c", "a b full:a=b c semi:b=c"}},
		{"joins swap on the left, but with a full one only if they reject its padding", "ac",
			[]string{"a b left:a~b c inner:a~c", "a b semi:a=b c left:a~c", "a b anti:a=b c mark:a=c", "a b left:a=b c full:a~c", "a b full:a~b c left:a=c", "a b full:a=b c full:a=c"},
			[]string{"a b left:a~b c full:a=c", "a b full:a=b c left:a~c", "a b full:a~b c full:a=c", "a b full:a=b c inner:a~c", "a b anti:a=b c full:a=c"}},
		{"inner joins swap on the right, and full ones that reject it", "ac",
			[]string{"a b c inner:b~c inner:a~c", "a b c full:b=c full:a=c"},
			[]string{"a b c full:b~c full:a=c", "a b c full:b=c full:a~c", "a b c left:b=c left:a=c", "a b c left:b=c inner:a~c"}},
		{"a filter between joins moves with what it reads", "ac",
			[]string{"a b left:a=b where:a~b c inner:a=c", "a b mark:a=b where:m c inner:a=c"},
			[]string{"a b left:a=b where:a~b c full:a=c", "a b left:a=b where:a? c inner:a=c"}},
		{"a volatile condition or an as-of join stays", "ac",
			[]string{"a b inner:a=b c inner:a=c"},
			[]string{"a b inner:a? c inner:a=c", "a b inner:a=b c inner:a=c,c?", "a b nearest:a=b c inner:a=c"}},
		{"a join that may fail meets no more rows, but may meet fewer", "ac",
			[]string{"a b single:a=b c inner:a=c", "a b left:a/b c semi:a=c"},
			[]string{"a b inner:a=b c single:a=c", "a b semi:a=b c single:a=c", "a b inner:a=b c left:a/c", "a b single:a=b c full:a=c"}},
	} {
		for _, text := range slices.Concat(c.allowed, c.refused) {
			if got := canJoinAlone(sketch(text), c.first); got != slices.Contains(c.allowed, text) {
				t.Errorf("%s: in %q, joining %s first is allowed = %v", c.rule, text, c.first, got)
			}
		}
	}
}

func TestConditionThatMayFailWaitsForASemiJoinOnItsColumns(t *testing.T) {
	for text, waits := range map[string]bool{"a b semi:a=b c inner:a/c": true, "a b semi:a=b c inner:a~c": false} {
		g := graphOf(sketch(text))
		if got := g.conditions[0].needs.has(1); got != waits {
			t.Errorf("%s: waits = %v", text, got)
		}
	}
}
