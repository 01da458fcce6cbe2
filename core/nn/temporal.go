package nn

import (
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// TemporalConvolution applies one linear map to every run of Size frames in a
// sequence. Its weight holds Out x Size x In elements, and its bias Out.
type TemporalConvolution struct {
	In, Out      int // features in a frame
	Size, Stride int // in frames
}

// Forward writes the convolution of input.
func (c TemporalConvolution) Forward(env *work.Env, output, input, weight, bias *tensor.Tensor) error {
	return byType(weight, temporal[float32], temporal[float64])(env, c, output, input, weight, bias)
}

// Backward writes the gradient with respect to input.
func (c TemporalConvolution) Backward(env *work.Env, gradInput, input, gradOutput, weight *tensor.Tensor) error {
	return byType(weight, temporalBack[float32], temporalBack[float64])(env, c, gradInput, input, gradOutput, weight)
}

// Accumulate adds the gradients with respect to the parameters.
func (c TemporalConvolution) Accumulate(env *work.Env, gradWeight, gradBias, input, gradOutput *tensor.Tensor, scale float64) error {
	pass := byType(gradWeight, temporalLearn[float32], temporalLearn[float64])
	return pass(env, c, gradWeight, gradBias, input, gradOutput, scale)
}

// temporalPlan is a temporal convolution fitted to one input.
//
// The frames that one tap of the kernel sees are evenly spaced rows of the
// input, and so a matrix as they lie. Each pass is a product per tap, and
// nothing is unfolded.
type temporalPlan[E float] struct {
	TemporalConvolution
	x                        []E
	count, frames, positions int
	outputSizes              []int
	weightLen                int
}

func planTemporal[E float](o *operands[E], c TemporalConvolution, input *tensor.Tensor) temporalPlan[E] {
	p := temporalPlan[E]{TemporalConvolution: c, x: o.read("input", input)}
	window := Window{Size: c.Size, Stride: c.Stride, Dilation: 1}
	switch {
	case !o.check(window.check()):
	case input.Dim() != 2 && input.Dim() != 3:
		o.failf("input is %s, but a 2D or 3D tensor ([batch x] frames x features) is expected", shapeOf(input))
	case input.Size(input.Dim()-1) != c.In:
		o.failf("size mismatch: input is %s, but frames of %d features are expected", shapeOf(input), c.In)
	case input.Size(input.Dim()-2) < c.Size:
		o.failf("size mismatch: input is %s, shorter than the kernel's %d frames", shapeOf(input), c.Size)
	case c.Out < 1 || float64(c.Out)*float64(c.Size)*float64(c.In) > 1<<50:
		o.failf("cannot make frames of %d features", c.Out)
	default:
		p.frames = input.Size(input.Dim() - 2)
		p.count, p.positions = input.Len()/(p.frames*c.In), window.positions(p.frames)
		p.outputSizes = []int{p.count, p.positions, c.Out}[3-input.Dim():]
		p.weightLen = c.Out * c.Size * c.In
	}
	return p
}

// eachTap calls product with the three matrices of every sequence and tap.
func (p *temporalPlan[E]) eachTap(o *operands[E], in, weight, out []E, product func(in, weight, out kernel.Matrix[E])) {
	for i := 0; i < p.count*p.Size && o.check(o.env.Err()); i++ {
		sequence, tap := i/p.Size, i%p.Size
		product(
			spaced(part(in, sequence, p.frames*p.In)[tap*p.In:], p.positions, p.In, min(p.Stride, p.frames)*p.In),
			spaced(weight[tap*p.In:], p.Out, p.In, p.Size*p.In),
			kernel.Dense(part(out, sequence, p.positions*p.Out), p.positions, p.Out))
	}
}

func temporal[E float](env *work.Env, c TemporalConvolution, output, input, weight, bias *tensor.Tensor) error {
	o := &operands[E]{env: env}
	p := planTemporal(o, c, input)
	w, b := o.readN("weight", weight, p.weightLen), o.readOptional("bias", bias, c.Out)
	y := o.write("output", output, p.outputSizes...)
	fillRows(o, y, c.Out, b)
	p.eachTap(o, p.x, w, y, func(x, w, y kernel.Matrix[E]) {
		o.multiply(1, x, w.Transposed(), 1, y)
	})
	return o.finish()
}

func temporalBack[E float](env *work.Env, c TemporalConvolution, gradInput, input, gradOutput, weight *tensor.Tensor) error {
	o := &operands[E]{env: env}
	p := planTemporal(o, c, input)
	w, dy := o.readN("weight", weight, p.weightLen), o.readShaped("gradOutput", gradOutput, p.outputSizes...)
	dx := o.writeLike("gradInput", gradInput, input)
	fillRows(o, dx, c.In, nil)
	p.eachTap(o, dx, w, dy, func(dx, w, dy kernel.Matrix[E]) {
		o.multiply(1, dy, w, 1, dx)
	})
	return o.finish()
}

func temporalLearn[E float](env *work.Env, c TemporalConvolution, gradWeight, gradBias, input, gradOutput *tensor.Tensor, scale float64) error {
	o := &operands[E]{env: env}
	p := planTemporal(o, c, input)
	dy := o.readShaped("gradOutput", gradOutput, p.outputSizes...)
	dw, db := o.update("gradWeight", gradWeight, p.weightLen), o.updateOptional("gradBias", gradBias, c.Out)
	p.eachTap(o, p.x, dw, dy, func(x, dw, dy kernel.Matrix[E]) {
		o.multiply(E(scale), dy.Transposed(), x, 1, dw)
	})
	addRows(o, db, dy, E(scale))
	return o.finish()
}
