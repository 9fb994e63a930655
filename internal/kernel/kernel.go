// Package kernel holds the innermost loops: plain slices in, plain slices out, no NULLs and no errors.
//
// Loops are free of branches and bounds checks. A loop with an assembly version keeps its Go twin, which is the
// fallback on other processors and the oracle in tests. Outputs are the caller's, and as long as the inputs.
package kernel

import (
	"unsafe"

	"github.com/tenondb/tenon/internal/invariants"
)

// Integer is a width in which integers, codes or positions are stored.
type Integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// At returns &s[i] without a bounds check, for indexes that are right by construction.
func At[T any, I ~int | ~uint32 | ~uint64](s []T, i I) *T {
	if invariants.Enabled {
		return &s[i]
	}
	var element T
	return (*T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(s)), uintptr(i)*unsafe.Sizeof(element)))
}

// Bit returns 1 for true and 0 for false, without a branch.
func Bit(b bool) int {
	bit := 0
	if b {
		bit = 1
	}
	return bit
}

// Cast reinterprets the memory of s as elements of another pointer-free type.
func Cast[To, From any](s []From) []To {
	var to To
	var from From
	n := uintptr(len(s)) * unsafe.Sizeof(from) / unsafe.Sizeof(to)
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), n)
}
