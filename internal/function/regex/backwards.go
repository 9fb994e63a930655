package regex

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// setupCost is about as many characters as could be read in the time that it takes to make a small automaton.
const setupCost = 4096

// firstStart returns where the first match from a position on starts, or -1.
// That is where the last match of the reversed pattern ends in the reversed text.
func (re *Regexp) firstStart(text []byte, from int) int {
	if re.backwards == nil {
		re.backwards = newSearch(reversed(re.root.language))
	}
	// Constraints see one character before from.
	mirror := make([]byte, 0, len(text)-from+utf8.UTFMax)
	for at := len(text); at > 0 && at >= from; {
		_, size := utf8.DecodeLastRune(text[:at])
		mirror, at = append(mirror, text[at-size:at]...), at-size
	}
	first := -1
	re.backwards.scan(mirror, span{0, len(text) - from}, func(end int) bool { first = len(text) - end; return true })
	return first
}

var opposites = map[syntax.Op]syntax.Op{
	syntax.OpBeginLine: syntax.OpEndLine, syntax.OpEndLine: syntax.OpBeginLine,
	syntax.OpBeginText: syntax.OpEndText, syntax.OpEndText: syntax.OpBeginText,
}

// reversed returns the language of a language's texts read backwards. No leaf is longer than a character.
func reversed(language *syntax.Regexp) *syntax.Regexp {
	mirror := *language
	mirror.Sub = nil
	for _, part := range slices.Backward(language.Sub) {
		mirror.Sub = append(mirror.Sub, reversed(part))
	}
	if opposite, found := opposites[language.Op]; found {
		mirror.Op = opposite
	} else if language.Op == syntax.OpCapture {
		mirror.Cap = wordStart + wordEnd - language.Cap
	}
	return &mirror
}
