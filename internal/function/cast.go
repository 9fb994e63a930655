package function

import (
	"math"
	"strconv"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// Cast returns the kernel that converts one type to another, in whatever context that is allowed.
// An explicit cast cuts short a text that is too long, where others fail.
func Cast(from, to types.Type, explicit bool) (Kernel, error) {
	switch {
	case !CanCast(from.ID, to.ID, Explicit):
		return nil, sqlerr.New(sqlerr.CannotCoerce, "cannot cast type %s to %s", from.ID, to.ID)
	case from == to, from.ID == types.Record && to.ID == types.Record:
		return unchanged, nil
	case to.ID.IsArray():
		return castToArray(from, to, explicit)
	case to.ID == types.Record:
		return nil, sqlerr.Unsupported("input of a record from text")
	case to.ID.IsText():
		return castToText(from, to, explicit), nil
	case vector.KindOf(from) == vector.Text:
		return roundingSeconds(to, castFromText(from, to)), nil
	case to.ID.IsInteger():
		return castToInteger(from.ID, to.ID), nil
	case to.ID == types.Numeric:
		return castToNumeric(from.ID, to), nil
	case to.ID.IsFloat():
		return castToFloat(from.ID, to.ID), nil
	case to.ID == types.Bool:
		return perRow(func(r row) (bool, error) { return r.int(0) != 0, nil }), nil
	}
	return roundingSeconds(to, castAmongTimes(from.ID, to.ID)), nil
}

// AppendText writes the text output of a row that is not NULL.
func AppendText(out []byte, t types.Type, flat *vector.Vector, at int) []byte {
	switch t.ID {
	case types.Bool:
		return types.AppendBool(out, flat.Bools()[at])
	case types.SmallInt, types.Int, types.BigInt:
		return types.AppendInt(out, flat.Ints()[at])
	case types.Real, types.Double:
		return types.AppendFloat(out, flat.Floats()[at], t.ID)
	case types.Text, types.Varchar, types.Char:
		return types.AppendPaddedText(out, flat.Text(at), t)
	case types.Date:
		return types.AppendDate(out, flat.Ints()[at])
	case types.Timestamp:
		return types.AppendTimestamp(out, flat.Ints()[at])
	case types.TimestampTZ:
		return types.AppendTimestampTZ(out, flat.Ints()[at])
	case types.Time:
		return types.AppendTime(out, flat.Ints()[at])
	case types.Interval:
		return types.AppendInterval(out, flat.Intervals()[at])
	}
	switch flat.Kind {
	case vector.Text:
		return types.AppendBytesText(out, flat.Text(at), t)
	case vector.Int:
		return types.AppendDecimal(out, types.NewDecimal(flat.Ints()[at], flat.Scale))
	}
	return types.AppendDecimal(out, flat.Decimals()[at])
}

// output is the kernel that gives a type's text output.
func output(t types.Type) Kernel {
	if (t.ID.IsText() || t.ID == types.Unknown) && (t.ID != types.Char || t.Size == 0) {
		return unchanged
	}
	return writing(func(out []byte, r row) ([]byte, error) { return AppendText(out, t, r.args[0], r.at), nil })
}

// spelling is the kernel that casts to text. Unlike output, it spells booleans out and gives a char no trailing blanks.
func spelling(from types.Type) Kernel {
	switch {
	case from.HoldsPadding():
		return cutting(func(r row) ([]byte, error) { return withoutPadding(r.text(0)), nil })
	case from.ID == types.Char:
		return unchanged
	case from.ID == types.Bool:
		return writing(func(out []byte, r row) ([]byte, error) { return strconv.AppendBool(out, r.bool(0)), nil })
	}
	return output(from)
}

func castToText(from, to types.Type, explicit bool) Kernel {
	isShortEnough := to.Size == 0 || from.ID.IsText() && 0 < from.Size && from.Size <= to.Size
	switch dropsBlanks := to.ID == types.Char && to.Size > 0; {
	case from.ID == types.Char && to.HoldsPadding():
		return output(from)
	case isShortEnough && (!dropsBlanks || from.ID == types.Char):
		return spelling(from)
	}
	return cutting(func(r row) ([]byte, error) {
		if explicit {
			return types.CutText(r.text(0), to), nil
		}
		return types.FitText(r.text(0), to)
	}).after(0, spelling(from))
}

func castFromText(from, to types.Type) Kernel {
	switch to.ID {
	case types.Bool:
		return perRow(func(r row) (bool, error) { return types.ParseBool(r.text(0)) })
	case types.Numeric:
		return perRow(func(r row) (types.Decimal, error) { return types.ParseDecimalAs(r.text(0), to) })
	case types.Real, types.Double:
		return perRow(func(r row) (float64, error) { return types.ParseFloat(r.text(0), to.ID) })
	case types.Date, types.Time, types.Timestamp, types.TimestampTZ:
		return perRow(func(r row) (int64, error) { return types.ParseMoment(r.text(0), to.ID) })
	case types.UUID:
		return writing(func(out []byte, r row) ([]byte, error) { return types.ParseUUID(out, r.text(0)) }).after(0, output(from))
	case types.Bytea:
		return writing(func(out []byte, r row) ([]byte, error) { return types.ParseBytea(out, r.text(0)) }).after(0, output(from))
	case types.Regtype:
		return writing(func(out []byte, r row) ([]byte, error) {
			id, err := types.ParseRegtype(r.text(0))
			return append(out, id.String()...), err
		})
	case types.Interval:
		return perRow(func(r row) (types.Duration, error) { return types.ParseInterval(r.text(0)) })
	}
	return perRow(func(r row) (int64, error) { return types.ParseInt(r.text(0), to.ID) })
}

func castToInteger(from, to types.ID) Kernel {
	switch {
	case from == types.Bool:
		return perRow(func(r row) (int64, error) { return int64(kernel.Bit(r.bool(0))), nil })
	case from.IsFloat():
		return floatToInteger(to)
	case from < to:
		return unchanged
	}
	return fitting(0, limitsOf(to)).or(perRow(func(r row) (int64, error) {
		whole, _ := r.decimal(0).Round(0) // dropping a fraction leaves room for the carry
		return to.Narrow(whole.Coefficient)
	}))
}

// fitting is the shortcut that rounds an integer or a numeric to a scale, at which it must be within limits.
func fitting(scale int32, limits vector.Bounds) shortcut {
	return func(a *vector.Arena, args []*vector.Vector) *vector.Vector {
		return within(a, rescaled(a, args[0], scale), limits)
	}
}

func floatToInteger(to types.ID) Kernel {
	limits := limitsOf(to)
	least := float64(limits.Min)
	return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		v, result := a.Flat(args[0]), a.New(vector.Int, rows)
		result.Nulls, result.Bounds = v.Nulls, limits
		out := result.Ints()
		for i, f := range v.Floats() {
			whole := math.RoundToEven(f)
			if fits := least <= whole && whole < -least; !fits && !v.IsNull(i) {
				return nil, to.OutOfRange()
			}
			out[i] = int64(whole)
		}
		return result, nil
	}
}

func castToNumeric(from types.ID, to types.Type) Kernel {
	switch {
	case from.IsFloat():
		return perRow(func(r row) (types.Decimal, error) { return types.DecimalFromFloat(r.float(0), from, to) })
	case to.Size == 0:
		return unchanged
	}
	limits := vector.Unbounded
	if to.Size <= int64Digits {
		limits = vector.Bounds{Min: 1 - types.PowerOfTen(to.Size), Max: types.PowerOfTen(to.Size) - 1}
	}
	return fitting(to.Scale, limits).or(perRow(func(r row) (types.Decimal, error) { return r.decimal(0).Fit(to) }))
}

func castToFloat(from, to types.ID) Kernel {
	switch from {
	case types.Real:
		return unchanged
	case types.Double:
		return perRow(func(r row) (float64, error) {
			narrow := float64(float32(r.float(0)))
			return narrow, checkRange(narrow, isInfinite(r.float(0)), r.float(0) == 0)
		})
	}
	return intsToFloats(to).or(perRow(func(r row) (float64, error) { return r.decimal(0).Float(to) }))
}

// intsToFloats is the shortcut for integers and numerics that need a single rounding:
// whole numbers as doubles, and any whose coefficient and power of ten the float type holds exactly.
func intsToFloats(to types.ID) shortcut {
	exact, exactScale := vector.Bounds{Min: -1 << 53, Max: 1 << 53}, int32(22)
	if to == types.Real {
		exact, exactScale = vector.Bounds{Min: -1 << 24, Max: 1 << 24}, 10
	}
	return func(a *vector.Arena, args []*vector.Vector) *vector.Vector {
		v := asInts(args[0])
		if to == types.Real || args[0].Scale > 0 {
			v = within(a, v, exact)
		}
		if v == nil || v.Scale > exactScale {
			return nil
		}
		v = a.Flat(v)
		result := a.New(vector.Float, v.Len())
		result.Nulls = v.Nulls
		kernel.IntsToFloats(result.Floats(), v.Ints(), math.Pow10(int(v.Scale)))
		if to == types.Real {
			kernel.RoundToReals(result.Floats())
		}
		return result
	}
}
