package tensor

import (
	"math"
	"math/bits"
)

const (
	// MaxDim is the most dimensions that a tensor may have.
	MaxDim = 64

	// inlineDims is how many dimensions fit in a Tensor's own allocation.
	inlineDims = 4

	// maxElements bounds counts and positions, so that neither their sums nor
	// their sizes in bytes overflow.
	maxElements = math.MaxInt >> 4
)

// layout says where in a storage each element lies. Sizes are positive and
// strides are not negative.
//
// It holds no slice, whose three words a data race could tear. Copies of a
// layout share spill, so only one that is being built may be changed.
type layout struct {
	spill  *[2 * MaxDim]int // replaces inline beyond inlineDims
	offset int
	inline [2 * inlineDims]int // sizes, then strides
	dim    int
}

func (l *layout) sizes() []int {
	if l.dim > inlineDims {
		return l.spill[:l.dim]
	}
	return l.inline[:l.dim]
}

func (l *layout) strides() []int {
	if l.dim > inlineDims {
		return l.spill[MaxDim:][:l.dim]
	}
	return l.inline[inlineDims:][:l.dim]
}

// push adds a last dimension.
func (l *layout) push(size, stride int) {
	if l.dim < inlineDims {
		l.inline[l.dim], l.inline[inlineDims+l.dim] = size, stride
		l.dim++
		return
	}
	if l.dim == inlineDims {
		l.spill = new([2 * MaxDim]int)
		copy(l.spill[:], l.inline[:inlineDims])
		copy(l.spill[MaxDim:], l.inline[inlineDims:])
	}
	l.spill[l.dim], l.spill[MaxDim+l.dim] = size, stride
	l.dim++
}

// unshare makes a copied layout safe to change.
func (l *layout) unshare() {
	if l.spill != nil {
		spill := *l.spill
		l.spill = &spill
	}
}

// define builds a layout from sizes and strides that are not yet trusted, and
// returns the storage length that it needs. As in Torch, sizes end at the first
// that is not positive, and a stride that is missing or negative steps over the
// next dimension.
func (l *layout) define(offset int, sizes, strides []int) (extent int, err error) {
	if offset < 0 || offset > maxElements {
		return 0, errorf(ErrRange, "invalid storage offset %d", offset+1)
	}
	*l = layout{offset: offset}
	for _, size := range sizes {
		if size <= 0 {
			break
		}
		if l.dim == MaxDim {
			return 0, tooManyDimensions()
		}
		l.push(size, 0)
	}
	if l.dim == 0 {
		return 0, nil
	}
	count, step, extent := 1, 1, offset+1
	for d := l.dim - 1; d >= 0; d-- {
		if d < len(strides) && strides[d] >= 0 {
			step = strides[d]
		}
		l.strides()[d] = step
		count = product(count, sizes[d])
		extent += product(step, sizes[d]-1)
		if count > maxElements || extent > maxElements {
			return 0, errorf(ErrShape, "not enough memory: a tensor of size %s is too large", formatSizes(l.sizes()))
		}
		step = product(step, sizes[d])
	}
	return extent, nil
}

func tooManyDimensions() error {
	return errorf(ErrShape, "too many dimensions: the limit is %d", MaxDim)
}

// product returns a*b, or maxElements+1 if that is less. Neither is negative.
func product(a, b int) int {
	high, low := bits.Mul(uint(a), uint(b))
	if high != 0 || low > maxElements {
		return maxElements + 1
	}
	return int(low)
}

// count returns the number of elements.
func (l *layout) count() int {
	n := min(l.dim, 1)
	for _, size := range l.sizes() {
		n *= size
	}
	return n
}

// span returns the distance from the first element to just past the last.
func (l *layout) span() int {
	n, strides := min(l.dim, 1), l.strides()
	for d, size := range l.sizes() {
		n += (size - 1) * strides[d]
	}
	return n
}

// contiguous reports whether the elements are adjacent, in row-major order.
func (l *layout) contiguous() bool {
	sizes, strides := l.sizes(), l.strides()
	for d, step := len(sizes)-1, 1; d >= 0; d-- {
		if sizes[d] != 1 && strides[d] != step {
			return false
		}
		step *= sizes[d]
	}
	return true
}

// merged returns the layout with the fewest dimensions that visits the same
// positions in the same order.
func (l *layout) merged() layout {
	m, strides := layout{offset: l.offset}, l.strides()
	for d, size := range l.sizes() {
		switch last := m.dim - 1; {
		case size == 1:
		case last >= 0 && m.strides()[last] == size*strides[d]:
			m.sizes()[last] *= size
			m.strides()[last] = strides[d]
		default:
			m.push(size, strides[d])
		}
	}
	if m.dim == 0 {
		m.push(min(l.dim, 1), 1)
	}
	return m
}

// position returns where element i of the row-major order lies, from the first.
func (l *layout) position(i int) int {
	if l.dim == 1 {
		return i * l.inline[inlineDims]
	}
	return l.deepPosition(i)
}

// deepPosition is apart so that position can be inlined.
func (l *layout) deepPosition(i int) int {
	sizes, strides := l.sizes(), l.strides()
	at := 0
	for d := len(sizes) - 1; d > 0; d-- {
		at += i % sizes[d] * strides[d]
		i /= sizes[d]
	}
	return at + i*strides[0]
}

// without returns the layout less dimension d.
func (l *layout) without(d int) layout {
	rest, strides := layout{offset: l.offset}, l.strides()
	for i, size := range l.sizes() {
		if i != d {
			rest.push(size, strides[i])
		}
	}
	return rest
}

func (l *layout) swap(a, b int) {
	sizes, strides := l.sizes(), l.strides()
	sizes[a], sizes[b] = sizes[b], sizes[a]
	strides[a], strides[b] = strides[b], strides[a]
}

// part returns the dimensions from lo up to hi, merged. With none, it is one element.
func (l *layout) part(lo, hi int) layout {
	var part layout
	for d := lo; d < hi; d++ {
		part.push(l.sizes()[d], l.strides()[d])
	}
	if part.dim == 0 {
		part.push(1, 1)
	}
	return part.merged()
}

// lanes returns where each run along dimension d starts, merged.
func (l *layout) lanes(d int) layout {
	rest := l.without(d)
	return rest.part(0, rest.dim)
}

// byStride returns the layout with its longest strides first, and merged: the
// same elements, in the order that suits memory.
func (l *layout) byStride() layout {
	sorted := l.merged()
	for strides, i := sorted.strides(), 1; i < sorted.dim; i++ {
		for d := i; d > 0 && strides[d-1] < strides[d]; d-- {
			sorted.swap(d-1, d)
		}
	}
	return sorted.merged()
}

// checkDim reports a dimension that the layout lacks.
func (l *layout) checkDim(d int) error {
	if uint(d) >= uint(l.dim) {
		return errorf(ErrRange, "dimension %d out of range of %dD tensor", d+1, l.dim)
	}
	return nil
}
