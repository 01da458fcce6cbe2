package picture

import (
	"fmt"
	"unsafe"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// level is the element type of a picture.
type level interface{ uint8 | float32 | float64 }

// float is the type in which levels are mixed: float64 for itself, and float32
// for the others.
type float interface{ float32 | float64 }

// isByte is a constant in each instance.
func isByte[E level]() bool {
	var e E
	return unsafe.Sizeof(e) == 1
}

// settle turns a computed value into a level. A byte is rounded and saturated.
func settle[E level, F float](v F) E {
	if isByte[E]() {
		if v += 0.5; v >= 255 {
			return 255
		} else if v > 0 {
			return E(v)
		}
		return 0
	}
	return E(v)
}

// frame is the memory of a contiguous picture.
type frame[E level] struct {
	levels                  []E
	channels, height, width int
}

func frameOf[E level](t *tensor.Tensor) frame[E] {
	channels, height, width := shape(t)
	return frame[E]{tensor.Data[E](t), channels, height, width}
}

func (f frame[E]) plane(c int) []E { return f.levels[c*f.height*f.width:][:f.height*f.width] }

func (f frame[E]) row(c, y int) []E { return f.levels[(c*f.height+y)*f.width:][:f.width] }

// shape returns the sizes of a tensor that has passed checkPicture.
func shape(t *tensor.Tensor) (channels, height, width int) {
	if t.Dim() == 2 {
		return 1, t.Size(0), t.Size(1)
	}
	return t.Size(0), t.Size(1), t.Size(2)
}

// Size returns the width and height of a picture, or an error if t is not one.
func Size(t *tensor.Tensor) (width, height int, err error) {
	if t.Dim() != 2 && t.Dim() != 3 {
		return 0, 0, fmt.Errorf("a picture has 2 or 3 dimensions, not %d", t.Dim())
	}
	_, height, width = shape(t)
	return width, height, t.Check()
}

func checkPicture(t *tensor.Tensor) error {
	_, _, err := Size(t)
	return err
}

// sizedLike returns the sizes of a picture with the channels of src.
func sizedLike(src *tensor.Tensor, height, width int) []int {
	return append(src.Sizes()[:src.Dim()-2:src.Dim()-2], height, width)
}

// loops is the part of each operation that needs the Go type of the levels. Its
// tensors are checked and contiguous, and out shares no memory with in.
type loops interface {
	resample(env *work.Env, out, in *tensor.Tensor, across, down *filter) error
	scaleCubic(env *work.Env, out, in *tensor.Tensor) error
	scaleNearest(env *work.Env, out, in *tensor.Tensor) error
	flip(env *work.Env, out, in *tensor.Tensor, d int) error
	rotate(env *work.Env, out, in *tensor.Tensor, angle float64, smooth bool) error
	polar(env *work.Env, out, in *tensor.Tensor, how Polar) error
	warp(env *work.Env, out, in *tensor.Tensor, flow frame[float32], how Warping) error
	recolor(env *work.Env, out, in *tensor.Tensor, conversion Conversion) error
	luma(env *work.Env, out, in *tensor.Tensor) error
}

// typed implements loops for levels of type E, mixed in F.
type typed[E level, F float] struct{}

func loopsFor(t *tensor.Tensor) (loops, error) {
	switch t.Type() {
	case tensor.Byte:
		return typed[uint8, float32]{}, nil
	case tensor.Float:
		return typed[float32, float32]{}, nil
	case tensor.Double:
		return typed[float64, float64]{}, nil
	}
	return nil, fmt.Errorf("a picture is a Byte, Float or Double tensor, not a %s", t.TypeName())
}

// transform gives dst a size, and has body fill it from src.
func transform(env *work.Env, dst, src *tensor.Tensor, size []int, body func(l loops, out, in *tensor.Tensor) error) error {
	l, err := loopsFor(src)
	if err != nil {
		return err
	}
	in, err := tensor.Contiguous(env, src)
	if err != nil {
		return err
	}
	if in, err = prepare(env, dst, in, size); err != nil {
		return err
	}
	if dst.IsContiguous() {
		return body(l, dst, in)
	}
	out, err := tensor.New(env, dst.Type(), size...)
	if err != nil {
		return err
	}
	if err := body(l, out, in); err != nil {
		return err
	}
	return tensor.Copy(env, dst, out)
}

// prepare resizes dst, and returns src or, if writing dst could change that, a copy.
func prepare(env *work.Env, dst, src *tensor.Tensor, size []int) (_ *tensor.Tensor, err error) {
	if dst.Type() != src.Type() {
		return nil, fmt.Errorf("the result is a %s, but the picture is a %s", dst.TypeName(), src.TypeName())
	}
	if dst.Storage() == src.Storage() {
		if src, err = tensor.Clone(env, src); err != nil {
			return nil, err
		}
	}
	return src, dst.Resize(env, size...)
}

// pieceCost is the number of levels in one piece of parallel work.
const pieceCost = 1 << 16

// eachRow calls body, in parallel, on ranges that cover n rows of the given cost.
func eachRow(env *work.Env, n, cost int, body func(lo, hi int)) error {
	return env.Split(n, pieceCost/max(cost, 1), body)
}

// allowRows asks for the scratch memory of eachRow's workers, in bytes for each
// of a row's n pixels.
func allowRows(env *work.Env, n, bytes int) error { return env.Allow(n, bytes*env.Workers()) }
