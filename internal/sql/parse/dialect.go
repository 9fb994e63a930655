package parse

import (
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
)

// Distribution is DISTRIBUTE BY, or Greenplum's DISTRIBUTED.
type Distribution struct {
	// Given tells a clause that asks for round robin from no clause.
	Given  bool
	Layout plan.Layout
	// Columns is the key of a hashed table.
	Columns []Name
}

// Name is an identifier and where it stands.
type Name struct {
	Text     string
	Location int32
}

// lift moves what PostgreSQL's grammar lacks from the text into the statement.
func (s *source) lift(statement *Statement) error {
	if s.kind(0) == ast.Token_EXPLAIN && s.word(1) == "performance" {
		statement.Performance = true
		s.blank(1, 2)
	}
	body, found := s.createTableBody()
	if !found {
		return nil
	}
	if err := s.liftOrientation(body); err != nil {
		return err
	}
	return s.liftDistribution(body, &statement.Distribution)
}

// createTableBody finds the token after CREATE ... TABLE and the first word of its name, also beneath EXPLAIN.
func (s *source) createTableBody() (int, bool) {
	i := 0
	if s.kind(0) == ast.Token_EXPLAIN {
		for s.kind(i) != ast.Token_CREATE && s.kind(i) != endOfInput {
			i++
		}
	}
	if s.kind(i) != ast.Token_CREATE {
		return 0, false
	}
	for {
		i++
		switch s.kind(i) {
		case ast.Token_GLOBAL, ast.Token_LOCAL, ast.Token_TEMP, ast.Token_TEMPORARY, ast.Token_UNLOGGED:
		default:
			return i + 2, s.kind(i) == ast.Token_TABLE
		}
	}
}

// liftOrientation checks and removes the value of WITH (orientation = ...), since the grammar refuses ROW there.
func (s *source) liftOrientation(body int) error {
	inOptions := false
	for i := body; i < len(s.tokens) && s.kind(i) != ast.Token_AS; i++ {
		switch {
		case s.kind(i) == '(' || s.kind(i) == ')':
			inOptions = s.kind(i) == '(' && s.kind(i-1) == ast.Token_WITH
		case inOptions && s.word(i) == "orientation" && s.kind(i+1) == '=' && s.kind(i+2) != endOfInput:
			if value := strings.Trim(s.word(i+2), `'"`); value != "row" && value != "column" {
				return sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for option "orientation": %s`, value).
					WithDetail(`Valid values are "row" and "column".`).At(s.tokens[i+2].start)
			}
			s.blank(i+1, i+3)
		}
	}
	return nil
}

// liftDistribution takes the first clause outside parentheses. A second is left for the grammar to refuse.
func (s *source) liftDistribution(body int, into *Distribution) error {
	depth := 0
	for i := body; i < len(s.tokens); i++ {
		depth += s.tokens[i].nesting()
		if depth != 0 || s.kind(i) != ast.Token_IDENT {
			continue
		}
		var err error
		end := i + 2
		switch s.word(i) + " " + s.word(i+1) {
		case "distribute by":
			end, err = s.distributeBy(i+2, into)
		case "distributed by":
			end, err = s.hashKey(i+2, into)
		case "distributed replicated":
			into.Layout = plan.ByReplication
		case "distributed randomly":
			into.Layout = plan.ByRoundRobin
		default:
			continue
		}
		if err == nil {
			into.Given = true
			s.blank(i, end)
		}
		return err
	}
	return nil
}

// distributeBy reads the method at token i, and returns the token after it.
func (s *source) distributeBy(i int, into *Distribution) (int, error) {
	switch method := s.word(i); method {
	case "hash":
		return s.hashKey(i+1, into)
	case "replication":
		into.Layout = plan.ByReplication
	case "roundrobin":
		into.Layout = plan.ByRoundRobin
	case "modulo", "range", "list":
		return 0, sqlerr.Unsupported("DISTRIBUTE BY " + strings.ToUpper(method)).At(s.tokens[i].start)
	default:
		return 0, s.syntaxError(i).WithHint("The methods are HASH(column, ...), REPLICATION and ROUNDROBIN.")
	}
	return i + 1, nil
}

// hashKey reads a parenthesized list of columns at token i, and returns the token after it.
func (s *source) hashKey(i int, into *Distribution) (int, error) {
	into.Layout = plan.ByHash
	for separator := ast.Token('('); s.kind(i) == separator; separator = ',' {
		if !s.token(i + 1).isName() {
			return 0, s.syntaxError(i + 1)
		}
		into.Columns = append(into.Columns, Name{Truncate(s.name(i + 1)), int32(s.tokens[i+1].start)})
		i += 2
	}
	if s.kind(i) != ')' || len(into.Columns) == 0 {
		return 0, s.syntaxError(i)
	}
	return i + 1, nil
}
