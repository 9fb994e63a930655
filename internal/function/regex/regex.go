// Package regex matches PostgreSQL's regular expressions, as in the C locale.
//
// A pattern is translated into the trees of regexp/syntax, which compiles them. The programs are then run here,
// as lazily built automata, since package regexp cannot find a shortest match, resume in the middle of a text,
// tell a word's start from its end, or give positions without allocating.
//
// A match is found in two steps. It is the leftmost one, and there the longest or the shortest, as the whole pattern
// prefers. Only if a group is asked for is it then divided among the pattern's parts, earlier ones choosing first.
//
// Back references and lookaround, which no such automaton can match, are refused. Positions are offsets in bytes.
package regex

import (
	"bytes"
	"regexp/syntax"
	"unicode/utf8"
)

// Regexp is a compiled pattern. It learns as it matches, so it is not safe for concurrent use.
type Regexp struct {
	root *node
	// anywhere accepts at the end of a match that starts at any later position.
	anywhere *automaton
	// backwards is anywhere for the reversed pattern. Few texts need it, and it is nil until one does.
	backwards *automaton
	// prefix starts every match.
	prefix []byte
	// groups holds where each group lies in the latest match. Group 0 is the whole.
	groups []span
	divider
}

type span struct{ from, to int }

// Compile reads a pattern.
func Compile(pattern string, options Options) (*Regexp, error) {
	root, groups, err := parse(pattern, options)
	if err != nil {
		return nil, err
	}
	prefix, _ := root.automaton().program.Prefix()
	re := &Regexp{root: root, prefix: []byte(prefix), groups: make([]span, groups+1), anywhere: root.automaton()}
	if re.anywhere.program.StartCond()&syntax.EmptyBeginText == 0 {
		re.anywhere = newSearch(root.language)
	}
	return re, nil
}

// Groups returns the number of capturing groups.
func (re *Regexp) Groups() int { return len(re.groups) - 1 }

// Matches reports whether the pattern occurs in text.
func (re *Regexp) Matches(text []byte) bool { return re.candidate(text, 0) >= 0 }

// candidate returns a position, from the given one on, before which no match starts; or -1 if there is no match.
func (re *Regexp) candidate(text []byte, from int) int {
	skipped := bytes.Index(text[from:], re.prefix)
	if skipped < 0 {
		return -1
	}
	if to, _ := re.anywhere.end(text, from+skipped, shortest); to < 0 {
		return -1
	}
	return from + skipped
}

// Find returns the first match that starts at or after a position, which may be beyond the text.
//
// Trying each start in turn is quickest while failures are short. Once they have cost as much as reading the rest
// of the text backwards would, it does that, so `\w+@` is linear in a long word.
func (re *Regexp) Find(text []byte, start int) (from, to int, found bool) {
	if start > len(text) {
		return 0, 0, false
	}
	wasted := 0
	for from = re.candidate(text, start); from >= 0; {
		to, reached := re.root.automaton().end(text, from, re.root.prefers)
		if to >= 0 {
			re.groups[0], re.text, re.divided = span{from, to}, text, false
			return from, to, true
		}
		wasted += reached - from
		if from = After(text, from, from); wasted > setupCost+2*(len(text)-start) {
			from = re.firstStart(text, from)
		}
	}
	return 0, 0, false
}

// After returns where to look for the match after one.
func After(text []byte, from, to int) int {
	if from < to {
		return to
	}
	_, size := utf8.DecodeRune(text[to:])
	return to + max(size, 1)
}

// Group returns where a group lies in what Find last found, or -1 twice if it took no part or does not exist.
func (re *Regexp) Group(n int) (from, to int) {
	if n >= len(re.groups) {
		return -1, -1
	}
	if n > 0 && !re.divided {
		for i := range re.groups[1:] {
			re.groups[i+1] = span{-1, -1}
		}
		re.divide(re.root, re.groups[0], re.groups)
		re.divided = true
	}
	return re.groups[n].from, re.groups[n].to
}
