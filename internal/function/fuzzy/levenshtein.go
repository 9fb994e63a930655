// Package fuzzy measures how alike two texts are, as PostgreSQL's fuzzystrmatch and pg_trgm do in the C locale.
//
// A join compares one text with many. So each measure is a type that is prepared for one text, and then applied to
// others without allocating. None is safe for concurrent use.
package fuzzy

import (
	"math/bits"
	"slices"
	"unicode/utf8"
)

// MaxLength is the most characters in a text whose edit distance is measured.
const MaxLength = 255

const maxBlocks = (MaxLength + 63) / 64

// Editor measures edit distances from one text.
type Editor struct {
	// symbols is the text. An ASCII character is its own symbol, and the others are numbered from there on.
	symbols []uint16
	wide    []rune
	// masks has a bit for each place where a symbol occurs. The one after the last in use stands for all other characters.
	masks [maxBlocks][utf8.RuneSelf + MaxLength + 1]uint64
}

// Prepare sets the text, which has at most MaxLength characters.
func (e *Editor) Prepare(text []byte) {
	for i, symbol := range e.symbols {
		e.masks[i/64][symbol] = 0
	}
	e.symbols, e.wide = e.symbols[:0], e.wide[:0]
	for i := 0; len(text) > 0; i++ {
		symbol, size := e.first(text)
		if symbol == utf8.RuneSelf+len(e.wide) {
			r, _ := utf8.DecodeRune(text)
			e.wide = append(e.wide, r)
		}
		e.masks[i/64][symbol] |= 1 << (i % 64)
		e.symbols, text = append(e.symbols, uint16(symbol)), text[size:]
	}
}

// first returns the symbol of a text's first character, and its bytes.
func (e *Editor) first(text []byte) (symbol, size int) {
	if text[0] < utf8.RuneSelf {
		return int(text[0]), 1
	}
	r, size := utf8.DecodeRune(text)
	if i := slices.Index(e.wide, r); i >= 0 {
		return utf8.RuneSelf + i, size
	}
	return utf8.RuneSelf + len(e.wide), size
}

// column holds where a column of the table of distances rises and falls by one, for 64 rows.
type column struct{ rises, falls uint64 }

// next is a step of Myers' algorithm. It is given, and returns, whether the row at its edge rises or falls.
func (c column) next(equal, rise, fall uint64) (_ column, riseOut, fallOut uint64) {
	vertical := equal | c.falls
	equal |= fall
	horizontal := (equal&c.rises + c.rises) ^ c.rises | equal
	up, down := c.falls|^(horizontal|c.rises), c.rises&horizontal
	rise, fall = up<<1|rise, down<<1|fall
	return column{fall | ^(vertical | rise), rise & vertical}, up >> 63, down >> 63
}

// total returns the sum of the changes in the first rows.
func (c column) total(rows int) int {
	used := ^uint64(0) >> (64 - min(rows, 64))
	return bits.OnesCount64(c.rises&used) - bits.OnesCount64(c.falls&used)
}

// Distance returns the fewest insertions, deletions and substitutions that turn the text into another.
func (e *Editor) Distance(other []byte) (distance int) {
	first := column{rises: ^uint64(0)}
	var rest [maxBlocks - 1]column
	more := rest[:max(len(e.symbols)-1, 0)/64]
	for i := range more {
		more[i] = first
	}
	for ; len(other) > 0; distance++ {
		symbol, size := int(other[0]), 1
		if symbol >= utf8.RuneSelf {
			symbol, size = e.first(other)
		}
		var rise, fall uint64
		first, rise, fall = first.next(e.masks[0][symbol], 1, 0)
		for i := range more {
			more[i], rise, fall = more[i].next(e.masks[i+1][symbol], rise, fall)
		}
		other = other[size:]
	}
	for i, c := range more {
		distance += c.total(len(e.symbols) - 64*(i+1))
	}
	return distance + first.total(len(e.symbols))
}

// Costs are the prices of the three edits.
type Costs struct{ Insert, Delete, Substitute int64 }

// Cost returns the least price of turning the text into another.
func (e *Editor) Cost(other []byte, costs Costs) int64 {
	if costs.Insert == costs.Delete && costs.Insert == costs.Substitute && costs.Insert >= 0 {
		return costs.Insert * int64(e.Distance(other))
	}
	var prices [MaxLength + 1]int64
	for i := range e.symbols {
		prices[i+1] = prices[i] + costs.Delete
	}
	for len(other) > 0 {
		symbol, size := e.first(other)
		diagonal := prices[0]
		prices[0] += costs.Insert
		for i, own := range e.symbols {
			if int(own) != symbol {
				diagonal += costs.Substitute
			}
			diagonal, prices[i+1] = prices[i+1], min(diagonal, prices[i+1]+costs.Insert, prices[i]+costs.Delete)
		}
		other = other[size:]
	}
	return prices[len(e.symbols)]
}
