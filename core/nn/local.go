package nn

import (
	"cmp"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// LocalConvolution is a convolution with other filters at each position. Its
// weight holds rows x columns x Out x planes x H.Size x W.Size elements, and its
// bias Out x rows x columns.
type LocalConvolution struct {
	Out  int
	H, W Window
}

// Forward writes the responses to input.
func (c LocalConvolution) Forward(env *work.Env, output, input, weight, bias *tensor.Tensor) error {
	return byType(weight, respondLocally[float32], respondLocally[float64])(env, c, output, input, weight, bias)
}

// Backward writes the gradient with respect to input.
func (c LocalConvolution) Backward(env *work.Env, gradInput, input, gradOutput, weight *tensor.Tensor) error {
	return byType(weight, localBack[float32], localBack[float64])(env, c, gradInput, input, gradOutput, weight)
}

// Accumulate adds the gradients with respect to the parameters.
func (c LocalConvolution) Accumulate(env *work.Env, gradWeight, gradBias, input, gradOutput *tensor.Tensor, scale float64) error {
	return byType(gradWeight, localLearn[float32], localLearn[float64])(env, c, gradWeight, gradBias, input, gradOutput, scale)
}

// localPlan is a local convolution fitted to one input.
type localPlan[E float] struct {
	LocalConvolution
	x               []E
	in, out         images
	taps, weightLen int
	patches         []E // a row for each sample, at one position
}

func planLocal[E float](o *operands[E], c LocalConvolution, input *tensor.Tensor) *localPlan[E] {
	p := &localPlan[E]{LocalConvolution: c}
	if p.x, p.in = o.readImages("input", input); !o.check(cmp.Or(c.H.check(), c.W.check())) {
		return p
	}
	p.out = p.in.with(c.Out, c.H.positions(p.in.h), c.W.positions(p.in.w))
	filterLen := float64(p.in.planes) * float64(c.H.Size) * float64(c.W.Size)
	if p.out.h == 0 || p.out.w == 0 {
		o.check(errTooSmall(p.in, c.H, c.W))
	} else if c.Out < 1 || filterLen*float64(c.Out)*float64(p.out.h)*float64(p.out.w)*float64(p.in.count) > 1<<60 {
		o.failf("cannot make %d planes", c.Out)
	}
	p.taps = int(filterLen)
	p.weightLen, p.patches = p.out.area()*c.Out*p.taps, table[E](o, p.in.count*p.taps)
	return p
}

// eachTapRun pairs the rows of the patches at a position with those of the images, less the padding.
func (p *localPlan[E]) eachTapRun(images []E, position int, body func(patch, pixels []E, step int)) {
	top, left := position/p.out.w*p.H.Stride-p.H.Pad, position%p.out.w*p.W.Stride-p.W.Pad
	y0, y1 := within(top, p.H.Dilation, p.H.Size, p.in.h)
	x0, x1 := within(left, p.W.Dilation, p.W.Size, p.in.w)
	for plane := 0; plane < p.in.count*p.in.planes && x0 < x1; plane++ {
		for y := y0; y < y1; y++ {
			line := part(images, plane*p.in.h+top+y*p.H.Dilation, p.in.w)
			body(part(p.patches, plane*p.H.Size+y, p.W.Size)[x0:x1], line[left+x0*p.W.Dilation:], p.W.Dilation)
		}
	}
}

func (p *localPlan[E]) gather(position int) {
	clear(p.patches)
	p.eachTapRun(p.x, position, func(patch, pixels []E, step int) {
		for i := range patch {
			patch[i] = pixels[i*step]
		}
	})
}

// eachPosition calls body with the three matrices of each position.
func (p *localPlan[E]) eachPosition(o *operands[E], weight, out []E, body func(position int, patches, weight, out kernel.Matrix[E])) {
	for at := 0; at < p.out.area() && o.check(o.env.Err()); at++ {
		body(at, kernel.Dense(p.patches, p.in.count, p.taps), kernel.Dense(part(weight, at, p.Out*p.taps), p.Out, p.taps),
			kernel.Matrix[E]{Data: out[at:], Rows: p.in.count, Cols: p.Out, RowStride: p.out.sampleLen(), ColStride: p.out.area()})
	}
}

func respondLocally[E float](env *work.Env, c LocalConvolution, output, input, weight, bias *tensor.Tensor) error {
	o := &operands[E]{env: env}
	p := planLocal(o, c, input)
	w, b := o.readN("weight", weight, p.weightLen), o.readOptional("bias", bias, p.out.sampleLen())
	y := o.write("output", output, p.out.sizes()...)
	fillRows(o, y, p.out.sampleLen(), b)
	p.eachPosition(o, w, y, func(at int, x, w, y kernel.Matrix[E]) {
		p.gather(at)
		o.multiply(1, x, w.Transposed(), 1, y)
	})
	return o.finish()
}

func localBack[E float](env *work.Env, c LocalConvolution, gradInput, input, gradOutput, weight *tensor.Tensor) error {
	o := &operands[E]{env: env}
	p := planLocal(o, c, input)
	w, dy := o.readN("weight", weight, p.weightLen), o.readShaped("gradOutput", gradOutput, p.out.sizes()...)
	dx := o.writeLike("gradInput", gradInput, input)
	clear(dx)
	p.eachPosition(o, w, dy, func(at int, patches, w, dy kernel.Matrix[E]) {
		o.multiply(1, dy, w, 0, patches)
		p.eachTapRun(dx, at, func(patch, pixels []E, step int) {
			for i, v := range patch {
				pixels[i*step] += v
			}
		})
	})
	return o.finish()
}

func localLearn[E float](env *work.Env, c LocalConvolution, gradWeight, gradBias, input, gradOutput *tensor.Tensor, scale float64) error {
	o := &operands[E]{env: env}
	p := planLocal(o, c, input)
	dy := o.readShaped("gradOutput", gradOutput, p.out.sizes()...)
	dw, db := o.update("gradWeight", gradWeight, p.weightLen), o.updateOptional("gradBias", gradBias, p.out.sampleLen())
	p.eachPosition(o, dw, dy, func(at int, x, dw, dy kernel.Matrix[E]) {
		p.gather(at)
		o.multiply(E(scale), dy.Transposed(), x, 1, dw)
	})
	addRows(o, db, dy, E(scale))
	return o.finish()
}
