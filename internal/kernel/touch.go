package kernel

// TouchTexts brings texts into the cache, ahead of a loop that would wait for each in turn.
// Nothing here depends on what is read, so the misses overlap. The result means nothing.
//
//go:noinline
func TouchTexts(spans []Span, heap []byte) (junk byte) {
	if len(heap) == 0 {
		return 0
	}
	for _, span := range spans {
		junk ^= *At(heap, min(span.Offset(), len(heap)-1)) ^ *At(heap, max(span.Offset()+span.Len()-1, 0))
	}
	return junk
}
