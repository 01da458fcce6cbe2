package tensor

import (
	"os"
	"syscall"
	"unsafe"
)

func mapMemory(file *os.File, bytes int, shared bool) ([]byte, error) {
	protection, access := uint32(syscall.PAGE_WRITECOPY), uint32(syscall.FILE_MAP_COPY)
	if shared {
		protection, access = syscall.PAGE_READWRITE, syscall.FILE_MAP_WRITE
	}
	mapping, err := syscall.CreateFileMapping(syscall.Handle(file.Fd()), nil, protection, 0, 0, nil)
	if err != nil {
		return nil, err
	}
	defer syscall.CloseHandle(mapping)
	address, err := syscall.MapViewOfFile(mapping, access, 0, 0, uintptr(bytes))
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, address)), bytes), nil
}

func unmapMemory(memory []byte) {
	_ = syscall.UnmapViewOfFile(uintptr(unsafe.Pointer(&memory[0]))) // it fails only for memory that is not mapped
}
