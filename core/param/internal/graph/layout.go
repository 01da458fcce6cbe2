package graph

import (
	"cmp"
	"fmt"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Reshape gives the same elements another shape.
type Reshape struct{ Shape Shape }

func (r Reshape) shape(in []Shape) (Shape, error) {
	from, to := in[0], r.Shape
	if to.Valid() && (from.Known() && from.Len()%to.KnownLen() != 0 || to.Known() && to.Len()%from.KnownLen() != 0) {
		return nil, fmt.Errorf("its input is %s, which cannot become %s", from, to)
	}
	return to, nil
}

func (Reshape) run(_ *work.Env, out array, in []array) error {
	copy(out.data, in[0].data)
	return nil
}

// Transpose makes axis Order[i] of its input axis i.
type Transpose struct{ Order []int }

func (t Transpose) shape(in []Shape) (Shape, error) {
	shape := make(Shape, len(t.Order))
	for i, axis := range t.Order {
		shape[i] = in[0][axis]
	}
	return shape, nil
}

func (t Transpose) run(env *work.Env, out array, in []array) error {
	view, err := in[0].tensor().Permute(t.Order...)
	if err != nil {
		return err
	}
	return tensor.Copy(env, out.tensor(), view)
}

// Tile repeats a value along each axis.
type Tile struct{ Repeats []int }

func (t Tile) shape(in []Shape) (Shape, error) {
	shape := make(Shape, len(t.Repeats))
	for i, times := range t.Repeats {
		shape[i] = Product(in[0][i], times)
	}
	return shape, nil
}

func (t Tile) run(env *work.Env, out array, in []array) error {
	return tensor.Repeat(env, out.tensor(), in[0].tensor(), t.Repeats...)
}

// copyRows copies count runs of n elements, which lie the given distances apart.
func copyRows(env *work.Env, dst []float32, dstStride int, x []float32, stride, count, n int) error {
	return each(env, count, n, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			copy(dst[i*dstStride:][:n], x[i*stride:])
		}
	})
}

// Slice keeps Len indices of an axis, from First on.
type Slice struct{ Axis, First, Len int }

func (s Slice) shape(in []Shape) (Shape, error) {
	size := in[0][s.Axis]
	if end := Sum(s.First, s.Len); end != Open && (s.First < 0 || s.Len < 1 || size != Open && end > size) {
		return nil, fmt.Errorf("its input is %s, and it takes %d from %d on along axis %d", in[0], s.Len, s.First, s.Axis)
	}
	return in[0].With(s.Axis, s.Len), nil
}

func (s Slice) run(env *work.Env, out array, in []array) error {
	outer, n, inner := in[0].shape.around(s.Axis, s.Axis+1)
	return copyRows(env, out.data, s.Len*inner, in[0].data[s.First*inner:], n*inner, outer, s.Len*inner)
}

// Concat joins values along an axis.
type Concat struct{ Axis int }

func (c Concat) shape(in []Shape) (Shape, error) {
	var shape Shape
	size := 0
	for _, part := range in {
		ok := c.Axis < len(part)
		if ok {
			shape, ok = shape.Merge(part.With(c.Axis, Open))
		}
		if !ok {
			return nil, fmt.Errorf("it cannot join %v along axis %d", in, c.Axis)
		}
		size = Sum(size, part[c.Axis])
	}
	return shape.With(c.Axis, size), nil
}

func (c Concat) run(env *work.Env, out array, in []array) (err error) {
	outer, n, inner := out.shape.around(c.Axis, c.Axis+1)
	first := 0
	for _, part := range in {
		run := part.shape[c.Axis] * inner
		err = cmp.Or(err, copyRows(env, out.data[first:], n*inner, part.data, run, outer, run))
		first += run
	}
	return err
}

// A PadMode says what a [Pad] adds. It is its name in ONNX.
type PadMode string

// The modes.
const (
	Constant PadMode = "constant"
	Edge     PadMode = "edge"
	Reflect  PadMode = "reflect" // the mirror image, without the edge itself
)

// Pad adds elements before and after each axis. No count is negative, but any may be [Open].
type Pad struct {
	Before, After []int
	Mode          PadMode
	Value         float32
}

func (p Pad) shape(in []Shape) (Shape, error) {
	shape := make(Shape, len(in[0]))
	for i, size := range in[0] {
		if most := max(p.Before[i], p.After[i]); p.Mode == Reflect && size != Open && most >= size {
			return nil, fmt.Errorf("its input is %s, too small to reflect %d elements", in[0], most)
		}
		shape[i] = Sum(p.Before[i], size, p.After[i])
	}
	return shape, nil
}

// source returns the index that index i of an axis of the result copies, or -1 for the constant.
func (p Pad) source(axis, i, size int) int {
	switch i -= p.Before[axis]; {
	case i >= 0 && i < size:
		return i
	case p.Mode == Constant:
		return -1
	case p.Mode == Edge:
		return min(max(i, 0), size-1)
	}
	return min(max(i, -i), 2*(size-1)-i)
}

func (p Pad) run(env *work.Env, out array, in []array) error {
	x, last := in[0], len(out.shape)-1
	width, left, n := out.shape[last], p.Before[last], x.shape[last]
	return each(env, len(out.data)/width, width, func(lo, hi int) {
	rows:
		for i := lo; i < hi; i++ {
			dst, from := row(out.data, i, width), 0
			for axis, rest, stride := last-1, i, 1; axis >= 0; axis-- {
				index := p.source(axis, rest%out.shape[axis], x.shape[axis])
				if index < 0 {
					kernel.Fill(dst, p.Value)
					continue rows
				}
				from, rest, stride = from+index*stride, rest/out.shape[axis], stride*x.shape[axis]
			}
			src := row(x.data, from, n)
			copy(dst[left:], src)
			for _, margin := range [...][2]int{{0, left}, {left + n, width}} {
				for j := margin[0]; j < margin[1]; j++ {
					if dst[j] = p.Value; p.Mode != Constant {
						dst[j] = src[p.source(last, j, n)]
					}
				}
			}
		}
	})
}
