package parquet

import (
	"encoding/binary"
	"math"
	"unicode/utf8"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// converter turns one or more physical values into a flat vector with no NULLs, which may point into them.
type converter func(a *vector.Arena, in values) (*vector.Vector, error)

func convertNothing(*vector.Arena, values) (*vector.Vector, error) {
	return nil, damaged("a column of NULLs holds a value")
}

func convertBools(a *vector.Arena, in values) (*vector.Vector, error) {
	return vector.Over(a, vector.Bool, in.data, in.count), nil
}

func convertInt64s(a *vector.Arena, in values) (*vector.Vector, error) {
	return vector.Over(a, vector.Int, in.data, in.count), nil
}

// widening converts four-byte integers, all of which are within bounds.
func widening[T int32 | uint32](bounds vector.Bounds) converter {
	return func(a *vector.Arena, in values) (*vector.Vector, error) {
		v := a.New(vector.Int, in.count)
		v.Bounds = bounds
		kernel.Convert(v.Ints(), kernel.Cast[T](in.data))
		return v, nil
	}
}

// checking measures the integers that convert returns, and refuses those that a value of the type cannot be.
func checking(id types.ID, convert converter, allowed vector.Bounds) converter {
	return func(a *vector.Arena, in values) (*vector.Vector, error) {
		v, err := convert(a, in)
		if err != nil {
			return nil, err
		}
		if v.Bounds, _ = a.Measure(v); allowed.Union(v.Bounds) != allowed {
			return nil, id.OutOfRange()
		}
		return v, nil
	}
}

func convertDoubles(a *vector.Arena, in values) (*vector.Vector, error) {
	return vector.Over(a, vector.Float, in.data, in.count), nil
}

func convertFloats(a *vector.Arena, in values) (*vector.Vector, error) {
	v := a.New(vector.Float, in.count)
	out := v.Floats()
	for i, value := range kernel.Cast[float32](in.data) {
		out[i] = float64(value)
	}
	return v, nil
}

// convertHalves reads IEEE 754 binary16: a sign, five bits of exponent and ten of fraction.
func convertHalves(a *vector.Arena, in values) (*vector.Vector, error) {
	v := a.New(vector.Float, in.count)
	out := v.Floats()
	for i, half := range kernel.Cast[uint16](in.data) {
		exponent, fraction := int(half>>10&31), float64(half&1023)
		switch {
		case exponent == 0:
			out[i] = math.Ldexp(fraction, -24)
		case exponent < 31:
			out[i] = math.Ldexp(1024+fraction, exponent-25)
		case fraction == 0:
			out[i] = math.Inf(1)
		default:
			out[i] = math.NaN()
		}
		out[i] = math.Copysign(out[i], float64(int16(half)))
	}
	return v, nil
}

func convertTexts(a *vector.Arena, in values) (*vector.Vector, error) {
	if !isASCII(in.data) {
		for _, span := range in.spans {
			if !utf8.Valid(span.In(in.data)) {
				return nil, sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8"`)
			}
		}
	}
	return convertArrays(a, in)
}

func convertArrays(a *vector.Arena, in values) (*vector.Vector, error) {
	v := vector.Over(a, vector.Text, in.spans, in.count)
	v.Heap = in.data
	return v, nil
}

func isASCII(data []byte) bool {
	var seen uint64
	for ; len(data) >= 32; data = data[32:] {
		seen |= binary.LittleEndian.Uint64(data) | binary.LittleEndian.Uint64(data[8:]) |
			binary.LittleEndian.Uint64(data[16:]) | binary.LittleEndian.Uint64(data[24:])
	}
	for _, b := range data {
		seen |= uint64(b)
	}
	return seen&0x8080808080808080 == 0
}

// fixedArrays points at byte arrays of one width where they lie.
func fixedArrays(width int) converter {
	return func(a *vector.Arena, in values) (*vector.Vector, error) {
		in.spans = vector.Scratch[kernel.Span](a, in.count)
		for i := range in.spans {
			in.spans[i] = kernel.NewSpan(i*width, width)
		}
		return convertArrays(a, in)
	}
}
