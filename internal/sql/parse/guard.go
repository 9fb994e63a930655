package parse

import (
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/sqlerr"
)

const (
	// maxDepth bounds brackets and chained operators together, and with them the recursion of the parser and of
	// every later pass: a stack overflow cannot be recovered from.
	maxDepth = 4000
	// The parser may read a statement maxRereads times over, and spareWork tokens besides.
	maxRereads = 16
	spareWork  = 1 << 20
)

// group is the statement, or the part of it within (), [] or CASE ... END, as far as it has been read.
//
// Depth is an upper bound on that of the tree. A group is a list of items, cut at commas and at the words that the
// grammar keeps in flat lists, and each operator or keyword in an item may add a level.
//
// Work is an upper bound on the tokens that the parser reads. It tries "((SELECT ..." as a query and then again as
// an expression or a join, and tries both syntaxes of a few functions, so that nesting these doubles it each time.
type group struct {
	closer ast.Token

	// spine counts the joins and set operations, which chain across items.
	spine int
	// links counts the current item's operators, and inner is the depth of its deepest group.
	links, inner int
	// deepest is the depth of the deepest finished item.
	deepest int
	// betweens counts the BETWEENs that wait for their AND.
	betweens int

	// work is that of reading the contents once, and queryWork that of trying them as a query.
	work, queryWork int
	// opensQuery says that only parentheses come before a SELECT, and indirectly that at least one does.
	opensQuery, indirectly bool
	twoSyntaxes            bool
}

func (g *group) depth() int { return g.spine + max(g.deepest, g.links+g.inner) }

func (g *group) endItem() {
	g.deepest = max(g.deepest, g.links+g.inner)
	g.links, g.inner = 0, 0
}

// read accounts for a token that neither opens nor closes a group.
func (g *group) read(kind ast.Token) {
	switch kind {
	case ast.Token_SELECT, ast.Token_VALUES, ast.Token_TABLE, ast.Token_WITH:
		g.opensQuery = g.opensQuery || g.work == 0
	case ast.Token_IDENT, ast.Token_ICONST, ast.Token_FCONST, ast.Token_SCONST, '.':
	case ast.Token_JOIN, ast.Token_UNION, ast.Token_INTERSECT, ast.Token_EXCEPT:
		g.spine++
		g.endItem()
	case ast.Token_BETWEEN:
		g.betweens++
		g.links++
	case ast.Token_AND:
		if g.betweens > 0 {
			g.betweens--
		} else {
			g.endItem()
		}
	case ',', ast.Token_OR, ast.Token_WHEN:
		g.endItem()
	default:
		g.links++
	}
	g.work++
	g.queryWork++
}

// absorb accounts for a finished group within g.
func (g *group) absorb(child *group) {
	work := child.work + 1
	switch {
	case child.twoSyntaxes:
		work *= 2
	case child.indirectly:
		work += child.queryWork
	}
	if g.work == 0 && child.opensQuery {
		g.opensQuery, g.indirectly = true, true
		g.queryWork += child.queryWork + 1
	} else {
		g.queryWork += work
	}
	g.work += work
	g.inner = max(g.inner, child.depth()+1)
}

// guard refuses a statement that would overflow the stack or take the parser exponential time.
func guard(tokens []token) error {
	open := []group{{closer: endOfInput}}
	closeGroup := func() {
		last := len(open) - 1
		open[last-1].absorb(&open[last])
		open = open[:last]
	}
	check := func(at token) error {
		switch top := &open[len(open)-1]; {
		case len(open)+top.depth() > maxDepth:
			return sqlerr.New(sqlerr.StatementTooComplex, "statement is nested too deeply").At(at.start).
				WithDetail("Parentheses and chains of operators may be %d levels deep.", maxDepth)
		case top.work > spareWork+maxRereads*len(tokens):
			return sqlerr.New(sqlerr.StatementTooComplex, "statement is too complex to parse").At(at.start).
				WithHint("Nest fewer calls of substring, and fewer subqueries that directly follow a parenthesis.")
		}
		return nil
	}
	previous := endOfInput
	for _, t := range tokens {
		kind := t.kind
		if t.keyword != ast.KeywordKind_NO_KEYWORD && (previous == '.' || previous == ast.Token_AS) {
			kind = ast.Token_IDENT
		}
		switch top := &open[len(open)-1]; kind {
		case '(':
			twoSyntaxes := previous == ast.Token_SUBSTRING || previous == ast.Token_OVERLAY || previous == ast.Token_JSON_OBJECT
			open = append(open, group{closer: ')', twoSyntaxes: twoSyntaxes})
		case '[':
			open = append(open, group{closer: ']'})
		case ast.Token_CASE:
			open = append(open, group{closer: ast.Token_END_P})
		case top.closer:
			closeGroup()
		default:
			top.read(kind)
		}
		if err := check(t); err != nil {
			return err
		}
		previous = kind
	}
	// The parser backtracks in groups that are never closed, too. A CASE that was only a label is one of them.
	for len(open) > 1 {
		closeGroup()
		if err := check(tokens[len(tokens)-1]); err != nil {
			return err
		}
	}
	return nil
}
