package bind

import (
	"cmp"
	"slices"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
)

// windowPlanner makes the nodes for a block's window functions, once grouping has rewritten their operands.
type windowPlanner struct {
	*binder
	// input gains whatever the nodes read.
	input plan.Node
	// applied holds the clauses whose steps are in the input.
	applied map[*clause]bool
	// keys[i] is in the input as keyColumns[i].
	keys       []*target
	keyColumns []plan.Column
	nodes      []*plan.Window
}

// applyWindows puts the block's windows on q.input.
func (q *selection) applyWindows() error {
	if len(q.windowCalls) == 0 {
		return nil
	}
	var beneath plan.ColumnSet
	plan.Walk(q.input, func(n plan.Node) { beneath = beneath.Union(plan.Reads(n.Exprs()...)) })
	p := &windowPlanner{binder: q.binder, input: q.input, applied: map[*clause]bool{}}
	for _, call := range q.windowCalls {
		if beneath.Has(call.result) { // by way of its number or name in the select list
			return errorAt(call.written.Location, sqlerr.WindowingError, "%s", windowsNotAllowedIn("GROUP BY"))
		}
		p.add(call)
	}
	slices.SortStableFunc(p.nodes, p.compare)
	p.shareSorts()
	q.input = p.input
	for _, n := range p.nodes {
		n.Input, q.input = q.input, n
	}
	return nil
}

// value returns an operand's expression, which is nil for none, and sees that the input has what it reads.
func (p *windowPlanner) value(t *target) plan.Expr {
	if t == nil {
		return nil
	}
	if !p.applied[t.clause] {
		p.input, p.applied[t.clause] = applySteps(p.input, t.clause.steps), true
	}
	return t.expr
}

// key returns a column of the input that compares as t does.
func (p *windowPlanner) key(t *target) plan.Column {
	same := func(other *target) bool {
		return other == t || plan.Equal(other.expr, t.expr) && !plan.IsVolatile(t.expr)
	}
	if i := slices.IndexFunc(p.keys, same); i >= 0 {
		return p.keyColumns[i]
	}
	value := sortKey(p.value(t))
	column, isColumn := value.(plan.Column)
	if !isColumn || !plan.Produces(p.input).Has(column) {
		column = p.columns.New(plan.Format(value), value.Type())
		p.input = step{column: column, operands: []plan.Expr{value}}.apply(p.input)
	}
	p.keys, p.keyColumns = append(p.keys, t), append(p.keyColumns, column)
	return column
}

// add puts a call in the node that has its partitioning and order.
func (p *windowPlanner) add(w *windowCall) {
	n := &plan.Window{OrderBy: plan.Map(w.over.orderBy, func(o ordering) plan.SortKey { return o.on(p.key(o.target)) })}
	for _, t := range w.over.partitionBy {
		if _, isConstant := t.expr.(*plan.Const); !isConstant && !slices.Contains(n.PartitionBy, p.key(t)) {
			n.PartitionBy = append(n.PartitionBy, p.key(t))
		}
	}
	if i := slices.IndexFunc(p.nodes, func(other *plan.Window) bool {
		return slices.Equal(other.PartitionBy, n.PartitionBy) && slices.Equal(other.OrderBy, n.OrderBy)
	}); i >= 0 {
		n = p.nodes[i]
	} else {
		p.nodes = append(p.nodes, n)
	}
	call := plan.WindowCall{Name: w.name, Args: plan.Map(w.args, p.value), Filter: p.value(w.filter), Result: w.result}
	if f, needsOver := windowFunctions[w.name]; f.seesFrame || !needsOver {
		call.Frame = w.over.frame
		call.Frame.Start.Offset, call.Frame.End.Offset = p.value(w.over.offsets[0]), p.value(w.over.offsets[1])
		if len(n.OrderBy) == 0 && call.Frame.Equal(plan.DefaultFrame) {
			call.Frame = plan.WholePartition // every row is a peer
		}
	}
	n.Calls = append(n.Calls, call)
}

// compare orders nodes much as PostgreSQL does: the last to run, whose order the output has, is the one whose keys
// were named first, and a list of keys runs before its own prefixes. Nodes with one partitioning end up adjacent.
func (p *windowPlanner) compare(a, b *plan.Window) int {
	byMention := func(x, y plan.Column) int { return slices.Index(p.keyColumns, x) - slices.Index(p.keyColumns, y) }
	return cmp.Or(
		slices.CompareFunc(b.PartitionBy, a.PartitionBy, byMention),
		slices.CompareFunc(plan.SortColumns(b.OrderBy), plan.SortColumns(a.OrderBy), byMention))
}

// shareSorts folds a node that has no order into the one before it, if that has its partitioning,
// and its calls would not notice the rows ceasing to be peers.
func (p *windowPlanner) shareSorts() {
	seesPeers := func(call plan.WindowCall) bool { return !call.Frame.Equal(plan.WholePartition) }
	for i := len(p.nodes) - 1; i > 0; i-- {
		n, before := p.nodes[i], p.nodes[i-1]
		if len(n.OrderBy) == 0 && slices.Equal(n.PartitionBy, before.PartitionBy) && !slices.ContainsFunc(n.Calls, seesPeers) {
			before.Calls, p.nodes = append(before.Calls, n.Calls...), slices.Delete(p.nodes, i, i+1)
		}
	}
}
