package function

import (
	"errors"
	"slices"
	"sync"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// row is one row of flat arguments. Its methods take the index of an argument.
type row struct {
	args []*vector.Vector
	at   int
}

func (r row) has(i int) bool                { return i < len(r.args) }
func (r row) isNull(i int) bool             { return r.args[i].IsNull(r.at) }
func (r row) bool(i int) bool               { return r.args[i].Bools()[r.at] }
func (r row) int(i int) int64               { return r.args[i].Ints()[r.at] }
func (r row) float(i int) float64           { return r.args[i].Floats()[r.at] }
func (r row) text(i int) []byte             { return r.args[i].Text(r.at) }
func (r row) interval(i int) types.Duration { return r.args[i].Intervals()[r.at] }

func (r row) anyNull() bool {
	return slices.ContainsFunc(r.args, func(arg *vector.Vector) bool { return arg.IsNull(r.at) })
}

// intOr reads an optional argument.
func (r row) intOr(i int, otherwise int64) int64 {
	if r.has(i) {
		return r.int(i)
	}
	return otherwise
}

// decimal reads an integer, or a numeric in either form.
func (r row) decimal(i int) types.Decimal { return r.args[i].DecimalAt(r.at) }

// errNullResult is how the definition of a function gives NULL for arguments that are not.
var errNullResult = errors.New("the result is NULL")

// perRow makes a strict kernel of a definition, which sees only rows without NULLs.
func perRow[T vector.Element](define func(row) (T, error)) Kernel {
	return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		args, nulls := flatten(a, args)
		return eachRow(a, rows, args, nulls, define)
	}
}

// perRowWithNulls is perRow for a definition that sees every row.
func perRowWithNulls[T vector.Element](define func(row) (T, error)) Kernel {
	return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		args, _ = flatten(a, args)
		return eachRow(a, rows, args, nil, define)
	}
}

// flatten returns the arguments as flat vectors, and the rows in which any is NULL.
func flatten(a *vector.Arena, args []*vector.Vector) (flat []*vector.Vector, nulls []bool) {
	flat = a.Vectors(len(args))
	for i, arg := range args {
		flat[i] = a.Flat(arg)
		nulls = a.EitherNull(nulls, flat[i].Nulls)
	}
	return flat, nulls
}

// eachRow gives NULL in the rows that nulls marks, and applies a definition to the others.
func eachRow[T vector.Element](a *vector.Arena, rows int, flat []*vector.Vector, nulls []bool, define func(row) (T, error)) (*vector.Vector, error) {
	result := a.New(kindHolding[T](), rows)
	out := vector.Values[T](result)
	if nulls != nil {
		result.Nulls = append(vector.Scratch[bool](a, rows)[:0], nulls...)
		clear(out)
	}
	for i := range out {
		if result.IsNull(i) {
			continue
		}
		var err error
		if out[i], err = define(row{flat, i}); err == nil {
			continue
		}
		if !errors.Is(err, errNullResult) {
			return nil, err
		}
		if result.Nulls == nil {
			result.Nulls = vector.Zeroed[bool](a, rows)
		}
		result.Nulls[i] = true
	}
	if result.Kind == vector.Decimal {
		return asIntsIfUniform(a, result), nil
	}
	return result, nil
}

func kindHolding[T vector.Element]() vector.Kind {
	switch any((*T)(nil)).(type) {
	case *bool:
		return vector.Bool
	case *int64:
		return vector.Int
	case *float64:
		return vector.Float
	case *kernel.Span:
		return vector.Text
	case *types.Duration:
		return vector.Interval
	}
	return vector.Decimal
}

// cutting is perRow for a definition that slices its first argument. No text is copied.
// The slice must keep its capacity, which tells where it starts.
func cutting(define func(row) ([]byte, error)) Kernel {
	return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		args, nulls := flatten(a, args)
		wholes := args[0].Spans()
		result, err := eachRow(a, rows, args, nulls, func(r row) (kernel.Span, error) {
			part, err := define(r)
			return kernel.NewSpan(wholes[r.at].Offset()+wholes[r.at].Len()-cap(part), len(part)), err
		})
		if err == nil {
			result.Heap = args[0].Heap
		}
		return result, err
	}
}

// textWriter defines a function that makes new text, which it appends to out.
type textWriter func(out []byte, r row) ([]byte, error)

// writing is perRow for a textWriter.
func writing(write textWriter) Kernel {
	return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		args, nulls := flatten(a, args)
		return writeRows(a, rows, args, nulls, write)
	}
}

// writingNulls is perRowWithNulls for a textWriter.
func writingNulls(write textWriter) Kernel {
	return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		args, _ = flatten(a, args)
		return writeRows(a, rows, args, nil, write)
	}
}

// maxWrittenBytes limits the text that one call makes for a batch.
const maxWrittenBytes = kernel.MaxTextLength

var errTextTooLong = sqlerr.New(sqlerr.ProgramLimitExceeded, "requested length too large")

func writeRows(a *vector.Arena, rows int, flat []*vector.Vector, nulls []bool, write textWriter) (*vector.Vector, error) {
	// Text that outgrows this guess moves to the Go heap.
	const usualGrowth = 32
	size := usualGrowth * rows
	for _, arg := range flat {
		if arg.Kind == vector.Text {
			size += kernel.TotalLength(arg.Spans())
		}
	}
	heap := vector.Scratch[byte](a, min(size, maxWrittenBytes))[:0]
	result, err := eachRow(a, rows, flat, nulls, func(r row) (_ kernel.Span, err error) {
		start := len(heap)
		if heap, err = write(heap, r); len(heap) > maxWrittenBytes {
			err = errTextTooLong
		}
		return kernel.NewSpan(start, len(heap)-start), err
	})
	if err == nil {
		result.Heap = slices.Clip(heap)
	}
	return result, err
}

// shortcut computes a whole batch without checks, or returns nil if it cannot prove that to be right.
type shortcut func(a *vector.Arena, args []*vector.Vector) *vector.Vector

// or returns the kernel that tries the shortcut and then the definition.
func (s shortcut) or(definition Kernel) Kernel {
	return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		if result := s(a, args); result != nil {
			return result, nil
		}
		return definition(a, rows, args)
	}
}

// pooled makes a kernel of ones that keep state from batch to batch, and so can serve only one worker at a time.
func pooled(newKernel func() Kernel) Kernel {
	idle := sync.Pool{New: func() any { return newKernel() }}
	return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		k := idle.Get().(Kernel)
		defer idle.Put(k)
		return k(a, rows, args)
	}
}

// unchanged is the kernel that returns its argument.
func unchanged(_ *vector.Arena, _ int, args []*vector.Vector) (*vector.Vector, error) {
	return args[0], nil
}

// after returns the kernel that runs k once its argument at an index has been through prepare.
func (k Kernel) after(index int, prepare Kernel) Kernel {
	return func(a *vector.Arena, rows int, args []*vector.Vector) (_ *vector.Vector, err error) {
		prepared := append(a.Vectors(len(args))[:0], args...)
		if prepared[index], err = prepare(a, rows, args[index:index+1]); err != nil {
			return nil, err
		}
		return k(a, rows, prepared)
	}
}

// afterRest is after for a prepare that makes one argument of all those from the index on.
func (k Kernel) afterRest(index int, prepare Kernel) Kernel {
	return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		last, err := prepare(a, rows, args[index:])
		if err != nil {
			return nil, err
		}
		return k(a, rows, append(append(a.Vectors(index + 1)[:0], args[:index]...), last))
	}
}

// swapped returns the kernel that takes k's two arguments in the other order.
func (k Kernel) swapped() Kernel {
	return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		return k(a, rows, append(a.Vectors(2)[:0], args[1], args[0]))
	}
}

// constantOf returns the one flat row of a vector that is known to be constant and not NULL, or else nil.
func constantOf(a *vector.Arena, v *vector.Vector) *vector.Vector {
	if !v.Constant || v.Len() == 0 {
		return nil
	}
	if first := a.Flat(a.Slice(v, 0, 1)); !first.IsNull(0) {
		return first
	}
	return nil
}
