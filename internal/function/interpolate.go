package function

import (
	"bytes"
	"math"
	"slices"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// addInterpolations registers the functions that put the text output of any values together.
func (r registry) addInterpolations() {
	const text = types.Text
	r.addVariadic("concat", text, assembling(false, func(out []byte, r row) ([]byte, error) { return appendJoined(out, r, 0, nil), nil }), anyType)
	r.addVariadic("concat_ws", text, assembling(true, func(out []byte, r row) ([]byte, error) {
		return appendJoined(out, r, 1, r.text(0)), nil
	}), text, anyType)
	r.addTyped("format", text, assembling(true, interpolate), text)
	r.addVariadic("format", text, assembling(true, interpolate), text, anyType)
	r.markInfallible("concat", "concat_ws")
}

// assembling is writing for a definition that takes the text output of its arguments, and sees their NULLs.
// If the first is needed, the result is NULL where it is.
func assembling(needsFirst bool, write textWriter) func([]types.Type) Kernel {
	return func(argTypes []types.Type) Kernel {
		var outputs []Kernel
		for _, t := range argTypes {
			outputs = append(outputs, output(t))
		}
		return func(a *vector.Arena, rows int, args []*vector.Vector) (_ *vector.Vector, err error) {
			texts, nulls := a.Vectors(len(args)), []bool(nil)
			for i := range args {
				if texts[i], err = outputs[i](a, rows, args[i:i+1]); err != nil {
					return nil, err
				}
				texts[i] = a.Flat(texts[i])
			}
			if needsFirst {
				nulls = texts[0].Nulls
			}
			return writeRows(a, rows, texts, nulls, write)
		}
	}
}

// appendJoined writes the arguments from an index on that are not NULL.
func appendJoined(out []byte, r row, from int, separator []byte) []byte {
	var before []byte
	for i := from; r.has(i); i++ {
		if !r.isNull(i) {
			out, before = append(append(out, before...), r.text(i)...), separator
		}
	}
	return out
}

const percentHint = `For a single "%%" use "%%%%".`

var (
	errUnterminatedSpecifier = sqlerr.New(sqlerr.InvalidParameterValue, "unterminated format() type specifier").WithHint(percentHint)
	errSpecifierRange        = sqlerr.New(sqlerr.NumericValueOutOfRange, "number is out of range")
)

// interpolation is what remains of the first argument of format. After its first error it reads zeros and NULLs.
type interpolation struct {
	row
	rest []byte
	// used is the index of the argument that was last taken.
	used int
	err  error
}

func interpolate(out []byte, r row) ([]byte, error) {
	t := interpolation{row: r, rest: r.text(0)}
	for t.err == nil && len(out) <= maxWrittenBytes {
		plain, rest, found := bytes.Cut(t.rest, []byte("%"))
		if out, t.rest = append(out, plain...), rest; !found {
			break
		}
		if t.take('%') {
			out = append(out, '%')
		} else {
			out = t.appendField(out)
		}
	}
	return out, t.err
}

func (t *interpolation) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *interpolation) take(c byte) bool {
	taken := len(t.rest) > 0 && t.rest[0] == c
	if taken {
		t.rest = t.rest[1:]
	}
	return taken
}

func (t *interpolation) number() (n int64, found bool) {
	for ; len(t.rest) > 0 && t.rest[0]-'0' < 10; t.rest, found = t.rest[1:], true {
		if n = 10*n + int64(t.rest[0]-'0'); n > math.MaxInt32 {
			t.fail(errSpecifierRange)
			return 0, false
		}
	}
	return n, found
}

// position reads n$, or returns 0.
func (t *interpolation) position() int {
	before := t.rest
	n, found := t.number()
	if !found || !t.take('$') {
		t.rest = before
		return 0
	}
	if n == 0 {
		t.fail(sqlerr.New(sqlerr.InvalidParameterValue, "format specifies argument 0, but arguments are numbered from 1"))
	}
	return int(n)
}

// argument takes the argument at a position, or if that is 0 the next.
func (t *interpolation) argument(position int) (text []byte, isNull bool) {
	if t.used++; position > 0 {
		t.used = position
	}
	if !t.has(t.used) {
		t.fail(sqlerr.New(sqlerr.InvalidParameterValue, "too few arguments for format()"))
	}
	if t.err != nil || t.isNull(t.used) {
		return nil, true
	}
	return t.text(t.used), false
}

// width reads the flags and the width of a field. One that is aligned to the left has a negative width.
func (t *interpolation) width() int64 {
	left := false
	for t.take('-') {
		left = true
	}
	width, written := t.number()
	if !written && t.take('*') {
		position := t.position()
		if _, stray := t.number(); stray {
			t.fail(sqlerr.New(sqlerr.InvalidParameterValue, `width argument position must be ended by "$"`))
		}
		if text, isNull := t.argument(position); !isNull {
			var err error
			if width, err = types.ParseInt(text, types.Int); width == math.MinInt32 {
				err = errSpecifierRange
			}
			t.fail(err)
		}
	}
	if left {
		return min(width, -width)
	}
	return width
}

// appendField reads what follows a percent sign, and writes the argument that it names.
func (t *interpolation) appendField(out []byte) []byte {
	position, width, start := t.position(), t.width(), len(out)
	kind := firstCharacter(t.rest)
	if len(kind) == 0 {
		t.fail(errUnterminatedSpecifier)
	} else if !t.take('s') && !t.take('I') && !t.take('L') {
		t.fail(sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized format() type specifier "%s"`, kind).WithHint(percentHint))
	}
	switch text, isNull := t.argument(position); {
	case t.err != nil:
		return out
	case kind[0] == 's':
		out = append(out, text...)
	case kind[0] == 'L' && isNull:
		out = append(out, "NULL"...)
	case kind[0] == 'L':
		out = types.AppendLiteral(out, text)
	case isNull:
		t.fail(sqlerr.New(sqlerr.NullValueNotAllowed, "null values cannot be formatted as an SQL identifier"))
	default:
		out = types.AppendIdentifier(out, text)
	}
	length := len(out) - start
	out, err := appendCopies(out, blank, max(width, -width)-types.CharacterCount(out[start:]))
	if t.fail(err); width > 0 {
		// Reversing both the parts and the whole swaps the parts.
		slices.Reverse(out[start : start+length])
		slices.Reverse(out[start:])
	}
	return out
}
