package csv

import (
	"math"
	"math/bits"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
)

const (
	// stepBlocks is how many blocks of 64 bytes are split at a time. What a batch leaves of a step is split again.
	stepBlocks = 32
	stepBytes  = 64 * stepBlocks
	// enoughFields ends a batch of wide rows while its text and positions are still in cache.
	enoughFields = 64 << 10
	nowhere      = math.MaxInt
)

// splitter finds where the fields and rows of a window's pending text end.
type splitter struct {
	window
	// fieldEnds holds the positions of the delimiters and line ends outside quotes, and rowEnds those of the line
	// ends alone. A CRLF ends at its CR.
	fieldEnds, rowEnds []uint32
	quoting

	// unusual says that some byte is NUL or not ASCII.
	unusual bool

	classes          [stepBlocks]kernel.ByteClasses
	fieldBits, lines [stepBlocks]uint64
}

// quoting follows quotes from one block to the next.
type quoting struct {
	// inside is all ones within quotes. The others are 1 if the last block's last byte was of that kind.
	inside, afterSeparator, afterClosing, afterReturn uint64
	// quoted and escaped are not zero once a field has been quoted, or has held a doubled quote.
	quoted, escaped uint64
	// junk is the position of the first byte that wrongly follows a closing quote.
	junk int
}

// split goes on until it has found so many rows or the text ends. It starts at a row, or within a quoted field.
func (s *splitter) split(rows int, inside bool) error {
	s.fieldEnds, s.rowEnds, s.unusual = s.fieldEnds[:0], s.rowEnds[:0], false
	s.quoting = quoting{inside: -uint64(kernel.Bit(inside)), afterSeparator: 1, junk: nowhere}
	layout := &s.file.CSV
	for at := s.at; at < s.end && len(s.rowEnds) < rows && (len(s.fieldEnds) < enoughFields || len(s.rowEnds) == 0); at += stepBytes {
		blocks := min(stepBlocks, (s.end-at+63)/64)
		if kernel.ClassifyBytes(s.classes[:blocks], s.buffer[at:], layout.Delimiter, layout.Quote) {
			s.unusual = true
		}
		s.separate(blocks, at)
		var err error
		if s.fieldEnds, err = s.appendPositions(s.fieldEnds, s.fieldBits[:blocks], at, 12); err != nil {
			return err
		}
		if s.rowEnds, err = s.appendPositions(s.rowEnds, s.lines[:blocks], at, 4); err != nil {
			return err
		}
	}
	// A CR at the very end may be half of a CRLF.
	if last := len(s.rowEnds) - 1; last >= 0 && int(s.rowEnds[last]) == s.end-1 && s.buffer[s.end-1] == '\r' {
		s.rowEnds = s.rowEnds[:last]
	}
	return nil
}

// separate turns a step's classes into the bits of its field ends and row ends.
func (s *splitter) separate(blocks, at int) {
	quotable := -uint64(kernel.Bit(s.file.CSV.Quote != 0))
	for i := range s.classes[:blocks] {
		classes := &s.classes[i]
		lineEnds := classes.LineFeeds | classes.Returns
		separators := classes.Delimiters | lineEnds
		ignored := classes.LineFeeds & (classes.Returns<<1 | s.afterReturn)
		if quotes := classes.Quotes & quotable; quotes|s.inside|s.afterClosing != 0 {
			ignored |= s.follow(quotes, separators, at+64*i)
		}
		s.fieldBits[i], s.lines[i] = separators&^ignored, lineEnds&^ignored
		s.afterSeparator, s.afterReturn = separators>>63, classes.Returns>>63
	}
}

// follow returns the bytes of a block that are within quotes.
func (q *quoting) follow(quotes, separators uint64, at int) uint64 {
	for {
		inside := prefixParity(quotes) ^ q.inside
		opening, closing := quotes&inside, quotes&^inside
		afterClosing := closing<<1 | q.afterClosing
		// A quote that seems to open in the middle of a field is plain text. All before the first such is right.
		if stray := opening &^ (separators<<1 | q.afterSeparator | afterClosing); stray != 0 {
			quotes ^= stray & -stray
			continue
		}
		if junk := afterClosing &^ (separators | quotes); junk != 0 {
			q.junk = min(q.junk, at+bits.TrailingZeros64(junk))
		}
		q.quoted |= opening
		q.escaped |= opening & afterClosing
		q.inside, q.afterClosing = -(inside >> 63), closing>>63
		return inside
	}
}

// prefixParity sets each bit to the parity of itself and those below it.
func prefixParity(word uint64) uint64 {
	word ^= word << 1
	word ^= word << 2
	word ^= word << 4
	word ^= word << 8
	word ^= word << 16
	return word ^ word<<32
}

func (s *splitter) appendPositions(positions []uint32, words []uint64, at, usual int) ([]uint32, error) {
	n := len(positions)
	room, err := memory.Resize(s.region, positions, n+stepBytes)
	if err != nil {
		return positions, err
	}
	return room[:n+kernel.BitPositions(room[n:], words, uint32(at), usual)], nil
}
