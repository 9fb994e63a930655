package bind

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// traversal is the SEARCH and CYCLE clauses of a recursive item, which add columns after its own. A row computes
// them from its own columns and from those that were added to its parent, the row of the last round that it came from:
//
//	                      first term       step
//	SEARCH DEPTH FIRST    ARRAY[ROW(by)]   parent || ROW(by)
//	SEARCH BREADTH FIRST  ROW(0, by)       ROW(parent's depth + 1, by)
//	CYCLE's mark          default          value if ROW(by) = ANY (parent's path), or else default
//	CYCLE's path          ARRAY[ROW(by)]   parent || ROW(by)
//
// A marked row has no children.
type traversal struct {
	item *cte
	// names are those of the added columns.
	names []string
	// searchBy and cycleBy are indexes of the item's own columns.
	searchBy, cycleBy []int
	marked, unmarked  plan.Expr
}

func (item *cte) traverses() bool { return item.SearchClause != nil || item.CycleClause != nil }

func (item *cte) traversalLocation() int32 {
	return cmp.Or(item.SearchClause.GetLocation(), item.CycleClause.GetLocation())
}

// checkTraversals rejects SEARCH and CYCLE on an item that does not read itself.
func (items ctes) checkTraversals() error {
	for _, item := range items {
		if item.traverses() && !item.recursive {
			return errorAt(item.Location, sqlerr.SyntaxError, "WITH query is not recursive")
		}
	}
	return nil
}

// traversal checks the item's SEARCH and CYCLE, if it has any, against its own fields.
func (item *cte) traversal() (t *traversal, err error) {
	t = &traversal{item: item}
	if search := item.SearchClause; search != nil {
		if t.searchBy, err = t.findColumns("search", search.SearchColList); err != nil {
			return nil, err
		}
		t.names = append(t.names, search.SearchSeqColumn)
	}
	if cycle := item.CycleClause; cycle != nil {
		if err := t.bindMarks(cycle); err != nil {
			return nil, err
		}
		if t.cycleBy, err = t.findColumns("cycle", cycle.CycleColList); err != nil {
			return nil, err
		}
		t.names = append(t.names, cycle.CycleMarkColumn, cycle.CyclePathColumn)
	}
	return t, t.checkNames()
}

func (t *traversal) bindMarks(cycle *ast.CTECycleClause) error {
	operands, err := mapOrFail([]*ast.Node{cycle.CycleMarkValue, cycle.CycleMarkDefault}, t.item.clause.expr)
	if err != nil {
		return err
	}
	marks, _, err := unify("CYCLE", operands)
	if err == nil {
		t.marked, t.unmarked = marks[0], marks[1]
	}
	return err
}

func (t *traversal) ownColumn(name string) int {
	return slices.IndexFunc(t.item.fields, func(f field) bool { return f.name == name })
}

func (t *traversal) findColumns(clause string, list []*ast.Node) (found []int, err error) {
	for _, name := range words(list) {
		i := t.ownColumn(name)
		switch at := t.item.traversalLocation(); {
		case i < 0:
			return nil, errorAt(at, sqlerr.SyntaxError, `%s column "%s" not in WITH query column list`, clause, name)
		case slices.Contains(found, i):
			return nil, errorAt(at, sqlerr.DuplicateColumn, `%s column "%s" specified more than once`, clause, name)
		}
		found = append(found, i)
	}
	return found, nil
}

func (t *traversal) checkNames() error {
	roles, at := []string{"search sequence", "cycle mark", "cycle path"}, t.item.traversalLocation()
	if t.searchBy == nil {
		roles = roles[1:]
	}
	for i, name := range t.names {
		if t.ownColumn(name) >= 0 {
			return errorAt(at, sqlerr.SyntaxError, `%s column name "%s" already used in WITH query column list`, roles[i], name)
		}
		if first := slices.Index(t.names, name); first < i {
			return errorAt(at, sqlerr.SyntaxError, "%s column name and %s column name are the same", roles[first], roles[i])
		}
	}
	return nil
}

// declare appends the added columns to n and to the item's fields, where the step can read them.
func (t *traversal) declare(n *plan.Recursive, own []*target) (result, error) {
	added, err := t.values(result{n, own}.operands(), nil)
	if err != nil {
		return result{}, err
	}
	for i, value := range added {
		n.Columns = append(n.Columns, t.item.clause.columns.New(t.item.Ctename+"."+t.names[i], value.Type()))
	}
	bound := result{n, slices.Concat(own, t.targets())}
	t.item.fields, err = t.item.renamed(bound.fields())
	return bound, err
}

// selectingParent returns the step of a recursive UNION, with the parent's added columns at the end of its select list.
func (t *traversal) selectingParent(s *ast.SelectStmt) (*ast.SelectStmt, error) {
	if len(t.names) == 0 {
		return s.Rarg, nil
	}
	const misshapen = "with a SEARCH or CYCLE clause, "
	switch {
	case isSetOperation(s.Larg) && !hasOwnClauses(s.Larg):
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, misshapen+"the left side of the UNION must be a SELECT")
	case isSetOperation(s.Rarg) && !hasOwnClauses(s.Rarg):
		return nil, sqlerr.New(sqlerr.SyntaxError, misshapen+"the right side of the UNION must be a SELECT")
	}
	refs := tablesIn(s.Rarg, "")
	i := slices.IndexFunc(refs, func(ref tableReference) bool {
		return ref.Relname == t.item.Ctename && isJoinedIn(s.Rarg.FromClause, ref.RangeVar)
	})
	if i < 0 {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported,
			misshapen+`the recursive reference to WITH query "%s" must be at the top level of its right-hand SELECT`, t.item.Ctename)
	}
	parent, step := refs[i], proto.CloneOf(s.Rarg)
	names := plan.Map(t.item.fields, func(f field) string { return f.name })
	copy(names, words(parent.Alias.GetColnames()))
	for _, name := range names[len(names)-len(t.names):] {
		path := plan.Map([]string{cmp.Or(parent.Alias.GetAliasname(), parent.Relname), name}, func(word string) *ast.Node {
			return &ast.Node{Node: &ast.Node_String_{String_: &ast.String{Sval: word}}}
		})
		column := &ast.Node{Node: &ast.Node_ColumnRef{ColumnRef: &ast.ColumnRef{Fields: path, Location: parent.Location}}}
		step.TargetList = append(step.TargetList, &ast.Node{Node: &ast.Node_ResTarget{ResTarget: &ast.ResTarget{Val: column}}})
	}
	// A row that stands for several has no one parent.
	merges := len(step.DistinctClause)+len(step.GroupClause) > 0
	return step, refuse(t.item.traversalLocation(), feature{merges, "SEARCH or CYCLE with DISTINCT or GROUP BY in the recursive term"})
}

// isJoinedIn reports whether a table is among some items of FROM, or in their joins where no alias hides it.
func isJoinedIn(items []*ast.Node, table *ast.RangeVar) bool {
	return slices.ContainsFunc(items, func(item *ast.Node) bool {
		join := item.GetJoinExpr()
		return item.GetRangeVar() == table || join != nil && join.Alias == nil && isJoinedIn([]*ast.Node{join.Larg, join.Rarg}, table)
	})
}

// takeParent removes from the bound step what selectingParent added.
func (t *traversal) takeParent(step *union) []operand {
	own := len(step.targets) - len(t.names)
	values := step.arms[0].values
	step.targets, step.arms[0].values = step.targets[:own:own], values[:own:own]
	return values[own:]
}

// targets describes the added columns.
func (t *traversal) targets() []*target {
	return plan.Map(t.names, func(name string) *target { return &target{label: label{name: name}, addedTo: t.item} })
}

// extend gives a term, whose own columns have their final types, the added ones. The first term has no parent.
func (t *traversal) extend(term *union, parent []operand) error {
	a := &term.arms[0]
	added, err := t.values(a.values, parent)
	if err != nil {
		return err
	}
	a.values = slices.Concat(a.values, plan.Map(added, func(e plan.Expr) operand { return operand{expr: e} }))
	term.targets = slices.Concat(term.targets, t.targets())
	if t.cycleBy == nil || parent == nil {
		return nil
	}
	goesOn, err := compare(types.NotEqual, parent[len(parent)-2], operand{expr: t.marked}, nowhere)
	a.input = filter(a.input, []conjunct{{expr: goesOn}})
	return err
}

// values computes the added columns.
func (t *traversal) values(own, parent []operand) (added []plan.Expr, err error) {
	if t.searchBy != nil {
		sequence, err := t.sequence(own, parent)
		if err != nil {
			return nil, err
		}
		added = append(added, sequence)
	}
	if t.cycleBy == nil {
		return added, nil
	}
	row, err := rowOf(nil, own, t.cycleBy)
	if err != nil {
		return nil, err
	}
	if parent == nil {
		return append(added, t.unmarked, pathTo(row, nil)), nil
	}
	path := parent[len(parent)-1:]
	seen := &plan.Call{Name: function.Quantified("=", false), Args: []plan.Expr{row, path[0].expr}, T: types.Bool.Type()}
	mark := &plan.Case{Conditions: []plan.Expr{seen}, Results: []plan.Expr{t.marked, t.unmarked}, T: t.marked.Type()}
	return append(added, mark, pathTo(row, path)), function.CheckComparable(row.Type())
}

// sequence computes the column of SEARCH.
func (t *traversal) sequence(own, parent []operand) (_ plan.Expr, err error) {
	if !t.item.SearchClause.SearchBreadthFirst {
		row, err := rowOf(nil, own, t.searchBy)
		if err != nil {
			return nil, err
		}
		return pathTo(row, parent), nil
	}
	depth := constantOf(types.NewInt(types.BigInt, 0))
	if parent != nil {
		one := constantOf(types.NewInt(types.BigInt, 1))
		if depth, err = apply("+", []operand{{expr: fieldOf(parent[0].expr, 0, depth.Type())}, {expr: one}}, nowhere); err != nil {
			return nil, err
		}
	}
	return rowOf([]plan.Expr{depth}, own, t.searchBy)
}

// rowOf returns the record of some leading members and then the chosen values.
func rowOf(members []plan.Expr, values []operand, chosen []int) (plan.Expr, error) {
	for _, i := range chosen {
		members = append(members, values[i].expr)
	}
	return recordOf(members, function.AnonymousRecord(plan.Map(members, plan.Expr.Type)))
}

// pathTo appends a row to the first of the parent's columns, or starts a path if there is no parent.
func pathTo(row plan.Expr, parent []operand) plan.Expr {
	if parent == nil {
		return arrayOf([]plan.Expr{row}, row.Type())
	}
	return &plan.Call{Name: "array_append", Args: []plan.Expr{parent[0].expr, row}, T: row.Type().Array()}
}

// starred returns those of the block's fields that a star stands for. As in PostgreSQL, the columns of SEARCH
// and CYCLE are among them only in the very SELECT that has the WITH.
func (b *block) starred(fields []field) []field {
	return slices.DeleteFunc(slices.Clone(fields), func(f field) bool {
		return f.addedTo != nil && !slices.ContainsFunc(b.tree.GetWithClause().GetCtes(), func(item *ast.Node) bool {
			return item.GetCommonTableExpr() == f.addedTo.CommonTableExpr
		})
	})
}
