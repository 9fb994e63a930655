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

// sessionFunctions gives the function that each of these keywords calls.
var sessionFunctions = map[string]string{
	"CURRENT_SCHEMA": "current_schema", "CURRENT_CATALOG": "current_database",
	"CURRENT_USER": "current_user", "CURRENT_ROLE": "current_user", "USER": "current_user", "SESSION_USER": "session_user",
}

// valueFunction binds CURRENT_DATE and its like. The zone is UTC.
func (c *clause) valueFunction(n *ast.SQLValueFunction) (plan.Expr, error) {
	name := valueFunctionName(n)
	if called, ok := sessionFunctions[name]; ok {
		return apply(called, nil, n.Location)
	}
	id, ok := map[string]types.ID{
		"CURRENT_DATE": types.Date, "CURRENT_TIMESTAMP": types.TimestampTZ, "LOCALTIME": types.Time, "LOCALTIMESTAMP": types.Timestamp,
	}[name]
	if !ok {
		return nil, unsupported(n.Location, name)
	}
	if strings.HasSuffix(n.Op.String(), "_N") {
		return c.current(id.WithPrecision(n.Typmod))
	}
	return c.current(id.Type())
}

func valueFunctionName(n *ast.SQLValueFunction) string {
	return strings.TrimSuffix(strings.TrimPrefix(n.Op.String(), "SVFOP_"), "_N")
}

// current returns the statement's time as a constant.
func (c *clause) current(t types.Type) (plan.Expr, error) {
	value, err := types.ParseAt(t, "now", c.now.UnixMicro())
	return constantOf(value), err
}

// timeCall binds the date functions that need more than the values of their arguments. It returns nil for any other call.
func (c *clause) timeCall(name string, n *ast.FuncCall) (plan.Expr, error) {
	switch {
	case len(n.Args) == 0 && (name == "now" || name == "transaction_timestamp" || name == "statement_timestamp"):
		return c.current(types.TimestampTZ.Type())
	case len(n.Args) == 1 && name == "age":
		return c.ageToday(n)
	case len(n.Args) == 4 && name == "overlaps":
		return c.periodsOverlap(n)
	case name == "make_interval":
		return c.makeInterval(n)
	}
	return nil, nil
}

// ageToday binds age(x), which counts to the last midnight.
func (c *clause) ageToday(n *ast.FuncCall) (plan.Expr, error) {
	since, err := c.expr(n.Args[0])
	if err != nil {
		return nil, err
	}
	if since.isUnknown() || !since.casts(types.TimestampTZ, function.Implicit) {
		return apply("age", []operand{since}, n.Location)
	}
	today, err := c.current(types.Date.Type())
	if err != nil {
		return nil, err
	}
	return apply("age", []operand{{expr: today}, since}, n.Location)
}

// periodsOverlap binds (s1, e1) OVERLAPS (s2, e2) as a call on four values of one type. An end may be a length.
func (c *clause) periodsOverlap(n *ast.FuncCall) (plan.Expr, error) {
	args, err := mapOrFail(n.Args, c.expr)
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(args); i += 2 {
		start, end := &args[i], &args[i+1]
		if end.id() != types.Interval || start.id() != types.Time && !start.casts(types.TimestampTZ, function.Implicit) {
			continue
		}
		if start.isUnknown() {
			if start.expr, err = convert(*start, types.TimestampTZ.Type()); err != nil {
				return nil, err
			}
		}
		if *start, err = c.repeatable(*start); err != nil {
			return nil, err
		}
		if end.expr, err = apply("+", args[i:i+2], n.Location); err != nil {
			return nil, err
		}
	}
	// A literal beside dates keeps its time of day.
	if slices.ContainsFunc(args, func(o operand) bool { return o.id() == types.Date }) {
		for i, arg := range args {
			if arg.isUnknown() {
				if args[i].expr, err = convert(arg, types.Timestamp.Type()); err != nil {
					return nil, err
				}
			}
		}
	}
	return apply("overlaps", args, n.Location)
}

// makeInterval binds make_interval, whose arguments may be named, and are zero if left out.
func (c *clause) makeInterval(n *ast.FuncCall) (plan.Expr, error) {
	parameters := []string{"years", "months", "weeks", "days", "hours", "mins", "secs"}
	args := make([]operand, max(len(parameters), len(n.Args)))
	anyNamed := false
	for at, node := range n.Args {
		switch named := node.GetNamedArgExpr(); {
		case named != nil:
			if at = slices.Index(parameters, named.Name); at < 0 {
				return nil, errorAt(n.Location, sqlerr.UndefinedFunction, `function make_interval has no parameter "%s"`, named.Name)
			}
			if args[at].expr != nil {
				return nil, errorAt(named.Location, sqlerr.SyntaxError, `argument name "%s" used more than once`, named.Name)
			}
			node, anyNamed = named.Arg, true
		case anyNamed:
			return nil, errorIn(node, sqlerr.SyntaxError, "positional argument cannot follow named argument")
		}
		var err error
		if args[at], err = c.expr(node); err != nil {
			return nil, err
		}
	}
	for i := range args {
		if args[i].expr == nil {
			args[i].expr = constantOf(types.NewInt(types.Int, 0))
		}
	}
	return apply("make_interval", args, n.Location)
}
