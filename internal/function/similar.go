package function

import (
	"bytes"

	"github.com/tenondb/tenon/internal/sqlerr"
)

var (
	backslash = []byte{'\\'}

	similarSymbols = map[byte]string{'%': ".*", '_': ".", '(': "(?:", '\\': `\\`, '.': `\.`, '^': `\^`, '$': `\$`}
	// separators stand for the escaped quotes that mark what substring returns. The part before them takes
	// as little as it can, and the part between them as much.
	separators = [...]string{"){1,1}?(", "){1,1}(?:"}
)

// similarToRegexp rewrites a pattern of SIMILAR TO, with an optional escape character, as a regular expression.
func similarToRegexp(out []byte, r row) ([]byte, error) {
	escape := r.textOr(1, backslash)
	if err := checkEscape(escape); err != nil {
		return out, err
	}
	out = append(out, "^(?:"...)
	var set bracketNesting
	escaped, quotes := false, 0
	for pattern := r.text(0); len(pattern) > 0; {
		c := firstCharacter(pattern)
		pattern = pattern[len(c):]
		switch {
		case !escaped && bytes.Equal(c, escape):
			escaped = true
			continue
		case escaped && c[0] == '"' && set.depth == 0:
			if quotes == len(separators) {
				return out, sqlerr.New(sqlerr.InvalidUseOfEscapeCharacter,
					"SQL regular expression may not contain more than two escape-double-quote separators")
			}
			out, quotes = append(out, separators[quotes]...), quotes+1
		case escaped, c[0] == '\\':
			out, set.hasMember = append(append(out, '\\'), c...), true
		case set.depth == 0 && similarSymbols[c[0]] != "":
			out = append(out, similarSymbols[c[0]]...)
		default:
			out = append(out, c...)
			set.pass(c[0])
		}
		escaped = false
	}
	return append(out, ")$"...), nil
}

// bracketNesting follows the brackets of a pattern, in which a closing one that comes first is a member.
type bracketNesting struct {
	depth              int
	negated, hasMember bool
}

func (b *bracketNesting) pass(c byte) {
	switch {
	case c == '[':
		*b = bracketNesting{depth: b.depth + 1, hasMember: b.depth > 0}
	case c == ']' && b.depth > 0 && b.hasMember:
		b.depth--
	case c == '^' && !b.negated:
		b.negated = true
	default:
		b.hasMember = true
	}
}
