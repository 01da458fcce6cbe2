package nn

import (
	"cmp"

	"github.com/wicklua/wick/core/internal/conv"
	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Convolution slides a bank of filters over images.
//
// Its weight holds Out x In/Groups x H.Size x W.Size elements, in that order
// and in any shape, and its bias holds Out. For a transposed convolution, In
// and Out change places in the weight.
type Convolution struct {
	In, Out int // planes
	H, W    Window

	// Groups, if above 1, divides the planes among that many independent
	// convolutions.
	Groups int

	// Transposed makes this the transpose of the convolution from Out planes
	// to In, which enlarges an image by the stride. Several sizes shrink to the
	// same one; ExtraH and ExtraW, less than the stride, add to the smallest.
	Transposed     bool
	ExtraH, ExtraW int

	// TailH and TailW make the padding uneven: the bottom has H.Pad+TailH zeros,
	// and the right W.Pad+TailW. They may be negative, down to no padding.
	TailH, TailW int

	// Exact keeps to plain sums of products, which are exact for integers that
	// the type can hold. Otherwise 3x3 kernels over many planes may go by
	// Winograd's method, which is quicker and loses up to one more digit.
	Exact bool
}

// Forward writes the convolution of input.
func (c Convolution) Forward(env *work.Env, output, input, weight, bias *tensor.Tensor) error {
	return byType(weight, convolve[float32], convolve[float64])(env, c, output, input, weight, bias)
}

// Backward writes the gradient with respect to input.
func (c Convolution) Backward(env *work.Env, gradInput, input, gradOutput, weight *tensor.Tensor) error {
	return byType(weight, convolveBack[float32], convolveBack[float64])(env, c, gradInput, input, gradOutput, weight)
}

// Accumulate adds the gradients with respect to the parameters.
func (c Convolution) Accumulate(env *work.Env, gradWeight, gradBias, input, gradOutput *tensor.Tensor, scale float64) error {
	pass := byType(gradWeight, convolveLearn[float32], convolveLearn[float64])
	return pass(env, c, gradWeight, gradBias, input, gradOutput, scale)
}

// convolutionPlan is a convolution fitted to one input.
type convolutionPlan[E float] struct {
	conv.Shape
	x       []E
	in, out images
}

func (c Convolution) groups() int { return max(c.Groups, 1) }

// weightLen returns the elements in the weight, once it has checked the settings.
func weightLen[E float](o *operands[E], c Convolution) int {
	switch {
	case !o.check(cmp.Or(c.H.check(), c.W.check())):
	case c.TailH < -c.H.Pad || c.TailW < -c.W.Pad || max(c.TailH, c.TailW) > maxExtent:
		o.failf("the padding at the bottom and the right cannot be %d and %d", c.H.Pad+c.TailH, c.W.Pad+c.TailW)
	case min(c.In, c.Out) < 1 || c.Out > maxExtent || c.In%c.groups() != 0 || c.Out%c.groups() != 0:
		o.failf("cannot map %d planes to %d in %d groups", c.In, c.Out, c.groups())
	case float64(c.In)*float64(c.Out)*float64(c.H.Size)*float64(c.W.Size) > 1<<50:
		o.failf("the weight is too large")
	}
	return c.In / c.groups() * c.Out * c.H.Size * c.W.Size
}

func (w Window) axis(in, out int) conv.Axis {
	return conv.Axis{In: in, Out: out, Size: w.Size, Stride: w.Stride, Dilation: w.Dilation, Pad: w.Pad}
}

// shape describes the plain convolution between in and out: c, or its transpose.
func (c Convolution) shape(in, out images) conv.Shape {
	if c.Transposed {
		in, out = out, in
	}
	return conv.Shape{
		Images: in.count, Groups: c.groups(), Planes: in.planes / c.groups(), Filters: out.planes / c.groups(),
		H: c.H.axis(in.h, out.h), W: c.W.axis(in.w, out.w), Exact: c.Exact,
	}
}

// planConvolution also returns the elements in the weight.
func planConvolution[E float](o *operands[E], c Convolution, input *tensor.Tensor) (p convolutionPlan[E], weights int) {
	p.x, p.in = o.readImages("input", input)
	if o.err == nil && p.in.planes != c.In {
		o.failf("size mismatch: input is %s, but %d planes are expected", shapeOf(input), c.In)
	}
	if weights = weightLen(o, c); o.err == nil {
		p.out = convolvedShape(o, c, p.in)
		p.Shape = c.shape(p.in, p.out)
	}
	return p, weights
}

func convolvedShape[E float](o *operands[E], c Convolution, in images) images {
	if !c.Transposed {
		out := in.with(c.Out, c.H.positions(in.h+c.TailH), c.W.positions(in.w+c.TailW))
		if out.h == 0 || out.w == 0 {
			o.check(errTooSmall(in, c.H, c.W))
		}
		return out
	}
	enlarge := func(w Window, n, extra int) int {
		if extra < 0 || extra >= w.Stride || n > maxExtent {
			o.failf("the output adjustment is %d, but must be from 0 to less than the stride, %d", extra, w.Stride)
		}
		return (n-1)*w.Stride - 2*w.Pad + w.reach() + extra
	}
	out := in.with(c.Out, enlarge(c.H, in.h, c.ExtraH)-c.TailH, enlarge(c.W, in.w, c.ExtraW)-c.TailW)
	if out.h < 1 || out.w < 1 {
		o.failf("size mismatch: input is %s, and the padding leaves nothing of it", shapeText(in.sizes()))
	}
	return out
}

// apply sets dst to the image of src under the weight, or under its transpose.
func (p *convolutionPlan[E]) apply(o *operands[E], transposed bool, dst, src []E, bank conv.Bank[E]) {
	switch {
	case o.err != nil:
	case transposed:
		o.check(conv.Backward(o.env, p.Shape, dst, src, bank))
	default:
		o.check(conv.Forward(o.env, p.Shape, dst, src, bank))
	}
}

func convolve[E float](env *work.Env, c Convolution, output, input, weight, bias *tensor.Tensor) error {
	o := &operands[E]{env: env}
	p, weights := planConvolution(o, c, input)
	bank := conv.Bank[E]{Weight: o.readN("weight", weight, weights), Bias: o.readOptional("bias", bias, c.Out), Rectifier: loops.Identity[E]()}
	p.apply(o, c.Transposed, o.write("output", output, p.out.sizes()...), p.x, bank)
	return o.finish()
}

func convolveBack[E float](env *work.Env, c Convolution, gradInput, input, gradOutput, weight *tensor.Tensor) error {
	o := &operands[E]{env: env}
	p, weights := planConvolution(o, c, input)
	bank := conv.Bank[E]{Weight: o.readN("weight", weight, weights), Rectifier: loops.Identity[E]()}
	dy := o.readShaped("gradOutput", gradOutput, p.out.sizes()...)
	p.apply(o, !c.Transposed, o.writeLike("gradInput", gradInput, input), dy, bank)
	return o.finish()
}

func convolveLearn[E float](env *work.Env, c Convolution, gradWeight, gradBias, input, gradOutput *tensor.Tensor, scale float64) error {
	o := &operands[E]{env: env}
	p, weights := planConvolution(o, c, input)
	dy := o.readShaped("gradOutput", gradOutput, p.out.sizes()...)
	dw, db := o.update("gradWeight", gradWeight, weights), o.updateOptional("gradBias", gradBias, c.Out)
	if o.err != nil {
		return o.err
	}
	image, responses := p.x, dy
	if c.Transposed {
		image, responses = responses, image
	}
	o.check(conv.Accumulate(env, p.Shape, dw, image, responses, E(scale)))
	o.each(len(db), p.out.count*p.out.area()/8, func(lo, hi int) {
		for plane := lo; plane < hi; plane++ {
			var sum float64
			for i := range p.out.count {
				sum += kernel.Total(part(dy, i*c.Out+plane, p.out.area()))
			}
			db[plane] += E(scale * sum)
		}
	})
	return o.finish()
}

// fillPlanes sets each plane to its value, or to zero if there are none.
func fillPlanes[E float](o *operands[E], data []E, s images, values []E) {
	o.each(s.count*s.planes, s.area()/8, func(lo, hi int) {
		if values == nil {
			clear(data[lo*s.area() : hi*s.area()])
			return
		}
		for i := lo; i < hi; i++ {
			kernel.Fill(part(data, i, s.area()), values[i%s.planes])
		}
	})
}
