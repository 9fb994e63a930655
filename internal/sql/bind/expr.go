package bind

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// operand is a bound expression, and the node that it came from, if any, for the place of errors.
// Only a constant can be of unknown type.
type operand struct {
	expr plan.Expr
	node *ast.Node
}

func (o operand) id() types.ID    { return o.expr.Type().ID }
func (o operand) isUnknown() bool { return o.id() == types.Unknown }

func typesOf(operands []operand) []types.Type {
	return plan.Map(operands, func(o operand) types.Type { return o.expr.Type() })
}

func (c *clause) expr(node *ast.Node) (operand, error) {
	e, err := c.bareExpr(node)
	return operand{e, node}, err
}

func (c *clause) bareExpr(node *ast.Node) (plan.Expr, error) {
	switch n := c.withoutSelection(node).Node.(type) {
	case *ast.Node_AConst:
		return c.timedLiteral(n.AConst)
	case *ast.Node_ColumnRef:
		if row := c.wholeRow(c.withoutSelection(node)); row != nil {
			return c.wholeRowValue(row)
		}
		return c.column(n.ColumnRef)
	case *ast.Node_TypeCast:
		return c.typeCast(n.TypeCast)
	case *ast.Node_AExpr:
		return c.operator(n.AExpr)
	case *ast.Node_BoolExpr:
		return c.logic(n.BoolExpr)
	case *ast.Node_NullTest:
		return c.nullTest(n.NullTest)
	case *ast.Node_BooleanTest:
		return c.booleanTest(n.BooleanTest)
	case *ast.Node_CaseExpr:
		return c.caseExpr(n.CaseExpr)
	case *ast.Node_CoalesceExpr:
		return c.coalesce(n.CoalesceExpr)
	case *ast.Node_MinMaxExpr:
		return c.extreme(n.MinMaxExpr)
	case *ast.Node_FuncCall:
		return c.call(c.countingPresence(n.FuncCall))
	case *ast.Node_SqlvalueFunction:
		return c.valueFunction(n.SqlvalueFunction)
	case *ast.Node_GroupingFunc:
		return c.groupingCall(n.GroupingFunc)
	case *ast.Node_SubLink:
		return c.subquery(n.SubLink)
	case *ast.Node_CollateClause:
		return c.collate(n.CollateClause)
	case *ast.Node_AIndirection:
		return c.indirection(n.AIndirection.Arg, n.AIndirection.Indirection)
	case *ast.Node_AArrayExpr:
		return c.array(n.AArrayExpr)
	case *ast.Node_RowExpr:
		return c.rowValue(node)
	case *ast.Node_ParamRef:
		return nil, errorIn(node, sqlerr.UndefinedParameter, "there is no parameter $%d", n.ParamRef.Number)
	case *ast.Node_SetToDefault:
		return nil, errorIn(node, sqlerr.SyntaxError, "DEFAULT is not allowed in this context")
	}
	return nil, refuseNode(node)
}

// byteCollations are the names of the one collation that there is.
var byteCollations = []string{"C", "POSIX", "default", "ucs_basic"}

func (c *clause) collate(n *ast.CollateClause) (plan.Expr, error) {
	o, err := c.expr(n.Arg)
	switch name := builtinName(n.Collname); {
	case err != nil:
		return nil, err
	case !o.isUnknown() && !o.id().Element().IsText():
		return nil, errorAt(n.Location, sqlerr.DatatypeMismatch, "collations are not supported by type %s", o.id())
	case !slices.Contains(byteCollations, name):
		return nil, unsupported(n.Location, `the collation "`+name+`"`)
	}
	return o.expr, nil
}

// argument binds an expression that a construct needs to be of one type.
func (c *clause) argument(node *ast.Node, t types.ID, construct string) (plan.Expr, error) {
	o, err := c.expr(node)
	if err != nil {
		return nil, err
	}
	if !o.casts(t, function.Assignment) {
		return nil, errorIn(node, sqlerr.DatatypeMismatch, "argument of %s must be type %s, not type %s", construct, t, o.id())
	}
	return convert(o, t.Type())
}

func (c *clause) condition(node *ast.Node, construct string) (plan.Expr, error) {
	return c.argument(node, types.Bool, construct)
}

func (c *clause) logic(n *ast.BoolExpr) (plan.Expr, error) {
	if n.Boolop == ast.BoolExprType_NOT_EXPR {
		arg, err := c.condition(n.Args[0], "NOT")
		return &plan.Not{Arg: arg}, err
	}
	construct, decisive, combine := "AND", false, allOf
	if n.Boolop == ast.BoolExprType_OR_EXPR {
		construct, decisive, combine = "OR", true, anyOf
	}
	defer c.forget(c.guards)
	args, err := mapOrFail(n.Args, func(node *ast.Node) (plan.Expr, error) {
		arg, err := c.condition(node, construct)
		c.assume(isNot(arg, decisive))
		return arg, err
	})
	return combine(args), err
}

func (c *clause) nullTest(n *ast.NullTest) (plan.Expr, error) {
	bind, whole := c.row, n.Arg.GetRowExpr() == nil || c.seesGroups()
	if whole {
		bind = c.single
	}
	members, err := bind(n.Arg)
	if err != nil {
		return nil, err
	}
	negated := n.Nulltesttype == ast.NullTestType_IS_NOT_NULL
	if whole && members[0].id() == types.Record {
		if negated {
			return apply(function.RowIsNotNull, members, n.Location)
		}
		return apply(function.RowIsNull, members, n.Location)
	}
	tests, err := mapOrFail(members, func(o operand) (plan.Expr, error) {
		e, err := settle(o)
		return negateIf(negated, &plan.IsNull{Arg: e}), err
	})
	return allOf(tests), err
}

func (c *clause) booleanTest(n *ast.BooleanTest) (plan.Expr, error) {
	construct := enumWords(n.Booltesttype, "")
	arg, err := c.condition(n.Arg, construct)
	if err != nil {
		return nil, err
	}
	negated := strings.HasPrefix(construct, "IS NOT")
	if strings.HasSuffix(construct, "UNKNOWN") {
		return negateIf(negated, &plan.IsNull{Arg: arg}), nil
	}
	test := isNot(arg, strings.HasSuffix(construct, "TRUE"))
	if !negated {
		test.Op = types.NotDistinct
	}
	return test, nil
}

func constantOf(v types.Value) plan.Expr { return &plan.Const{Value: v} }
func bigint(n int64) plan.Expr           { return constantOf(types.NewInt(types.BigInt, n)) }
func null(t types.Type) plan.Expr        { return constantOf(types.Null(t)) }

// isNot is IS NOT TRUE or IS NOT FALSE.
func isNot(e plan.Expr, value bool) *plan.Compare {
	return &plan.Compare{Op: types.Distinct, Left: e, Right: constantOf(types.NewBool(value))}
}

func negateIf(negated bool, e plan.Expr) plan.Expr {
	if negated {
		return &plan.Not{Arg: e}
	}
	return e
}

func allOf(args []plan.Expr) plan.Expr { return connect(args, &plan.And{Args: args}, true) }
func anyOf(args []plan.Expr) plan.Expr { return connect(args, &plan.Or{Args: args}, false) }

func connect(args []plan.Expr, several plan.Expr, ofNone bool) plan.Expr {
	switch len(args) {
	case 0:
		return constantOf(types.NewBool(ofNone))
	case 1:
		return args[0]
	}
	return several
}
