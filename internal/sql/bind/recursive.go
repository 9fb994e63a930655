package bind

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
)

// inDependencyOrder sorts the items of WITH RECURSIVE, any of which may read any other, and marks those that read themselves.
func (items ctes) inDependencyOrder() (ctes, error) {
	var ordered ctes
	started := map[*cte]bool{}
	var visit func(item *cte) error
	visit = func(item *cte) error {
		if slices.Contains(ordered, item) {
			return nil
		}
		if started[item] {
			return errorAt(item.Location, sqlerr.FeatureNotSupported, "mutual recursion between WITH items is not implemented")
		}
		started[item] = true
		for _, ref := range tablesIn(item.query(), "") {
			if read := items.find(ref.Relname); read == item {
				item.recursive = true
			} else if read != nil {
				if err := visit(read); err != nil {
					return err
				}
			}
		}
		ordered = append(ordered, item)
		return nil
	}
	for _, item := range items {
		if err := visit(item); err != nil {
			return nil, err
		}
	}
	return ordered, nil
}

// tableReference is a name in some FROM.
type tableReference struct {
	*ast.RangeVar
	// within is empty, or the construct around it in which a query may not read itself.
	within string
}

// tablesIn returns the unqualified names that a part of a query reads and does not declare, in the order of the text.
func tablesIn(tree protoreflect.ProtoMessage, within string) []tableReference {
	var found []tableReference
	// restricted holds the children that have a restriction of their own.
	restricted := map[protoreflect.ProtoMessage]string{}
	restrict := func(child protoreflect.ProtoMessage, applies bool, construct string) {
		if applies {
			restricted[child] = construct
		}
	}
	switch n := tree.(type) {
	case *ast.RangeVar:
		if n.Schemaname == "" {
			return []tableReference{{n, within}}
		}
	case *ast.SubLink:
		restrict(n.Subselect, true, "a subquery")
	case *ast.JoinExpr:
		restrict(n.Larg, joinKinds[n.Jointype].PadsLeft(), "an outer join")
		restrict(n.Rarg, joinKinds[n.Jointype].PadsRight(), "an outer join")
	case *ast.SelectStmt:
		countsRows := n.All && n.Op != ast.SetOperation_SETOP_UNION
		restrict(n.Larg, countsRows, setOperator(n))
		restrict(n.Rarg, countsRows || n.Op == ast.SetOperation_SETOP_EXCEPT, setOperator(n))
	}
	var declared *ast.WithClause
	for _, child := range children(tree) {
		if with, ok := child.(*ast.WithClause); ok {
			declared = with
		} else {
			found = append(found, tablesIn(child, cmp.Or(restricted[child], within))...)
		}
	}
	found = withTablesOf(declared, within, found)
	slices.SortFunc(found, func(a, b tableReference) int { return cmp.Compare(a.Location, b.Location) })
	return found
}

// withTablesOf returns what a WITH clause, which may be nil, and its body read between them from outside.
func withTablesOf(with *ast.WithClause, within string, body []tableReference) []tableReference {
	found := body
	hide := func(item *ast.Node) {
		found = slices.DeleteFunc(found, func(ref tableReference) bool { return ref.Relname == item.GetCommonTableExpr().Ctename })
	}
	for _, item := range slices.Backward(with.GetCtes()) {
		hide(item)
		found = append(found, tablesIn(item, within)...)
	}
	if with.GetRecursive() {
		for _, item := range with.Ctes {
			hide(item)
		}
	}
	return found
}

// checkRecursion checks that an item reads itself only where each round can be computed from the last one's rows.
func (item *cte) checkRecursion() error {
	s := item.query()
	if s.Op != ast.SetOperation_SETOP_UNION {
		return errorAt(item.Location, sqlerr.InvalidRecursion,
			`recursive query "%s" does not have the form non-recursive-term UNION [ALL] recursive-term`, item.Ctename)
	}
	const unimplemented = "%s in a recursive query is not implemented"
	switch {
	case len(s.SortClause) > 0:
		return errorIn(s.SortClause[0].GetSortBy().Node, sqlerr.FeatureNotSupported, unimplemented, "ORDER BY")
	case s.LimitOffset != nil:
		return errorIn(s.LimitOffset, sqlerr.FeatureNotSupported, unimplemented, "OFFSET")
	case s.LimitCount != nil:
		return errorIn(s.LimitCount, sqlerr.FeatureNotSupported, unimplemented, "LIMIT")
	}
	terms := slices.Concat(tablesIn(s.Larg, "its non-recursive term"), tablesIn(s.Rarg, ""))
	seen := false
	for _, ref := range withTablesOf(s.WithClause, "a subquery", terms) {
		switch {
		case ref.Relname != item.Ctename:
			continue
		case ref.within != "":
			return errorAt(ref.Location, sqlerr.InvalidRecursion,
				`recursive reference to query "%s" must not appear within %s`, item.Ctename, ref.within)
		case seen:
			return errorAt(ref.Location, sqlerr.InvalidRecursion, `recursive reference to query "%s" must not appear more than once`, item.Ctename)
		}
		seen = true
	}
	return nil
}

// bindRecursion binds an item that reads itself.
func (item *cte) bindRecursion() (result, error) {
	if err := item.checkRecursion(); err != nil {
		return result{}, err
	}
	return item.clause.declaring(item.query(), item.setting(), item.bindTerms)
}

// bindTerms binds the two sides of a recursive UNION. The first decides the columns' types.
func (item *cte) bindTerms(s *ast.SelectStmt, where setting) (result, error) {
	b := &block{binder: item.clause.binder, setting: where}
	first, err := b.setOperand(s.Larg)
	if err != nil {
		return result{}, err
	}
	own := b.outputColumns(first)
	n := &plan.Recursive{ID: item.id, Name: item.Ctename, Columns: own, Distinct: !s.All}
	if item.fields, err = item.renamed(result{n, first.targets}.fields()); err != nil {
		return result{}, err
	}
	t, err := item.traversal()
	if err != nil {
		return result{}, err
	}
	bound, err := t.declare(n, first.targets)
	if err != nil {
		return result{}, err
	}
	selected, err := t.selectingParent(s)
	if err != nil {
		return result{}, err
	}
	step, err := b.setOperand(selected)
	if err != nil {
		return result{}, err
	}
	parent := t.takeParent(step)
	if err := b.matchTerms(item, first, step, own); err != nil {
		return result{}, err
	}
	if err := cmp.Or(t.extend(first, nil), t.extend(step, parent), checkDistinct(n)); err != nil {
		return result{}, err
	}
	n.First, n.Step = b.combine(first), b.combine(step)
	// Later scans read all the rounds, and not the last.
	item.id = b.columns.NewShared()
	return bound, nil
}

// matchTerms converts the two sides of a recursive UNION to the types of its columns.
func (b *block) matchTerms(item *cte, first, step *union, columns []plan.Column) error {
	if item.stepReader != nil && len(item.stepReader.calls) > 0 {
		return sqlerr.New(sqlerr.InvalidRecursion, "aggregate functions are not allowed in a recursive query's recursive term")
	}
	if err := b.matchColumns("UNION", first, step); err != nil {
		return err
	}
	for i, column := range columns {
		switch overall := first.columnType(i); {
		case overall == column.T:
		case overall.ID == column.T.ID && overall.Members != column.T.Members:
			return sqlerr.Unsupported("a recursive UNION of records whose fields differ in type or number")
		default:
			return errorIn(first.targets[i].node, sqlerr.DatatypeMismatch,
				`recursive query "%s" column %d has type %s in non-recursive term but type %s overall`, item.Ctename, i+1, column.T, overall).
				WithHint("Cast the output of the non-recursive term to the correct type.")
		}
	}
	return nil
}

// checkDistinct refuses to drop repeated rows where equal values may differ as bytes.
func checkDistinct(n *plan.Recursive) error {
	for _, column := range n.Columns {
		if n.Distinct && column.T.HoldsPadding() {
			return sqlerr.Unsupported("a recursive UNION over a char with no length").WithHint("Cast the column to text.")
		}
		if n.Distinct && column.T.NeedsKey() {
			return sqlerr.Unsupported("a recursive UNION over an array or a record that holds a char, numeric, float, interval or bytea")
		}
	}
	return nil
}
