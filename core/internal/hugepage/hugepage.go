// Package hugepage asks the system for large pages of memory.
package hugepage

import "unsafe"

// Prefer asks for large pages under a large array. They take far fewer faults to
// fill, and keep a strided or random walk within the processor's table of pages.
func Prefer[T any](array []T) {
	var item T
	advise(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(array))), len(array)*int(unsafe.Sizeof(item))))
}
