package parse

import (
	"iter"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// token is a range of its source's text. The kind of a punctuation mark is its character.
type token struct {
	kind       ast.Token
	keyword    ast.KeywordKind
	start, end int
}

// endOfInput is the kind of the token on either side of a statement's own.
const endOfInput = ast.Token_NUL

// source is one statement, with its semicolon if it has one.
type source struct {
	// offset is where text starts in the script.
	offset           int
	text             []byte
	tokens, comments []token
}

// split cuts a script after each semicolon that is outside parentheses.
func split(script string, scanned []*ast.ScanToken) iter.Seq[*source] {
	return func(yield func(*source) bool) {
		s, depth := &source{}, 0
		for i, next := range scanned {
			t := token{next.Token, next.KeywordKind, int(next.Start) - s.offset, int(next.End) - s.offset}
			if t.kind == ast.Token_SQL_COMMENT || t.kind == ast.Token_C_COMMENT {
				s.comments = append(s.comments, t)
			} else {
				s.tokens = append(s.tokens, t)
			}
			depth += t.nesting()
			switch {
			case t.kind == ';' && depth <= 0:
				s.text = []byte(script[s.offset:next.End])
			case i == len(scanned)-1:
				s.text = []byte(script[s.offset:])
			default:
				continue
			}
			if !yield(s) {
				return
			}
			s, depth = &source{offset: int(next.End)}, 0
		}
	}
}

// nesting is the change that t makes to the number of open parentheses.
func (t token) nesting() int {
	switch t.kind {
	case '(':
		return 1
	case ')':
		return -1
	}
	return 0
}

func (t token) isName() bool {
	return t.kind == ast.Token_IDENT || t.keyword == ast.KeywordKind_UNRESERVED_KEYWORD ||
		t.keyword == ast.KeywordKind_COL_NAME_KEYWORD
}

func (s *source) token(i int) token {
	if i < 0 || i >= len(s.tokens) {
		return token{kind: endOfInput, start: len(s.text), end: len(s.text)}
	}
	return s.tokens[i]
}

func (s *source) kind(i int) ast.Token { return s.token(i).kind }

func (s *source) spelling(i int) string {
	t := s.token(i)
	return string(s.text[t.start:t.end])
}

// word returns a token in lower case, with any quotes kept so that a quoted name equals no keyword.
func (s *source) word(i int) string {
	return strings.Map(func(r rune) rune {
		if r >= 'A' && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, s.spelling(i))
}

// name returns what an identifier stands for, at its full length.
func (s *source) name(i int) string {
	if quoted := s.spelling(i); quoted[0] == '"' {
		return strings.ReplaceAll(quoted[1:len(quoted)-1], `""`, `"`)
	}
	return s.word(i)
}

// blank hides the tokens from first up to end from the grammar.
func (s *source) blank(first, end int) {
	for i := s.tokens[first].start; i < s.tokens[end-1].end; i++ {
		s.text[i] = ' '
	}
}

func (s *source) syntaxError(i int) *sqlerr.Error {
	if s.kind(i) == endOfInput {
		return sqlerr.New(sqlerr.SyntaxError, "syntax error at end of input").At(len(s.text))
	}
	return sqlerr.New(sqlerr.SyntaxError, `syntax error at or near "%s"`, s.spelling(i)).At(s.tokens[i].start)
}
