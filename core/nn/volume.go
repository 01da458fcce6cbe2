package nn

import (
	"cmp"
	"fmt"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// volumes is the shape of one volume, or of a batch of them.
type volumes struct {
	batched                bool
	count, planes, t, h, w int
}

func (s volumes) area() int { return s.h * s.w }

func (s volumes) sampleLen() int { return s.planes * s.t * s.h * s.w }

func (s volumes) sizes() []int {
	if s.batched {
		return []int{s.count, s.planes, s.t, s.h, s.w}
	}
	return []int{s.planes, s.t, s.h, s.w}
}

// with returns the shape of as many volumes of another size.
func (s volumes) with(planes, t, h, w int) volumes {
	s.planes, s.t, s.h, s.w = planes, t, h, w
	return s
}

// stacked returns the shape as images, with the frames of a plane one above the other.
func (s volumes) stacked() images {
	return images{batched: true, count: s.count, planes: s.planes, h: s.t * s.h, w: s.w}
}

// readVolumes returns the elements and the shape of a 4D or 5D tensor.
func (o *operands[E]) readVolumes(name string, t *tensor.Tensor) ([]E, volumes) {
	data := o.read(name, t)
	switch {
	case o.err != nil:
	case t.Dim() == 4:
		return data, volumes{count: 1, planes: t.Size(0), t: t.Size(1), h: t.Size(2), w: t.Size(3)}
	case t.Dim() == 5:
		return data, volumes{batched: true, count: t.Size(0), planes: t.Size(1), t: t.Size(2), h: t.Size(3), w: t.Size(4)}
	default:
		o.failf("%s is %s, but a 4D or 5D tensor ([batch x] planes x time x height x width) is expected", name, shapeOf(t))
	}
	return nil, volumes{}
}

// Pooling and resampling treat each axis by itself, so a volume takes two
// passes of their loops for images: one over each frame, and one over the image
// that has a row for each frame.

// separate writes the result of the two passes, and returns its shape.
func separate[E float](o *operands[E], output, input *tensor.Tensor, ofFrames, inTime func(output, input *tensor.Tensor) error) (in, out volumes) {
	x, in := o.readVolumes("input", input)
	frames, result := tensor.Empty(tensor.TypeOf[E]()), tensor.Empty(tensor.TypeOf[E]())
	if o.err != nil || !o.check(ofFrames(frames, tensor.From(x, in.count*in.planes, in.t, in.h, in.w))) {
		return in, out
	}
	out = in.with(in.planes, in.t, frames.Size(2), frames.Size(3))
	if o.check(frames.Resize(o.env, in.count*in.planes, in.t, out.area())) && o.check(inTime(result, frames)) {
		out.t = result.Size(1)
		copy(o.write("output", output, out.sizes()...), elements[E](result))
	}
	return in, out
}

// imageGradient is the backward pass of one of those two.
type imageGradient func(env *work.Env, gradInput, input, gradOutput *tensor.Tensor) error

func separateBack[E float](env *work.Env, gradInput, input, gradOutput *tensor.Tensor, ofFrames, inTime imageGradient) error {
	o := &operands[E]{env: env}
	x, in := o.readVolumes("input", input)
	dy, out := o.readVolumes("gradOutput", gradOutput)
	if o.err == nil && in.with(in.planes, out.t, out.h, out.w) != out {
		o.failf("size mismatch: gradOutput is %s, for an input of %s", shapeOf(gradOutput), shapeOf(input))
	}
	planes, frames := in.count*in.planes, tensor.Empty(tensor.TypeOf[E]())
	o.write("the frames", frames, planes, in.t, out.area())
	dx, between := o.writeLike("gradInput", gradInput, input), tensor.Empty(tensor.TypeOf[E]())
	if o.err == nil && o.check(inTime(env, between, frames, tensor.From(dy, planes, out.t, out.area()))) &&
		o.check(between.Resize(env, planes, in.t, out.h, out.w)) {
		o.check(ofFrames(env, tensor.From(dx, planes, in.t, in.h, in.w), tensor.From(x, planes, in.t, in.h, in.w), between))
	}
	return o.finish()
}

// VolumePooling is [Pooling] for volumes.
type VolumePooling struct {
	T, H, W           Window
	Ceil, SkipPadding bool
}

func (p VolumePooling) passes() (ofFrames, inTime Pooling) {
	ofFrames = Pooling{H: p.H, W: p.W, Ceil: p.Ceil, SkipPadding: p.SkipPadding, paddedElsewhere: p.T.Pad > 0 || p.H.Pad > 0 || p.W.Pad > 0}
	inTime = ofFrames
	inTime.H, inTime.W = p.T, Window{Size: 1, Stride: 1, Dilation: 1}
	return ofFrames, inTime
}

// fit reports a volume that is too small, which the two passes would describe as their images.
func (p VolumePooling) fit(input *tensor.Tensor) error {
	if input == nil || input.Dim() < 4 {
		return nil
	}
	for i, w := range [...]Window{p.T, p.H, p.W} {
		n := input.Size(input.Dim() - 3 + i)
		if p.Ceil {
			n += w.Stride - 1
		}
		if w.check() == nil && w.positions(n) == 0 {
			return fmt.Errorf("size mismatch: input is %s, too small for windows that cover %dx%dx%d",
				shapeOf(input), p.T.reach(), p.H.reach(), p.W.reach())
		}
	}
	return nil
}

// Max writes the maximum of each window, and to indices its place in its plane.
// [UnpoolVolume] is the backward pass.
func (p VolumePooling) Max(env *work.Env, output, indices, input *tensor.Tensor) error {
	return byType(input, maxPoolVolume[float32], maxPoolVolume[float64])(env, p, output, indices, input)
}

func maxPoolVolume[E float](env *work.Env, p VolumePooling, output, indices, input *tensor.Tensor) error {
	o := &operands[E]{env: env}
	o.check(p.fit(input))
	ofFrames, inTime := p.passes()
	inFrame, ofFrame := tensor.Empty(tensor.Long), tensor.Empty(tensor.Long)
	in, out := separate(o, output, input,
		func(output, input *tensor.Tensor) error { return ofFrames.Max(env, output, inFrame, input) },
		func(output, input *tensor.Tensor) error { return inTime.Max(env, output, ofFrame, input) })
	places := o.writeIndices("indices", indices, out.sizes()...)
	first, second := elements[int64](inFrame), elements[int64](ofFrame)
	o.each(len(places), 8, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			at, frames := int(second[i])-1, part(first, i/(out.t*out.area()), in.t*out.area())
			if places[i] = 0; at >= 0 && frames[at] > 0 {
				places[i] = int64(at/out.area()*in.area()) + frames[at]
			}
		}
	})
	return o.finish()
}

// Mean writes the mean of each window.
func (p VolumePooling) Mean(env *work.Env, output, input *tensor.Tensor) error {
	if err := p.fit(input); err != nil {
		return err
	}
	ofFrames, inTime := p.passes()
	return byType(input, inTwoPasses[float32], inTwoPasses[float64])(env, output, input, ofFrames.Mean, inTime.Mean)
}

// MeanBackward writes the gradient of [VolumePooling.Mean] with respect to input.
func (p VolumePooling) MeanBackward(env *work.Env, gradInput, input, gradOutput *tensor.Tensor) error {
	ofFrames, inTime := p.passes()
	pass := byType(input, separateBack[float32], separateBack[float64])
	return pass(env, gradInput, input, gradOutput, ofFrames.MeanBackward, inTime.MeanBackward)
}

func inTwoPasses[E float](env *work.Env, output, input *tensor.Tensor, ofFrames, inTime func(*work.Env, *tensor.Tensor, *tensor.Tensor) error) error {
	o := &operands[E]{env: env}
	separate(o, output, input,
		func(output, input *tensor.Tensor) error { return ofFrames(env, output, input) },
		func(output, input *tensor.Tensor) error { return inTime(env, output, input) })
	return o.finish()
}

// UnpoolVolume is [Unpool] for planes of t x h x w.
func UnpoolVolume(env *work.Env, output, values, indices *tensor.Tensor, t, h, w int, sum bool) error {
	return byType(values, unpoolVolume[float32], unpoolVolume[float64])(env, output, values, indices, t, h, w, sum)
}

func unpoolVolume[E float](env *work.Env, output, values, indices *tensor.Tensor, t, h, w int, sum bool) error {
	o := &operands[E]{env: env}
	x, in := o.readVolumes("the pooled tensor", values)
	if min(t, h, w) < 1 {
		o.failf("cannot unpool to %dx%dx%d", t, h, w)
	}
	out := in.with(in.planes, t, h, w)
	if y := o.write("output", output, out.sizes()...); o.err == nil {
		o.check(Unpool(env, tensor.From(y, out.stacked().sizes()...), tensor.From(x, in.stacked().sizes()...), indices, t*h, w, sum))
	}
	return o.finish()
}

// RepoolVolume is [Repool] for volumes.
func RepoolVolume(env *work.Env, output, input, indices *tensor.Tensor) error {
	return byType(input, repoolVolume[float32], repoolVolume[float64])(env, output, input, indices)
}

func repoolVolume[E float](env *work.Env, output, input, indices *tensor.Tensor) error {
	o := &operands[E]{env: env}
	x, in := o.readVolumes("the unpooled tensor", input)
	places, planes := o.indices("indices", indices), in.count*in.planes
	if o.err != nil || indices.Dim() != input.Dim() || len(places)%planes != 0 {
		return cmp.Or(o.err, errIndices)
	}
	if y := o.writeLike("output", output, indices); o.err == nil {
		rows := []int{planes, 1, len(places) / planes}
		o.check(Repool(env, tensor.From(y, rows...), tensor.From(x, planes, 1, len(x)/planes), tensor.From(places, rows...)))
	}
	return o.finish()
}

// VolumeResampling is [Resampling] for volumes.
type VolumeResampling struct {
	Sampling         Sampling
	T, H, W          int // size of the output
	Front, Top, Left int // place of the volume within the output
}

func (r VolumeResampling) passes() (ofFrames, inTime Resampling) {
	return Resampling{Sampling: r.Sampling, H: r.H, W: r.W, Top: r.Top, Left: r.Left},
		Resampling{Sampling: r.Sampling, H: r.T, W: r.H * r.W, Top: r.Front}
}

// Forward writes the resampled input.
func (r VolumeResampling) Forward(env *work.Env, output, input *tensor.Tensor) error {
	ofFrames, inTime := r.passes()
	return byType(input, inTwoPasses[float32], inTwoPasses[float64])(env, output, input, ofFrames.Forward, inTime.Forward)
}

// Backward writes the gradient with respect to input.
func (r VolumeResampling) Backward(env *work.Env, gradInput, input, gradOutput *tensor.Tensor) error {
	ofFrames, inTime := r.passes()
	pass := byType(input, separateBack[float32], separateBack[float64])
	return pass(env, gradInput, input, gradOutput, ofFrames.Backward, inTime.Backward)
}
