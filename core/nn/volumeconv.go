package nn

import (
	"cmp"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// VolumeConvolution is [Convolution] for volumes. Its weight holds
// Out x In/Groups x T.Size x H.Size x W.Size elements.
type VolumeConvolution struct {
	In, Out int
	T, H, W Window
	Groups  int

	Transposed             bool
	ExtraT, ExtraH, ExtraW int
}

// Forward writes the convolution of input.
func (c VolumeConvolution) Forward(env *work.Env, output, input, weight, bias *tensor.Tensor) error {
	return byType(weight, convolveVolume[float32], convolveVolume[float64])(env, c, output, input, weight, bias)
}

// Backward writes the gradient with respect to input.
func (c VolumeConvolution) Backward(env *work.Env, gradInput, input, gradOutput, weight *tensor.Tensor) error {
	return byType(weight, convolveVolumeBack[float32], convolveVolumeBack[float64])(env, c, gradInput, input, gradOutput, weight)
}

// Accumulate adds the gradients with respect to the parameters.
func (c VolumeConvolution) Accumulate(env *work.Env, gradWeight, gradBias, input, gradOutput *tensor.Tensor, scale float64) error {
	pass := byType(gradWeight, convolveVolumeLearn[float32], convolveVolumeLearn[float64])
	return pass(env, c, gradWeight, gradBias, input, gradOutput, scale)
}

// volumePlan is a convolution of volumes fitted to one input.
//
// One frame of the responses is a convolution of images, whose planes are the
// T.Size frames of each plane under the kernel. The weight is already laid out
// for that, so a sample becomes a batch of images, one for each position in time.
type volumePlan[E float] struct {
	x       []E
	in, out volumes

	// The kernel slides over the wide side, and responds on the narrow one.
	wide, narrow volumes
	time         Window
	flat         Convolution // from stack to frames

	stack, frames *tensor.Tensor // one sample of each side, as a batch of images
}

func planVolume[E float](o *operands[E], c VolumeConvolution, input *tensor.Tensor) *volumePlan[E] {
	p := &volumePlan[E]{time: c.T, stack: tensor.Empty(tensor.TypeOf[E]()), frames: tensor.Empty(tensor.TypeOf[E]())}
	p.x, p.in = o.readVolumes("input", input)
	if o.check(cmp.Or(c.T.check(), c.H.check(), c.W.check())) && p.in.planes != c.In {
		o.failf("size mismatch: input is %s, but %d planes are expected", shapeOf(input), c.In)
	}
	if c.Out < 1 || c.Out > maxExtent {
		o.failf("cannot map %d planes to %d", c.In, c.Out)
	}
	length := func(w Window, n, extra int) int {
		switch {
		case o.err != nil:
			return 0
		case !c.Transposed:
			return w.positions(n)
		case extra < 0 || extra >= w.Stride || n > maxExtent:
			o.failf("the output adjustment is %d, but must be from 0 to less than the stride, %d", extra, w.Stride)
		}
		return (n-1)*w.Stride - 2*w.Pad + w.reach() + extra
	}
	p.out = p.in.with(c.Out, length(c.T, p.in.t, c.ExtraT), length(c.H, p.in.h, c.ExtraH), length(c.W, p.in.w, c.ExtraW))
	if o.err == nil && min(p.out.t, p.out.h, p.out.w) < 1 {
		o.failf("size mismatch: input is %s, too small for a kernel that covers %dx%dx%d with padding %dx%dx%d",
			shapeOf(input), c.T.reach(), c.H.reach(), c.W.reach(), c.T.Pad, c.H.Pad, c.W.Pad)
	}
	if p.wide, p.narrow = p.in, p.out; c.Transposed {
		p.wide, p.narrow = p.out, p.in
	}
	p.flat = Convolution{In: p.wide.planes * c.T.Size, Out: p.narrow.planes, H: c.H, W: c.W, Groups: c.Groups}
	if p.wide.planes%max(c.Groups, 1) != 0 {
		o.failf("cannot map %d planes to %d in %d groups", c.In, c.Out, c.Groups)
	}
	o.write("the frames", p.stack, p.narrow.t, p.flat.In, p.wide.h, p.wide.w)
	o.write("the frames", p.frames, p.narrow.t, p.narrow.planes, p.narrow.h, p.narrow.w)
	return p
}

// eachStacked pairs each plane of the stack with its frame of a sample of the
// wide side, which is nil in the padding.
func (p *volumePlan[E]) eachStacked(all []E, sample int, body func(stacked, frame []E)) {
	stack, data, area := elements[E](p.stack), part(all, sample, p.wide.sampleLen()), p.wide.area()
	for i := range p.narrow.t * p.flat.In {
		position, plane, tap := i/p.flat.In, i%p.flat.In/p.time.Size, i%p.time.Size
		var frame []E
		if t := position*p.time.Stride - p.time.Pad + tap*p.time.Dilation; t >= 0 && t < p.wide.t {
			frame = part(data, plane*p.wide.t+t, area)
		}
		body(part(stack, i, area), frame)
	}
}

// eachFrame pairs each plane of frames with its frame of a sample of the narrow side.
func (p *volumePlan[E]) eachFrame(all []E, sample int, body func(stacked, frame []E)) {
	frames, data, s := elements[E](p.frames), part(all, sample, p.narrow.sampleLen()), p.narrow
	for i := range s.t * s.planes {
		body(part(frames, i, s.area()), part(data, i%s.planes*s.t+i/s.planes, s.area()))
	}
}

func fromFrame[E float](stacked, frame []E) { clear(stacked[copy(stacked, frame):]) }

func addToFrame[E float](stacked, frame []E) { kernel.Axpy(frame, 1, stacked[:len(frame)]) }

// apply adds to dst the image of src under the weight, or under its transpose.
func (p *volumePlan[E]) apply(o *operands[E], transposed bool, dst, src []E, weight *tensor.Tensor) {
	for sample := 0; sample < p.in.count && o.err == nil; sample++ {
		if !transposed {
			p.eachStacked(src, sample, fromFrame)
			if o.check(p.flat.Forward(o.env, p.frames, p.stack, weight, nil)) {
				p.eachFrame(dst, sample, addToFrame)
			}
			continue
		}
		back := p.flat
		back.In, back.Out, back.Transposed = back.Out, back.In, true
		back.ExtraH = (p.wide.h + 2*back.H.Pad - back.H.reach()) % back.H.Stride
		back.ExtraW = (p.wide.w + 2*back.W.Pad - back.W.reach()) % back.W.Stride
		p.eachFrame(src, sample, fromFrame)
		if o.check(back.Forward(o.env, p.stack, p.frames, weight, nil)) {
			p.eachStacked(dst, sample, addToFrame)
		}
	}
}

func convolveVolume[E float](env *work.Env, c VolumeConvolution, output, input, weight, bias *tensor.Tensor) error {
	o := &operands[E]{env: env}
	p := planVolume(o, c, input)
	b, y := o.readOptional("bias", bias, c.Out), o.write("output", output, p.out.sizes()...)
	fillPlanes(o, y, p.out.stacked(), b)
	p.apply(o, c.Transposed, y, p.x, weight)
	return o.finish()
}

func convolveVolumeBack[E float](env *work.Env, c VolumeConvolution, gradInput, input, gradOutput, weight *tensor.Tensor) error {
	o := &operands[E]{env: env}
	p := planVolume(o, c, input)
	dy, dx := o.readShaped("gradOutput", gradOutput, p.out.sizes()...), o.writeLike("gradInput", gradInput, input)
	fillPlanes(o, dx, p.in.stacked(), nil)
	p.apply(o, !c.Transposed, dx, dy, weight)
	return o.finish()
}

func convolveVolumeLearn[E float](env *work.Env, c VolumeConvolution, gradWeight, gradBias, input, gradOutput *tensor.Tensor, scale float64) error {
	o := &operands[E]{env: env}
	p := planVolume(o, c, input)
	dy, db := o.readShaped("gradOutput", gradOutput, p.out.sizes()...), o.updateOptional("gradBias", gradBias, c.Out)
	wide, narrow := p.x, dy
	if c.Transposed {
		wide, narrow = narrow, wide
	}
	for sample := 0; sample < p.in.count && o.err == nil; sample++ {
		p.eachStacked(wide, sample, fromFrame)
		p.eachFrame(narrow, sample, fromFrame)
		if !o.check(p.flat.Accumulate(env, gradWeight, nil, p.stack, p.frames, scale)) {
			break
		}
		for plane := range db {
			db[plane] += E(scale * kernel.Total(part(dy, sample*c.Out+plane, p.out.t*p.out.area())))
		}
	}
	return o.finish()
}
