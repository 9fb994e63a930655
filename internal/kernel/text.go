package kernel

import "unsafe"

// Span locates a text in a heap of bytes: 36 bits of offset above 28 bits of length.
type Span uint64

// The limits that follow from Span's layout.
const (
	lengthBits    = 28
	MaxTextLength = 1<<lengthBits - 1
	MaxHeapSize   = 1<<(64-lengthBits) - 1
)

// NewSpan returns the span of heap[offset : offset+length].
func NewSpan(offset, length int) Span { return Span(offset)<<lengthBits | Span(length) }

// Offset returns where the text starts.
func (s Span) Offset() int { return int(s >> lengthBits) }

// Len returns the text's length in bytes.
func (s Span) Len() int { return int(s & MaxTextLength) }

// In returns the text.
func (s Span) In(heap []byte) []byte { return heap[s.Offset():][:s.Len():s.Len()] }

// CopiedLength returns the room that CopyTexts needs. Where texts repeat, as a dictionary's do, it copies their heap.
func CopiedLength(spans []Span, heap []byte) int { return min(TotalLength(spans), len(heap)) }

// TotalLength returns the bytes that the texts hold together.
func TotalLength(spans []Span) int {
	total := 0
	for _, span := range spans {
		total += span.Len()
	}
	return total
}

// CopyTexts packs texts into outHeap from offset on. That leaves exactly CopiedLength bytes.
func CopyTexts(out []Span, outHeap []byte, offset int, spans []Span, heap []byte) {
	const short = 32
	out = out[:len(spans)]
	first, length := 0, len(heap)
	if length != len(outHeap)-offset {
		first, length = adjacent(spans)
	}
	if length > 0 {
		shift := NewSpan(offset, 0) - NewSpan(first, 0)
		for i, span := range spans {
			out[i] = span + shift
		}
		copy(outHeap[offset:], heap[first:first+length])
		return
	}
	for i, span := range spans {
		if i%touchGroup == 0 {
			TouchTexts(spans[i:min(i+touchGroup, len(spans))], heap)
		}
		from, length := span.Offset(), span.Len()
		// One fixed move beats a call. What it writes past the text is overwritten by the next.
		if length <= short && from+short <= len(heap) && offset+short <= len(outHeap) {
			source, target := (*[2][16]byte)(unsafe.Pointer(At(heap, from))), (*[2][16]byte)(unsafe.Pointer(At(outHeap, offset)))
			target[0], target[1] = source[0], source[1]
		} else {
			copy(outHeap[offset:], span.In(heap))
		}
		out[i] = NewSpan(offset, length)
		offset += length
	}
}

// adjacent returns the bytes that the texts fill if each follows the one before, and otherwise none.
func adjacent(spans []Span) (first, length int) {
	if len(spans) == 0 {
		return 0, 0
	}
	first = spans[0].Offset()
	for _, span := range spans {
		if span.Offset() != first+length {
			return 0, 0
		}
		length += span.Len()
	}
	return first, length
}

// EqualTexts sets out[i] to whether left[i] and right[i] hold the same bytes.
// The right texts may be scattered over a large heap, as a hash table's keys are.
func EqualTexts(out []bool, left []Span, leftHeap []byte, right []Span, rightHeap []byte) {
	out, right = out[:len(left)], right[:len(left)]
	if !UseAVX2 {
		TouchTexts(right, rightHeap)
	}
	for i := 0; i < len(left); i++ {
		if i += equalTextsPrefix(out[i:], left[i:], leftHeap, right[i:], rightHeap); i < len(left) {
			out[i] = string(left[i].In(leftHeap)) == string(right[i].In(rightHeap))
		}
	}
}

const (
	// cachedHeap is the most text that is likely to be in the processor's cache.
	cachedHeap = 2 << 20
	touchGroup = 256
)

// TouchTexts brings texts from a large heap into the cache. Nothing here depends on what is read, so the misses overlap.
//
//go:noinline
func TouchTexts(spans []Span, heap []byte) (junk byte) {
	if len(heap) <= cachedHeap {
		return 0
	}
	for _, span := range spans {
		junk ^= *At(heap, min(span.Offset(), len(heap)-1)) ^ *At(heap, max(span.Offset()+span.Len()-1, 0))
	}
	return junk
}
