package graph

import (
	"fmt"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/nn"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Conv is a convolution of an image, with weights in the order that core/nn takes. Bias may be nil.
type Conv struct {
	nn.Convolution
	Weight, Bias []float32
	// Then is applied to the result, unless it has no Func.
	Then Unary
}

// Extent returns the distance from the first tap of a window to just after its last.
func Extent(w nn.Window) int { return Product(w.Size-1, w.Dilation) + 1 }

// Pads returns the padding at the top, left, bottom and right.
func (c Conv) Pads() [4]int { return [4]int{c.H.Pad, c.W.Pad, c.H.Pad + c.TailH, c.W.Pad + c.TailW} }

func (c Conv) shape(in []Shape) (Shape, error) {
	x, err := perChannel(in[0], c.In)
	if err != nil {
		return nil, err
	}
	out, pads := Shape{c.Out, Open, Open}, c.Pads()
	for i, w := range [...]nn.Window{c.H, c.W} {
		switch n, pad := x[1+i], pads[i]+pads[2+i]; {
		case n == Open:
		case c.Transposed:
			out[1+i] = Product(n-1, w.Stride) + Extent(w) - pad + [...]int{c.ExtraH, c.ExtraW}[i]
		case n+pad < Extent(w):
			return nil, errTooSmall(x, Extent(c.H), Extent(c.W))
		default:
			out[1+i] = (n+pad-Extent(w))/w.Stride + 1
		}
	}
	return out, nil
}

func errTooSmall(shape Shape, h, w int) error {
	return fmt.Errorf("its input is %s, too small for its kernel of %dx%d", shape, h, w)
}

func (c Conv) prepare(env *work.Env) (runner, error) {
	var fused *nn.Activation
	switch f := c.Then; {
	case f == Unary{Func: Clip, B: Infinity}:
		fused = &nn.Activation{Transfer: nn.Threshold}
	case f.Func == Clip && f.A < f.B:
		fused = &nn.Activation{Transfer: nn.HardTanh, A: float64(f.A), B: float64(f.B)}
	case f.Func == LeakyReLU:
		fused = &nn.Activation{Transfer: nn.LeakyReLU, A: float64(f.A)}
	}
	packed, err := c.Prepare(env, tensor.From(c.Weight), vector(c.Bias), fused)
	then := c.Then
	if fused != nil {
		then = Unary{}
	}
	return runFunc(func(env *work.Env, out array, in []array) error {
		if err := packed.Forward(env, out.tensor(), in[0].tensor()); err != nil || then.Func == "" {
			return err
		}
		return then.run(env, out, []array{out})
	}), err
}

func (c Conv) run(env *work.Env, out array, in []array) error {
	prepared, err := c.prepare(env)
	if err != nil {
		return err
	}
	return prepared.run(env, out, in)
}

// vector returns a tensor of weights that may be absent.
func vector(weights []float32) *tensor.Tensor {
	if weights == nil {
		return nil
	}
	return tensor.From(weights)
}

// Linear multiplies each run of the last axis by a matrix of Out x In, and adds Bias unless that is nil.
type Linear struct {
	In, Out      int
	Weight, Bias []float32
}

func (l Linear) shape(in []Shape) (Shape, error) {
	if Differ(in[0].Last(), l.In) {
		return nil, fmt.Errorf("its weights are for rows of %d, but its input is %s", l.In, in[0])
	}
	return in[0].With(len(in[0])-1, l.Out), nil
}

func (l Linear) run(env *work.Env, out array, in []array) error {
	y, x := tensor.From(out.data), tensor.From(in[0].data)
	if len(out.data) > l.Out {
		y, x = tensor.From(out.data, -1, l.Out), tensor.From(in[0].data, -1, l.In)
	}
	return nn.LinearForward(env, y, x, tensor.From(l.Weight, l.Out, l.In), vector(l.Bias))
}

// MatMul multiplies the matrices in the last two axes of two values of one
// rank, the second transposed if TransposeB is set. The other axes repeat as in [Binary].
type MatMul struct{ TransposeB bool }

func (m MatMul) shape(in []Shape) (Shape, error) {
	a, b, n := in[0], in[1], len(in[0])-2
	inner, cols, how := b[n], b[n+1], ""
	if m.TransposeB {
		inner, cols, how = cols, inner, "the transpose of "
	}
	shape, ok := broadcast(a[:n], b[:n])
	if !ok || Differ(a[n+1], inner) {
		return nil, fmt.Errorf("it cannot multiply %s by %s%s", a, how, b)
	}
	return append(shape, a[n], cols), nil
}

func (m MatMul) run(env *work.Env, out array, in []array) error {
	n := len(out.shape) - 2
	// matrix returns the one of x that goes with matrix i of the result.
	matrix := func(x array, i int) kernel.Matrix[float32] {
		index, stride := 0, 1
		for axis := n - 1; axis >= 0; axis-- {
			index += i % out.shape[axis] % x.shape[axis] * stride
			i, stride = i/out.shape[axis], stride*x.shape[axis]
		}
		return kernel.Dense(row(x.data, index, x.shape[n]*x.shape[n+1]), x.shape[n], x.shape[n+1])
	}
	for i := range Product(out.shape[:n]...) {
		b := matrix(in[1], i)
		if m.TransposeB {
			b = b.Transposed()
		}
		if err := kernel.Gemm(env, 1, matrix(in[0], i), b, 0, matrix(out, i)); err != nil {
			return err
		}
		if err := env.Err(); err != nil {
			return err
		}
	}
	return nil
}
