package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// keySet is a grouping set: the indexes of some keys, in ascending order.
type keySet []int

func (s keySet) has(key int) bool {
	_, found := slices.BinarySearch(s, key)
	return found
}

func (s keySet) union(other keySet) keySet {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(s, other))))
}

// These are PostgreSQL's limits.
const (
	maxGroupingSets      = 4096
	maxCubeElements      = 12
	maxGroupingArguments = 31
)

// maxSetColumns bounds the plan, in which every set has a column for each key and each call.
const maxSetColumns = 1 << 17

func tooManySets(node *ast.Node) error {
	return errorIn(node, sqlerr.StatementTooComplex, "too many grouping sets present (maximum %d)", maxGroupingSets)
}

// bindSets binds GROUP BY, whose sets are each way to take one set from every item. With no items there is one empty set.
func (g *grouping) bindSets(s *ast.SelectStmt) error {
	g.sets = []keySet{nil}
	for _, item := range s.GroupClause {
		sets, err := g.setsOf(item)
		if err != nil {
			return err
		}
		if len(g.sets)*len(sets) > maxGroupingSets {
			return tooManySets(item)
		}
		g.sets = productOf(g.sets, sets)
	}
	if s.GroupDistinct {
		slices.SortFunc(g.sets, slices.Compare)
		g.sets = slices.CompactFunc(g.sets, slices.Equal)
	}
	if len(g.sets)*(len(g.keys)+len(g.results())) > maxSetColumns {
		return sqlerr.New(sqlerr.StatementTooComplex, "grouping sets have more than %d keys and aggregates in all", maxSetColumns)
	}
	return g.matchGroupings()
}

func productOf(left, right []keySet) (product []keySet) {
	for _, set := range left {
		product = append(product, plan.Map(right, set.union)...)
	}
	return product
}

// setsOf returns the sets that an item of GROUP BY or of GROUPING SETS stands for.
func (g *grouping) setsOf(item *ast.Node) (sets []keySet, err error) {
	n := item.GetGroupingSet()
	switch {
	case n == nil:
		set, err := g.setOf(item)
		return []keySet{set}, err
	case n.Kind == ast.GroupingSetKind_GROUPING_SET_CUBE && len(n.Content) > maxCubeElements:
		return nil, errorAt(n.Location, sqlerr.TooManyColumns, "CUBE is limited to %d elements", maxCubeElements)
	case n.Kind != ast.GroupingSetKind_GROUPING_SET_SETS:
		sets = []keySet{nil}
	}
	for _, element := range n.Content {
		own, err := g.setsOf(element)
		if err != nil {
			return nil, err
		}
		switch n.Kind {
		case ast.GroupingSetKind_GROUPING_SET_ROLLUP:
			sets = slices.Insert(sets, 0, sets[0].union(own[0]))
		case ast.GroupingSetKind_GROUPING_SET_CUBE:
			sets = productOf(sets, []keySet{own[0], nil})
		default:
			sets = append(sets, own...)
		}
		if len(sets) > maxGroupingSets {
			return nil, tooManySets(item)
		}
	}
	return sets, nil
}

// setOf binds a key, or a list of them in parentheses.
func (g *grouping) setOf(item *ast.Node) (keySet, error) {
	if row := item.GetRowExpr(); row.GetRowFormat() == ast.CoercionForm_COERCE_IMPLICIT_CAST {
		parts, err := mapOrFail(row.Args, g.setOf)
		return keySet(nil).union(slices.Concat(parts...)), err
	}
	key, err := g.addKey(item)
	return keySet{key}, err
}

// groupingCall is a call of GROUPING. Its result is a constant in each set.
type groupingCall struct {
	args   []operand
	result plan.Column
	// keys has the index of each argument, once GROUP BY is bound.
	keys []int
}

func (c *clause) groupingCall(n *ast.GroupingFunc) (plan.Expr, error) {
	if len(n.Args) > maxGroupingArguments {
		return nil, errorAt(n.Location, sqlerr.TooManyArguments, "GROUPING must have fewer than %d arguments", maxGroupingArguments+1)
	}
	s := c.callSite(&ast.FuncCall{Location: n.Location})
	s.inner.noAggregates = nestedAggregates
	args, err := mapOrFail(n.Args, s.inner.expr)
	if err != nil {
		return nil, err
	}
	if err := s.settle(); err != nil {
		return nil, err
	}
	for _, earlier := range s.owner.groupings {
		if slices.EqualFunc(earlier.args, args, func(a, b operand) bool { return plan.Equal(a.expr, b.expr) }) {
			return s.read(earlier.result), nil
		}
	}
	call := groupingCall{args: args, result: c.columns.New("grouping", types.Int.Type())}
	s.owner.groupings = append(s.owner.groupings, call)
	return s.read(call.result), nil
}

// matchGroupings finds the key that each argument of GROUPING is.
func (g *grouping) matchGroupings() error {
	for i := range g.groupings {
		call := &g.groupings[i]
		for _, arg := range call.args {
			key := slices.IndexFunc(g.written, func(t *target) bool { return plan.Equal(t.expr, arg.expr) || t.repeats(arg.node) })
			if key < 0 {
				return errorIn(arg.node, sqlerr.GroupingError, "arguments to GROUPING must be grouping expressions of the associated query level")
			}
			call.keys = append(call.keys, key)
		}
	}
	return nil
}

// groupingBits returns GROUPING of some keys: a bit for each, the last lowest, which is set if s lacks the key.
func (s keySet) groupingBits(keys []int) plan.Expr {
	var bits int64
	for _, key := range keys {
		if bits <<= 1; !s.has(key) {
			bits |= 1
		}
	}
	return constantOf(types.NewInt(types.Int, bits))
}

// aggregateSets returns a plan that outputs the keys as they are shown, the calls' results and those of GROUPING.
//
// Several sets share one pass over the input, which groups on all the keys if the calls can be done in two phases:
//
//	With ─┬─ Aggregate, Partial ─ input
//	      └─ Append ─ for each set: Project ─ Aggregate, Final ─ SharedScan
func (g *grouping) aggregateSets(input plan.Node) plan.Node {
	finest := g.groupBy(input, g.computed, g.calls)
	if len(g.sets) == 1 {
		if len(g.groupings) == 0 {
			return finest
		}
		p := plan.Pass(finest, finest.Output())
		for _, call := range g.groupings {
			p.Columns, p.Values = append(p.Columns, call.result), append(p.Values, g.sets[0].groupingBits(call.keys))
		}
		return p
	}
	with := &plan.With{ID: g.columns.NewShared(), Name: "grouping sets", Definition: finest.Input}
	if calls, ok := plan.WithState(finest.Calls, g.columns); ok && len(g.keys) > 0 {
		with.Definition = &plan.Aggregate{Input: finest.Input, GroupBy: finest.GroupBy, Calls: calls, Phase: plan.Partial}
		finest = &plan.Aggregate{Input: with.Definition, GroupBy: finest.GroupBy, Calls: calls, Phase: plan.Final}
	}
	with.Body = &plan.Append{
		Branches: plan.Map(g.sets, func(set keySet) plan.Branch { return g.branchFor(set, finest, with) }),
		Columns:  slices.Concat(g.shown, g.results()),
	}
	return with
}

// branchFor aggregates the shared rows on one set, as finest would on every key.
func (g *grouping) branchFor(set keySet, finest *plan.Aggregate, with *plan.With) plan.Branch {
	scan := &plan.SharedScan{ID: with.ID, Name: with.Name, Sources: plan.Reads(finest.Exprs()...).Pick(finest.Input.Output())}
	scan.Columns = plan.Map(scan.Sources, g.another)
	scanned := func(column plan.Column) plan.Column {
		if i := plan.IndexOf(scan.Sources, column); i >= 0 {
			return scan.Columns[i]
		}
		return column
	}
	n := &plan.Aggregate{Input: scan, Phase: finest.Phase}
	// own gives this branch's column for each that finest outputs, if it has one.
	own := map[plan.ColumnID]plan.Expr{}
	for _, call := range finest.Calls {
		result := call.Result
		call = call.MapExprs(func(e plan.Expr) plan.Expr {
			return rewriteColumns(e, func(c plan.Column) plan.Expr { return scanned(c) })
		})
		call.State, call.Result = plan.Map(call.State, scanned), g.another(result)
		n.Calls, own[result.ID] = append(n.Calls, call), call.Result
	}
	for _, key := range set {
		column := scanned(finest.GroupBy[key])
		n.GroupBy, own[finest.GroupBy[key].ID] = append(n.GroupBy, column), column
	}

	p := newProjection(n)
	for key, column := range g.computed {
		value := null(column.T)
		if set.has(key) {
			value = own[column.ID]
		}
		p.add(g.columns, column.Name, value)
	}
	for _, call := range g.calls {
		p.add(g.columns, call.Result.Name, own[call.Result.ID])
	}
	for _, call := range g.groupings {
		p.add(g.columns, call.result.Name, set.groupingBits(call.keys))
	}
	return plan.Branch{Input: p.Project, Sources: p.Columns}
}
