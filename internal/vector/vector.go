// Package vector is the data that moves through a query: batches of column vectors.
//
// A vector either holds its values or points at another's:
//
//	plain   values ─ Nulls          integers may be stored 1, 2 or 4 bytes wide
//	coded   codes ──► base vector   row i is base[codes[i]]
//
// A dictionary, a constant, the rows that passed a filter and the output of a join are all coded vectors, so no
// column is copied until something reads it. Arena.Flat does that, and its result is the only form that most code
// handles: plain, eight bytes to an integer, with exactly the rows of the batch.
//
// A vector is immutable once it has been handed on. One that is pushed down a pipeline is borrowed until the push
// returns; Copy, Concatenation and Builder make vectors that last.
package vector

import (
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/tenondb/tenon/internal/invariants"
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/types"
)

// MaxRows is the most rows in a batch.
const MaxRows = 2048

// Kind is how values are held. The type decides it, except that numeric has two forms and may change
// from one vector to the next: Int, where all values share Vector.Scale and fit 64 bits, and Decimal.
type Kind uint8

// The kinds, with the Go type of an element.
const (
	Bool     Kind = iota // bool
	Int                  // int64: integers, dates, times, timestamps and scaled numerics
	Float                // float64
	Text                 // kernel.Span: texts, uuids, byteas, arrays and records
	Interval             // types.Duration
	Decimal              // types.Decimal
)

// Element is the Go type of a flat vector's values.
type Element interface {
	bool | int64 | float64 | kernel.Span | types.Duration | types.Decimal
}

// KindOf returns the kind of a type; for numeric, the faster of its two.
func KindOf(t types.Type) Kind {
	switch {
	case t.ID == types.Bool:
		return Bool
	case t.ID.IsFloat():
		return Float
	case t.ID.IsBytes():
		return Text
	case t.ID == types.Interval:
		return Interval
	}
	return Int
}

// Width returns the bytes that an element of a flat vector takes.
func (k Kind) Width() int { return [...]int{1, 8, 8, 8, 16, 24}[k] }

// Bounds encloses every value of an Int vector that is not NULL. It need not be tight.
type Bounds struct{ Min, Max int64 }

// Unbounded says nothing.
var Unbounded = Bounds{math.MinInt64, math.MaxInt64}

// Union returns bounds that enclose both.
func (b Bounds) Union(other Bounds) Bounds {
	return Bounds{min(b.Min, other.Min), max(b.Max, other.Max)}
}

// Vector is a column of values. What lies under a NULL is arbitrary, and may be outside Bounds,
// but is safe to read: a bool is 0 or 1 and a span is within the heap.
type Vector struct {
	Kind Kind
	// Constant promises that every row is the same.
	Constant bool
	late     bool  // the codes are a selection shared with other columns, not a dictionary's
	width    uint8 // bytes per value or code
	// Scale is the decimal places of a numeric of kind Int, and otherwise zero.
	Scale  int32
	Bounds Bounds
	// Nulls is true where a plain vector's row is NULL. It may be nil if none is.
	Nulls []bool
	// Heap holds the bytes of a plain Text vector, in any order and possibly among others.
	Heap []byte

	rows     int
	data     unsafe.Pointer
	base     *Vector
	identity uint64
	source   *Source // the published vector that this one is, or is a slice of
	frame    uint64  // the arena frame in which this header was made
	flat     *Vector // what Flat returned in that frame
}

// Batch is the same rows of several columns. It may have rows and no columns.
type Batch struct {
	Rows    int
	Columns []*Vector
}

// Len returns the number of rows.
func (v *Vector) Len() int { return v.rows }

// IsFlat reports whether the values can be read in place.
func (v *Vector) IsFlat() bool { return v.base == nil && int(v.width) == v.Kind.Width() }

// Values returns the elements of a flat vector.
func Values[T Element](v *Vector) []T {
	if invariants.Enabled && (!v.IsFlat() || unsafe.Sizeof(*new(T)) != uintptr(v.width)) {
		panic("vector: read as the wrong kind, or before Flat")
	}
	return stored[T](v)
}

func stored[T any](v *Vector) []T { return unsafe.Slice((*T)(v.data), v.rows) }

// Bools returns the elements of a flat Bool vector.
func (v *Vector) Bools() []bool { return Values[bool](v) }

// Ints returns the elements of a flat Int vector.
func (v *Vector) Ints() []int64 { return Values[int64](v) }

// Floats returns the elements of a flat Float vector.
func (v *Vector) Floats() []float64 { return Values[float64](v) }

// Spans returns the elements of a flat Text vector.
func (v *Vector) Spans() []kernel.Span { return Values[kernel.Span](v) }

// Intervals returns the elements of a flat Interval vector.
func (v *Vector) Intervals() []types.Duration { return Values[types.Duration](v) }

// Decimals returns the elements of a flat Decimal vector.
func (v *Vector) Decimals() []types.Decimal { return Values[types.Decimal](v) }

// DecimalAt returns a row of a flat vector of numerics, in either of their forms, or of integers.
func (v *Vector) DecimalAt(row int) types.Decimal {
	if v.Kind == Decimal {
		return v.Decimals()[row]
	}
	return types.NewDecimal(v.Ints()[row], v.Scale)
}

// Text returns one row of a flat Text vector.
func (v *Vector) Text(row int) []byte { return v.Spans()[row].In(v.Heap) }

// IsNull reports whether one row of a plain vector is NULL.
func (v *Vector) IsNull(row int) bool { return v.Nulls != nil && v.Nulls[row] }

// MayHaveNulls is false only if no row is NULL.
func (v *Vector) MayHaveNulls() bool { return v.Root().Nulls != nil }

// Root returns the plain vector that holds v's values.
func (v *Vector) Root() *Vector {
	for v.base != nil {
		v = v.base
	}
	return v
}

var lastIdentity atomic.Uint64

// Identify gives a finished plain vector an identity, so that work done on it as a dictionary can be remembered.
func (v *Vector) Identify() { v.identity = lastIdentity.Add(1) }

// Identity is shared only by vectors with the same rows. Zero means that v has none.
func (v *Vector) Identity() uint64 { return v.identity }

// Wrap returns a flat vector over the caller's values, which may be more than MaxRows.
func Wrap[T Element](kind Kind, values []T) *Vector {
	return &Vector{Kind: kind, width: uint8(kind.Width()), Bounds: Unbounded, rows: len(values), data: unsafe.Pointer(unsafe.SliceData(values))}
}
