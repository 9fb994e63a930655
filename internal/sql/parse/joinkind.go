package parse

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// asOfMark is the Rtindex of an ASOF JOIN. The grammar leaves that field zero.
const asOfMark = -1

// IsAsOf reports whether an inner or a left join was written with ASOF.
func IsAsOf(join *ast.JoinExpr) bool { return join.Rtindex == asOfMark }

// liftJoinKinds hides each ASOF that starts a join, and returns their tokens. Like SEMI and ANTI, which it refuses,
// the grammar would take the word for an alias and the join for a plain one.
func (s *source) liftJoinKinds() (asOf []int, err error) {
	for i, t := range s.tokens {
		if t.kind != ast.Token_IDENT || !s.startsJoin(i+1) || wantsName(s.kind(i-1)) {
			continue
		}
		name := s.word(i)
		switch next := s.kind(i + 1); {
		case name == "asof" && next != ast.Token_RIGHT && next != ast.Token_FULL:
			asOf = append(asOf, i)
			s.blank(i, i+1)
		case name == "asof":
			return nil, refuseJoinKind(name, name+" "+s.word(i+1)).At(t.start)
		case name == "semi" || name == "anti":
			return nil, refuseJoinKind(name, name).At(t.start)
		}
	}
	return asOf, nil
}

func refuseJoinKind(word, kind string) *sqlerr.Error {
	return sqlerr.Unsupported(strings.ToUpper(kind)+" JOIN").WithHint("If %s is meant as an alias, write AS before it.", word)
}

func (s *source) startsJoin(i int) bool {
	switch s.kind(i) {
	case ast.Token_INNER_P, ast.Token_LEFT, ast.Token_RIGHT, ast.Token_FULL:
		return s.kind(i+1) == ast.Token_JOIN || s.kind(i+1) == ast.Token_OUTER_P
	}
	return s.kind(i) == ast.Token_JOIN
}

// wantsName reports whether an identifier after such a token can only be a table, a column, a type or an alias.
func wantsName(kind ast.Token) bool {
	switch kind {
	case ast.Token_SELECT, ast.Token_AS, ast.Token_FROM, ast.Token_JOIN, ast.Token_ONLY, ast.Token_ON, ast.Token_AND,
		ast.Token_OR, ast.Token_NOT, ast.Token_LIKE, ast.Token_ILIKE, ast.Token_Op, ast.Token_TYPECAST, ast.Token_LESS_EQUALS,
		ast.Token_GREATER_EQUALS, ast.Token_NOT_EQUALS, ',', '.', '(', '=', '<', '>', '+', '-', '*', '/', '%', '^':
		return true
	}
	return false
}

// markAsOf marks the joins of a tree that start at the given tokens. A tree does not record where a join stands,
// so the text is parsed again with those joins made FULL: they are the ones that differ.
func (s *source) markAsOf(tree *ast.Node, starts []int) error {
	variant := &source{text: slices.Clone(s.text), tokens: s.tokens}
	for _, i := range starts {
		copy(variant.text[s.tokens[i].start:], "FULL")
		if s.kind(i+1) != ast.Token_JOIN {
			variant.blank(i+1, i+2)
		}
	}
	result, err := oliphant.Parse(string(variant.text))
	if err != nil {
		return sqlerr.New(sqlerr.SyntaxError, `syntax error at or near "ASOF"`).At(grammarError(err, string(variant.text)).Position - 1).
			WithHint("Write ASOF JOIN or ASOF LEFT JOIN.")
	}
	changed := joinsIn(result.Stmts[0].Stmt)
	for i, join := range joinsIn(tree) {
		if join.Jointype != changed[i].Jointype {
			join.Rtindex = asOfMark
		}
	}
	return nil
}

// joinsIn lists a tree's joins, in an order that depends only on its shape.
func joinsIn(tree *ast.Node) (joins []*ast.JoinExpr) {
	// Range fails only if the visitor does.
	_ = protorange.Options{Stable: true}.Range(tree.ProtoReflect(), func(path protopath.Values) error {
		if message, ok := path.Index(-1).Value.Interface().(protoreflect.Message); ok {
			if join, ok := message.Interface().(*ast.JoinExpr); ok {
				joins = append(joins, join)
			}
		}
		return nil
	}, nil)
	return joins
}
