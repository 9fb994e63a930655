package regex

import (
	"cmp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// class is a set of characters, as ranges in any order.
type class []runeRange

type runeRange struct{ low, high rune }

var (
	digits  = class{{'0', '9'}}
	letters = class{{'A', 'Z'}, {'a', 'z'}}
	spaces  = class{{'\t', '\r'}, {' ', ' '}}
	word    = slices.Concat(digits, letters, class{{'_', '_'}})

	namedClasses = map[string]class{
		"alnum": slices.Concat(digits, letters), "alpha": letters, "ascii": {{0, 0x7F}}, "blank": {{'\t', '\t'}, {' ', ' '}},
		"cntrl": {{0, 0x1F}, {0x7F, 0x9F}}, "digit": digits, "graph": {{'!', '~'}}, "lower": {{'a', 'z'}}, "print": {{' ', '~'}},
		"punct": {{'!', '/'}, {':', '@'}, {'[', '`'}, {'{', '~'}}, "space": spaces, "upper": {{'A', 'Z'}}, "word": word,
		"xdigit": {{'0', '9'}, {'A', 'F'}, {'a', 'f'}},
	}
	escapedClasses = map[rune]class{
		'd': digits, 's': spaces, 'w': word, 'D': digits.complement(), 'S': spaces.complement(), 'W': word.complement(),
	}
	escapedCharacters = map[rune]rune{'a': '\a', 'b': '\b', 'B': '\\', 'e': 0x1B, 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v'}
)

func (c class) has(r rune) bool {
	return slices.ContainsFunc(c, func(span runeRange) bool { return span.low <= r && r <= span.high })
}

// complement returns ranges that are in order and apart.
func (c class) complement() (others class) {
	next := rune(0)
	for _, span := range slices.SortedFunc(slices.Values(c), func(a, b runeRange) int { return cmp.Compare(a.low, b.low) }) {
		if next < span.low {
			others = append(others, runeRange{next, span.low - 1})
		}
		next = max(next, span.high+1)
	}
	if next <= unicode.MaxRune {
		others = append(others, runeRange{next, unicode.MaxRune})
	}
	return others
}

func (c class) node() *node {
	if len(c) == 1 && c[0].low == c[0].high && utf8.ValidRune(c[0].low) {
		return leaf(syntax.OpLiteral, c[0].low)
	}
	var bounds []rune
	for _, span := range c.complement().complement() {
		bounds = append(bounds, span.low, span.high)
	}
	return leaf(syntax.OpCharClass, bounds...)
}

// folded adds the other case of each letter, if case is ignored.
func (p *parser) folded(c class) class {
	if p.options&IgnoreCase == 0 {
		return c
	}
	for _, span := range c {
		for _, alphabet := range letters {
			if low, high := max(span.low, alphabet.low), min(span.high, alphabet.high); low <= high {
				c = append(c, runeRange{low ^ 0x20, high ^ 0x20})
			}
		}
	}
	return c
}

func (p *parser) allBut(c class) class {
	if p.options&newlineStops != 0 {
		c = append(c, runeRange{'\n', '\n'})
	}
	return c.complement()
}

// bracketed reads what follows an opening bracket.
func (p *parser) bracketed() (class, error) {
	var set class
	negated := p.take("^")
	for first := true; first || !p.take("]"); first = false {
		if !first && p.takeDash() {
			return nil, errRange
		}
		low, several, err := p.member()
		high := low
		if err == nil && several == nil && p.takeDash() {
			if high, several, err = p.member(); err == nil && (several != nil || high < low) {
				err = errRange
			}
		}
		if err != nil {
			return nil, err
		}
		if set = append(set, several...); several == nil {
			set = append(set, runeRange{low, high})
		}
	}
	if set = p.folded(set); negated {
		return p.allBut(set), nil
	}
	return set, nil
}

// takeDash takes a dash that makes a range.
func (p *parser) takeDash() bool { return !strings.HasPrefix(p.rest, "-]") && p.take("-") }

// member reads one character within brackets, or a class of several.
func (p *parser) member() (rune, class, error) {
	for _, mark := range []string{":", ".", "="} {
		if p.take("[" + mark) {
			return p.namedMember(mark)
		}
	}
	switch r := p.next(); r {
	case end:
		return 0, nil, errBrackets
	case '\\':
		if several := p.classEscape(); several != nil {
			return 0, several, nil
		}
		if p.refuseBackReference() != nil {
			return 0, nil, errEscape
		}
		escaped, err := p.characterEscape()
		return escaped, nil, err
	default:
		return r, nil, nil
	}
}

// namedMember reads the rest of [:class:], [.element.] or [=element=].
func (p *parser) namedMember(mark string) (rune, class, error) {
	name, rest, closed := strings.Cut(p.rest, mark+"]")
	p.rest = rest
	switch r, size := utf8.DecodeRuneInString(name); {
	case !closed:
		return 0, nil, errBrackets
	case mark == ":" && namedClasses[name] == nil:
		return 0, nil, errClass
	case mark == ":":
		return 0, namedClasses[name], nil
	case name == "":
		return 0, nil, errElement
	case size < len(name):
		return 0, nil, unsupported("a named collating element")
	case mark == "=":
		return 0, class{{r, r}}, nil
	default:
		return r, nil, nil
	}
}

// classEscape reads the d of \d or the like, or returns nil.
func (p *parser) classEscape() class {
	set := escapedClasses[p.peek()]
	if set != nil {
		p.next()
	}
	return set
}

// refuseBackReference returns an error if what follows a backslash is a group's number, and not an octal code.
func (p *parser) refuseBackReference() error {
	number := p.rest[:len(p.rest)-len(strings.TrimLeft(p.rest, "0123456789"))]
	group, err := strconv.Atoi(number)
	switch {
	case err != nil || number[0] == '0' || len(number) > 1 && group > len(p.closed):
		return nil
	case group > len(p.closed) || !p.closed[group-1]:
		return errBackReference
	}
	return unsupported("a back reference")
}

// characterEscape reads what follows a backslash and stands for one character.
func (p *parser) characterEscape() (rune, error) {
	if digits.has(p.peek()) {
		if p.peek() > '3' {
			return p.code(8, 1, 2)
		}
		return p.code(8, 1, 3)
	}
	switch r := p.next(); {
	case escapedCharacters[r] != 0:
		return escapedCharacters[r], nil
	case r == 'c' && p.rest != "":
		return p.next() & 0x1F, nil
	case r == 'u':
		return p.code(16, 4, 4)
	case r == 'U':
		return p.code(16, 8, 8)
	case r == 'x':
		return p.code(16, 1, maxCount)
	case r == end || letters.has(r):
		return 0, errEscape
	default:
		return r, nil
	}
}

// code reads the number of a character. Any beyond Unicode is one that no text holds.
func (p *parser) code(base, fewest, most int) (rune, error) {
	available := len(p.rest) - len(strings.TrimLeft(p.rest, "0123456789abcdefABCDEF"[:base+max(base-10, 0)]))
	length := min(available, most)
	code, err := strconv.ParseInt(p.rest[:length], base, 32)
	if p.rest = p.rest[length:]; err != nil || length < fewest {
		return 0, errEscape
	}
	return rune(min(code, unicode.MaxRune+1)), nil
}
