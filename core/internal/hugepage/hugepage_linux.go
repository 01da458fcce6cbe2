package hugepage

import (
	"syscall"
	"unsafe"
)

const hugePage = 2 << 20

func advise(memory []byte) {
	if len(memory) < 2*hugePage {
		return
	}
	memory = memory[-uintptr(unsafe.Pointer(&memory[0]))%hugePage:]
	_ = syscall.Madvise(memory[:len(memory)/hugePage*hugePage], syscall.MADV_HUGEPAGE) // only advice
}
