//go:build !amd64

package kernel

import "unsafe"

// With no assembly, the Go loops do all the work.

func convertPrefix[To, From Integer]([]To, []From) int                { return 0 }
func inRangePrefix[T Integer]([]bool, []T, uint64, uint64) int        { return 0 }
func positionsPrefix([]uint32, []bool, bool) (done, found int)        { return 0, 0 }
func nonZeroPrefix(_, _, _ []uint32) (done, found int)                { return 0, 0 }
func firstDigitPrefix([]uint64, []int64, int64, uint64) int           { return 0 }
func nextDigitPrefix([]uint64, []int64, int64, uint64, uint64) int    { return 0 }
func bloomPrefix(_, _ []uint32, _ []uint64, _ uint) int               { return 0 }
func bucketsPrefix([]uint32, []Bucket, []uint32, []uint64) int        { return 0 }
func prefetch(unsafe.Pointer, uintptr, []uint32)                      {}
func windowPrefix([]uint32, []int64, []uint32, []uint32, []int64) int { return 0 }
func atLeastAVX2(*[Window]int64, int64) uint8                         { return 0 }
func shiftPrefix(_, _ []uint32, _ uint32) int                         { return 0 }
func arithmeticPrefix[T Number](_ byte, _, _, _ []T) int              { return 0 }
func affinePrefix(_, _ []int64, _, _ int64) int                       { return 0 }
func sumPrefix(*[4]int64, []int64) int                                { return 0 }
func equalTextsPrefix([]bool, []Span, []byte, []Span, []byte) int     { return 0 }
func extremesPrefix(*[16]int64, []int64) int                          { return 0 }
