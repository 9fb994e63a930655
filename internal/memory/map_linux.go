//go:build !race && !invariants

package memory

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// mapBlock maps size bytes on a huge page boundary, which older kernels do not choose by themselves.
func mapBlock(size int) ([]byte, error) {
	start, err := unix.MmapPtr(-1, 0, nil, uintptr(size+hugePage), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return nil, err
	}
	mapped := unsafe.Slice((*byte)(start), size+hugePage)
	lead := int(-uintptr(start) % hugePage)
	block := mapped[lead : lead+size : lead+size]
	unmapBlock(mapped[:lead])
	unmapBlock(mapped[lead+size:])
	_ = unix.Madvise(block, unix.MADV_HUGEPAGE) // only advice: a kernel without huge pages refuses it
	return block, nil
}

func unmapBlock(block []byte) {
	if len(block) > 0 {
		_ = unix.MunmapPtr(unsafe.Pointer(&block[0]), uintptr(len(block))) // fails only for a range that was never mapped
	}
}
