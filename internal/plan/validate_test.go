package plan

import (
	"cmp"
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/types"
)

func TestValidate(t *testing.T) {
	a, b := Column{1, "a", types.Bool.Type()}, Column{2, "b", types.Bool.Type()}
	left, right := &Values{Columns: []Column{a}}, &Values{Columns: []Column{b}}
	correlated := &Filter{right, []Expr{a}}
	less := JoinBound{types.Less, a, b}
	keys := []JoinKey{{Left: a, Right: b}}
	withPaths := func(n Join, paths ...JoinPath) Node {
		n.Left, n.Right, n.Paths = cmp.Or[Node](n.Left, left), right, paths
		return &n
	}
	bounded := func(bounds ...JoinBound) Node { return withPaths(Join{}, JoinPath{Bounds: bounds}) }
	onNot := JoinBound{types.Less, a, &Not{b}}
	for _, c := range []struct {
		n     Node
		fault string
	}{
		{&Join{Left: left, Right: right, Keys: []JoinKey{{Left: a, Right: b}}}, ""},
		{&Join{Left: left, Right: correlated, Dependent: true}, ""},
		{&Join{Left: left, Right: correlated}, "reads a"},
		{&Join{Left: correlated, Right: left, Dependent: true}, "reads a"},
		{&Join{Left: left, Right: right, Keys: []JoinKey{{Left: b, Right: a}}}, "reads b"},
		{&Join{Kind: Semi, Left: left, Right: left}, "in common"},
		{Pass(&Join{Kind: Semi, Left: left, Right: right}, []Column{b}), "reads b"},
		{Pass(left, []Column{a, a}), "outputs a twice"},
		{&Project{left, []Column{a}, []Expr{&Not{a}}}, "second meaning"},
		{&Project{left, []Column{a, b}, []Expr{a}}, "one value for each"},
		{bounded(less, less, onNot), ""},
		{bounded(less, onNot, onNot), "not sorted"},
		{bounded(JoinBound{types.Less, b, a}), "reads b"},
		{bounded(JoinBound{types.NotEqual, a, b}), "no inequality"},
		{bounded(JoinBound{types.Less, &Call{Name: "random"}, b}), "volatile"},
		{withPaths(Join{Kind: Anti, In: keys}, JoinPath{}), ""},
		{withPaths(Join{Kind: Nearest, Order: []SortKey{{Column: b}}, Ranks: true}, JoinPath{}, JoinPath{}), ""},
		{withPaths(Join{Kind: Nearest, Ranks: true}), "without an order"},
		{withPaths(Join{Kind: Nearest}, JoinPath{}, JoinPath{}), "only one path"},
		{withPaths(Join{Kind: Nearest, BuildLeft: true}), "right side"},
		{withPaths(Join{Kind: Nearest, Order: []SortKey{{Column: b}}}, JoinPath{Bounds: []JoinBound{onNot, onNot}}), "not sorted"},
		{withPaths(Join{Keys: keys, Left: &Sort{Input: left, Keys: []SortKey{{Column: a}}}}, JoinPath{Merge: true}), ""},
		{withPaths(Join{Keys: keys}, JoinPath{Merge: true}), "probe side sorted"},
		{withPaths(Join{}, JoinPath{Merge: true}), "other than its keys"},
	} {
		if err := Validate(c.n); (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("got %v, want %q", err, c.fault)
		}
	}
}
