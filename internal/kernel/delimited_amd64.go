package kernel

//go:noescape
func classifyBytesAVX2(out *ByteClasses, text *byte, blocks int, delimiter, quote byte) bool

//go:noescape
func bitPositionsAVX2(out *uint32, words *uint64, count int, base uint32, usual int) int
