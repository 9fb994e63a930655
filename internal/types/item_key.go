package types

import (
	"bytes"
	"math"
)

// AppendKey appends bytes that compare as the items do, with those of any others of the same types.
// No key is the start of another.
func (s Items) AppendKey(out []byte) []byte {
	for item := range s.All {
		out = item.AppendKey(out)
	}
	return append(out, 0)
}

// AppendKey is Items.AppendKey for one item.
func (x Item) AppendKey(out []byte) []byte {
	switch out = append(out, x[0]); {
	case x.IsNull():
		return out
	case x.ID().IsFloat():
		return bigEndian.AppendUint64(out, floatKey(x.Float()))
	case x.ID() == Numeric:
		return appendDecimalKey(out, x.Decimal())
	case x.ID() == Interval:
		span := x.Interval().Span()
		span.Hi ^= math.MinInt64
		return appendInt128(out, span)
	case x.ID() == Char:
		return append(append(out, bytes.TrimRight(x.Bytes(), " ")...), 0)
	case x.ID() == Bytea:
		for _, b := range x.Bytes() {
			if out = append(out, b); b == 0 {
				out = append(out, 1)
			}
		}
		return append(out, 0, 0)
	case x.ID().IsComposite():
		return Items(x.Bytes()).AppendKey(out)
	}
	return append(out, x[1:]...)
}

func floatKey(f float64) uint64 {
	switch {
	case math.IsNaN(f):
		return math.MaxUint64
	case f < 0:
		return ^math.Float64bits(f)
	}
	return math.Float64bits(f) | 1<<63
}

// appendDecimalKey writes the sign, the place of the first digit, and the digits from there on.
func appendDecimalKey(out []byte, d Decimal) []byte {
	if out = append(out, byte(1+d.Sign())); d.Sign() == 0 {
		return out
	}
	start, magnitude := len(out), d.Abs()
	digits, _ := magnitude.Coefficient.shiftLeft(MaxDigits - magnitude.Coefficient.digits())
	out = appendInt128(bigEndian.AppendUint16(out, uint16(magnitude.WholeDigits()+MaxScale)), digits)
	if d.Sign() < 0 {
		for i := start; i < len(out); i++ {
			out[i] = ^out[i]
		}
	}
	return out
}
