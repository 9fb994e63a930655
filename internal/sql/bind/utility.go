package bind

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/sql/parse"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

func set(n *ast.VariableSetStmt) (Statement, error) {
	err := refuse(nowhere,
		feature{n.IsLocal, "SET LOCAL"},
		feature{n.Kind == ast.VariableSetKind_VAR_SET_CURRENT, "SET ... FROM CURRENT"},
		feature{n.Kind == ast.VariableSetKind_VAR_SET_MULTI, "SET " + n.Name})
	if err != nil {
		return nil, err
	}
	values, err := mapOrFail(n.Args, optionText)
	return &Set{
		Name:     strings.ToLower(n.Name),
		Value:    strings.Join(values, ", "),
		Reset:    n.Kind == ast.VariableSetKind_VAR_SET_DEFAULT || n.Kind == ast.VariableSetKind_VAR_RESET,
		ResetAll: n.Kind == ast.VariableSetKind_VAR_RESET_ALL,
	}, err
}

// optionText returns the value of a setting or an option, which is a word, a string or a number.
func optionText(node *ast.Node) (string, error) {
	literal := node.GetAConst()
	if text := cmp.Or(node.GetString_(), literal.GetSval()); text != nil {
		return text.Sval, nil
	}
	if integer := cmp.Or(node.GetInteger(), literal.GetIval()); integer != nil {
		return strconv.Itoa(int(integer.Ival)), nil
	}
	if number := cmp.Or(node.GetFloat(), literal.GetFval()); number != nil {
		return number.Fval, nil
	}
	return "", sqlerr.Unsupported("an expression as the value of a setting").At(location(node))
}

func (b *binder) explain(n *ast.ExplainStmt, distribution parse.Distribution) (Statement, error) {
	explain := &Explain{Costs: true}
	for _, node := range n.Options {
		if err := explain.setOption(node.GetDefElem()); err != nil {
			return nil, err
		}
	}
	var err error
	if explain.Statement, err = b.statement(n.Query, distribution); err != nil {
		return nil, err
	}
	if create, ok := explain.Statement.(*CreateTable); ok && create.Source == nil {
		return nil, sqlerr.Unsupported("EXPLAIN of WITH NO DATA")
	}
	return explain, nil
}

// refusedExplainOptions may only be turned off.
var refusedExplainOptions = strings.Fields("analyze buffers generic_plan memory performance serialize settings summary timing wal")

func (e *Explain) setOption(option *ast.DefElem) error {
	name, text := option.Defname, "on"
	if option.Arg != nil {
		var err error
		if text, err = optionText(option.Arg); err != nil {
			return err
		}
	}
	on, err := types.Parse(types.Bool.Type(), text)
	switch {
	case name == "format":
		return refuse(option.Location, feature{text != "text", "EXPLAIN (FORMAT " + strings.ToUpper(text) + ")"})
	case name != "verbose" && name != "costs" && !slices.Contains(refusedExplainOptions, name):
		return errorAt(option.Location, sqlerr.SyntaxError, `unrecognized EXPLAIN option "%s"`, name)
	case err != nil:
		return sqlerr.New(sqlerr.SyntaxError, "%s requires a Boolean value", name)
	case name == "verbose":
		e.Verbose = on.Int != 0
	case name == "costs":
		e.Costs = on.Int != 0
	case on.Int != 0:
		return unsupported(option.Location, "EXPLAIN "+strings.ToUpper(name))
	}
	return nil
}

var vacuumOptions = strings.Fields("analyze freeze full skip_locked verbose")

func (b *binder) analyze(n *ast.VacuumStmt) (Statement, error) {
	for _, node := range n.Options {
		if option := node.GetDefElem(); !slices.Contains(vacuumOptions, option.Defname) {
			return nil, unsupported(option.Location, "the option "+strings.ToUpper(option.Defname)+" of VACUUM or ANALYZE")
		}
	}
	for _, node := range n.Rels {
		item := node.GetVacuumRelation()
		table, _, err := b.findTable(item.Relation)
		if err != nil {
			return nil, err
		}
		for _, name := range words(item.VaCols) {
			if table != nil && fieldIndex(table.Fields, name) < 0 {
				return nil, undefinedField(table, name)
			}
		}
	}
	return &Analyze{Vacuum: n.IsVacuumcmd}, nil
}

func createExtension(n *ast.CreateExtensionStmt) (Statement, error) {
	if n.Extname != "pg_trgm" && n.Extname != "fuzzystrmatch" {
		return nil, sqlerr.Unsupported(`the extension "` + n.Extname + `"`)
	}
	for _, node := range n.Options {
		option := node.GetDefElem()
		err := refuse(option.Location,
			feature{option.Defname == "new_version", "CREATE EXTENSION ... VERSION"},
			feature{option.Defname == "schema" && option.Arg.GetString_().GetSval() != "public", "an extension in a schema other than public"})
		if err != nil {
			return nil, err
		}
	}
	return &CreateExtension{}, nil
}
