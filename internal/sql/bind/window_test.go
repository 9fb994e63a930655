package bind

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/plan"
)

// Comparing each pair of these calls would take minutes.
func TestManyWindowCallsAreEachComputedOnce(t *testing.T) {
	const different = 800
	var calls []string
	for i := range 2 * different {
		calls = append(calls, fmt.Sprintf("sum(a) over (order by a rows %d preceding)", i%different))
	}
	root, _ := planOf(newCatalog(t).mustBind(t, "select "+strings.Join(calls, ", ")+" from (values (1), (2)) v (a)"))
	computed := 0
	plan.Walk(root, func(n plan.Node) {
		if window, ok := n.(*plan.Window); ok {
			computed += len(window.Calls)
		}
	})
	if computed != different {
		t.Errorf("%d calls are computed, want %d", computed, different)
	}
}
