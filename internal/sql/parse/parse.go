// Package parse turns SQL text into PostgreSQL's parse trees.
//
// The grammar is oliphant's. Its scanner runs first, and each statement's tokens are used to refuse what would
// exhaust the parser (guard.go) and to lift out the clauses that PostgreSQL lacks (dialect.go, joinkind.go). What is
// lifted is overwritten with blanks, so everything else keeps its byte offset.
//
// The Position of an error or a warning is within the whole script. A location in a tree counts from its
// statement's Offset. No tree is deeper than a small multiple of maxDepth, so passes over it may recurse.
package parse

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// Statement is one statement of a script.
type Statement struct {
	Tree *ast.Node
	// Offset is the byte of the script from which the locations in Tree and Distribution count.
	Offset int
	// Distribution is the clause of a CREATE TABLE. Its zero value is round robin.
	Distribution Distribution
	// Performance marks EXPLAIN PERFORMANCE, whose Tree is that of a plain EXPLAIN.
	Performance bool
	// Warnings are for the user, before the statement runs.
	Warnings []*sqlerr.Error
}

// Place returns err with its position, which counted from the statement's Offset, moved to count from the script's start.
func (s Statement) Place(err error) *sqlerr.Error {
	placed := *sqlerr.From(err)
	if placed.Position > 0 {
		placed.Position += s.Offset
	}
	return &placed
}

const (
	// maxScriptBytes keeps offsets within the 32 bits that tokens have for them.
	maxScriptBytes = 1 << 30
	byteOrderMark  = "\uFEFF"
)

// Script parses statements that semicolons separate, and leaves out the empty ones.
// With an error in one statement it also returns those before it. An error in the encoding or in a token gives none.
func Script(text string) (statements []Statement, err error) {
	defer sqlerr.Recover(&err)
	if len(text) > maxScriptBytes {
		return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "SQL text is longer than %d bytes", maxScriptBytes)
	}
	if err := checkEncoding(text); err != nil {
		return nil, err
	}
	if rest, found := strings.CutPrefix(text, byteOrderMark); found {
		text = strings.Repeat(" ", len(byteOrderMark)) + rest
	}
	scanned, err := oliphant.Scan(text)
	if err != nil {
		return nil, grammarError(err, text)
	}
	for source := range split(text, scanned.Tokens) {
		statement, err := source.parse()
		if err != nil {
			return statements, statement.Place(err)
		}
		if statement.Tree != nil {
			statements = append(statements, statement)
		}
	}
	return statements, nil
}

// checkEncoding refuses NUL too, which the scanner would take for the end of the text.
func checkEncoding(text string) error {
	for offset, r := range text {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(text[offset:], string(utf8.RuneError)) {
			return sqlerr.New(sqlerr.CharacterNotInRepertoire,
				`invalid byte sequence for encoding "UTF8": 0x%02x`, text[offset]).At(offset)
		}
	}
	return nil
}

// parse returns a statement with its Offset set, even with an error.
func (s *source) parse() (Statement, error) {
	statement := Statement{Offset: s.offset}
	if err := guard(s.tokens); err != nil {
		return statement, err
	}
	asOf, err := s.liftJoinKinds()
	if err != nil {
		return statement, err
	}
	if err := s.lift(&statement); err != nil {
		return statement, err
	}
	text := string(s.text)
	result, err := oliphant.Parse(text)
	if err != nil {
		return statement, s.refine(grammarError(err, text))
	}
	if len(result.Stmts) > 0 {
		statement.Tree = result.Stmts[0].Stmt
	}
	if len(asOf) > 0 {
		if err := s.markAsOf(statement.Tree, asOf); err != nil {
			return statement, err
		}
	}
	for _, warning := range slices.Concat(s.unusedHints(), s.truncatedNames()) {
		statement.Warnings = append(statement.Warnings, statement.Place(warning))
	}
	return statement, nil
}

func (s *source) unusedHints() []*sqlerr.Error {
	var warnings []*sqlerr.Error
	for _, comment := range s.comments {
		if hint, found := strings.CutPrefix(string(s.text[comment.start:comment.end]), "/*+"); found {
			hint = strings.TrimSpace(strings.TrimSuffix(hint, "*/"))
			warnings = append(warnings, sqlerr.New(sqlerr.Warning, "unused hint: %s", hint).At(comment.start))
		}
	}
	return warnings
}

// Truncate cuts a name as the scanner does.
func Truncate(name string) string {
	if len(name) <= types.MaxNameBytes {
		return name
	}
	return strings.ToValidUTF8(name[:types.MaxNameBytes], "")
}

func (s *source) truncatedNames() []*sqlerr.Error {
	var warnings []*sqlerr.Error
	for i, t := range s.tokens {
		if t.kind != ast.Token_IDENT || t.end-t.start <= types.MaxNameBytes {
			continue
		}
		if name := s.name(i); len(name) > types.MaxNameBytes {
			warnings = append(warnings,
				sqlerr.New(sqlerr.NameTooLong, `identifier "%s" will be truncated to "%s"`, name, Truncate(name)))
		}
	}
	return warnings
}
