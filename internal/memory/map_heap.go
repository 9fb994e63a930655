//go:build !linux || race || invariants

package memory

// mapBlock uses the Go heap, where the race detector can watch the block.
func mapBlock(size int) ([]byte, error) { return make([]byte, size), nil }

func unmapBlock([]byte) {}
