//go:build !amd64

package kernel

func classifyBytesAVX2(*ByteClasses, *byte, int, byte, byte) bool { panic("kernel: no AVX2") }

func bitPositionsAVX2(*uint32, *uint64, int, uint32, int) int { panic("kernel: no AVX2") }
