package sort

import (
	"encoding/binary"
	"math"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/vector"
)

// level is part of a normalized key: either a word for every row, or a text, which yields a word for each
// textStep bytes as they are needed.
type level struct {
	words []int64
	text  *vector.Vector
	key   key // of the text
}

// A text's word is textStep bytes, padded with zeros, above a byte that counts them from 1 or says that more follow.
// That leaves the least and the greatest word free for NULL.
const (
	textStep  = 7
	continues = textStep + 2
)

// depth is how much of the key some rows are known to share: the levels before one, and that one's first bytes.
type depth struct{ level, offset int }

// load sets each key to the word of its position.
func (l *level) load(p kernel.Pairs, offset int) {
	if l.text == nil {
		kernel.Gather(p.Keys, l.words, p.Positions)
		return
	}
	// Spans are fetched first so that their cache misses overlap.
	spans, heap, flip := kernel.Cast[kernel.Span](p.Keys), l.text.Heap, l.key.flip()^1<<63
	kernel.Gather(spans, l.text.Spans(), p.Positions)
	for i, span := range spans {
		start, rest := span.Offset()+offset, max(span.Len()-offset, 0)
		var word uint64
		if start+8 <= len(heap) {
			word = binary.BigEndian.Uint64(heap[start:])
		} else if rest > 0 {
			var padded [8]byte
			copy(padded[:], heap[start:])
			word = binary.BigEndian.Uint64(padded[:])
		}
		word &^= math.MaxUint64 >> (8 * uint(min(rest, textStep)))
		p.Keys[i] = int64((word | uint64(min(rest+1, continues))) ^ flip)
	}
	if nulls := l.text.Nulls; nulls != nil && offset == 0 {
		null := int64(math.MaxInt64)
		if l.key.nullsFirst {
			null = math.MinInt64
		}
		for i, position := range p.Positions {
			if nulls[position] {
				p.Keys[i] = null
			}
		}
	}
}

// after returns the depth shared by rows that all had this word at depth d.
func (l *level) after(d depth, word int64) depth {
	if l.text != nil && byte(uint64(word)^l.key.flip()) == continues {
		return depth{d.level, d.offset + textStep}
	}
	return depth{level: d.level + 1}
}

// flip is the mask that turns ascending words into the key's order.
func (k key) flip() uint64 { return -uint64(kernel.Bit(k.descending)) }
