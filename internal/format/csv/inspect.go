package csv

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
)

const (
	// The head of a file is its first row and those that start within headBytes of that one's end, up to headRows.
	headRows  = 100
	headBytes = 64 << 10
	// delimiters are those that are detected. The comma is last because it is the likeliest to occur in a value.
	delimiters = "\t;|,"
	maxColumns = 1 << 16
)

// Head is what the first rows tell of a file.
type Head struct {
	Layout    plan.CSVLayout
	HasHeader bool
	// Names has an element for each column, which is empty if the column has no name.
	Names []string
}

// excerpt is the head of a file as one delimiter cuts it.
type excerpt struct {
	delimiter byte
	rows      [][]string
	// first and second are the offsets at which the first row starts and ends.
	first, second int64
	// err is why there are no more rows.
	err error
}

// Inspect finds whatever the options leave open of a file's layout and names.
func Inspect(ctx context.Context, file plan.File, options Options) (Head, error) {
	file.CSV = plan.CSVLayout{Encoding: options.encoding, Quote: options.quote}
	text, err := openDecoded(&file)
	if err != nil {
		return Head{}, err
	}
	const byteOrderMark = "\uFEFF"
	if file.CSV.Sequential = text.sequential; text.startsWith(byteOrderMark) {
		file.CSV.Start = int64(len(byteOrderMark))
	}
	text.close()

	best, err := bestExcerpt(ctx, file, options)
	if err != nil {
		return Head{}, err
	}
	file.CSV.Delimiter = best.delimiter
	head := Head{Layout: file.CSV, Names: make([]string, len(best.rows[0]))}
	switch {
	case len(head.Names) > maxColumns:
		return Head{}, sqlerr.New(sqlerr.TooManyColumns, "file %q has more than %d columns", file.Name, maxColumns)
	case len(options.names) > len(head.Names):
		return Head{}, sqlerr.New(sqlerr.InvalidParameterValue, "%d names were given, but file %q has %d columns", len(options.names), file.Name, len(head.Names))
	case options.header != nil:
		head.HasHeader = *options.header
	case startsWithTitle(best.rows, options):
		return Head{}, placed(ctx, &file, best.first, sqlerr.New(sqlerr.BadCopyFileFormat, "the first row seems to be a title").
			WithHint("Remove it, or give header => true or header => false if it is part of the table."))
	default:
		head.HasHeader = startsWithHeader(best.rows, options)
	}
	if head.HasHeader {
		head.Layout.Start = best.second
		for i, name := range best.rows[0] {
			head.Names[i] = strings.TrimSpace(name)
		}
	}
	copy(head.Names, options.names)
	return head, nil
}

// bestExcerpt tries each delimiter. The result has at least one row.
func bestExcerpt(ctx context.Context, file plan.File, options Options) (excerpt, error) {
	s := newScratchScanner()
	defer s.discard()
	var best excerpt
	var bestScore []int
	for _, delimiter := range []byte(cmp.Or(options.delimiter, delimiters)) {
		file.CSV.Delimiter = delimiter
		e := excerpt{delimiter: delimiter}
		e.err = e.read(ctx, s, &file)
		if fault, ok := errors.AsType[*sqlerr.Error](e.err); e.err != nil && (!ok || fault.Code != sqlerr.BadCopyFileFormat) {
			return e, e.err
		}
		if score := e.score(); slices.Compare(score, bestScore) > 0 {
			best, bestScore = e, score
		}
	}
	if len(best.rows) == 0 {
		return best, cmp.Or[error](best.err, sqlerr.New(sqlerr.BadCopyFileFormat, "file %q is empty", file.Name))
	}
	return best, nil
}

func (e *excerpt) read(ctx context.Context, s *scanner, file *plan.File) error {
	if err := s.open(ctx, file, file.CSV.Start); err != nil {
		return err
	}
	defer s.close()
	if err := s.extend(headBytes); err != nil {
		return err
	}
	for stop := int64(math.MaxInt64); len(e.rows) < headRows; stop = e.second + headBytes {
		if more, err := s.next(ctx, anyWidth, 1, stop); !more {
			return err
		}
		if len(e.rows) == 0 {
			e.first, e.second = s.rowOffset(0), min(s.offset(), s.base+int64(s.end-s.supplied))
		}
		e.rows = append(e.rows, s.texts(0))
	}
	return nil
}

// score ranks delimiters, by its first element and then the next. A wrong one tends to leave rows whole or ragged,
// and the right one within the fields. A file that none suits has one column, and is split at commas.
func (e *excerpt) score() []int {
	widths, divided, leftovers := map[int]int{}, 0, 0
	for _, fields := range e.rows {
		divided += kernel.Bit(len(fields) > 1)
		widths[len(fields)] += kernel.Bit(len(fields) > 1)
		for _, field := range fields {
			isNumber := strings.Trim(field, "0123456789,.- ") == ""
			leftovers += kernel.Bit(!isNumber && strings.ContainsAny(field, delimiters))
		}
	}
	if divided == 0 || len(e.rows[0]) == 1 && 2*divided <= len(e.rows) {
		return []int{0, kernel.Bit(e.delimiter == ',')}
	}
	agreeing := slices.Max(slices.Collect(maps.Values(widths)))
	return []int{1, agreeing, -leftovers}
}
