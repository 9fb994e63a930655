package distribute

import (
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/storage"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// onlySite returns the one data node that has every row that the plan uses, if its filters name one.
// The whole plan can then run there as it is.
func (p *Planner) onlySite(root plan.Node) (plan.Site, bool) {
	sites := map[plan.Site]bool{}
	var visit func(n plan.Node, conditions []plan.Expr)
	visit = func(n plan.Node, conditions []plan.Expr) {
		switch n := n.(type) {
		case *plan.Filter:
			visit(n.Input, n.Conditions)
		case *plan.FileScan:
			sites[plan.AllNodes] = true
		case *plan.Scan:
			if n.Table.Layout != plan.ByReplication {
				sites[p.siteOf(n, conditions)] = true
			}
		default:
			for _, input := range n.Inputs() {
				visit(input, nil)
			}
		}
	}
	visit(root, nil)
	for site := range sites {
		return site, len(sites) == 1 && site != plan.AllNodes
	}
	return plan.AllNodes, false
}

// siteOf returns where the rows of a scan that satisfy the conditions are.
func (p *Planner) siteOf(n *plan.Scan, conditions []plan.Expr) plan.Site {
	var values []*vector.Vector
	for _, key := range distributionKey(n) {
		value, ok := constantFor(key, conditions)
		if !ok {
			return plan.AllNodes
		}
		values = append(values, vector.FromValues(value.Type, value))
	}
	if values == nil {
		return plan.AllNodes
	}
	a := vector.NewArena()
	defer a.Close()
	return plan.Site(storage.NodesOf(a, 1, values, p.Nodes)[0])
}

// constantFor returns a constant that the conditions make the column equal to, and so hash as.
func constantFor(column plan.Column, conditions []plan.Expr) (types.Value, bool) {
	for _, condition := range conditions {
		equality, ok := condition.(*plan.Compare)
		if !ok || equality.Op != types.Equal {
			continue
		}
		for _, sides := range [][2]plan.Expr{{equality.Left, equality.Right}, {equality.Right, equality.Left}} {
			if constant, ok := sides[1].(*plan.Const); ok && plan.Equal(hashed(sides[0]), column) {
				return constant.Value, true
			}
		}
	}
	return types.Value{}, false
}
