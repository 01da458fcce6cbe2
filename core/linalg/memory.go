package linalg

import (
	"unsafe"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// extent returns the address of t's first element and that just past its last.
// Addresses are compared because two storages may be windows on one memory.
func extent(t *tensor.Tensor) (start, end uintptr) {
	span := 1
	for d := range t.Dim() {
		span += (t.Size(d) - 1) * t.Stride(d)
	}
	size := t.Type().Size()
	start = uintptr(unsafe.Pointer(unsafe.SliceData(t.Storage().Bytes()))) + uintptr(t.Offset()*size)
	return start, start + uintptr(span*size)
}

// apartFrom returns t, or a copy of it if writing to dst might change it.
// Neither is empty.
func apartFrom(env *work.Env, dst, t *tensor.Tensor) (*tensor.Tensor, error) {
	dstStart, dstEnd := extent(dst)
	if start, end := extent(t); start < dstEnd && dstStart < end {
		return tensor.Clone(env, t)
	}
	return t, nil
}

// prepare resizes dst, and replaces each operand that it would disturb with a copy.
func prepare(env *work.Env, dst *tensor.Tensor, size []int, operands ...**tensor.Tensor) (err error) {
	for _, operand := range operands {
		if *operand == dst {
			*operand = dst.Alias()
		}
	}
	if err := dst.Resize(env, size...); err != nil {
		return err
	}
	for _, operand := range operands {
		if *operand, err = apartFrom(env, dst, *operand); err != nil {
			return err
		}
	}
	return nil
}

// mayRepeat reports whether two indices of t might name one element. It cannot
// be so if each stride clears everything that the smaller strides reach.
func mayRepeat(t *tensor.Tensor) bool {
	for d := range t.Dim() {
		reach := 0
		for other := range t.Dim() {
			if other != d && t.Stride(other) <= t.Stride(d) {
				reach += (t.Size(other) - 1) * t.Stride(other)
			}
		}
		if t.Size(d) > 1 && t.Stride(d) <= reach {
			return true
		}
	}
	return false
}
