package csv

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/vector"
)

// anyWidth makes a scanner accept rows with any number of fields.
const anyWidth = 0

// errMalformed stands for any fault in a lenient scanner, which does not read the file to find its line.
var errMalformed = errors.New("malformed row")

// scanner cuts a window's text into batches of well-formed rows.
type scanner struct {
	splitter
	// rows is the current batch. It is valid until the next call of next.
	rows  []row
	batch [vector.MaxRows]row
	// lenient makes a malformed row end the text.
	lenient bool
	// budget is set only for a scratch scanner.
	budget *memory.Budget
}

// row is where a row starts in the buffer, and the index of its first field's end.
type row struct{ start, firstField uint32 }

func newScanner(region *memory.Region) *scanner {
	s := &scanner{}
	s.region = region
	return s
}

// newScratchScanner returns a scanner for work before a query has memory. It must be discarded.
func newScratchScanner() *scanner {
	s := &scanner{budget: memory.NewBudget(32 * maxRowBytes)}
	s.region = s.budget.NewRegion()
	return s
}

func (s *scanner) discard() {
	s.region.Release()
	s.budget.Trim()
}

// next moves to the next 1 to most rows, which have width fields each and start before the offset stop.
// It returns false when there are none.
func (s *scanner) next(ctx context.Context, width, most int, stop int64) (bool, error) {
	for s.rows = s.batch[:0]; len(s.rows) == 0 && s.offset() < stop; {
		if err := ctx.Err(); err != nil {
			return false, err
		}
		err := s.split(most, false)
		switch {
		case err != nil:
		case len(s.rowEnds) > 0:
			err = s.takeRows(ctx, width, most, int(min(stop-s.base, int64(s.end))))
		case s.final && s.at == s.end:
			return false, nil
		case s.final || s.end-s.at > maxRowBytes:
			err = s.fault(ctx, s.at, s.endless())
		default:
			// Read up to the stop if that is near, and beyond it in steps that double with the row.
			s.slide()
			err = s.extend(max(int(min(stop-s.base, MorselBytes)), s.end, stepBytes))
		}
		if errors.Is(err, errMalformed) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
	}
	return len(s.rows) > 0, nil
}

// takeRows consumes the rows that split found and checks them.
func (s *scanner) takeRows(ctx context.Context, width, most, stop int) error {
	rows, fieldEnds, at, field := s.rows, s.fieldEnds, s.at, 0
	for _, end := range s.rowEnds[:min(most, len(s.rowEnds))] {
		if at >= stop {
			break
		}
		fields := width
		if last := field + width - 1; uint(last) >= uint(len(fieldEnds)) || fieldEnds[last] != end {
			fields = slices.Index(fieldEnds[field:], end) + 1
		}
		switch {
		case s.junk < int(end):
			return s.fault(ctx, at, errJunk)
		case int(end)-at > maxRowBytes:
			return s.fault(ctx, at, errLongRow)
		case fields == width:
			rows = append(rows, row{uint32(at), uint32(field)})
		case fields == 1 && len(bytes.Trim(s.buffer[at:end], " \t")) == 0: // a blank line
		case width == anyWidth:
			rows = append(rows, row{uint32(at), uint32(field)})
		default:
			return s.fault(ctx, at, s.ragged(fields, width))
		}
		at, field = s.afterLineEnd(int(end)), field+fields
	}
	if s.unusual {
		if bad := firstInvalid(s.buffer[s.at:at]); bad >= 0 {
			return s.fault(ctx, s.at+bad, invalidByte(s.buffer[s.at+bad]))
		}
	}
	s.rows, s.at = rows, at
	return nil
}

// skipRestOfRow moves from within a quoted field to the next row, or past all the text that is loaded.
func (s *scanner) skipRestOfRow() error {
	err := s.split(1, true)
	if s.at = s.end; len(s.rowEnds) > 0 {
		s.at = s.afterLineEnd(int(s.rowEnds[0]))
	}
	return err
}

// width counts the fields of one row of the batch.
func (s *scanner) width(index int) int {
	return 1 + slices.IndexFunc(s.fieldEnds[s.rows[index].firstField:], func(end uint32) bool {
		return s.buffer[end] != s.file.CSV.Delimiter
	})
}

// rowOffset returns where a row of the batch starts in the file.
func (s *scanner) rowOffset(index int) int64 { return s.base + int64(s.rows[index].start) }

// column returns one field of each row, without its quotes. It undoes doubled quotes in place, so it is called
// once for a column of a batch.
func (s *scanner) column(a *vector.Arena, index int) []kernel.Span {
	spans := vector.Scratch[kernel.Span](a, len(s.rows))
	fieldEnds := s.fieldEnds[index:]
	if index == 0 {
		for i, r := range s.rows {
			spans[i] = kernel.NewSpan(int(r.start), int(*kernel.At(fieldEnds, r.firstField)-r.start))
		}
	} else {
		previousEnds := s.fieldEnds[index-1:]
		for i, r := range s.rows {
			start := *kernel.At(previousEnds, r.firstField) + 1
			spans[i] = kernel.NewSpan(int(start), int(*kernel.At(fieldEnds, r.firstField)-start))
		}
	}
	s.unquote(spans)
	return spans
}

// texts copies out the fields of one row of the batch, which must not be read again.
func (s *scanner) texts(index int) []string {
	spans, start := make([]kernel.Span, s.width(index)), int(s.rows[index].start)
	for i, end := range s.fieldEnds[s.rows[index].firstField:][:len(spans)] {
		spans[i], start = kernel.NewSpan(start, int(end)-start), int(end)+1
	}
	s.unquote(spans)
	texts := make([]string, len(spans))
	for i, span := range spans {
		texts[i] = string(span.In(s.buffer))
	}
	return texts
}

func (s *scanner) unquote(spans []kernel.Span) {
	if s.quoted == 0 {
		return
	}
	buffer, quote := s.buffer, s.file.CSV.Quote
	for i, span := range spans {
		quoted := kernel.Bit(*kernel.At(buffer, span.Offset()) == quote)
		spans[i] = kernel.NewSpan(span.Offset()+quoted, span.Len()-2*quoted)
	}
	if s.escaped == 0 {
		return
	}
	for i, span := range spans {
		if s.wasQuoted(span) {
			spans[i] = kernel.NewSpan(span.Offset(), undouble(span.In(buffer), quote))
		}
	}
}

// wasQuoted reports whether a field that has been through unquote had quotes. One that had none follows a separator.
func (s *scanner) wasQuoted(span kernel.Span) bool {
	return span.Offset() > 0 && s.buffer[span.Offset()-1] == s.file.CSV.Quote
}

// undouble halves each pair of quotes in place, and returns the new length.
func undouble(text []byte, quote byte) int {
	n := bytes.IndexByte(text, quote)
	if n < 0 {
		return len(text)
	}
	for i := n; i < len(text); i, n = i+1, n+1 {
		text[n] = text[i]
		i += kernel.Bit(text[i] == quote)
	}
	return n
}

// firstInvalid returns the index of the first byte that a text cannot hold, or -1.
func firstInvalid(text []byte) int {
	if utf8.Valid(text) {
		return bytes.IndexByte(text, 0)
	}
	for at := 0; ; {
		r, size := utf8.DecodeRune(text[at:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			return at
		}
		at += size
	}
}

const quoteHint = "Within a quoted field, a quote is written twice. If quotes mean nothing in this file, give quote => ''."

var (
	errUnclosed = sqlerr.New(sqlerr.BadCopyFileFormat, "unterminated CSV quoted field").WithHint(quoteHint)
	errJunk     = sqlerr.New(sqlerr.BadCopyFileFormat, "unterminated CSV quoted field, or text after its closing quote").WithHint(quoteHint)
	errLongRow  = sqlerr.New(sqlerr.ProgramLimitExceeded, "row is longer than %s", memory.FormatSize(maxRowBytes))
)

// endless says why the pending row has no end.
func (s *scanner) endless() *sqlerr.Error {
	switch {
	case s.inside == 0:
		return errLongRow
	case s.final:
		return errUnclosed
	}
	return errUnclosed.WithDetail("A row may be at most %s long.", memory.FormatSize(maxRowBytes))
}

func (s *scanner) ragged(fields, width int) *sqlerr.Error {
	return sqlerr.New(sqlerr.BadCopyFileFormat, "expected %d fields, as in the first row, but found %d", width, fields).
		WithHint("Fields were split at %q. If that is wrong, give the option delim. Titles and notes around the table must be removed.", s.file.CSV.Delimiter)
}

func invalidByte(b byte) *sqlerr.Error {
	return sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": 0x%02x`, b).
		WithHint("If the file has another encoding, name it, as in encoding => 'windows-1252'.")
}

func (s *scanner) fault(ctx context.Context, at int, fault *sqlerr.Error) error {
	if s.lenient {
		return errMalformed
	}
	return placed(ctx, s.file, s.base+int64(at), fault)
}
