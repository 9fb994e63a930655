package bind

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sql/parse"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

var joinKinds = map[ast.JoinType]plan.JoinKind{
	ast.JoinType_JOIN_INNER: plan.Inner,
	ast.JoinType_JOIN_LEFT:  plan.Left,
	ast.JoinType_JOIN_RIGHT: plan.Right,
	ast.JoinType_JOIN_FULL:  plan.Full,
}

func (b *block) join(n *ast.JoinExpr, lateral scope) (source, error) {
	if err := b.deepen(); err != nil {
		return source{}, err
	}
	left, err := b.fromItem(n.Larg, lateral)
	if err != nil {
		return source{}, err
	}
	kind := joinKinds[n.Jointype]
	if kind.PadsLeft() {
		b.markRows(&left)
	}
	if len(lateral.relations)+len(lateral.fields) == 0 {
		lateral = left.scope
	} else {
		lateral = scope{slices.Concat(lateral.relations, left.scope.relations), slices.Concat(lateral.fields, left.scope.fields)}
	}
	right, err := b.fromItem(n.Rarg, lateral)
	if err != nil {
		return source{}, err
	}
	if kind.PadsRight() {
		b.markRows(&right)
	}
	join := right.joinTo(left.node, kind)
	if join.Dependent && join.Kind.PreservesRight() {
		return source{}, invalidLateral(right.firstUseOf(left.node))
	}
	if parse.IsAsOf(n) {
		join.Kind = plan.Nearest
	}
	joined := source{node: join, lateral: slices.Concat(left.lateral, right.lateral)}
	if joined.scope, err = left.scope.beside(right.scope); err != nil {
		return source{}, err
	}
	if n.Quals != nil {
		joined.node, err = b.on(join, n.Quals, joined.scope)
	} else {
		joined.scope, err = b.using(join, n, left.scope.fields, right.scope.fields, joined.scope.relations)
	}
	if err == nil && join.Kind == plan.Nearest {
		joined.node, err = b.asOf(join, n)
	}
	if err != nil || n.Alias == nil {
		return joined, err
	}
	r := &relation{fields: joined.scope.fields}
	if len(n.Alias.Colnames) > len(r.fields) {
		return source{}, sqlerr.New(sqlerr.InvalidColumnReference, `join expression "%s" has %d columns available but %d columns specified`,
			n.Alias.Aliasname, len(r.fields), len(n.Alias.Colnames))
	}
	err = b.enter(r, n.Alias)
	joined.scope = r.scope()
	return joined, err
}

// invalidLateral is the error for a reference from the right of a RIGHT or FULL join to its left.
func invalidLateral(u *use) error {
	table, _, _ := strings.Cut(u.origin, ".")
	return errorAt(u.at, sqlerr.InvalidColumnReference, `invalid reference to FROM-clause entry for table "%s"`, table).
		WithDetail("The combining JOIN type must be INNER or LEFT for a LATERAL reference.")
}

// using completes a join that has USING, is NATURAL or is a CROSS JOIN, and returns its scope.
func (b *block) using(join *plan.Join, n *ast.JoinExpr, left, right []field, relations []*relation) (scope, error) {
	names := words(n.UsingClause)
	if n.IsNatural {
		names = commonNames(left, right)
	}
	var merged []field
	leftRest, rightRest := slices.Clone(left), slices.Clone(right)
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return scope{}, sqlerr.New(sqlerr.DuplicateColumn, `column name "%s" appears more than once in USING clause`, name)
		}
		l, err := usingField(left, name, "left")
		if err != nil {
			return scope{}, err
		}
		r, err := usingField(right, name, "right")
		if err != nil {
			return scope{}, err
		}
		f, err := mergeFields(join, l, r)
		if err != nil {
			return scope{}, err
		}
		merged = append(merged, f)
		leftRest = slices.DeleteFunc(leftRest, func(f field) bool { return f == l })
		rightRest = slices.DeleteFunc(rightRest, func(f field) bool { return f == r })
	}
	joined := scope{relations, slices.Concat(merged, leftRest, rightRest)}
	if n.JoinUsingAlias == nil {
		return joined, nil
	}
	r := &relation{fields: merged}
	if err := b.enter(r, n.JoinUsingAlias); err != nil {
		return scope{}, err
	}
	return joined.beside(scope{relations: []*relation{r}})
}

// commonNames returns, in the left side's order, the names that mean a field on each side.
func commonNames(left, right []field) []string {
	var names []string
	for _, l := range left {
		if named(right, l.name) != nil {
			names = append(names, l.name)
		} else if i := slices.IndexFunc(right, func(r field) bool { return l.resembles(r.name) }); i >= 0 {
			names = append(names, right[i].name)
		}
	}
	return names
}

func usingField(fields []field, name, side string) (field, error) {
	matches := named(fields, name)
	switch len(matches) {
	case 0:
		return field{}, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" specified in USING clause does not exist in %s table`, name, side)
	case 1:
		return matches[0], nil
	}
	return field{}, sqlerr.New(sqlerr.AmbiguousColumn, `common column name "%s" appears more than once in %s table`, name, side)
}

// mergeFields equates two fields in the join, and returns the one that stands for both.
func mergeFields(join *plan.Join, left, right field) (field, error) {
	sides := []operand{{expr: left.expr}, {expr: right.expr}}
	exprs, t, err := unify("JOIN/USING", sides)
	if err != nil {
		return field{}, err
	}
	equal, err := compare(types.Equal, sides[0], sides[1], nowhere)
	if err != nil {
		return field{}, err
	}
	join.On = append(join.On, equal)
	switch {
	case join.Kind == plan.Full:
		return field{label: left.label, expr: &plan.Coalesce{Args: exprs, T: t}, origin: left.origin}, nil
	case join.Kind == plan.Right, join.Kind == plan.Inner && left.expr.Type() != t && right.expr.Type() == t:
		return field{label: left.label, expr: exprs[1], origin: right.origin}, nil
	}
	return field{label: left.label, expr: exprs[0], origin: left.origin}, nil
}
