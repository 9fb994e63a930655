package parquet

import (
	"encoding/binary"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// int64Digits is the most digits with which every number fits 64 bits.
const int64Digits = 18

// narrowDecimals reads a numeric whose coefficients are stored in at most 64 bits.
func narrowDecimals(t types.Type, coefficients converter) converter {
	allowed := vector.Unbounded
	if t.Size <= int64Digits {
		greatest := types.PowerOfTen(t.Size) - 1
		allowed = vector.Bounds{Min: -greatest, Max: greatest}
	}
	checked := checking(types.Numeric, coefficients, allowed)
	return func(a *vector.Arena, in values) (*vector.Vector, error) {
		v, err := checked(a, in)
		if err == nil {
			v.Scale = t.Scale
		}
		return v, err
	}
}

// bigEndianIntegers reads signed integers of up to eight bytes. Each load takes eight, which the padding allows.
func bigEndianIntegers(width int) converter {
	return func(a *vector.Arena, in values) (*vector.Vector, error) {
		v := a.New(vector.Int, in.count)
		out := v.Ints()
		for i := range out {
			out[i] = int64(binary.BigEndian.Uint64(in.data[i*width:][:8])) >> uint(64-8*width)
		}
		return v, nil
	}
}

// wideDecimals reads a numeric whose coefficients are big-endian, in width bytes or else in byte arrays.
func wideDecimals(t types.Type, width int) converter {
	limit := types.NewInt128(1)
	for range t.Size {
		limit, _ = limit.Mul(types.NewInt128(10))
	}
	negativeLimit := limit.Neg()
	return func(a *vector.Arena, in values) (*vector.Vector, error) {
		v := a.New(vector.Decimal, in.count)
		out := v.Decimals()
		for i := range out {
			var stored []byte
			if width > 0 {
				stored = in.data[i*width:][:width]
			} else {
				stored = in.spans[i].In(in.data)
			}
			coefficient, fits := bigEndian128(stored)
			if !fits || coefficient.Compare(limit) >= 0 || coefficient.Compare(negativeLimit) <= 0 {
				return nil, types.Numeric.OutOfRange()
			}
			out[i] = types.Decimal{Coefficient: coefficient, Scale: t.Scale}
		}
		return narrowed(a, v, t.Scale), nil
	}
}

func bigEndian128(stored []byte) (n types.Int128, fits bool) {
	if len(stored) == 16 {
		return types.Int128{Hi: int64(binary.BigEndian.Uint64(stored)), Lo: binary.BigEndian.Uint64(stored[8:])}, true
	}
	if len(stored) > 0 && stored[0] >= 0x80 {
		n = types.NewInt128(-1)
	}
	for _, b := range stored {
		if n.Hi<<8>>8 != n.Hi {
			return n, false
		}
		n = types.Int128{Hi: n.Hi<<8 | int64(n.Lo>>56), Lo: n.Lo<<8 | uint64(b)}
	}
	return n, true
}

func convertUint64s(a *vector.Arena, in values) (*vector.Vector, error) {
	v := vector.Over(a, vector.Int, in.data, in.count)
	if v.Bounds, _ = a.Measure(v); v.Bounds.Min >= 0 {
		return v, nil
	}
	v = a.New(vector.Decimal, in.count)
	out := v.Decimals()
	for i, value := range kernel.Cast[uint64](in.data) {
		out[i] = types.Decimal{Coefficient: types.Int128{Lo: value}}
	}
	return v, nil
}

// narrowed returns decimals of one scale in numeric's faster form, if they all fit it.
func narrowed(a *vector.Arena, wide *vector.Vector, scale int32) *vector.Vector {
	v := a.New(vector.Int, wide.Len())
	out := v.Ints()
	for i, decimal := range wide.Decimals() {
		var fits bool
		if out[i], fits = decimal.Coefficient.Int64(); !fits {
			return wide
		}
	}
	v.Scale = scale
	v.Bounds, _ = a.Measure(v)
	return v
}
