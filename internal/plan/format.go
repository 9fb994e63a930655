package plan

import (
	"strconv"
	"strings"

	"github.com/tenondb/tenon/internal/types"
)

// Format returns e as SQL text, in the style of PostgreSQL's EXPLAIN.
func Format(e Expr) string {
	switch e := e.(type) {
	case Column:
		return e.Name
	case *Const:
		return formatValue(e.Value)
	case *Call:
		return formatCall(e)
	case *Cast:
		return "(" + Format(e.Arg) + ")::" + e.T.String()
	case *Compare:
		return formatInfix(e.Op.String(), e.Operands())
	case *And:
		return formatInfix("AND", e.Args)
	case *Or:
		return formatInfix("OR", e.Args)
	case *Not:
		if test, ok := e.Arg.(*IsNull); ok {
			return "(" + Format(test.Arg) + " IS NOT NULL)"
		}
		return "(NOT " + Format(e.Arg) + ")"
	case *IsNull:
		return "(" + Format(e.Arg) + " IS NULL)"
	case *Case:
		text := "CASE"
		for i, condition := range e.Conditions {
			text += " WHEN " + Format(condition) + " THEN " + Format(e.Results[i])
		}
		return text + " ELSE " + Format(e.Results[len(e.Conditions)]) + " END"
	case *Coalesce:
		return "COALESCE(" + FormatList(e.Args) + ")"
	case *InList:
		array := "{" + strings.Join(Map(e.Values, formatElement), ",") + "}"
		return "(" + Format(e.Arg) + " = ANY (" + quote(array) + "::" + e.Values[0].Type.ID.String() + "[]))"
	case *NodeOf:
		return "node_of(" + FormatList(e.Keys) + ")"
	}
	return "?"
}

// FormatList returns the expressions with commas between them.
func FormatList(exprs []Expr) string { return strings.Join(Map(exprs, Format), ", ") }

// FormatConditions returns the AND of one or more conditions.
func FormatConditions(conditions []Expr) string {
	if len(conditions) == 1 {
		return Format(conditions[0])
	}
	return formatInfix("AND", conditions)
}

func formatInfix(operator string, operands []Expr) string {
	return "(" + strings.Join(Map(operands, Format), " "+operator+" ") + ")"
}

func formatCall(e *Call) string {
	switch {
	case !strings.ContainsAny(e.Name, "+-*/<>=~!@#%^&|?"):
		return e.Name + "(" + FormatList(e.Args) + ")"
	case len(e.Args) == 1:
		return "(" + e.Name + " " + Format(e.Args[0]) + ")"
	}
	return formatInfix(e.Name, e.Args)
}

// formatValue leaves out the type where the bare literal would be read back with it.
func formatValue(v types.Value) string {
	switch {
	case v.Null:
		return "NULL::" + v.Type.ID.String()
	case v.Type.ID == types.Bool:
		return strconv.FormatBool(v.Int != 0)
	case v.Type.ID == types.Unknown:
		return quote(v.Text)
	}
	text := v.String()
	bare := v.Type.ID == types.Int || v.Type.ID == types.Numeric && strings.Contains(text, ".")
	if bare && text[0] != '-' {
		return text
	}
	return quote(text) + "::" + v.Type.ID.String()
}

var elementEscapes = strings.NewReplacer(`"`, `\"`, `\`, `\\`)

// formatElement returns v as it stands in an array literal.
func formatElement(v types.Value) string {
	if v.Null {
		return "NULL"
	}
	text := v.String()
	if text == "" || strings.EqualFold(text, "null") || strings.ContainsAny(text, "{},\"\\ \t\r\n") {
		return `"` + elementEscapes.Replace(text) + `"`
	}
	return text
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
