package function

import (
	"bytes"
	"strings"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

const likeEscape = '\\'

func (r registry) addLike() {
	lower := changingCase('A')
	for name, match := range map[string]Kernel{
		"~~": like(true), "~~*": like(true).after(0, lower).after(1, lower),
		"!~~": like(false), "!~~*": like(false).after(0, lower).after(1, lower),
	} {
		r.addPatternOperator(name, match)
		r.markInfallibleWith(func(pattern types.Value) bool { return !strings.HasSuffix(pattern.Text, string(likeEscape)) }, name)
	}
	r.add("like_escape", types.Text, writing(standardizeEscapes), types.Text, types.Text)
}

// addPatternOperator registers an operator whose pattern sees the blanks that pad a char(n).
func (r registry) addPatternOperator(name string, match Kernel) {
	r.add(name, types.Bool, match, types.Text, types.Text)
	r.addTyped(name, types.Bool, func(args []types.Type) Kernel { return match.after(0, output(args[0])) }, types.Char, types.Text)
}

// like is true where a text's matching a pattern is as wanted.
func like(wanted bool) Kernel {
	return shortcut(func(a *vector.Arena, args []*vector.Vector) *vector.Vector {
		constant := constantOf(a, args[1])
		if constant == nil {
			return nil
		}
		pattern, ok := splitPattern(a, constant.Text(0))
		if !ok {
			return nil
		}
		texts := a.Flat(args[0])
		result := a.New(vector.Bool, texts.Len())
		result.Nulls = texts.Nulls
		out := result.Bools()
		for i, span := range texts.Spans() {
			out[i] = pattern.matches(span.In(texts.Heap)) == wanted
		}
		return result
	}).or(perRow(func(r row) (bool, error) {
		matched, err := matchLike(r.text(0), r.text(1))
		return matched == wanted, err
	}))
}

// piecewisePattern is a pattern whose only wildcard is %: prefix%piece%piece%suffix.
type piecewisePattern struct {
	// isLiteral says that there is no %, and so only a prefix.
	isLiteral      bool
	prefix, suffix []byte
	pieces         []kernel.Span
	heap           []byte
}

func splitPattern(a *vector.Arena, pattern []byte) (piecewisePattern, bool) {
	heap, pieces := vector.Scratch[byte](a, len(pattern))[:0], vector.Scratch[kernel.Span](a, len(pattern))[:0]
	start := 0
	for i := 0; i < len(pattern); i++ {
		switch pattern[i] {
		case '_':
			return piecewisePattern{}, false
		case '%':
			pieces, start = append(pieces, kernel.NewSpan(start, len(heap)-start)), len(heap)
			continue
		case likeEscape:
			if i++; i == len(pattern) {
				return piecewisePattern{}, false
			}
		}
		heap = append(heap, pattern[i])
	}
	if len(pieces) == 0 {
		return piecewisePattern{isLiteral: true, prefix: heap}, true
	}
	return piecewisePattern{prefix: pieces[0].In(heap), suffix: heap[start:], pieces: pieces[1:], heap: heap}, true
}

func (p *piecewisePattern) matches(text []byte) bool {
	end := len(text) - len(p.suffix)
	if end < len(p.prefix) || p.isLiteral && end > len(p.prefix) ||
		len(p.prefix) > 0 && !bytes.HasPrefix(text, p.prefix) || len(p.suffix) > 0 && !bytes.HasSuffix(text, p.suffix) {
		return false
	}
	text = text[len(p.prefix):end]
	for _, piece := range p.pieces {
		at := bytes.Index(text, piece.In(p.heap))
		if at < 0 {
			return false
		}
		text = text[at+piece.Len():]
	}
	return true
}

// matchLike matches any pattern. After a mismatch only the latest % need take more text, so time is never exponential.
func matchLike(text, pattern []byte) (bool, error) {
	var retryText, retryPattern []byte
	canRetry := false
	for len(text) > 0 {
		literal := pattern
		if len(pattern) > 0 && pattern[0] == likeEscape {
			if literal = pattern[1:]; len(literal) == 0 {
				return false, sqlerr.New(sqlerr.InvalidEscapeSequence, "LIKE pattern must not end with escape character")
			}
		}
		switch {
		case len(pattern) > 0 && pattern[0] == '%':
			pattern = pattern[1:]
			retryText, retryPattern, canRetry = text, pattern, true
		case len(pattern) > 0 && pattern[0] == '_':
			text, pattern = afterFirstCharacter(text), pattern[1:]
		case len(literal) > 0 && literal[0] == text[0]:
			text, pattern = text[1:], literal[1:]
		case canRetry:
			retryText = afterFirstCharacter(retryText)
			text, pattern = retryText, retryPattern
		default:
			return false, nil
		}
	}
	return len(bytes.TrimLeft(pattern, "%")) == 0, nil
}

func afterFirstCharacter(text []byte) []byte { return text[len(firstCharacter(text)):] }

func checkEscape(escape []byte) error {
	if types.CharacterCount(escape) > 1 {
		return sqlerr.New(sqlerr.InvalidEscapeSequence, "invalid escape string").WithHint("Escape string must be empty or one character.")
	}
	return nil
}

// standardizeEscapes rewrites a pattern that has another escape character, or none, to use the backslash.
func standardizeEscapes(out []byte, r row) ([]byte, error) {
	pattern, escape := r.text(0), r.text(1)
	if err := checkEscape(escape); err != nil {
		return out, err
	}
	for escaped := false; len(pattern) > 0; {
		if !escaped && len(escape) > 0 && bytes.HasPrefix(pattern, escape) {
			out, pattern, escaped = append(out, likeEscape), pattern[len(escape):], true
			continue
		}
		if !escaped && pattern[0] == likeEscape {
			out = append(out, likeEscape)
		}
		out, pattern, escaped = append(out, pattern[0]), pattern[1:], false
	}
	return out, nil
}
