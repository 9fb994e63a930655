package function

import (
	"bytes"
	"unicode/utf8"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// Subscripted returns the name of the function that gives one element of what the named function returns.
// It takes the same arguments and then the subscript.
func Subscripted(name string) string { return name + "[]" }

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

func (r registry) addSplitElements() {
	const text, integer = types.Text, types.Int
	name, delimited := Subscripted("string_to_array"), nthPiece(func() splitter { return new(delimiterSplitter) })
	r.add(name, text, delimited, text, text, integer)
	r.add(name, text, delimited, text, text, text, integer)
	r.markReadsNulls(name)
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

// nthPiece is the kernel that gives the piece that its last argument counts to, or NULL.
func nthPiece(newSplitter func() splitter) Kernel {
	return pooled(func() Kernel {
		s := newSplitter()
		return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
			args, _ = flatten(a, args)
			last := len(args) - 1
			result, err := eachRow(a, rows, args, args[last].Nulls, func(r row) (span kernel.Span, err error) {
				n, r := r.int(last), row{args[:last], r.at}
				if err := s.start(r); err != nil {
					return span, err
				}
				from, to, found := -1, -1, true
				for ; n > 0 && found; n-- {
					from, to, found = s.next(r)
				}
				if !found || from < 0 {
					return span, errNullResult
				}
				return r.piece(from, to), nil
			})
			if err == nil {
				result.Heap = args[0].Heap
			}
			return result, err
		}
	})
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
