package tensor

import (
	"runtime"
	"slices"
	"unsafe"
)

// region is a tensor's memory from its first element to its last.
type region struct {
	first unsafe.Pointer
	len   int
	loan  *loan // keeps a mapped file in memory
	typ   Type
}

// at returns the address of element i, which is in the region.
func (r *region) at(i int) unsafe.Pointer { return unsafe.Add(r.first, i*r.typ.Size()) }

// release marks the end of the region's use.
func (r *region) release() { runtime.KeepAlive(r.loan) }

// intersects reports whether two regions have a byte in common.
func (r *region) intersects(other *region) bool {
	a, b := uintptr(r.first), uintptr(other.first)
	return a < b+uintptr(other.len*other.typ.Size()) && b < a+uintptr(r.len*r.typ.Size())
}

// operand is a tensor as it was when an operation began. Its layout has been
// checked against its memory, and whatever happens to the tensor changes
// neither, so the kernels need no check of their own.
type operand struct {
	region
	layout
}

func (o *operand) capture(t *Tensor) error {
	storage := t.storage
	o.layout = t.layout
	o.region = region{typ: t.typ}
	if o.dim == 0 {
		return nil
	}
	data, n := storage.memory()
	span := o.span()
	if span < 1 || span > n-o.offset {
		return t.extentError()
	}
	o.first, o.len, o.loan = unsafe.Add(data, o.offset*t.typ.Size()), span, storage.borrowed
	return nil
}

// run returns the memory of a contiguous tensor that has elements and fits its
// storage. For any other, the length is 0.
func (t *Tensor) run() (first unsafe.Pointer, n int) {
	sizes, strides := t.sizes(), t.strides()
	if len(sizes) == 0 {
		return nil, 0
	}
	n = 1
	for d := len(sizes) - 1; d >= 0; d-- {
		if strides[d] != n && sizes[d] != 1 {
			return nil, 0
		}
		n *= sizes[d]
	}
	offset := t.offset
	data, length := t.storage.memory()
	if n < 1 || n > length-offset {
		return nil, 0
	}
	return unsafe.Add(data, offset*t.typ.Size()), n
}

// selfOverlaps reports whether two indices may lead to one element.
func (l *layout) selfOverlaps() bool {
	sorted := l.byStride()
	sizes, strides := sorted.sizes(), sorted.strides()
	for d, span := sorted.dim-1, 1; d >= 0; d-- {
		if strides[d] < span {
			return true
		}
		span += (sizes[d] - 1) * strides[d]
	}
	return false
}

// conflicts reports whether writing an element of o may change an element of
// in other than the one that it is paired with.
func (o *operand) conflicts(in *operand) bool {
	if !o.intersects(&in.region) {
		return false
	}
	if o.typ != in.typ {
		return true
	}
	a, b := o.merged(), in.merged()
	distance := (int(uintptr(in.first)) - int(uintptr(o.first))) / o.typ.Size()
	if distance == 0 {
		return !slices.Equal(a.sizes(), b.sizes()) || !slices.Equal(a.strides(), b.strides())
	}

	// Two blocks of columns of one matrix interleave without touching.
	for _, period := range a.strides() {
		if period > 1 {
			gap := (distance%period + period) % period
			if a.width(period) <= gap && gap+b.width(period) <= period {
				return false
			}
		}
	}
	return true
}

// width returns the span of the dimensions that do not move by whole periods.
func (l *layout) width(period int) int {
	width, strides := 1, l.strides()
	for d, size := range l.sizes() {
		if strides[d]%period != 0 {
			width += (size - 1) * strides[d]
		}
	}
	return width
}

// shares reports whether writing to t, once resized, may change other.
func (t *Tensor) shares(other *Tensor) bool {
	if t == other {
		return true
	}
	if t.storage == nil || other.storage == nil {
		return false
	}
	a, b := region{typ: t.typ}, region{typ: other.typ}
	a.first, a.len = t.storage.memory()
	b.first, b.len = other.storage.memory()
	return t.storage == other.storage || a.intersects(&b)
}
