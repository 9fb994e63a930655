package optimize_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/optimize"
	"github.com/tenondb/tenon/internal/optimize/optimizetest"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// shape writes a plan on one line, without its projections or the parentheses of its expressions:
//
//	t{filter}    Left(t, u; keys; on conditions)    Group(t)    Sort(t)    Limit(t)
func shape(n plan.Node) string {
	inputs := strings.Join(plan.Map(n.Inputs(), shape), ", ")
	switch n := n.(type) {
	case *plan.Scan:
		return n.Table.Name
	case *plan.Values:
		return fmt.Sprintf("Values%d", len(n.Rows))
	case *plan.Project:
		return inputs
	case *plan.Filter:
		return inputs + "{" + list(n.Conditions) + "}"
	case *plan.Aggregate:
		return "Group(" + inputs + section("", plan.Exprs(n.GroupBy)) + ")"
	case *plan.Sort:
		if n.Top > 0 {
			return fmt.Sprintf("Top%d(%s)", n.Top, inputs)
		}
		return "Sort(" + inputs + ")"
	case *plan.Limit:
		return "Limit(" + inputs + ")"
	case *plan.Join:
		kind := [...]string{"Inner", "Left", "Right", "Full", "Semi", "Anti", "Mark", "Single", "Nearest"}[n.Kind]
		return kind + "(" + inputs + section("", plan.Map(n.Keys, plan.JoinKey.Condition)) +
			section("in ", plan.Map(n.In, plan.JoinKey.Condition)) + section("on ", n.On) + ")"
	case *plan.Window:
		return strings.Replace(fmt.Sprintf("Window%d(%s)", n.Top, inputs), "Window0", "Window", 1)
	case *plan.SharedScan:
		return "Shared"
	}
	return strings.TrimPrefix(fmt.Sprintf("%T(%s)", n, inputs), "*plan.")
}

func section(label string, exprs []plan.Expr) string {
	if len(exprs) == 0 {
		return ""
	}
	return "; " + label + list(exprs)
}

func list(exprs []plan.Expr) string {
	return strings.NewReplacer("(", "", ")", "").Replace(plan.FormatList(exprs))
}

// emptyTables has t, u and v, which are alike.
func emptyTables(t *testing.T) *optimizetest.Database {
	d := optimizetest.New(t)
	for _, name := range []string{"t", "u", "v"} {
		d.AddTable(name, 0, optimizetest.Serial("a"), optimizetest.Serial("b"),
			optimizetest.Nulls("s", types.Text), optimizetest.Nulls("n", types.Numeric), optimizetest.Nulls("d", types.Date))
	}
	return d
}

// shapes maps queries to the shapes of their plans. A * in a shape stands for any text.
type shapes map[string]string

func (cases shapes) check(t *testing.T, o optimize.Options) {
	for query, want := range cases {
		t.Run(query, func(t *testing.T) {
			if got := shape(emptyTables(t).Plan(query, o)); !matches(got, want) {
				t.Errorf("\n got %s\nwant %s", got, want)
			}
		})
	}
}

func matches(text, pattern string) bool {
	return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$").MatchString(text)
}

var asWritten = optimize.Options{KeepJoinOrder: true}
