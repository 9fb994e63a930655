package regex

import (
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

const (
	// maxCount is PostgreSQL's limit on the bounds of a quantifier.
	maxCount = 255
	// maxSize admits a choice among 6,000 words of 32 letters. It bounds a pattern's memory, and the work for a character.
	maxSize  = 400_000
	maxDepth = 1000
	// end is the next character when there is none.
	end = -1
)

type parser struct {
	rest    string
	options Options
	// closed says of each group so far whether its parenthesis has been closed.
	closed []bool
	depth  int
}

// parse returns a pattern's tree and the number of its groups.
func parse(pattern string, options Options) (*node, int, error) {
	p := &parser{rest: pattern, options: options}
	if err := p.prefixes(); err != nil {
		return nil, 0, err
	}
	root, err := p.alternatives()
	if err == nil && p.rest != "" {
		err = errParentheses
	}
	return root, len(p.closed), err
}

func (p *parser) peek() rune {
	if p.rest == "" {
		return end
	}
	r, _ := utf8.DecodeRuneInString(p.rest)
	return r
}

func (p *parser) next() rune {
	r := p.peek()
	_, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return r
}

func (p *parser) take(prefix string) (taken bool) {
	p.rest, taken = strings.CutPrefix(p.rest, prefix)
	return taken
}

// prefixes reads the options that a pattern may start with.
func (p *parser) prefixes() error {
	if p.options&literal != 0 || p.take("***=") {
		p.options |= literal
		return nil
	}
	if p.take("***:") {
		p.options &^= posix
	}
	if len(p.rest) > 2 && letters.has(rune(p.rest[2])) && p.take("(?") {
		for !p.take(")") {
			var known bool
			if p.options, known = p.options.With(p.next()); !known {
				return errOption
			}
		}
	}
	if p.options&posix != 0 {
		return unsupported("the basic or extended syntax")
	}
	return nil
}

// skipBlanks passes what the expanded syntax ignores.
func (p *parser) skipBlanks() {
	for p.options&expanded != 0 && (spaces.has(p.peek()) || p.peek() == '#') {
		if p.next() == '#' {
			_, p.rest, _ = strings.Cut(p.rest, "\n")
		}
	}
}

func (p *parser) skipComments() {
	for p.skipBlanks(); p.take("(?#"); p.skipBlanks() {
		_, p.rest, _ = strings.Cut(p.rest, ")")
	}
}

// alternatives reads up to a closing parenthesis or the end.
func (p *parser) alternatives() (*node, error) {
	var branches, items []*node
	for size := 0; size <= maxSize; size++ {
		if p.options&literal != 0 && p.rest != "" {
			items = append(items, p.character(p.next()))
			continue
		}
		p.skipComments()
		if next := p.peek(); next != end && next != ')' && next != '|' {
			item, err := p.item()
			if err != nil {
				return nil, err
			}
			items, size = append(items, item), size+item.size
			continue
		}
		branches, items = append(branches, sequence(items)), nil
		switch {
		case p.take("|"):
		case len(branches) == 1:
			return branches[0], nil
		default:
			return combine(syntax.OpAlternate, choice, longest, branches...), nil
		}
	}
	return nil, errTooComplex
}

// item reads a constraint, or an atom and any quantifier.
func (p *parser) item() (*node, error) {
	if n := p.constraint(); n != nil {
		return n, nil
	}
	atom, err := p.atom()
	if err != nil {
		return nil, err
	}
	p.skipComments()
	least, most, prefers := 0, unbounded, longest
	switch {
	case p.take("*"):
	case p.take("+"):
		least = 1
	case p.take("?"):
		most = 1
	case p.takeBrace():
		if least, most, prefers, err = p.bounds(); err != nil {
			return nil, err
		}
	default:
		return atom, nil
	}
	if p.take("?") && prefers != 0 {
		prefers = shortest
	}
	return repeat(atom, least, most, prefers), nil
}

// takeBrace takes a brace that starts a quantifier. Any other is an ordinary character.
func (p *parser) takeBrace() bool {
	before := p.rest
	if p.take("{") {
		if p.skipBlanks(); digits.has(p.peek()) {
			return true
		}
	}
	p.rest = before
	return false
}

// bounds reads the rest of {m}, {m,} or {m,n}. The first leaves the preference to its atom.
func (p *parser) bounds() (least, most int, prefers preference, err error) {
	count := func() (n int) {
		for p.skipBlanks(); digits.has(p.peek()); p.skipBlanks() {
			n = min(10*n+int(p.next()-'0'), maxCount+1)
		}
		return n
	}
	least = count()
	if most = least; p.take(",") {
		most, prefers = unbounded, longest
		if p.skipBlanks(); digits.has(p.peek()) {
			most = count()
		}
	}
	switch {
	case p.rest == "":
		err = errBraces
	case !p.take("}") || max(least, most) > maxCount || most != unbounded && least > most:
		err = errCount
	}
	return least, most, prefers, err
}

// constraint reads something that matches no characters, or returns nil.
func (p *parser) constraint() *node {
	switch lines := p.options&newlineAnchors != 0; {
	case lines && p.take("^"):
		return leaf(syntax.OpBeginLine)
	case lines && p.take("$"):
		return leaf(syntax.OpEndLine)
	case p.take("^"), p.take(`\A`):
		return leaf(syntax.OpBeginText)
	case p.take("$"), p.take(`\Z`):
		return leaf(syntax.OpEndText)
	case p.take(`\y`):
		return leaf(syntax.OpWordBoundary)
	case p.take(`\Y`):
		return leaf(syntax.OpNoWordBoundary)
	case p.take(`\m`), p.take("[[:<:]]"):
		return wordEdge(wordStart)
	case p.take(`\M`), p.take("[[:>:]]"):
		return wordEdge(wordEnd)
	}
	return nil
}

func (p *parser) atom() (*node, error) {
	if p.takeBrace() {
		return nil, errQuantifier
	}
	switch r := p.next(); r {
	case '*', '+', '?':
		return nil, errQuantifier
	case '(':
		return p.parenthesized()
	case '.':
		return p.allBut(nil).node(), nil
	case '[':
		set, err := p.bracketed()
		return set.node(), err
	case '\\':
		if set := p.classEscape(); set != nil {
			return set.node(), nil
		}
		if err := p.refuseBackReference(); err != nil {
			return nil, err
		}
		escaped, err := p.characterEscape()
		return p.character(escaped), err
	default:
		return p.character(r), nil
	}
}

func (p *parser) character(r rune) *node { return p.folded(class{{r, r}}).node() }

func (p *parser) parenthesized() (*node, error) {
	group := 0
	switch {
	case p.take("?="), p.take("?!"), p.take("?<="), p.take("?<!"):
		return nil, unsupported("lookahead or lookbehind")
	case !p.take("?:"):
		p.closed = append(p.closed, false)
		group = len(p.closed)
	}
	if p.depth++; p.depth > maxDepth {
		return nil, errTooComplex
	}
	inner, err := p.alternatives()
	switch p.depth--; {
	case err != nil:
		return nil, err
	case !p.take(")"):
		return nil, errParentheses
	case group == 0:
		return inner, nil
	}
	p.closed[group-1] = true
	return capture(inner, group), nil
}
