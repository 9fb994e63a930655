package order

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// row holds integers, and booleans as 0 and 1. A column that it lacks is NULL.
type row map[plan.ColumnID]int64

// reference runs plans a row at a time, by the definitions of their nodes.
type reference struct {
	// failed says that it divided by zero, or found a second row for a Single join.
	failed bool
}

func (x *reference) answer(n plan.Node) []string {
	return slices.Sorted(slices.Values(plan.Map(x.run(n), func(r row) string { return fmt.Sprint(r) })))
}

func (x *reference) run(n plan.Node) (rows []row) {
	switch n := n.(type) {
	case *plan.Values:
		for _, values := range n.Rows {
			r := row{}
			for i, e := range values {
				if value, known := x.value(e, nil); known {
					r[n.Columns[i].ID] = value
				}
			}
			rows = append(rows, r)
		}
		return rows
	case *plan.Filter:
		return slices.DeleteFunc(x.run(n.Input), func(r row) bool { return !x.passes(n.Conditions, r) })
	}
	return x.join(n.(*plan.Join))
}

func (x *reference) join(n *plan.Join) (rows []row) {
	rights, matched := x.run(n.Right), map[int]bool{}
	for _, left := range x.run(n.Left) {
		var pairs []row
		doubt := false
		for i, right := range rights {
			pair := maps.Clone(left)
			if maps.Copy(pair, right); !x.passes(n.On, pair) {
				continue
			}
			if in, known := x.value(&plan.And{Args: plan.Map(n.In, plan.JoinKey.Condition)}, pair); !known {
				doubt = true
			} else if in != 0 {
				pairs, matched[i] = append(pairs, pair), true
			}
		}
		switch found := len(pairs) > 0; {
		case n.Kind == plan.Mark:
			if found || !doubt {
				left[n.Mark.ID] = truth(found)
			}
			rows = append(rows, left)
		case n.Kind == plan.Semi && found, n.Kind == plan.Anti && !found && !doubt, n.Kind.PadsRight() && !found:
			rows = append(rows, left)
		case n.Kind.OutputsRight():
			rows, x.failed = append(rows, pairs...), x.failed || n.Kind == plan.Single && len(pairs) > 1
		}
	}
	for i, right := range rights {
		if n.Kind.PadsLeft() && !matched[i] {
			rows = append(rows, right)
		}
	}
	return rows
}

func (x *reference) passes(conditions []plan.Expr, r row) bool {
	return !slices.ContainsFunc(conditions, func(e plan.Expr) bool {
		value, known := x.value(e, r)
		return !known || value == 0
	})
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func (x *reference) value(e plan.Expr, r row) (value int64, known bool) {
	switch e := e.(type) {
	case plan.Column:
		value, known = r[e.ID]
		return value, known
	case *plan.Const:
		return e.Value.Int, !e.Value.Null
	case *plan.IsNull:
		_, known = x.value(e.Arg, r)
		return truth(!known), true
	case *plan.Coalesce:
		if value, known = x.value(e.Args[0], r); known {
			return value, true
		}
		return x.value(e.Args[1], r)
	case *plan.And:
		return x.connect(e.Args, 0, r)
	case *plan.Or:
		return x.connect(e.Args, 1, r)
	}
	a, aKnown := x.value(e.Operands()[0], r)
	b, bKnown := x.value(e.Operands()[1], r)
	compare, isCompare := e.(*plan.Compare)
	switch {
	case isCompare && compare.Op.IsNullSafe():
		return truth((aKnown == bKnown && (!aKnown || a == b)) == (compare.Op == types.NotDistinct)), true
	case !aKnown || !bKnown:
		return 0, false
	case isCompare:
		return truth(compare.Op.Holds(int(max(min(a-b, 1), -1)))), true
	case b == 0:
		x.failed = true
		return 0, false
	}
	return a / b, true
}

// connect is AND if 0 is the value that decides, and OR if 1 is.
func (x *reference) connect(args []plan.Expr, decides int64, r row) (_ int64, allKnown bool) {
	allKnown = true
	for _, arg := range args {
		value, known := x.value(arg, r)
		if known && value == decides {
			return decides, true
		}
		allKnown = allKnown && known
	}
	return 1 - decides, allKnown
}
