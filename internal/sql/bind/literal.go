package bind

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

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

// The bits of an interval's modifier, which lists the fields of a range such as DAY TO SECOND.
const (
	monthField  = 1 << 1
	yearField   = 1 << 2
	dayField    = 1 << 3
	hourField   = 1 << 10
	minuteField = 1 << 11
	secondField = 1 << 12
)

// intervalFields returns the fields of an interval type that has some, and no precision.
func intervalFields(n *ast.TypeName) (int32, bool) {
	if len(n.Typmods) != 1 || len(n.ArrayBounds) > 0 || builtinName(n.Names) != "interval" {
		return 0, false
	}
	return n.Typmods[0].GetAConst().GetIval().GetIval(), true
}

// intervalLiteral reads a literal such as INTERVAL '3' DAY. The last field is the unit of a final bare number,
// and anything smaller is dropped.
func intervalLiteral(text string, fields int32) (types.Value, error) {
	unit, truncate := lastField(fields)
	parts := strings.Fields(text)
	if len(parts) > 0 {
		last := parts[len(parts)-1]
		if strings.Trim(strings.TrimLeft(last, "+-"), "0123456789.") == "" {
			text += " " + unit
		} else if fields == minuteField|secondField && strings.Count(last, ":") == 1 {
			return types.Value{}, sqlerr.Unsupported("INTERVAL 'mm:ss' MINUTE TO SECOND").WithHint("Write 'hh:mm:ss'.")
		}
	}
	value, err := types.Parse(types.Interval.Type(), text)
	value.Interval = truncate(value.Interval)
	return value, err
}

func lastField(fields int32) (unit string, truncate func(types.Duration) types.Duration) {
	toMultipleOf := func(step time.Duration) func(types.Duration) types.Duration {
		return func(d types.Duration) types.Duration {
			d.Micros -= d.Micros % step.Microseconds()
			return d
		}
	}
	switch {
	case fields&secondField != 0:
		return "second", toMultipleOf(time.Microsecond)
	case fields&minuteField != 0:
		return "minute", toMultipleOf(time.Minute)
	case fields&hourField != 0:
		return "hour", toMultipleOf(time.Hour)
	case fields&dayField != 0:
		return "day", func(d types.Duration) types.Duration { return types.Duration{Months: d.Months, Days: d.Days} }
	case fields&(yearField|monthField) == yearField:
		return "year", func(d types.Duration) types.Duration { return types.Duration{Months: d.Months / 12 * 12} }
	}
	return "month", func(d types.Duration) types.Duration { return types.Duration{Months: d.Months} }
}

// valueFunction binds CURRENT_DATE and its like. The zone is UTC.
func (c *clause) valueFunction(n *ast.SQLValueFunction) (plan.Expr, error) {
	switch n.Op {
	case ast.SQLValueFunctionOp_SVFOP_CURRENT_DATE:
		return constantOf(types.NewInt(types.Date, c.now.Unix()/(24*60*60))), nil
	case ast.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP:
		return constantOf(types.NewInt(types.Timestamp, c.now.UnixMicro())), nil
	case ast.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP_N:
		return nil, unsupported(n.Location, "LOCALTIMESTAMP with a precision")
	}
	return nil, unsupported(n.Location, valueFunctionName(n))
}

func valueFunctionName(n *ast.SQLValueFunction) string {
	return strings.TrimSuffix(strings.TrimPrefix(n.Op.String(), "SVFOP_"), "_N")
}
