package bind

import (
	"cmp"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// casts reports whether the operand can be converted to a type in a context.
func (o operand) casts(to types.ID, where function.CastContext) bool {
	return o.isUnknown() || o.id() == to || function.CanCast(o.id(), to, where)
}

// convert casts an operand as if no cast had been written. The caller has checked that it can be cast.
func convert(o operand, to types.Type) (plan.Expr, error) { return cast(o, to, false) }

// cast parses a literal of unknown type at once. Any other constant that fails to convert is left to fail
// when a row reaches it.
func cast(o operand, to types.Type, explicit bool) (plan.Expr, error) {
	e := o.expr
	if text, ok := oversized(e); ok && (to.ID.IsFloat() || to.ID == types.Numeric) {
		e = text
	}
	value, isConstant := e.(*plan.Const)
	switch {
	case isConstant && value.Value.Null:
		return null(to), nil
	case o.isUnknown():
		read := to.Plain()
		if to.ID == types.Interval {
			read = to // whose fields say what a bare number counts
		}
		parsed, err := types.ParseAt(read, value.Value.Text, cmp.Or(value.Value.Int, types.NoClock))
		if err != nil {
			return nil, sqlerr.From(err).At(location(o.node))
		}
		e = constantOf(parsed)
	}
	if e.Type() == to {
		return e, nil
	}
	e = &plan.Cast{Arg: e, T: to, Explicit: explicit}
	if isConstant {
		if folded, err := eval.Constant(e); err == nil {
			return constantOf(folded), nil
		}
	}
	return e, nil
}

// settle makes a text of a literal whose type nothing decides.
func settle(o operand) (plan.Expr, error) {
	if o.isUnknown() {
		return convert(o, types.Text.Type())
	}
	return o.expr, nil
}

// convertArguments casts each argument that is not of its parameter's type, modifiers aside.
func convertArguments(args []operand, parameters []types.Type) ([]plan.Expr, error) {
	exprs := make([]plan.Expr, len(args))
	for i, arg := range args {
		var err error
		switch to := parameters[i]; {
		case arg.id() == to.ID:
			exprs[i], err = settle(arg)
		case arg.isUnknown():
			exprs[i], err = convert(arg, to.Plain())
		default:
			exprs[i], err = convert(arg, to)
		}
		if err != nil {
			return nil, err
		}
	}
	return exprs, nil
}

// commonType returns the type of a construct that yields any one of the operands.
func commonType(construct string, operands []operand) (types.Type, error) {
	var common types.Type
	anyUnknown := false
	for _, o := range operands {
		switch {
		case o.isUnknown():
			anyUnknown = true
		case common.ID == types.Unknown:
			common = o.expr.Type()
		default:
			next, ok := function.CommonType(common, o.expr.Type())
			if !ok {
				return common, errorIn(o.node, sqlerr.DatatypeMismatch, "%s types %s and %s cannot be matched", construct, common.ID, o.id())
			}
			common = next
		}
	}
	if anyUnknown {
		// A literal must not be rounded or cut to fit the other operands.
		return cmp.Or(common.Plain(), types.Text.Type()), nil
	}
	return common, nil
}

// unify converts the operands to their common type.
func unify(construct string, operands []operand) ([]plan.Expr, types.Type, error) {
	t, err := commonType(construct, operands)
	if err != nil {
		return nil, t, err
	}
	exprs, err := mapOrFail(operands, func(o operand) (plan.Expr, error) { return convert(o, t) })
	return exprs, t, err
}

func (c *clause) typeCast(n *ast.TypeCast) (plan.Expr, error) {
	if builtinName(n.TypeName.Names) == "unknown" && n.Arg.GetAConst().GetSval() != nil {
		return c.bareExpr(n.Arg)
	}
	to, err := typeOf(n.TypeName)
	if err != nil {
		return nil, err
	}
	if constructor := n.Arg.GetAArrayExpr(); constructor != nil && to.ID.IsArray() {
		return c.castArray(constructor, to)
	}
	o, err := c.expr(n.Arg)
	if err != nil {
		return nil, err
	}
	return explicitCast(o, to, n.Location)
}

func explicitCast(o operand, to types.Type, at int32) (plan.Expr, error) {
	if !o.casts(to.ID, function.Explicit) {
		return nil, errorAt(at, sqlerr.CannotCoerce, "cannot cast type %s to %s", o.id(), to.ID)
	}
	if o.id() == to.ID {
		to.Members = o.expr.Type().Members
	}
	return cast(o, to, true)
}
