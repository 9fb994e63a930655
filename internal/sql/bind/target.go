package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// target is an item of the select list, of ORDER BY or of GROUP BY. Each has a clause of its own,
// since whether its steps go beneath the aggregation or above it is known only later.
type target struct {
	label
	operand
	clause *clause
	// unknown is the literal that expr was made from, until sorting or grouping on the target settles its type.
	unknown plan.Expr
	// addedTo is as for a field.
	addedTo *cte
}

// maxTargets is PostgreSQL's limit.
const maxTargets = 1664

func tooManyTargets() error {
	return sqlerr.New(sqlerr.TooManyColumns, "target lists can have at most %d entries", maxTargets)
}

// exprLabel names a column that nothing else does.
var exprLabel = label{name: "?column?"}

func (q *selection) addTargets(list []*ast.Node) error {
	for _, item := range list {
		if err := q.addTarget(item.GetResTarget()); err != nil {
			return err
		}
		if len(q.targets) > maxTargets {
			return tooManyTargets()
		}
	}
	return nil
}

func (q *selection) addTarget(item *ast.ResTarget) error {
	c := q.targetClause()
	if node := c.withoutSelection(item.Val); node.GetColumnRef() != nil && isStar(node.GetColumnRef()) {
		return q.addStar(node)
	}
	if isExpansion(item.Val) {
		return q.addExpansion(item.Val)
	}
	literalType := types.Text.Type()
	if i := len(q.targets); i < len(q.wanted) {
		literalType = q.wanted[i].Type
	}
	t, err := bindTarget(c, item.Val, literalType)
	if err != nil {
		return err
	}
	if item.Name != "" {
		t.label = label{name: item.Name}
	}
	q.targets = append(q.targets, t)
	return nil
}

// targetClause starts a clause in which aggregates are allowed.
func (q *selection) targetClause() *clause { return &clause{block: q.block, scope: q.from.scope} }

func bindTarget(c *clause, node *ast.Node, literalType types.Type) (*target, error) {
	o, err := c.expr(node)
	var unknown plan.Expr
	if err == nil && o.isUnknown() {
		unknown = o.expr
	}
	if _, large := oversized(o.expr); err == nil && (o.isUnknown() || large && literalType.ID.IsFloat()) {
		o.expr, err = convert(o, literalType)
	}
	if err != nil {
		return nil, err
	}
	name, _ := c.labelOf(node)
	return &target{label: name, operand: o, clause: c, unknown: unknown}, nil
}

func (q *selection) addStar(node *ast.Node) error {
	ref := node.GetColumnRef()
	if len(ref.Fields) == 1 {
		if len(q.relations) == 0 {
			return errorAt(ref.Location, sqlerr.SyntaxError, "SELECT * with no tables specified is not valid")
		}
		q.addFields(nil, q.starred(q.from.scope.fields), node)
		return nil
	}
	owner, r, err := q.targetClause().findRelation(ref)
	if err != nil {
		return err
	}
	fields := owner.starred(r.fields)
	if owner.block == q.block {
		owner = nil
	}
	q.addFields(owner, fields, node)
	return nil
}

// addExpansion selects the fields of (record).*. As in PostgreSQL, each computes the record for itself.
func (q *selection) addExpansion(node *ast.Node) error {
	for i := 0; len(q.targets) <= maxTargets; i++ {
		c := q.targetClause()
		fields, err := c.expand(node)
		if err != nil || len(fields) == 0 {
			return err
		}
		if q.targets = append(q.targets, &target{label: fields[i].label, operand: operand{fields[i].expr, node}, clause: c}); i == len(fields)-1 {
			break
		}
	}
	return nil
}

// addFields selects the fields that a star stands for. They are in outer's scope, or the query's own if that is nil.
func (q *selection) addFields(outer *clause, fields []field, star *ast.Node) {
	at := int32(nowhere)
	if star != nil {
		at = star.GetColumnRef().Location
	}
	for _, f := range fields {
		c := q.targetClause()
		c.read(cmp.Or(outer, c), f, at)
		q.targets = append(q.targets, &target{label: f.label, operand: operand{f.expr, star}, clause: c})
	}
}

// labelOf names the column of a bound expression as PostgreSQL does. A name that is not firm yields to an enclosing cast's.
func (c *clause) labelOf(node *ast.Node) (l label, firm bool) {
	name := ""
	switch n := c.withoutSelection(node).GetNode().(type) {
	case *ast.Node_RowExpr:
		name = "row"
	case *ast.Node_ColumnRef:
		if row := c.wholeRow(c.withoutSelection(node)); row != nil {
			return label{name: words(row.Fields)[len(row.Fields)-2]}, true
		}
		_, f, _ := c.findColumn(n.ColumnRef)
		return f.label, true
	case *ast.Node_TypeCast:
		if inner, firm := c.labelOf(n.TypeCast.Arg); firm {
			return inner, true
		}
		return label{name: builtinName(n.TypeCast.TypeName.Names)}, false
	case *ast.Node_CollateClause:
		return c.labelOf(n.CollateClause.Arg)
	case *ast.Node_AIndirection:
		for _, part := range slices.Backward(n.AIndirection.Indirection) {
			if field := part.GetString_(); field != nil {
				return label{name: field.Sval}, true
			}
		}
		return c.labelOf(n.AIndirection.Arg)
	case *ast.Node_AArrayExpr:
		name = "array"
	case *ast.Node_CaseExpr:
		if inner, firm := c.labelOf(n.CaseExpr.Defresult); firm {
			return inner, true
		}
		return label{name: "case"}, false
	case *ast.Node_SubLink:
		if inner, found := c.subqueryLabels[n.SubLink]; found {
			return inner, true
		}
		switch n.SubLink.SubLinkType {
		case ast.SubLinkType_EXISTS_SUBLINK:
			name = "exists"
		case ast.SubLinkType_ARRAY_SUBLINK:
			name = "array"
		}
	case *ast.Node_AExpr:
		if n.AExpr.Kind == ast.A_Expr_Kind_AEXPR_NULLIF {
			name = "nullif"
		}
	case *ast.Node_FuncCall:
		name = builtinName(n.FuncCall.Funcname)
	case *ast.Node_GroupingFunc:
		name = "grouping"
	case *ast.Node_CoalesceExpr:
		name = "coalesce"
	case *ast.Node_MinMaxExpr:
		name = strings.ToLower(enumWords(n.MinMaxExpr.Op, "IS_"))
	case *ast.Node_SqlvalueFunction:
		name = strings.ToLower(valueFunctionName(n.SqlvalueFunction))
	}
	if name == "" {
		return exprLabel, false
	}
	return label{name: name}, true
}

// findTarget returns the item of the select list that a number or a bare name in GROUP BY or ORDER BY means, or nil.
func (q *selection) findTarget(node *ast.Node, construct string) (*target, error) {
	t, err := q.namedTarget(node, construct)
	if t == nil {
		return nil, err
	}
	t.unknown = nil
	return t, nil
}

func (q *selection) namedTarget(node *ast.Node, construct string) (*target, error) {
	if constant := node.GetAConst(); constant != nil {
		if constant.GetIval() == nil {
			return nil, errorIn(node, sqlerr.SyntaxError, "non-integer constant in %s", construct)
		}
		position := int(constant.GetIval().Ival)
		if position < 1 || position > q.visible {
			return nil, errorIn(node, sqlerr.InvalidColumnReference, "%s position %d is not in select list", construct, position)
		}
		return q.targets[position-1], nil
	}
	name, bare := bareName(node)
	matches := named(q.targets[:q.visible], name)
	if !bare || matches == nil {
		return nil, nil
	}
	if slices.ContainsFunc(matches, func(t *target) bool { return !plan.Equal(t.expr, matches[0].expr) }) {
		return nil, errorIn(node, sqlerr.AmbiguousColumn, `%s "%s" is ambiguous`, construct, name)
	}
	return matches[0], nil
}

func bareName(node *ast.Node) (string, bool) {
	path := node.GetColumnRef().GetFields()
	if len(path) != 1 || path[0].GetString_() == nil {
		return "", false
	}
	return path[0].GetString_().Sval, true
}

// targetFor binds an expression of GROUP BY or ORDER BY in c, unless there is a target that is written alike.
func (q *selection) targetFor(c *clause, node *ast.Node) (*target, error) {
	for _, t := range q.targets {
		// Each binding of a subquery has columns of its own, so only the trees can be compared.
		if len(t.clause.steps) > 0 && sameTree(t.node, node) {
			return t, nil
		}
	}
	bound, err := bindTarget(c, node, types.Text.Type())
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(q.targets, func(t *target) bool { return plan.Equal(t.expr, bound.expr) }); i >= 0 {
		return q.targets[i], nil
	}
	return bound, nil
}
