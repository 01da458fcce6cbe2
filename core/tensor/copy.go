package tensor

import (
	"cmp"

	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/work"
)

// Copy copies src into dst, converting to dst's type. They have the same
// number of elements, in any shapes; dst is not resized. Contiguous tensors of
// one type may overlap in any way.
func Copy(env *work.Env, dst, src *Tensor) error {
	s := step{to: dst.typ, from: src.typ}
	return s.drive(env, dst, src)
}

// Fill sets every element of dst to v.
func Fill(env *work.Env, dst *Tensor, v Scalar) error {
	typ := dst.typ.raw()
	s := step{loop: loops.Lookup(kernel.OpFill, typ), a: loops.ValueOf(typ, v), to: dst.typ}
	return s.drive(env, dst)
}

// Convert returns a contiguous copy of t with elements of the given type.
func Convert(env *work.Env, t *Tensor, typ Type) (*Tensor, error) {
	dst, err := New(env, typ, t.sizes()...)
	if err != nil {
		return nil, err
	}
	if err := Copy(env, dst, t); err != nil {
		return nil, err
	}
	return dst, nil
}

// Clone returns a contiguous copy of t.
func Clone(env *work.Env, t *Tensor) (*Tensor, error) { return Convert(env, t, t.typ) }

// Contiguous returns t itself if it is contiguous, and otherwise its [Clone].
// Either way the result passes [Tensor.Check].
func Contiguous(env *work.Env, t *Tensor) (*Tensor, error) {
	if !t.contiguous() {
		return Clone(env, t)
	}
	if err := t.Check(); err != nil {
		return nil, err
	}
	return t, nil
}

// produce resizes dst and has fill compute it. The tensor that fill gets is
// contiguous and shares no memory with the inputs: where dst will not do, it is
// a stand-in that is copied afterwards.
func produce(env *work.Env, dst *Tensor, sizes []int, inputs []*Tensor, fill func(out *Tensor) error) error {
	direct := dst.contiguous() || !dst.HasSize(sizes...)
	for _, input := range inputs {
		if err := input.Check(); err != nil {
			return err
		}
		direct = direct && !dst.shares(input)
	}
	if direct {
		if err := dst.Resize(env, sizes...); err != nil {
			return err
		}
		return fill(dst)
	}
	out, err := New(env, dst.typ, sizes...)
	if err != nil {
		return err
	}
	if err := fill(out); err != nil {
		return err
	}
	return assign(env, dst, out)
}

// assign resizes dst as src, and copies.
func assign(env *work.Env, dst, src *Tensor) error {
	if err := dst.ResizeAs(env, src); err != nil {
		return err
	}
	return Copy(env, dst, src)
}

// apartFrom returns x, or its copy if writing to dst could change it.
func apartFrom(env *work.Env, dst, x *Tensor) (*Tensor, error) {
	var written, read operand
	if err := cmp.Or(written.capture(dst), read.capture(x)); err != nil {
		return nil, err
	}
	if written.intersects(&read.region) {
		return Clone(env, x)
	}
	return x, nil
}

// resized returns t's sizes, with n for that of dimension d.
func (t *Tensor) resized(d, n int) []int {
	sizes := t.Sizes()
	sizes[d] = n
	return sizes
}
