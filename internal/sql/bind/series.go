package bind

import (
	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// seriesOr returns the Series that does what n does, and can be read in parallel; or else n.
func seriesOr(n *plan.Generate) plan.Node {
	input, isValues := n.Input.(*plan.Values)
	call := n.Calls[0]
	if !isValues || len(input.Rows) != 1 || len(n.Output()) != 1 || call.Name != function.Series {
		return n
	}
	args := []types.Value{2: types.NewInt(call.Result.T.ID, 1)}
	for i, e := range call.Args {
		if readsColumn(e) || plan.IsVolatile(e) {
			return n
		}
		var err error
		if args[i], err = eval.Constant(e); err != nil {
			return n
		}
	}
	if _, even := function.ProgressionOf(args[0], args[1], args[2]); !even {
		return n
	}
	return &plan.Series{Column: call.Result, Start: constantOf(args[0]), Stop: constantOf(args[1]), Step: constantOf(args[2])}
}
