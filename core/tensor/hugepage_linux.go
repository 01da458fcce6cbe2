package tensor

import (
	"syscall"
	"unsafe"
)

const hugePage = 2 << 20

// preferHugePages asks for large pages under a large array. They take far fewer
// faults to fill, and keep a strided or random walk within the processor's
// table of pages.
func preferHugePages(memory []byte) {
	if len(memory) < 2*hugePage {
		return
	}
	memory = memory[-uintptr(unsafe.Pointer(&memory[0]))%hugePage:]
	_ = syscall.Madvise(memory[:len(memory)/hugePage*hugePage], syscall.MADV_HUGEPAGE) // only advice
}
