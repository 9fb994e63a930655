package plan

import (
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/types"
)

func TestValidate(t *testing.T) {
	a, b := Column{1, "a", types.Bool.Type()}, Column{2, "b", types.Bool.Type()}
	left, right := &Values{Columns: []Column{a}}, &Values{Columns: []Column{b}}
	correlated := &Filter{right, []Expr{a}}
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
	} {
		if err := Validate(c.n); (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("got %v, want %q", err, c.fault)
		}
	}
}
