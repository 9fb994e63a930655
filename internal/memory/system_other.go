//go:build !linux

package memory

// DefaultLimit sets no limit, since this system's memory is not known.
func DefaultLimit() int64 { return unlimited }
