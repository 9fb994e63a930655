package csv

import (
	"slices"
	"strings"

	"github.com/tenondb/tenon/internal/function"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// allFit stands where a conversion would give the row of a value that its type cannot hold.
const allFit = -1

// cells is one column of a batch, as text.
type cells struct {
	arena   *vector.Arena
	scanner *scanner
	values  *plan.CSVValues
	spans   []kernel.Span
}

func (c *cells) text(row int) []byte { return c.spans[row].In(c.scanner.buffer) }

// isNull reports whether a cell is NULL in a column of any type.
func (c *cells) isNull(row int) bool {
	text := c.text(row)
	return len(text) == 0 || string(text) == `\N` && !c.scanner.wasQuoted(c.spans[row]) ||
		slices.ContainsFunc(c.values.Nulls, func(null string) bool { return null == string(text) })
}

// isMissing reports whether a cell is NULL among numbers or dates.
func (c *cells) isMissing(row int) bool {
	text := trim(c.text(row))
	return len(text) == 0 || string(text) == "NA" || string(text) == `\N` && !c.scanner.wasQuoted(c.spans[row]) || c.isNull(row)
}

// firstPresent returns the first row that says something of the column's type, or allFit.
func (c *cells) firstPresent() int {
	for row := range c.spans {
		if !c.isMissing(row) {
			return row
		}
	}
	return allFit
}

func trim(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\t') {
		text = text[1:]
	}
	for len(text) > 0 && (text[len(text)-1] == ' ' || text[len(text)-1] == '\t') {
		text = text[:len(text)-1]
	}
	return text
}

// convert returns the cells as one of the types that are inferred, or else the first row that does not fit it.
// Only spellings that lose nothing fit: 007 is no number.
func (c *cells) convert(id types.ID) (*vector.Vector, int) {
	switch id {
	case types.Bool:
		v := c.arena.New(vector.Bool, len(c.spans))
		return v, fill(c, v, v.Bools(), c.isNull, nil, parseBool)
	case types.BigInt:
		return c.integers(shortIntegers, parseInteger)
	case types.Numeric:
		return c.numerics()
	case types.Double:
		v := c.arena.New(vector.Float, len(c.spans))
		return v, fill(c, v, v.Floats(), c.isMissing, nil, parseDouble)
	case types.Date:
		if layout := dateLayout(c.values.DateLayout); layout != "" {
			return c.integers(nil, layout.parseDate)
		}
		return c.integers(isoDates, parseDate)
	case types.Timestamp:
		return c.integers(nil, dateLayout(c.values.DateLayout).parseTimestamp)
	}
	return c.texts(), allFit
}

// fastLoop converts the usual spellings from the start of spans, and returns how many it did.
type fastLoop[T any] func(out []T, spans []kernel.Span, heap []byte) int

// fill converts with a fast loop, if there is one, and gives each cell that stops it to isNull and then to parse.
func fill[T any](c *cells, v *vector.Vector, out []T, isNull func(int) bool, fast fastLoop[T], parse func([]byte) (T, bool)) int {
	// A fast loop would take a NULL spelled like -999 for a value.
	if slices.ContainsFunc(c.values.Nulls, func(null string) bool { return strings.ContainsAny(null, "0123456789") }) {
		fast = nil
	}
	for row := 0; row < len(out); row++ {
		if fast != nil {
			if row += fast(out[row:], c.spans[row:], c.scanner.buffer); row == len(out) {
				break
			}
		}
		if isNull(row) {
			if v.Nulls == nil {
				v.Nulls = vector.Zeroed[bool](c.arena, len(out))
			}
			v.Nulls[row], out[row] = true, *new(T)
			continue
		}
		var ok bool
		if out[row], ok = parse(trim(c.text(row))); !ok {
			return row
		}
	}
	return allFit
}

func (c *cells) integers(fast fastLoop[int64], parse func([]byte) (int64, bool)) (*vector.Vector, int) {
	v := c.arena.New(vector.Int, len(c.spans))
	misfit := fill(c, v, v.Ints(), c.isMissing, fast, parse)
	if misfit == allFit {
		v.Bounds, _ = c.arena.Measure(v)
	}
	return v, misfit
}

// numerics returns the Int form if the values allow it.
func (c *cells) numerics() (*vector.Vector, int) {
	if first := c.firstPresent(); first != allFit {
		if d, ok := parseNumeric(trim(c.text(first))); ok {
			v, misfit := c.integers(fixedPoint(d.Scale).short, fixedPoint(d.Scale).parse)
			if misfit == allFit {
				v.Scale = d.Scale
				return v, allFit
			}
		}
	}
	v := c.arena.New(vector.Decimal, len(c.spans))
	return v, fill(c, v, v.Decimals(), c.isMissing, nil, parseNumeric)
}

// texts points into the scanner's buffer.
func (c *cells) texts() *vector.Vector {
	v := vector.Over(c.arena, vector.Text, c.spans, len(c.spans))
	heap, nulls := c.scanner.buffer, vector.Scratch[bool](c.arena, len(c.spans))
	doubtful := len(c.values.Nulls)
	for row, span := range c.spans {
		nulls[row] = span.Len() == 0
		doubtful |= kernel.Bit(*kernel.At(heap, span.Offset()) == '\\')
	}
	if doubtful != 0 {
		for row := range nulls {
			nulls[row] = c.isNull(row)
		}
	}
	if v.Heap = heap; kernel.Count(nulls) > 0 {
		v.Nulls = nulls
	}
	return v
}

// convertDeclared returns the cells as a type that the user gave, taking all that a cast from text takes.
// If there is an error, it also returns the row that caused it.
func (c *cells) convertDeclared(t types.Type) (*vector.Vector, int, error) {
	isTime := t.ID == types.Date || t.ID == types.Timestamp
	if t.Size == 0 && (t.ID == types.Text || slices.Contains(wider(types.Unknown), t.ID)) {
		v, misfit := c.convert(t.ID)
		if misfit == allFit {
			return v, allFit, nil
		}
		if isTime && c.values.DateLayout != "" {
			return nil, misfit, sqlerr.New(sqlerr.InvalidDatetimeFormat, "%q does not match dateformat", c.text(misfit))
		}
	}
	texts := c.texts()
	if t.ID.IsNumber() || isTime {
		texts.Nulls = vector.Scratch[bool](c.arena, len(c.spans))
		for row := range texts.Nulls {
			texts.Nulls[row] = c.isMissing(row)
		}
	}
	cast, err := function.Cast(types.Text.Type(), t, false)
	if err != nil {
		return nil, 0, err
	}
	v, err := cast(c.arena, len(c.spans), []*vector.Vector{texts})
	for row := 0; err != nil && row < len(c.spans); row++ {
		if _, err := cast(c.arena, 1, []*vector.Vector{c.arena.Slice(texts, row, row+1)}); err != nil {
			return nil, row, err
		}
	}
	return v, 0, err
}
