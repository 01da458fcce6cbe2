package nn

import (
	"cmp"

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
	correlation[E]
	x         []E
	in, out   images
	weightLen int
}

func planConvolution[E float](o *operands[E], c Convolution, input *tensor.Tensor) *convolutionPlan[E] {
	p := new(convolutionPlan[E])
	p.x, p.in = o.readImages("input", input)
	groups := max(c.Groups, 1)
	switch {
	case !o.check(cmp.Or(c.H.check(), c.W.check())):
	case p.in.planes != c.In:
		o.failf("size mismatch: input is %s, but %d planes are expected", shapeOf(input), c.In)
	case c.TailH < -c.H.Pad || c.TailW < -c.W.Pad || max(c.TailH, c.TailW) > maxExtent:
		o.failf("the padding at the bottom and the right cannot be %d and %d", c.H.Pad+c.TailH, c.W.Pad+c.TailW)
	case c.Out < 1 || c.Out > maxExtent || c.In%groups != 0 || c.Out%groups != 0:
		o.failf("cannot map %d planes to %d in %d groups", c.In, c.Out, groups)
	case float64(c.In)*float64(c.Out)*float64(c.H.Size)*float64(c.W.Size) > 1<<50:
		o.failf("the weight is too large")
	default:
		p.out = convolvedShape(o, c, p.in)
	}
	if o.err != nil {
		return p
	}
	image, responses := p.in, p.out
	if c.Transposed {
		image, responses = responses, image
	}
	image.planes /= groups
	p.unfolding = unfolding{image: image, h: c.H, w: c.W, rows: responses.h, cols: responses.w}
	p.images, p.groups, p.filters = image.count*groups, groups, responses.planes/groups
	p.weightLen = responses.planes * p.taps()
	return p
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

// apply adds to dst the image of src under the weight, or under its transpose.
func (p *convolutionPlan[E]) apply(o *operands[E], transposed bool, dst, src, weight []E) {
	switch {
	case o.err != nil:
	case transposed:
		o.check(p.project(o.env, dst, src, weight))
	default:
		o.check(p.respond(o.env, dst, src, weight))
	}
}

func convolve[E float](env *work.Env, c Convolution, output, input, weight, bias *tensor.Tensor) error {
	o := &operands[E]{env: env}
	p := planConvolution(o, c, input)
	w, b := o.readN("weight", weight, p.weightLen), o.readOptional("bias", bias, c.Out)
	y := o.write("output", output, p.out.sizes()...)
	fillPlanes(o, y, p.out, b)
	p.apply(o, c.Transposed, y, p.x, w)
	return o.finish()
}

func convolveBack[E float](env *work.Env, c Convolution, gradInput, input, gradOutput, weight *tensor.Tensor) error {
	o := &operands[E]{env: env}
	p := planConvolution(o, c, input)
	w := o.readN("weight", weight, p.weightLen)
	dy := o.readShaped("gradOutput", gradOutput, p.out.sizes()...)
	dx := o.writeLike("gradInput", gradInput, input)
	fillPlanes(o, dx, p.in, nil)
	p.apply(o, !c.Transposed, dx, dy, w)
	return o.finish()
}

func convolveLearn[E float](env *work.Env, c Convolution, gradWeight, gradBias, input, gradOutput *tensor.Tensor, scale float64) error {
	o := &operands[E]{env: env}
	p := planConvolution(o, c, input)
	dy := o.readShaped("gradOutput", gradOutput, p.out.sizes()...)
	dw, db := o.update("gradWeight", gradWeight, p.weightLen), o.updateOptional("gradBias", gradBias, c.Out)
	if o.err != nil {
		return o.err
	}
	image, responses := p.x, dy
	if c.Transposed {
		image, responses = responses, image
	}
	o.check(p.learn(env, dw, image, responses, E(scale)))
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
