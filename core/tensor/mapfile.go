package tensor

import (
	"fmt"
	"os"
	"runtime"
	"unsafe"
)

// MapFile returns a storage whose memory is the first n elements of a file, or
// all of it if n is 0. The storage cannot be resized.
//
// If shared is set, writes go to the file and other processes see them; a file
// that is missing or shorter than n elements is created or extended. Otherwise
// writes stay private.
//
// The file is unmapped once no storage refers to it, and slices from [Data],
// [Elements] and [Storage.Bytes] do not count: see [runtime.KeepAlive].
func MapFile(path string, typ Type, n int, shared bool) (*Storage, error) {
	if n < 0 || n > maxElements {
		return nil, errorf(ErrRange, "cannot map %s: invalid size %d", path, n)
	}
	// Opening a pipe would wait for its other end.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("cannot map %s: not a regular file", path)
	}
	flag := os.O_RDONLY
	if shared {
		flag = os.O_RDWR | os.O_CREATE
	}
	file, err := os.OpenFile(path, flag, 0o600)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}

	switch held := int(info.Size()) / typ.Size(); {
	case n == 0:
		n = held
	case n > held && !shared:
		return nil, errorf(ErrRange, "cannot map %d elements of %s: it holds %d", n, path, held)
	case n > held:
		if err := file.Truncate(int64(n * typ.Size())); err != nil {
			return nil, err
		}
	}
	if n == 0 {
		return NewStorage(nil, typ, 0)
	}
	memory, err := mapMemory(file, n*typ.Size(), shared)
	if err != nil {
		return nil, fmt.Errorf("cannot map %s: %w", path, err)
	}
	s := new(Storage).init(typ, unsafe.Pointer(&memory[0]), n)
	s.borrowed = &loan{from: "the file " + path, mapped: true}
	runtime.AddCleanup(s.borrowed, unmapMemory, memory)
	return s, nil
}
