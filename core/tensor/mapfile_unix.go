//go:build unix

package tensor

import (
	"os"
	"syscall"
)

func mapMemory(file *os.File, bytes int, shared bool) ([]byte, error) {
	flags := syscall.MAP_PRIVATE
	if shared {
		flags = syscall.MAP_SHARED
	}
	return syscall.Mmap(int(file.Fd()), 0, bytes, syscall.PROT_READ|syscall.PROT_WRITE, flags)
}

func unmapMemory(memory []byte) {
	_ = syscall.Munmap(memory) // it fails only for memory that is not mapped
}
