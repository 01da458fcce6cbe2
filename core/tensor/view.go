package tensor

import "slices"

// Alias returns another Tensor that is the same view, and can be resized or
// set without changing t's shape.
func (t *Tensor) Alias() *Tensor {
	view := *t
	view.unshare()
	return &view
}

// with returns a view of t's storage through l.
func (t *Tensor) with(l layout) *Tensor { return &Tensor{storage: t.storage, layout: l, typ: t.typ} }

// Narrow returns a view of n indices of dimension d, from first on.
func (t *Tensor) Narrow(d, first, n int) (*Tensor, error) {
	if err := t.checkDim(d); err != nil {
		return nil, err
	}
	if size := t.Size(d); first < 0 || n < 1 || n > size-first {
		return nil, spanError(first, n, d, size)
	}
	view := t.Alias()
	view.offset += first * t.Stride(d)
	view.sizes()[d] = n
	return view, nil
}

// Select returns the slice at index i of dimension d, as a view with one
// dimension fewer. A vector has no slices: use [Tensor.At].
func (t *Tensor) Select(d, i int) (*Tensor, error) {
	if err := t.checkDim(d); err != nil {
		return nil, err
	}
	if t.dim == 1 {
		return nil, errorf(ErrShape, "cannot select on a vector")
	}
	if uint(i) >= uint(t.Size(d)) {
		return nil, indexError(i, d, t.Size(d))
	}
	view := &Tensor{storage: t.storage, typ: t.typ}
	strides := t.strides()
	view.offset = t.offset + i*strides[d]
	for kept, size := range t.sizes() {
		if kept != d {
			view.push(size, strides[kept])
		}
	}
	return view, nil
}

// Span is the Len indices of a dimension from First on. A Len of 0 stands for
// index First alone, without the dimension.
type Span struct{ First, Len int }

// Cut narrows or selects each leading dimension by its span, in one step. If no
// dimension is left, the view is a vector of one element.
func (t *Tensor) Cut(spans ...Span) (*Tensor, error) {
	if len(spans) > t.dim {
		return nil, t.checkDim(len(spans) - 1)
	}
	view, strides := t.with(layout{offset: t.offset}), t.strides()
	for d, size := range t.sizes() {
		span := Span{0, size}
		if d < len(spans) {
			span = spans[d]
		}
		if span.First < 0 || span.Len < 0 || max(span.Len, 1) > size-span.First {
			return nil, spanError(span.First, max(span.Len, 1), d, size)
		}
		if view.offset += span.First * strides[d]; span.Len > 0 {
			view.push(span.Len, strides[d])
		}
	}
	if view.dim == 0 && t.dim > 0 {
		view.push(1, 1)
	}
	return view, nil
}

// Transpose returns a view with dimensions a and b exchanged.
func (t *Tensor) Transpose(a, b int) (*Tensor, error) {
	for _, d := range [...]int{a, b} {
		if err := t.checkDim(d); err != nil {
			return nil, err
		}
	}
	view := t.Alias()
	view.swap(a, b)
	return view, nil
}

// Permute returns a view whose dimension i is dimension order[i] of t.
func (t *Tensor) Permute(order ...int) (*Tensor, error) {
	if len(order) != t.dim {
		return nil, errorf(ErrShape, "invalid permutation: %d dimensions given for a %dD tensor", len(order), t.dim)
	}
	l := layout{offset: t.offset}
	for i, d := range order {
		if t.checkDim(d) != nil || slices.Contains(order[:i], d) {
			return nil, errorf(ErrRange, "invalid permutation: dimension %d is repeated or out of range", d+1)
		}
		l.push(t.Size(d), t.Stride(d))
	}
	return t.with(l), nil
}

// Unfold returns a view of the windows of the given size along dimension d,
// step apart. Dimension d counts the windows, and a new last one runs through each.
func (t *Tensor) Unfold(d, size, step int) (*Tensor, error) {
	if err := t.checkDim(d); err != nil {
		return nil, err
	}
	if size < 1 || size > t.Size(d) {
		return nil, errorf(ErrRange, "window of %d out of range: dimension %d has size %d", size, d+1, t.Size(d))
	}
	if step < 1 {
		return nil, errorf(ErrRange, "invalid step %d", step)
	}
	sizes, strides := append(t.Sizes(), size), append(t.Strides(), t.Stride(d))
	sizes[d], strides[d] = (sizes[d]-size)/step+1, product(strides[d], step)
	return t.restride(sizes, strides)
}

// restride returns a view from the same first element.
func (t *Tensor) restride(sizes, strides []int) (*Tensor, error) {
	view := &Tensor{storage: t.storage, typ: t.typ}
	if _, err := view.define(t.offset, sizes, strides); err != nil {
		return nil, err
	}
	return view, nil
}

// Expand returns a view in which each dimension of size 1 has the size given,
// and a stride of 0. Other dimensions must keep their size.
func (t *Tensor) Expand(size ...int) (*Tensor, error) {
	if len(size) != t.dim {
		return nil, errorf(ErrShape, "cannot expand a %dD tensor to %d dimensions", t.dim, len(size))
	}
	strides := t.Strides()
	for d, old := range t.sizes() {
		if old == 1 {
			strides[d] = 0
		} else if old != size[d] {
			return nil, errorf(ErrShape, "cannot expand %s to %s: only a singleton dimension (size 1) can grow",
				formatSizes(t.sizes()), formatSizes(size))
		}
	}
	return t.restride(size, strides)
}

// View returns the elements of a contiguous tensor under other sizes, one of
// which may be -1 to stand for whatever is left.
func (t *Tensor) View(size ...int) (*Tensor, error) {
	if !t.contiguous() {
		return nil, errorf(ErrShape, "expecting a contiguous tensor")
	}
	sizes := append(make([]int, 0, inlineDims), size...)
	if free := slices.Index(sizes, -1); free >= 0 {
		if slices.Contains(sizes[free+1:], -1) {
			return nil, errorf(ErrShape, "only one size of a view can be -1")
		}
		sizes[free] = 1
		covered := 1
		for _, n := range sizes {
			covered = product(covered, max(n, 1))
		}
		sizes[free] = t.count() / covered
	}
	view, err := t.restride(sizes, nil)
	if err == nil && view.count() != t.count() {
		return nil, errorf(ErrShape, "wrong size for view: cannot see %s as %s", formatSizes(t.sizes()), formatSizes(size))
	}
	return view, err
}

// Squeeze returns a view without the dimensions of size 1. A single element
// keeps one.
func (t *Tensor) Squeeze() *Tensor {
	l := layout{offset: t.offset}
	for d, size := range t.sizes() {
		if size != 1 {
			l.push(size, t.Stride(d))
		}
	}
	if l.dim == 0 && t.dim > 0 {
		l.push(1, 1)
	}
	return t.with(l)
}

// SqueezeDim returns a view without dimension d, if it has size 1 and is not
// the only one.
func (t *Tensor) SqueezeDim(d int) (*Tensor, error) {
	if err := t.checkDim(d); err != nil {
		return nil, err
	}
	if t.Size(d) != 1 || t.dim == 1 {
		return t.Alias(), nil
	}
	return t.with(t.without(d)), nil
}

// slice is Select without its checks or its allocation. A vector's slice is a
// vector of one element.
func (t *Tensor) slice(d, i int) Tensor {
	view := Tensor{storage: t.storage, layout: t.without(d), typ: t.typ}
	view.offset += i * t.Stride(d)
	if view.dim == 0 {
		view.push(1, 1)
	}
	return view
}

// diagonal returns a view of a matrix's diagonal k places above the main one.
// It is empty if there is no such diagonal.
func (t *Tensor) diagonal(k int) *Tensor {
	if k <= -t.Size(0) || k >= t.Size(1) {
		return Empty(t.typ)
	}
	row, col := max(-k, 0), max(k, 0)
	l := layout{offset: t.offset + row*t.Stride(0) + col*t.Stride(1)}
	l.push(min(t.Size(0)-row, t.Size(1)-col), t.Stride(0)+t.Stride(1))
	return t.with(l)
}
