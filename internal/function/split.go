package function

import (
	"bytes"
	"unicode/utf8"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// splitter finds pieces of a row's first argument, one after another.
type splitter interface {
	start(r row) error
	// next returns where the next piece lies. One that starts below zero is NULL.
	next(r row) (from, to int, found bool)
}

func (r registry) addSplitTables() {
	const text = types.Text
	delimited := func() resultSet { return pieceSet{new(delimiterSplitter)} }
	r.addSet("string_to_table", text, delimited, text, text)
	r.addSet("string_to_table", text, delimited, text, text, text)
	r.markReadsNulls("string_to_table")
}

func (r registry) addSplitArrays() {
	const text = types.Text
	r.addOptional("string_to_array", text.Array(), splitting(1, func() splitter { return new(delimiterSplitter) }), 2, text, text, text)
	r.markReadsNulls("string_to_array")
}

// pieceSet is the pieces that a splitter finds. No text is copied.
type pieceSet struct{ splitter }

func (s pieceSet) fill(r row, out *vector.Vector, at int) (int, error) {
	out.Heap = r.args[0].Heap
	for spans := out.Spans(); at < len(spans); at++ {
		from, to, found := s.next(r)
		if !found {
			break
		}
		if out.Nulls[at] = from < 0; from >= 0 {
			spans[at] = r.piece(from, to)
		}
	}
	return at, nil
}

// piece returns the span of a part of the first argument.
func (r row) piece(from, to int) kernel.Span {
	return kernel.NewSpan(r.args[0].Spans()[r.at].Offset()+from, to-from)
}

// splitting is the kernel that gives an array of the pieces, or NULL if one of the first few arguments is.
func splitting(strict int, newSplitter func() splitter) Kernel {
	return pooled(func() Kernel {
		s := newSplitter()
		return writingNulls(func(out []byte, r row) ([]byte, error) {
			if (row{r.args[:min(strict, len(r.args))], r.at}).anyNull() {
				return out, errNullResult
			}
			err := s.start(r)
			for err == nil {
				from, to, found := s.next(r)
				if !found {
					break
				}
				out, err = appendPiece(out, r.text(0), from, to)
			}
			return out, err
		})
	})
}

// appendPiece appends a part of text as an element. One that starts below zero is NULL.
func appendPiece(out, text []byte, from, to int) ([]byte, error) {
	switch {
	case len(out) > maxWrittenBytes:
		return out, errTextTooLong
	case from < 0:
		return types.AppendNullItem(out, types.Text), nil
	}
	return types.AppendBytesItem(out, types.Text.Type(), text[from:to])
}

// delimiterSplitter cuts at each occurrence of the second argument, or after each character if that is NULL.
// A piece equal to the third is NULL.
type delimiterSplitter struct {
	at   int
	more bool
}

func (s *delimiterSplitter) start(r row) error {
	s.at, s.more = 0, !r.isNull(0) && len(r.text(0)) > 0
	return nil
}

func (s *delimiterSplitter) next(r row) (from, to int, found bool) {
	if !s.more {
		return 0, 0, false
	}
	text := r.text(0)
	from, to, s.more = s.at, len(text), false
	if r.isNull(1) {
		_, size := utf8.DecodeRune(text[from:])
		to = from + size
		s.at, s.more = to, to < len(text)
	} else if i := bytes.Index(text[from:], r.text(1)); i >= 0 && len(r.text(1)) > 0 {
		to = from + i
		s.at, s.more = to+len(r.text(1)), true
	}
	if r.has(2) && !r.isNull(2) && bytes.Equal(text[from:to], r.text(2)) {
		return -1, -1, true
	}
	return from, to, true
}
