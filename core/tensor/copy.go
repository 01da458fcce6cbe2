package tensor

import "github.com/wicklua/wick/core/work"

// Copy copies src into dst, converting to dst's type. They have the same
// number of elements, in any shapes; dst is not resized.
func Copy(env *work.Env, dst, src *Tensor) error {
	if dst.count() != src.count() {
		return errorf(ErrShape, "inconsistent tensor size: %s and %s", formatSizes(dst.sizes()), formatSizes(src.sizes()))
	}
	to, err := dst.Cursor()
	if err != nil {
		return err
	}
	from, err := src.Cursor()
	if err != nil {
		return err
	}
	for to.Next() && from.Next() {
		to.Set(from.Get())
	}
	return nil
}

// Fill sets every element of dst to v.
func Fill(env *work.Env, dst *Tensor, v Scalar) error {
	to, err := dst.Cursor()
	for err == nil && to.Next() {
		to.Set(v)
	}
	return err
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
