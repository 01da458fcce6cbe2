package tensor

import (
	"cmp"
	"slices"

	"github.com/wicklua/wick/core/work"
)

// Reshape resizes dst and copies x into it. The sizes hold as many elements as x.
func Reshape(env *work.Env, dst, x *Tensor, size ...int) error {
	var l layout
	if _, err := l.define(0, size, nil); err != nil {
		return err
	}
	if l.count() != x.count() {
		return countError(&l, &x.layout)
	}
	if err := expectType(x.typ, dst); err != nil {
		return err
	}
	return produce(env, dst, size, []*Tensor{x}, func(out *Tensor) error { return Copy(env, out, x) })
}

// Cat sets dst to the parts joined along dimension d, or along the last if d is
// negative. Empty parts are skipped, and a part that lacks a dimension has size
// 1 there.
func Cat(env *work.Env, dst *Tensor, d int, parts ...*Tensor) error {
	if err := expectType(dst.typ, parts...); err != nil {
		return err
	}
	if d >= MaxDim {
		return tooManyDimensions()
	}
	dim := max(d+1, 1)
	for _, part := range parts {
		dim = max(dim, part.dim)
	}
	if d < 0 {
		d = dim - 1
	}
	sizes, err := joinedSizes(parts, dim, d)
	if err != nil || sizes == nil {
		return err
	}
	return produce(env, dst, sizes, parts, func(out *Tensor) error {
		window, progress := out.Alias(), meter{env: env}
		for _, part := range parts {
			if part.dim == 0 {
				continue
			}
			window.sizes()[d] = part.sizeOrOne(d)
			if err := cmp.Or(Copy(env, window, part), progress.spend(part.count())); err != nil {
				return err
			}
			window.offset += window.Size(d) * window.Stride(d)
		}
		return nil
	})
}

// joinedSizes returns nil if every part is empty.
func joinedSizes(parts []*Tensor, dim, d int) (sizes []int, err error) {
	var first *Tensor
	for _, part := range parts {
		if part.dim == 0 {
			continue
		}
		if first == nil {
			first, sizes = part, make([]int, dim)
		}
		for i := range sizes {
			switch size := part.sizeOrOne(i); {
			case i == d:
				sizes[i] = min(sizes[i]+size, maxElements+1)
			case size == first.sizeOrOne(i):
				sizes[i] = size
			default:
				return nil, shapeError(first, part)
			}
		}
	}
	return sizes, nil
}

func (t *Tensor) sizeOrOne(d int) int {
	if d < t.dim {
		return t.Size(d)
	}
	return 1
}

// Repeat sets dst to x tiled the given number of times along each dimension.
// Extra counts at the front add dimensions.
func Repeat(env *work.Env, dst, x *Tensor, times ...int) error {
	if err := cmp.Or(expectType(x.typ, dst), expectElements(x)); err != nil {
		return err
	}
	extra := len(times) - x.dim
	if extra < 0 {
		return errorf(ErrShape, "%d repeat counts for a %dD tensor", len(times), x.dim)
	}
	if least := slices.Min(times); least < 1 {
		return errorf(ErrRange, "invalid repeat count %d", least)
	}

	// Each count is a dimension of stride 0, ahead of the one that it repeats.
	var sizes, tiledSizes, tiledStrides []int
	for d, n := range times {
		size := 1
		if n > 1 {
			tiledSizes, tiledStrides = append(tiledSizes, n), append(tiledStrides, 0)
		}
		if d >= extra {
			size = x.Size(d - extra)
			tiledSizes, tiledStrides = append(tiledSizes, size), append(tiledStrides, x.Stride(d-extra))
		}
		sizes = append(sizes, product(n, size))
	}
	tiled, err := x.restride(tiledSizes, tiledStrides)
	if err != nil {
		return err
	}
	return Reshape(env, dst, tiled, sizes...)
}
