package bind

import (
	"errors"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// timedLiteral gives a quoted literal the statement's time, in case it turns out to be a timestamp such as 'now'.
func (c *clause) timedLiteral(n *ast.A_Const) (plan.Expr, error) {
	if text := n.GetSval(); text != nil {
		return constantOf(types.Value{Text: text.Sval, Int: c.now.UnixMicro()}), nil
	}
	return literal(n)
}

func literal(n *ast.A_Const) (plan.Expr, error) {
	switch v := n.Val.(type) {
	case nil:
		return null(types.Unknown.Type()), nil
	case *ast.A_Const_Boolval:
		return constantOf(types.NewBool(v.Boolval.Boolval)), nil
	case *ast.A_Const_Ival:
		return constantOf(types.NewInt(types.Int, int64(v.Ival.Ival))), nil
	case *ast.A_Const_Sval:
		return constantOf(types.Value{Text: v.Sval.Sval}), nil
	case *ast.A_Const_Fval:
		value, err := number(v.Fval.Fval)
		switch {
		case errors.Is(err, types.ErrNumericOverflow):
			return &plan.Cast{Arg: constantOf(types.Value{Type: types.Text.Type(), Text: digitsOf(v.Fval.Fval)}), T: types.Numeric.Type()}, nil
		case err != nil:
			return nil, placeAt(n.Location, err)
		}
		return constantOf(value), nil
	}
	return nil, unsupported(n.Location, "a bit string")
}

// oversized returns the text of a literal such as 1e300, which PostgreSQL's numeric holds and ours does not.
// It is bound as a cast that fails when a row reaches it, unless a conversion to a type that can hold it comes first.
func oversized(e plan.Expr) (*plan.Const, bool) {
	cast, ok := e.(*plan.Cast)
	if !ok || cast.Explicit || cast.T != types.Numeric.Type() || cast.Arg.Type().ID != types.Text {
		return nil, false
	}
	text, ok := cast.Arg.(*plan.Const)
	return text, ok
}

func digitsOf(literal string) string { return strings.ReplaceAll(literal, "_", "") }

// number types a literal that the scanner could not hold in 32 bits: as the first of integer, bigint and numeric that can.
func number(text string) (types.Value, error) {
	text = digitsOf(text)
	base := 10
	if strings.ContainsAny(text, "xXoObB") {
		base = 0
	}
	switch n, err := strconv.ParseInt(text, base, 64); {
	case err != nil:
		return types.Parse(types.Numeric.Type(), text)
	case n == int64(int32(n)):
		return types.NewInt(types.Int, n), nil
	default:
		return types.NewInt(types.BigInt, n), nil
	}
}
