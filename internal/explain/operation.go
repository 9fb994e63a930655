package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenondb/tenon/internal/optimize/analyze"
	"github.com/tenondb/tenon/internal/plan"
)

// longestName bounds the text that stands for a computed column. One with a longer definition goes by its name.
const longestName = 200

// operation is one line of the table.
type operation struct {
	id, depth int
	title     string
	details   []string
	inputs    []*operation
	// node is the operator itself, or nil for the build of a join.
	node plan.Node
	// output is the topmost of the nodes that belong to the operation.
	output plan.Node
	site   plan.Site
}

// lister walks a plan from the top down.
type lister struct {
	operations []*operation
	// computed names each computed column by its definition, since projections have no line to show it on.
	computed analyze.Definitions
}

func list(root plan.Node) []*operation {
	l := &lister{computed: analyze.Definitions{}}
	site := plan.AllNodes
	if readsGather(root) {
		site = plan.Coordinator
	}
	l.visit(root, 0, site)
	return l.operations
}

// readsGather reports whether n is in the fragment that receives a Gather.
func readsGather(n plan.Node) bool {
	if stream, ok := n.(*plan.Stream); ok {
		return stream.Kind == plan.Gather
	}
	return slices.ContainsFunc(n.Inputs(), readsGather)
}

// siteOf returns where a definition runs, given where its body does.
func siteOf(n *plan.With, body plan.Site) plan.Site {
	if n.Apart {
		return n.Site
	}
	return body
}

func (l *lister) add(n plan.Node, depth int, site plan.Site) *operation {
	op := &operation{id: len(l.operations) + 1, depth: depth, output: n, site: site}
	l.operations = append(l.operations, op)
	return op
}

func (l *lister) visit(n plan.Node, depth int, site plan.Site) *operation {
	switch n.(type) {
	case *plan.Project, *plan.Filter, *plan.RuntimeFilter, *plan.HashShare:
		op := l.visit(n.Inputs()[0], depth, site)
		op.output = n
		l.annotate(op, n)
		return op
	}
	op := l.add(n, depth, site)
	op.node = n
	switch n := n.(type) {
	case *plan.Join:
		probe, build := n.Sides()
		streamed := l.visit(probe, depth+1, site)
		held := l.add(build, depth+1, site)
		held.inputs = []*operation{l.visit(build, depth+2, site)}
		op.inputs = []*operation{streamed, held}
	case *plan.With:
		op.inputs = []*operation{l.visit(n.Definition, depth+1, siteOf(n, site)), l.visit(n.Body, depth+1, site)}
	case *plan.Stream:
		op.inputs = []*operation{l.visit(n.Input, depth+1, n.From)}
	default:
		op.inputs = plan.Map(n.Inputs(), func(input plan.Node) *operation { return l.visit(input, depth+1, site) })
	}
	l.describe(op)
	return op
}

// annotate adds a node that has no line of its own to the operation beneath it.
func (l *lister) annotate(op *operation, n plan.Node) {
	switch n := n.(type) {
	case *plan.Project:
		for id, value := range analyze.DefinedBy(n) {
			l.name(id, l.format(value))
		}
	case *plan.Filter:
		l.addConditions(op, "Filter", n.Conditions)
	case *plan.RuntimeFilter:
		op.addList("Runtime Filter", plan.Map(n.Uses, func(use plan.FilterUse) string {
			return fmt.Sprintf("#%d on %s", use.ID, l.format(use.Key))
		}))
	case *plan.HashShare:
		op.title += " (Hash By " + plan.FormatList(l.computed.ExpandAll(n.Keys)) + ")"
	}
}

func (l *lister) describe(op *operation) {
	switch n := op.node.(type) {
	case *plan.Scan:
		op.title = strings.TrimSuffix("Seq Scan on "+n.Table.Name+" "+n.Alias, " ")
	case *plan.FileScan:
		op.title = [...]string{plan.CSV: "CSV", plan.Parquet: "Parquet"}[n.Files.Format] + " Scan on " + n.Alias
		op.addList("Files", []string{n.Files.Pattern})
	case *plan.Values:
		op.title = "Values Scan"
		if len(n.Rows) <= 1 {
			op.title = "Result"
		}
		if len(n.Rows) == 0 {
			op.addList("One-Time Filter", []string{"false"})
		}
	case *plan.Series:
		op.title = "Function Scan on generate_series"
	case *plan.Generate:
		op.title = "ProjectSet"
		op.addList("Function Call", plan.Map(n.Calls, func(call plan.GenerateCall) string {
			return l.format(&plan.Call{Name: call.Name, Args: call.Args})
		}))
	case *plan.Append:
		op.title = "Append"
	case *plan.With:
		op.title = "CTE " + n.Name
	case *plan.SharedScan:
		op.title = "CTE Scan on " + n.Name
	case *plan.Recursive:
		op.title = "Recursive Union " + n.Name
	case *plan.Materialize:
		op.title = "Materialize"
	case *plan.Window:
		l.describeWindow(op, n)
	case *plan.Receive:
		op.title = fmt.Sprintf("Receive from stream %d", n.Stream)
	case *plan.Limit:
		op.title = "Limit"
	case *plan.Sort:
		op.title = "Sort"
		op.addList("Sort Key", plan.Map(n.Keys, l.formatSortKey))
		if n.Top > 0 {
			op.addList("Top Rows", []string{fmt.Sprint(n.Top)})
		}
	case *plan.Aggregate:
		l.describeAggregate(op, n)
	case *plan.Join:
		l.describeJoin(op, n)
	case *plan.Stream:
		l.describeStream(op, n)
	}
}

func (l *lister) describeAggregate(op *operation, n *plan.Aggregate) {
	op.title = [...]string{plan.Partial: "Partial ", plan.Final: "Finalize "}[n.Phase]
	if len(n.GroupBy) > 0 {
		op.title += "Hash"
	}
	op.title += "Aggregate"
	op.addList("Group By Key", plan.Map(plan.Exprs(n.GroupBy), l.format))
	for _, call := range analyze.MapCalls(n.Calls, l.computed.Expand) {
		l.name(call.Result.ID, call.String())
	}
}

func (l *lister) describeWindow(op *operation, n *plan.Window) {
	op.title = "WindowAgg"
	op.addList("Partition By Key", plan.Map(plan.Exprs(n.PartitionBy), l.format))
	op.addList("Sort Key", plan.Map(n.OrderBy, l.formatSortKey))
	if n.Top > 0 {
		op.addList("Top Rows", []string{fmt.Sprint(n.Top)})
	}
	for _, call := range n.Calls {
		l.name(call.Result.ID, call.MapExprs(l.computed.Expand).String())
	}
}

func (l *lister) describeStream(op *operation, n *plan.Stream) {
	op.title = [...]string{
		plan.Gather:       "Streaming (type: GATHER)",
		plan.Redistribute: "Streaming(type: REDISTRIBUTE)",
		plan.Broadcast:    "Streaming(type: BROADCAST)",
	}[n.Kind]
	if n.Shipped {
		op.title = "Data Node Scan"
	}
	op.addList("Distribute Key", plan.Map(n.Keys, l.format))
	switch {
	case n.From == plan.Coordinator:
		op.addList("Node/s", []string{"coordinator"})
	case n.From != plan.AllNodes:
		op.addList("Node/s", []string{fmt.Sprintf("datanode%d", n.From+1)})
	case n.Shipped:
		op.addList("Node/s", []string{"All datanodes"})
	}
}

func (l *lister) name(id plan.ColumnID, text string) {
	if len(text) <= longestName {
		l.computed[id] = plan.Column{ID: id, Name: text}
	}
}

func (l *lister) format(e plan.Expr) string { return plan.Format(l.computed.Expand(e)) }

func (l *lister) formatSortKey(key plan.SortKey) string {
	text := l.format(key.Column)
	if key.Descending {
		text += " DESC"
	}
	switch {
	case key.NullsFirst && !key.Descending:
		text += " NULLS FIRST"
	case !key.NullsFirst && key.Descending:
		text += " NULLS LAST"
	}
	return text
}

func (l *lister) addConditions(op *operation, label string, conditions []plan.Expr) {
	if len(conditions) > 0 {
		op.addList(label, []string{plan.FormatConditions(l.computed.ExpandAll(conditions))})
	}
}

func (op *operation) addList(label string, items []string) {
	if len(items) > 0 {
		op.details = append(op.details, label+": "+strings.Join(items, ", "))
	}
}
