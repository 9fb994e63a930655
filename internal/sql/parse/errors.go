package parse

import (
	"errors"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/parser"

	"github.com/tenondb/tenon/internal/sqlerr"
)

// grammarError gives an error of the scanner or the parser its SQLSTATE, and its position in bytes.
func grammarError(err error, text string) *sqlerr.Error {
	cause, ok := errors.AsType[*parser.Error](err)
	if !ok {
		return sqlerr.From(err)
	}
	code := sqlerr.SyntaxError
	switch {
	case strings.HasSuffix(cause.Message, "not yet implemented"):
		code = sqlerr.FeatureNotSupported
	case strings.HasPrefix(cause.Message, "invalid byte sequence"):
		code = sqlerr.CharacterNotInRepertoire
	case strings.HasPrefix(cause.Message, "precision for type"):
		code = sqlerr.InvalidParameterValue
	case strings.HasPrefix(cause.Message, "frame "):
		code = sqlerr.WindowingError
	}
	return sqlerr.New(code, "%s", cause.Message).At(byteOffset(text, cause.Cursorpos-1))
}

// byteOffset returns where a character starts, or -1 for a negative one.
func byteOffset(text string, character int) int {
	if character < 0 {
		return -1
	}
	for offset := range text {
		if character == 0 {
			return offset
		}
		character--
	}
	return len(text)
}

// refine finds the true place of an error in a subquery. The parser gives up on such a subquery, tries it as an
// expression, and blames its first word; parsed on its own, it fails further on.
func (s *source) refine(err *sqlerr.Error) *sqlerr.Error {
	for range maxRereads {
		start, end, found := s.parenthesesAround(err.Position - 1)
		if !found {
			break
		}
		text := string(s.text[start:end])
		_, cause := oliphant.Parse(text)
		if cause == nil {
			break
		}
		inner := Statement{Offset: start}.Place(grammarError(cause, text))
		if inner.Position <= err.Position {
			break
		}
		err = inner
	}
	return err
}

// parenthesesAround returns the range of the innermost parentheses that open before an offset and have not closed.
func (s *source) parenthesesAround(offset int) (start, end int, found bool) {
	first, _ := slices.BinarySearchFunc(s.tokens, offset, func(t token, offset int) int { return t.start - offset })
	for depth := 0; depth < 1; depth += s.tokens[first].nesting() {
		if first--; first < 0 {
			return 0, 0, false
		}
	}
	depth := 0
	for _, t := range s.tokens[first:] {
		if depth += t.nesting(); depth == 0 {
			return s.tokens[first].start, t.end, true
		}
	}
	return s.tokens[first].start, len(s.text), true
}
