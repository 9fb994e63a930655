package regex

import (
	"cmp"
	"regexp/syntax"
)

// preference is which match a part of a pattern takes when it has a choice. One with none takes the longest.
type preference uint8

const (
	longest preference = iota + 1
	shortest
)

// shape is how a node's match is divided among its parts.
type shape uint8

const (
	// whole has no parts that matter.
	whole shape = iota
	// captured is a group around its one part.
	captured
	// pair is one part and then the other.
	pair
	// choice is any one of its parts.
	choice
	// loop is its one part, from none up to most times.
	loop
)

const unbounded = -1

// node is a part of a pattern.
type node struct {
	// language is what it matches, with no groups.
	language *syntax.Regexp
	// size estimates the instructions that this compiles to.
	size    int
	prefers preference
	// mixed says that some parts prefer otherwise, and hasGroups that some capture.
	mixed, hasGroups bool

	shape       shape
	parts       []*node
	group, most int

	compiled *automaton
}

func (n *node) automaton() *automaton {
	if n.compiled == nil {
		n.compiled = newAutomaton(n.language)
	}
	return n.compiled
}

func leaf(op syntax.Op, runes ...rune) *node {
	return &node{language: &syntax.Regexp{Op: op, Rune: runes}, size: 1}
}

// wordEdge is \m or \M. A program has no other use for captures, so their numbers stand for these.
func wordEdge(which int) *node {
	empty := leaf(syntax.OpEmptyMatch).language
	return &node{language: &syntax.Regexp{Op: syntax.OpCapture, Cap: which, Sub: []*syntax.Regexp{empty}}, size: 3}
}

const (
	wordStart = iota + 1
	wordEnd
)

// combine applies an operator to parts. The result has the given preference, or else the first among theirs.
func combine(op syntax.Op, s shape, prefers preference, parts ...*node) *node {
	n := &node{language: &syntax.Regexp{Op: op}, size: 1, prefers: prefers}
	for _, part := range parts {
		n.language.Sub, n.size = append(n.language.Sub, part.language), n.size+part.size
		n.mixed = n.mixed || !part.agreesWith(n.prefers)
		n.prefers, n.hasGroups = cmp.Or(n.prefers, part.prefers), n.hasGroups || part.hasGroups
	}
	if n.hasGroups {
		n.shape, n.parts = s, parts
	}
	return n
}

func (n *node) agreesWith(other preference) bool {
	return !n.mixed && (other == 0 || n.prefers == 0 || n.prefers == other)
}

func capture(n *node, group int) *node {
	c := combine(syntax.OpConcat, captured, 0, n)
	c.shape, c.parts, c.group, c.hasGroups = captured, []*node{n}, group, true
	return c
}

// sequence joins items. A run of them that agree and do not capture chooses its length as one.
func sequence(items []*node) *node {
	var units []*node
	start, prefers := 0, preference(0)
	for i, item := range items {
		if !item.hasGroups && item.agreesWith(prefers) {
			prefers = cmp.Or(prefers, item.prefers)
			continue
		}
		if start < i {
			units = append(units, combine(syntax.OpConcat, whole, 0, items[start:i]...))
		}
		units, start, prefers = append(units, item), i+1, 0
	}
	if start < len(items) || len(items) == 0 {
		units = append(units, combine(syntax.OpConcat, whole, 0, items[start:]...))
	}
	rest := units[len(units)-1]
	for i := len(units) - 2; i >= 0; i-- {
		rest = combine(syntax.OpConcat, pair, 0, units[i], rest)
	}
	return rest
}

// repeat quantifies a node. Its groups are those of the last repetition.
func repeat(n *node, least, most int, prefers preference) *node {
	if most == 0 {
		return leaf(syntax.OpEmptyMatch)
	}
	repeated := combine(syntax.OpRepeat, loop, prefers, n)
	repeated.language.Min, repeated.language.Max, repeated.most = least, most, most
	repeated.size *= max(least, most, 1)
	if n.hasGroups && least > 0 {
		earlier := *repeated.language
		earlier.Min, earlier.Max = least-1, max(most-1, unbounded)
		repeated.shape, repeated.parts = pair, []*node{{language: &earlier, prefers: repeated.prefers}, n}
	}
	return repeated
}
